"""find_axes and snap_axis, on drawn pictures."""

import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

import zwidgets as zw

SHAPE = 150, 200
CENTER = 70.3, 118.6


def scene(degrees=70, center=CENTER, radius=45, seed=0, shape=SHAPE):
    """Coloured blobs, with a disc of them that is symmetric about the given line."""
    rng = np.random.default_rng(seed)
    outside, inside = ndimage.gaussian_filter(rng.normal(size=(2, 3, *shape)), (0, 0, 3, 3))
    rows, columns = np.indices(shape)
    z = (columns - center[1] + 1j * (center[0] - rows)) * np.exp(-1j * math.radians(degrees))
    folded = z.real + radius, np.abs(z.imag)
    inside = [ndimage.map_coordinates(plane, folded, order=1) for plane in inside]
    return np.moveaxis(
        0.5 + 0.5 * np.tanh(10 * np.where(np.abs(z) < radius, inside, outside)), 0, -1
    )


PHOTO = scene()
DISC = zw.Disc((72, 125), 45)


def assert_on_line(axis, degrees=70, center=CENTER, scale=1):
    angle = math.radians(degrees)
    down, right = np.subtract(axis.disc.center, center)
    assert 0 <= axis.angle < math.pi
    assert abs(math.sin(axis.angle - angle)) < math.radians(1)
    assert abs(down * math.cos(angle) + right * math.sin(angle)) < 0.7 * scale
    assert math.hypot(down, right) < 20 * scale


def numbers(axis):
    return axis.angle, *axis.disc.center, axis.disc.radius, axis.score


def first_axis(photo):
    return zw.find_axes(photo, count=1)[0]


def snap(photo):
    return zw.snap_axis(photo, DISC)


both = pytest.mark.parametrize("search", [first_axis, snap])


@pytest.mark.parametrize("degrees", [0, 11, 45, 86, 90, 124, 178])
@pytest.mark.parametrize("center", [CENTER, (100, 50)])
def test_finds_a_tilted_off_centre_object_in_clutter(degrees, center):
    axis = first_axis(scene(degrees, center, seed=degrees))
    assert_on_line(axis, degrees, center)
    assert 30 < axis.disc.radius < 75


def test_finds_two_objects():
    photo = np.hstack(
        [scene(90, (60, 60), shape=(120, 120)), scene(30, (60, 60), 45, 1, (120, 120))]
    )
    left, right = sorted(zw.find_axes(photo, count=2), key=lambda axis: axis.disc.center[1])
    assert_on_line(left, 90, (60, 60))
    assert_on_line(right, 30, (60, 180))


def test_axes_are_ranked_and_count_only_cuts_the_list():
    axes = zw.find_axes(PHOTO, count=30)
    assert len(axes) == 30
    assert [axis.score for axis in axes] == sorted((axis.score for axis in axes), reverse=True)
    assert list(map(numbers, zw.find_axes(PHOTO))) == list(map(numbers, axes[:5]))
    assert numbers(pickle.loads(pickle.dumps(axes[0]))) == numbers(axes[0])


def test_an_ellipse_has_two_axes():
    rows, columns = np.indices(SHAPE)
    z = (columns - 110 + 1j * (75 - rows)) * np.exp(-1j * math.radians(155))
    axes = zw.find_axes(np.hypot(z.real / 70, z.imag / 25) < 1, count=2)
    short, long = sorted(axes, key=lambda axis: axis.angle)
    assert_on_line(short, 65, (75, 110))
    assert abs(math.degrees(long.angle) - 155) < 1


def test_upright_keeps_near_the_vertical():
    axes = zw.find_axes(PHOTO, upright=True)
    assert len(axes) == 5
    assert all(abs(math.degrees(axis.angle) - 90) < 15 + 1e-9 for axis in axes)
    assert_on_line(zw.find_axes(scene(100), upright=True)[0], 100)


def test_a_horizon_does_not_outvote_an_object():
    photo = scene(radius=35)
    rows = np.indices(SHAPE)[0]
    stripes = (rows // 12 % 2)[..., None]
    assert_on_line(first_axis(np.where(zw.Disc(CENTER, 35).mask(SHAPE)[..., None], photo, stripes)))


@both
@pytest.mark.parametrize(
    "change",
    [
        lambda photo: photo * 1e200,
        lambda photo: photo * 1e-200,
        lambda photo: (2 * photo - 1) * 1.7e308,
        lambda photo: photo + 1e6,
        lambda photo: (photo * 255).round().astype(np.uint8),
        lambda photo: (photo * 4095).astype(">u2"),
        lambda photo: photo.astype(np.float16),
        lambda photo: np.broadcast_to(np.asfortranarray(photo), photo.shape),
        lambda photo: np.dstack([photo, np.ones(SHAPE)]),
    ],
)
def test_type_range_and_layout_do_not_matter(search, change):
    np.testing.assert_allclose(numbers(search(change(PHOTO))), numbers(search(PHOTO)), rtol=5e-3)


@both
@pytest.mark.parametrize("photo", [PHOTO[..., 0], PHOTO[..., :1], PHOTO[..., 0] > 0.5])
def test_grey_and_binary_pictures(search, photo):
    assert_on_line(search(photo))


def test_colour_alone_is_enough():
    red = PHOTO[..., 0]
    assert_on_line(first_axis(np.dstack([red, (1 - red) * 0.3 / 0.59, 0 * red])))


@pytest.mark.parametrize("ink", [0, 1])
def test_a_drawing_in_the_alpha_channel_is_seen(ink):
    alpha = PHOTO[..., 0] > 0.5
    assert_on_line(first_axis(np.dstack([np.full(SHAPE, ink), alpha])))


def test_what_is_transparent_is_not_seen():
    hidden = scene(90, (75, 100), 70, seed=3)
    alpha = zw.Disc(CENTER, 48).mask(SHAPE)[..., None]
    assert_on_line(first_axis(np.dstack([np.where(alpha, PHOTO, hidden), alpha])))


@both
def test_missing_pixels_are_skipped(search):
    missing = np.random.default_rng(0).random(PHOTO.shape) < 0.02
    missing[:, :60] = True
    axis = search(np.where(missing, np.nan, PHOTO))
    assert_on_line(axis)
    assert numbers(search(np.ma.array(PHOTO, mask=missing))) == numbers(axis)


def test_large_and_small_pictures():
    large = (PHOTO * 255).astype(np.uint8).repeat(11, 0).repeat(11, 1)
    center = tuple(11 * np.array(CENTER) + 5)
    assert_on_line(first_axis(large), center=center, scale=11)
    assert_on_line(zw.snap_axis(large, zw.Disc((800, 1380), 500)), center=center, scale=11)
    small = PHOTO.reshape(30, 5, 40, 5, 3).mean(axis=(1, 3))
    assert_on_line(first_axis(small), center=tuple((np.array(CENTER) - 2) / 5), scale=0.3)


@pytest.mark.parametrize("value", [0, 0.1, -1e200, np.nan, (0.1, 0.7, 0.3), (0.5, 0.2, 0.1, 0)])
def test_a_blank_picture_has_no_axis(value):
    photo = np.full((*SHAPE, np.size(value)), value)
    assert zw.find_axes(photo) == []
    assert numbers(zw.snap_axis(photo, DISC, 1.0)) == (1.0, *DISC.center, DISC.radius, 0)


@pytest.mark.parametrize("degrees", [0, 70, 90, 140])
@pytest.mark.parametrize("shift", [-0.25, 0, 0.15])
@pytest.mark.parametrize("hint", [None, 10, -190])
def test_a_disc_snaps_sideways_onto_the_axis(degrees, shift, hint):
    angle = math.radians(degrees)
    center = np.add(CENTER, 45 * shift * np.array([math.cos(angle), math.sin(angle)]))
    near = None if hint is None else math.radians(degrees + hint)
    axis = zw.snap_axis(scene(degrees), zw.Disc(center, 45), near)
    assert_on_line(axis, degrees)
    assert axis.disc.radius == 45
    assert math.dist(axis.disc.center, CENTER) < 2


def test_snap_stays_near_its_angle_and_place():
    assert abs(zw.snap_axis(PHOTO, DISC, 2.5).angle - 2.5) < math.radians(15) + 1e-9
    far = zw.Disc((70, 40), 30)
    assert math.dist(zw.snap_axis(PHOTO, far).disc.center, far.center) < 0.42 * far.radius


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    shape=st.tuples(st.integers(8, 256), st.integers(8, 40)),
    place=st.tuples(st.floats(-0.5, 1.5), st.floats(-0.5, 1.5)),
    radius=st.sampled_from([0.75, 3, 40, 1000, 100_000]),
    density=st.sampled_from([0.005, 0.5]),
)
def test_any_shape_and_disc_give_usable_axes(shape, place, radius, density):
    photo = np.random.default_rng(0).random(shape) < density
    last = np.subtract(shape, 1)
    center = np.clip(last * place, -radius / 4, last + radius / 4)
    disc = zw.Disc(center, radius)
    snapped = zw.snap_axis(photo, disc)
    found = zw.find_axes(photo, count=2, upright=True)
    for axis in found if snapped.disc == disc else [*found, snapped]:
        assert np.isfinite(numbers(axis)).all()
        assert all(-0.5 <= c <= n - 0.5 for c, n in zip(axis.disc.center, shape, strict=True))


def test_threads_give_the_serial_result():
    photos = [scene(20 * seed, seed=seed) for seed in range(8)]
    serial = [numbers(first_axis(photo)) for photo in photos]
    assert len(set(serial)) == 8
    with ThreadPoolExecutor(8) as pool:
        assert list(map(numbers, pool.map(first_axis, photos))) == serial


@both
@pytest.mark.parametrize(
    ("photo", "error", "message"),
    [
        (np.zeros((0, 0)), ValueError, "photo is empty"),
        (np.zeros((1, 1)), ValueError, "too narrow"),
        (np.zeros((1, 300)), ValueError, "too narrow"),
        (np.zeros((10, 400)), ValueError, "too narrow"),
        (np.zeros(300), ValueError, "needs rows and columns"),
        (np.zeros((3, 150, 200)), ValueError, "one picture"),
        (np.broadcast_to(0, (20_000, 20_000)), ValueError, "limit"),
        (PHOTO + 0j, TypeError, "complex"),
        ("photo.jpg", TypeError, "read_image"),
        (np.where(PHOTO > 0.9, np.inf, PHOTO), ValueError, "infinity"),
    ],
)
def test_bad_photographs_are_refused(search, photo, error, message):
    with pytest.raises(error, match=message):
        search(photo)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: zw.find_axes(PHOTO, count=0), ValueError, "count"),
        (lambda: zw.find_axes(PHOTO, count=10**9), ValueError, "count"),
        (lambda: zw.find_axes(PHOTO, count=2.5), TypeError, "count"),
        (lambda: zw.find_axes(PHOTO, upright="no"), TypeError, "upright"),
        (lambda: zw.snap_axis(PHOTO, (70, 100)), TypeError, "disc"),
        (lambda: zw.snap_axis(PHOTO, zw.Disc((900, 900), 9)), ValueError, "no pixel"),
        (lambda: zw.snap_axis(PHOTO, DISC, math.nan), ValueError, "angle"),
    ],
)
def test_bad_options_are_refused(call, error, message):
    with pytest.raises(error, match=message):
        call()
