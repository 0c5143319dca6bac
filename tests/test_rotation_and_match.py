import io

import naive_symmetry as slow
import numpy as np
import pytest
from naive_symmetry import degrees_apart, egg, hook, outline
from PIL import Image
from scipy import ndimage

import zwidgets as zw
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.symmetry.ring_samples import sample_rings
from zwidgets.symmetry.rotation import best_folds

DISC = zw.Disc((47.3, 66.8), 40)


def cropped(image):
    rows, columns = np.nonzero(image > 0.02)
    return image[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]


def flower(folds, twist=0.0):
    return outline(
        lambda phi: 24 + 5 * np.cos(folds * phi) + twist * np.sin(2 * folds * phi), angle=0.3
    )


@pytest.mark.parametrize("folds", [2, 3, 4, 5, 6, 8, 12])
@pytest.mark.parametrize("noise", [0, 0.2])
def test_best_number_of_folds(folds, noise):
    image = flower(folds) + np.random.default_rng(0).normal(0, noise, (100, 120))
    result = zw.rotational_symmetry(image)
    assert (result.folds, result.group) == (folds, f"D{folds}")
    assert result.asymmetry < 0.01 + noise / 4
    assert result.disc.center == pytest.approx(DISC.center, abs=0.02 + noise)
    assert degrees_apart(result.mirror.angle, 0.3, 180 / folds) < 0.1 + 4 * noise


def test_groups_of_other_shapes():
    nearly_square = np.pad(np.ones((40, 44)), 20)
    shapes = flower(4, twist=3), outline(egg), outline(hook), outline(lambda phi: 25), nearly_square
    assert [zw.rotational_symmetry(s).group for s in shapes] == ["C4", "D1", "C1", "round", "D2"]
    assert zw.rotational_symmetry(np.ones((20, 20))).is_round
    assert zw.rotational_symmetry(np.random.default_rng(0).normal(size=(64, 64))).folds == 1


def test_indices_are_distances_to_the_average_over_turns():
    image = slow.blobs()
    disc = zw.Disc.inscribed(image.shape)
    moments = slow.windowed_moments(image, disc, 12)
    result = zw.rotational_symmetry(image, order=12, disc=disc, max_folds=5)
    expected = {}
    for k in range(2, 6):
        mean = np.mean([moments.rotated(2 * np.pi * i / k).values for i in range(k)], axis=0)
        expected[k] = np.linalg.norm(moments.values - mean) / np.linalg.norm(moments.values)
    assert result.indices == pytest.approx(expected, rel=1e-5)
    for most in range(2, 6):  # no k fits, so the lowest index is given
        lowest = best_folds(moments.values[None], 12, np.array([disc.radius]), most)[1]
        assert lowest == pytest.approx([min(expected[k] for k in range(2, most + 1))])


@pytest.mark.parametrize("mask", [None, ~zw.Disc((35, 75), 10).mask((100, 120))])
def test_indices_are_corrected_for_noise(mask):
    clean = outline(lambda phi: 24 + 5 * np.cos(3 * phi) + 1.5 * np.cos(2 * phi))
    noisy = clean + np.random.default_rng(0).normal(0, 0.5, (8, *clean.shape))
    results = [
        zw.rotational_symmetry(i, order=14, disc=DISC, mask=mask, max_folds=3)
        for i in (clean, *noisy)
    ]
    truth, *indices = (result.indices[3] for result in results)
    assert np.mean(indices) == pytest.approx(truth, abs=0.015)


def test_folds_with_a_hole():
    mask = ~zw.Disc((30, 75), 10).mask((100, 120))
    result = zw.rotational_symmetry(flower(5) * mask, mask=mask)
    assert result.group == "D5"
    assert result.disc.center == pytest.approx(DISC.center, abs=0.1)


def test_folds_of_many_objects_at_once():
    shapes = [flower(6), flower(3), outline(hook), outline(lambda phi: 25), np.zeros((100, 120))]
    values = zw.zernike_moments(shapes, 12, disc=DISC).values
    assert best_folds(values, 12, np.full(5, 40), 8)[0].tolist() == [6, 3, 1, 1, 1]


def gear(teeth, holes=0):
    """With a hub and its keyway."""
    wheel = outline(lambda phi: 70 + 4 * np.tanh(3 * np.cos(teeth * phi)), (170, 180), (84.2, 91.6))
    places = [(0, 12), (12, 5), *((40 * np.exp(2j * np.pi * i / holes), 13) for i in range(holes))]
    for place, radius in places:
        wheel[zw.Disc((84.2 + place.imag, 91.6 + place.real), radius).mask(wheel.shape)] = 0
    return wheel


@pytest.mark.parametrize(("teeth", "holes"), [(9, 0), (17, 4), (24, 6), (41, 5), (60, 0), (72, 3)])
def test_a_gear_gets_its_teeth(teeth, holes):
    shot = 0.8 - 0.6 * gear(teeth, holes) + np.random.default_rng(0).normal(0, 0.04, (170, 180))
    Image.fromarray(np.uint8(255 * shot.clip(0, 1))).save(file := io.BytesIO(), "JPEG", quality=70)
    for image in gear(teeth, holes), cropped(gear(teeth, holes)), zw.read_image(file.getvalue()):
        result = zw.rotational_symmetry(image)
        assert (result.folds, result.is_round) == (teeth, False)
        assert result.asymmetry == result.indices[teeth]


def test_order_and_max_folds_limit_the_folds():
    assert zw.rotational_symmetry(gear(24, 6), order=20).folds == 6
    assert zw.rotational_symmetry(gear(24, 6), max_folds=8).folds in (6, 8)
    assert max(zw.rotational_symmetry(flower(5), max_folds=30).indices) == 30


@pytest.mark.parametrize("radius", [4, 7, 12, 20, 27, 60])
def test_a_jagged_disc_is_round(radius):
    assert zw.rotational_symmetry(zw.Disc((70, 69.5), radius).mask((140, 140))).is_round
    tight = (2 * radius, 2 * radius)
    assert zw.rotational_symmetry(zw.Disc.inscribed(tight).mask(tight)).is_round


def uneven_flower(petals, seed):
    """Petals of unequal length and spacing, seen aslant and lit from one side."""
    first, second, third = np.random.default_rng(seed).uniform(0, 2 * np.pi, 3)

    def reach(phi):
        lobes = np.abs(np.cos(petals * (phi + 0.07 * np.sin(phi + first)) / 2))
        return (22 + 14 * lobes) * (
            1 + 0.07 * np.cos(2 * phi + second) + 0.05 * np.cos(3 * phi + third)
        )

    return outline(reach), np.linspace(0.6, 1, 120)


@pytest.mark.parametrize("petals", [5, 6, 7, 8, 11])
def test_petals_may_differ(petals):
    cover, light = uneven_flower(petals, petals)
    photograph = 0.5 * zw.samples.load("coffee", 128)[:100, :120]
    on_black = cover * light
    for image in on_black, cropped(on_black), on_black / 2 + 1 - cover:
        assert zw.rotational_symmetry(image).folds == petals
    result = zw.rotational_symmetry(on_black + (1 - cover) * photograph)
    assert result.folds == petals
    assert result.disc.center == pytest.approx(DISC.center, abs=5)
    assert zw.measure_regions(cover > 0.5)["folds"][0] == petals or petals > 8


def test_a_detailed_thing_is_found_off_the_middle_of_a_photograph():
    photograph = zw.samples.load("coffee", 256).copy()
    photograph[100:250, 5:155] = zw.samples.virus(150)
    result = zw.rotational_symmetry(photograph)
    assert result.group == "D5"
    assert result.disc.center == pytest.approx((174.5, 79.5), abs=2)


def test_an_exact_symmetry_beats_a_rough_multiple():
    image = outline(lambda phi: 24 + 5 * np.cos(6 * phi) + 1.5 * np.cos(3 * phi))
    assert zw.rotational_symmetry(image).folds == 3


@pytest.mark.parametrize("name", ["leaf", "butterfly", "astronaut", "cat", "coffee", "coins"])
def test_other_things_have_no_folds(name):
    assert zw.rotational_symmetry(zw.samples.load(name, 128)).folds == 1


@pytest.mark.parametrize("order", [None, 41, 70])
def test_refining_finds_the_center_of_a_disc_that_overhangs(order):
    dropped = zw.Disc((59.3, 67.8), 64)
    result = zw.rotational_symmetry(zw.samples.virus(128), disc=dropped, order=order, refine=True)
    assert result.group == "D5"
    assert result.disc.center == pytest.approx((63.5, 63.5), abs=0.05)
    assert result.asymmetry < 0.02


def test_a_hole_hardly_changes_the_indices_at_a_high_order():
    mask = ~zw.Disc((30, 75), 8).mask((100, 120))
    whole, holed = (
        zw.rotational_symmetry(flower(6), disc=DISC, order=50, mask=m) for m in (None, mask)
    )
    assert holed.indices == pytest.approx(whole.indices, abs=0.04)


def test_rings_are_sampled_as_scipy_interpolates():
    pixels, radii = np.random.default_rng(0).random((20, 24, 2)), np.array([2.0, 7.5, 13.0])
    out = np.empty((1, 2, 3, 16), np.float32)
    sample_rings(
        as_input(pixels), as_input(np.array([[9.3, 12.1, 0.1, -0.05]])), as_input(radii), out
    )
    turn = np.exp(2j * np.pi * np.arange(16) / 16)
    points = radii[:, None] * (turn + (0.1 - 0.05j) * turn.conj())
    places = [9.3 - points.imag, 12.1 + points.real]
    expected = ndimage.map_coordinates(pixels[..., 1], places, order=1, mode="nearest")
    assert out[0, 1] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("angle", [0.0, 1.0, 3.5, 6.0])
@pytest.mark.parametrize("hand", [1, -1])
def test_match_recovers_the_move(angle, hand):
    a, center = outline(hook), (70.2, 61.5)
    b = outline(lambda phi: 1.4 * hook(hand * phi), (150, 130), center, angle)
    result = zw.match(a, b)
    assert result.reflected == (hand < 0)
    assert degrees_apart(result.angle * (2 if hand < 0 else 1), angle, 360) < 0.1
    assert result.scale == pytest.approx(1.4, abs=0.005)
    assert result.transform(DISC.center) == pytest.approx(center, abs=0.1)
    assert result.distance < 0.01 < 0.1 < result.other_distance
    assert result.is_distinct
    assert result.aligned.shape == b.shape
    assert np.nanmean(np.abs(result.difference)) < 0.015


def test_difference_shows_the_blemish():
    a, b = outline(hook), outline(lambda phi: hook(-phi), angle=2.0)
    b[44:48, 60:64] -= 0.5
    result = zw.match(a, b)
    a[:] = b[:] = 0
    assert np.array_equal(np.argwhere(result.difference < -0.3).mean(axis=0), [45.5, 61.5])


def test_symmetric_objects_are_turned_unless_a_mirror_is_asked_for():
    a, b = outline(egg, angle=0.2), outline(egg, angle=1.4)
    turned, mirrored = zw.match(a, b), zw.match(a, b, reflect=True)
    assert (turned.reflected, turned.angle) == (False, pytest.approx(1.2, abs=0.002))
    assert (mirrored.reflected, mirrored.angle) == (True, pytest.approx(0.8, abs=0.002))


def test_match_keeps_given_discs_and_colour():
    a = np.stack([outline(hook), outline(egg)], axis=-1)
    b = np.stack([outline(hook, angle=1), outline(egg, angle=1)], axis=-1)
    result = zw.match(a, 2 * b + 1, disc_a=DISC, disc_b=DISC, channel_axis=-1)
    assert (result.disc_a, result.disc_b, result.difference.shape) == (DISC, DISC, a.shape)
    assert result.angle == pytest.approx(1, abs=0.002)
    assert result.distance < 0.01


def test_round_and_unrelated_pictures_prefer_no_angle():
    noise = np.random.default_rng(0).normal(size=(2, 64, 64))
    assert not zw.match(*noise).is_distinct
    assert not zw.match(outline(lambda phi: 25), outline(lambda phi: 20)).is_distinct
    assert not zw.match(np.ones((20, 20)), outline(hook)).is_distinct


@pytest.mark.parametrize("grounds", [(0, 0), (1, 1), (0, 1), (1, 0)])
@pytest.mark.parametrize("hand", [1, -1])
def test_match_of_cropped_objects_on_any_ground(grounds, hand):
    def cutout(ground, size, turn, hand):
        letter = zw.samples.letter("F", size, angle=np.pi / 2 + turn)[:, ::hand]
        cover = cropped(letter / letter.max())[..., None]
        return cover * [0.8, 0.3, 0.2] + (1 - cover) * ground

    a, b = cutout(grounds[0], 80, 0, 1), cutout(grounds[1], 120, 0.7, hand)
    result = zw.match(a, b, channel_axis=-1)
    assert result.reflected == (hand < 0)
    assert result.angle == pytest.approx(0.7 if hand > 0 else np.pi / 2 - 0.35, abs=0.02)
    assert result.scale == pytest.approx(1.5, rel=0.02)
    assert result.distance < 0.1


def test_match_of_a_negative():
    result = zw.match(outline(hook), 1 - outline(hook, angle=1))
    assert (result.angle, result.distance) == pytest.approx((1, 0), abs=0.01)


def test_match_of_an_object_that_fills_its_picture():
    card = 0.3 + 0.7 * zw.samples.load("cat", 96)[10:70]
    turned = cropped(ndimage.rotate(np.pad(card, 4), 35, order=1))
    result = zw.match(card, turned)
    assert (np.degrees(result.angle), 100 * result.scale) == pytest.approx((35, 100), abs=1)


def test_match_of_cutouts_with_colours_under_their_transparent_pixels():
    def cutout(angle):
        cover = cropped(outline(hook, angle=angle))[..., None]
        hidden = np.random.default_rng(0).random((*cover.shape[:2], 3))
        return np.dstack([np.where(cover > 0, [0.9, 0.5, 0.1], hidden), cover])

    assert zw.match(cutout(0), cutout(2), channel_axis=-1).angle == pytest.approx(2, abs=0.01)


def test_a_blank_picture_is_as_far_as_can_be():
    disc, lamp = outline(lambda phi: 25), np.exp(-(np.hypot(*np.mgrid[-32:32, -40:40]) ** 2) / 9000)
    for blank in np.zeros((64, 64)), np.full((64, 80), 0.7), lamp:
        for result in zw.match(disc, blank), zw.match(blank, outline(hook)):
            assert (result.distance, result.is_distinct) == (1, False)
    assert zw.match(np.ones((20, 20)), np.ones((20, 20))).distance == 1
    assert zw.match(disc, np.random.default_rng(0).normal(0.5, 0.01, (64, 64))).distance > 0.6


@pytest.mark.parametrize("size", [64, 200])
@pytest.mark.parametrize("character", ["F", "A"])
def test_the_other_hand_is_about_what_a_search_for_it_finds(character, size):
    a = zw.samples.letter(character, size, angle=0.4)
    b = np.pad(zw.samples.letter(character, size + 16, angle=2.0), [(3, 8), (9, 0)])
    result = zw.match(a, b)
    assert (result.reflected, result.scale) == (False, pytest.approx(1 + 16 / size, rel=2e-3))
    assert result.angle == pytest.approx(1.6, abs=1e-3)
    mirrored = zw.match(a, b, reflect=True)
    assert 0.99 * mirrored.distance <= result.other_distance <= 1.1 * mirrored.distance
    assert mirrored.other_distance == pytest.approx(result.distance, rel=0.01)
