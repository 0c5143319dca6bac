import pickle

import mpmath
import naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from skimage import data, transform

import zwidgets as zw
from zwidgets.moments.transforms.stack_programs import suits_stack

DISCS = [
    None,
    zw.Disc((7.3, 9.9), 6.2),
    zw.Disc((10, 10), 5),  # pixel centres on the rim
    zw.Disc((9.5, 10.5), 5),  # pixel corners on the rim
    zw.Disc((3, 20.5), 9),
    zw.Disc((9.5, 11), 30),
    zw.Disc((4.2, 4.1), 0.6),
]


def noise(*shape, seed=0):
    return np.random.default_rng(seed).random(shape)


def relative_error(found, expected, whole=None):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected if whole is None else whole)


@st.composite
def scenes(draw):
    """A picture, a disc that holds one of its pixels, and an order."""
    shape = draw(st.tuples(st.integers(1, 40), st.integers(1, 40)))
    steps = draw(st.sampled_from([2, 997]))  # halves let rows and columns fold
    center = [draw(st.integers(0, steps * (size - 1))) / steps for size in shape]
    disc = zw.Disc(center, draw(st.floats(0.75, 30)))
    return noise(*shape, seed=draw(st.integers(0, 99))), disc, draw(st.integers(0, 35))


@pytest.mark.parametrize("disc", DISCS)
@pytest.mark.parametrize("order", [0, 1, 14])
def test_midpoint_moments_equal_the_direct_sum(disc, order):
    image = noise(20, 23)
    moments = zw.zernike_moments(image, order, disc=disc, method="midpoint")
    expected = naive.midpoint_moments(image, moments.disc, naive.zernike_indices(order))
    assert relative_error(moments.values, expected) < 1e-13


@pytest.mark.parametrize("disc", [None, zw.Disc((30.37, 41.81), 28.6)])
def test_midpoint_moments_are_right_at_order_300(disc):
    image = noise(64, 75) - 0.5
    moments = zw.zernike_moments(image, 300, disc=disc, method="midpoint")
    chosen = np.r_[np.random.default_rng(1).choice(45451, 150), 45150:45451:3]
    indices = np.array(naive.zernike_indices(300))[chosen]
    expected = naive.midpoint_moments(image, moments.disc, indices)
    assert relative_error(moments.values[chosen], expected) < 1e-12


@pytest.mark.parametrize("disc", DISCS)
def test_default_moments_equal_the_pixel_integrals(disc):
    image = noise(20, 23)
    moments = zw.zernike_moments(image, 6, disc=disc)
    expected = naive.area_moments(image, moments.disc, naive.zernike_indices(6))
    assert relative_error(moments.values, expected) < 1e-12


def test_default_moments_are_right_beyond_the_diameter():
    image, disc = noise(14, 15), zw.Disc((6.3, 7.8), 6.1)
    moments = zw.zernike_moments(image, 40, disc=disc)
    expected = naive.area_moments(image, disc, naive.zernike_indices(40)[::29], nodes=24)
    assert relative_error(moments.values[::29], expected) < 1e-11


@pytest.mark.parametrize("disc", [None, zw.Disc((30.2, 33.7), 27.9)])
@pytest.mark.parametrize("order", [60, 500])
def test_a_flat_picture_has_one_moment(disc, order):
    moments = zw.zernike_moments(np.ones((64, 64)), order, disc=disc)
    assert moments[0, 0] == pytest.approx(1, abs=1e-13)
    assert moments.magnitudes[1:].max() < 1e-11


def test_camera_at_order_100():
    image = transform.resize_local_mean(data.camera(), (100, 100))
    inside = zw.Disc.inscribed(image.shape).mask(image.shape)

    def decibels(method):
        rebuilt = zw.zernike_moments(image, 100, method=method).reconstruct()
        return -10 * np.log10(np.mean((rebuilt - image)[inside] ** 2))

    assert decibels("area") >= 28.5
    assert decibels("midpoint") == pytest.approx(8.8, abs=0.1)


@given(scenes(), st.sampled_from(["area", "midpoint"]), st.floats(-3, 3))
def test_moments_are_linear(scene, method, factor):
    image, disc, order = scene
    other = noise(*image.shape, seed=100)
    stack = [image, other, image + factor * other]
    a, b, both = (zw.zernike_moments(x, order, disc=disc, method=method).values for x in stack)
    assert_allclose(both, a + factor * b, atol=1e-11)


@given(scenes())
def test_reconstruction_is_the_transpose_of_the_midpoint_sum(scene):
    image, disc, order = scene
    moments = zw.zernike_moments(image, order, disc=disc, method="midpoint")
    other = moments.with_values(noise(*moments.values.shape) - 0.5)
    rebuilt = other.reconstruct()
    assert np.vdot(rebuilt, image) / disc.radius**2 == pytest.approx(
        other.values @ moments.values, abs=1e-10
    )
    assert_array_equal(rebuilt != 0, disc.mask(image.shape))


@given(scenes(), st.sampled_from(["area", "midpoint"]))
def test_turning_and_flipping_the_picture_turns_and_mirrors_the_moments(scene, method):
    image, disc, order = scene
    (row, column), (rows, columns) = disc.center, image.shape
    moments = zw.zernike_moments(image, order, disc=disc, method=method)
    for changed, center, expected in [
        (np.rot90(image), (columns - 1 - column, row), moments.rotated(np.pi / 2)),
        (image[::-1], (rows - 1 - row, column), moments.mirrored(0)),
        (image.T, (column, row), moments.mirrored(-np.pi / 4)),
    ]:
        found = zw.zernike_moments(changed, order, disc=zw.Disc(center, disc.radius), method=method)
        assert_allclose(found.values, expected.values, atol=1e-9)
        assert_allclose(found.magnitudes, moments.magnitudes, atol=1e-8)


@given(st.floats(-7, 7), st.sampled_from([(3, 1), (4, -2), (6, 0), (7, 7)]))
def test_rotation_and_reflection_laws(angle, index):
    moments, q = zw.zernike_moments(noise(16, 16), 7), index[1]
    assert moments.rotated(angle)[index] == pytest.approx(moments[index] * np.exp(-1j * q * angle))
    mirrored = np.conj(moments[index]) * np.exp(-2j * q * angle)
    assert moments.mirrored(angle)[index] == pytest.approx(mirrored)


@given(scenes())
def test_errors_equal_those_of_each_reconstruction(scene):
    image, disc, order = scene
    moments, inside = zw.zernike_moments(image, order, disc=disc), disc.mask(image.shape)
    expected = [np.mean((moments.reconstruct(n) - image)[inside] ** 2) for n in range(order + 1)]
    assert_allclose(moments.errors(image), expected, rtol=1e-8, atol=1e-20)


@pytest.mark.parametrize("shape", [(300, 300), (301, 333), (1100, 1001)])
def test_errors_of_a_large_centred_disc(shape):
    image = 100 + noise(*shape)
    moments = zw.zernike_moments(image, 45)
    orders, inside = [0, 1, 22, 44, 45], moments.support
    expected = [np.mean((moments.reconstruct(n) - image)[inside] ** 2) for n in orders]
    assert_allclose(moments.errors(image)[orders], expected, rtol=1e-11)


@pytest.mark.parametrize("shape", [(5, 9, 12), (70, 64, 64), (2, 300, 290), (2, 800, 801)])
def test_errors_of_a_stack_are_those_of_its_pictures(shape):
    images = noise(*shape) * np.arange(1, shape[0] + 1)[:, None, None]
    expected = [zw.zernike_moments(image, 7).errors(image) for image in images]
    assert_allclose(zw.zernike_moments(images, 7).errors(images), expected, rtol=1e-12)


@pytest.mark.parametrize("method", ["area", "midpoint"])
@pytest.mark.parametrize("scale", [1, 1e-200])
def test_flat_stretches_are_skipped_without_losing_a_pixel(method, scale):
    sparse, other = noise(90, 91) > 0.99, noise(90, 91, seed=1)
    alone, both, rest = (
        zw.zernike_moments(image, 12, method=method).values
        for image in (sparse * scale, sparse + other, other)
    )
    assert_allclose(alone / scale, both - rest, atol=1e-14)


def test_complex_and_real_forms_follow_their_definitions():
    image = noise(21, 21)
    moments = zw.zernike_moments(image, 5, method="midpoint")
    series = np.zeros(image.shape)
    for p, q, a, b, z in zip(*moments.pairs, *moments.real_form, moments.complex, strict=True):
        basis = zw.zernike_basis(p, q, image.shape)
        assert z == pytest.approx((p + 1) / np.pi * np.vdot(basis, image) / 10.5**2)
        assert (moments[p, q], moments[p, -q]) == pytest.approx((z, np.conj(z)))
        series += a * basis.real + b * basis.imag
    assert_allclose(moments.reconstruct(), series, atol=1e-13)
    both_signs = zw.zernike_moments([image, -image], 5).phases
    assert set(both_signs[:, moments.pairs[1] == 0].flat) == {0, np.pi}


def test_reconstruction_on_another_grid_covers_the_same_extent():
    moments = zw.zernike_moments(noise(20, 30), 9, disc=zw.Disc((8.2, 17.1), 7))
    assert_allclose(
        moments.reconstruct(shape=(60, 150))[1::3, 2::5], moments.reconstruct(), atol=1e-12
    )
    with pytest.raises(ValueError, match="above"):
        moments.reconstruct(10)


@pytest.mark.parametrize("method", ["area", "midpoint"])
def test_stacks_and_colour_equal_single_pictures(method):
    images = noise(2, 70, 72, 3)
    moments = zw.zernike_moments(images, 9, method=method, channel_axis=-1)
    single = zw.zernike_moments(images[1, ..., 2], 9, method=method)
    assert_allclose(moments.values[1, 2], single.values, atol=1e-14)
    assert_allclose(moments.reconstruct()[1, ..., 2], single.reconstruct(), atol=1e-13)
    assert moments[3, 1].shape == (2, 3)
    assert moments.errors(images).shape == (2, 10)
    table = moments.to_frame().query("picture == 1 and channel == 2")
    assert_allclose(table["magnitude"], single.magnitudes, atol=1e-14)
    with pytest.raises(ValueError, match="channel_axis"):
        zw.zernike_moments(images[0], 9)


@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
def test_a_picture_cut_into_bands_has_the_moments_of_its_small_twin(dtype):
    small = (noise(30, 36) * 255).astype(dtype)
    large = np.kron(small, np.ones((41, 41), dtype))
    expected = zw.zernike_moments(small, 21, disc=zw.Disc((14.2, 17.9), 16))
    disc = zw.Disc((14.7 * 41 - 0.5, 18.4 * 41 - 0.5), 16 * 41)
    moments = zw.zernike_moments(large, 21, disc=disc)
    assert relative_error(moments.values, expected.values) < 1e-11
    rebuilt = moments.reconstruct()
    assert_allclose(rebuilt[20::41, 20::41], expected.reconstruct(), atol=1e-7)
    error = np.mean((rebuilt - large)[moments.support] ** 2)
    assert moments.errors(large)[-1] == pytest.approx(error)
    midpoint = zw.zernike_moments(large, 2, disc=disc, method="midpoint").values
    assert_allclose(
        midpoint, naive.midpoint_moments(large, disc, naive.zernike_indices(2)), atol=1e-9
    )


@pytest.mark.parametrize("method", ["area", "midpoint"])
@pytest.mark.parametrize("rows", [1200, 1203])
def test_mirror_image_bands_add_up_to_the_whole(method, rows):
    image = noise(rows, 1210) - 0.5
    moments = zw.zernike_moments(image, 30, method=method)
    cut = (  # each part is off centre, so its bands are not paired
        zw.zernike_moments(
            part, 30, disc=zw.Disc(((rows - 1) / 2 - top, 604.5), rows / 2), method=method
        )
        for top, part in [(0, image[:500]), (500, image[500:])]
    )
    assert relative_error(moments.values, sum(part.values for part in cut)) < 1e-11


@pytest.mark.parametrize("method", ["area", "midpoint"])
@pytest.mark.parametrize(
    ("shape", "radius", "order"),
    [
        ((64, 64), 32, 20),
        ((63, 63), 31.5, 13),
        ((8, 11), 4, 7),
        ((11, 8), 20, 6),  # no rim in the picture
        ((11, 11), 5, 9),  # pixel centres on the rim
        ((10, 10), 5 * 2**0.5, 2),  # the picture's corners on the rim
        ((30, 41), 8.3, 64),
        ((1, 3), 0.6, 1),
    ],
)
def test_a_large_stack_equals_its_single_pictures(shape, radius, order, method):
    images, chosen = noise(437, *shape), [0, 5, 11, 59, 60, 424, 436]
    options = {"disc": zw.Disc((np.array(shape) - 1) / 2, radius), "method": method}
    assert suits_stack(images.shape, options["disc"], order)
    moments = zw.zernike_moments(images[:, None], order, channel_axis=1, **options)
    for index, rebuilt in zip(chosen, moments.reconstruct()[chosen, 0], strict=True):
        single = zw.zernike_moments(images[index], order, **options)
        assert_allclose(moments.values[index, 0], single.values, atol=2e-14, rtol=0)
        assert_allclose(rebuilt, single.reconstruct(), atol=1e-12, rtol=0)
        assert not rebuilt[~single.support].any()


def test_nan_in_a_large_stack_matters_only_inside_the_disc():
    images = np.where(zw.Disc.inscribed((16, 16)).mask((16, 16)), np.ones((400, 1, 1)), np.nan)
    assert_allclose(zw.zernike_moments(images, 6)[0, 0], 1)
    images[98, 9, 9] = np.nan
    with pytest.raises(ValueError, match="1 missing"):
        zw.zernike_moments(images, 6)


def test_nan_is_refused_inside_the_disc_and_harmless_outside():
    image = np.where(zw.Disc.inscribed((32, 32)).mask((32, 32)), 1.0, np.nan)
    moments = zw.zernike_moments(image, 12)
    assert moments[0, 0] == pytest.approx(1)
    assert moments.errors(image).max() < 1e-24
    image[9, 9] = np.nan
    with pytest.raises(ValueError, match=r"1 missing.*fit"):
        zw.zernike_moments(image, 12)


@pytest.mark.parametrize(
    ("scheme", "modes"),
    [
        (
            "noll",
            {1: (0, 0), 2: (1, 1), 3: (1, -1), 5: (2, -2), 7: (3, -1), 11: (4, 0), 12: (4, 2)},
        ),
        ("ansi", {0: (0, 0), 1: (1, -1), 4: (2, 0), 8: (3, 1), 12: (4, 0)}),
        ("fringe", {1: (0, 0), 3: (1, -1), 4: (2, 0), 6: (2, -2), 9: (4, 0), 17: (4, 4)}),
    ],
)
def test_optics_schemes(scheme, modes):
    moments = zw.zernike_moments(noise(16, 16), 4)
    coefficients = moments.coefficients(scheme)
    assert coefficients.index.is_unique
    assert coefficients.index.is_monotonic_increasing
    for number, (p, q) in modes.items():
        z = moments[p, abs(q)]
        peak = z.real if q == 0 else 2 * (z.real if q > 0 else -z.imag)
        rms = peak * naive.norm(p, q) / np.sqrt(np.pi)
        assert coefficients[number] == pytest.approx(peak if scheme == "fringe" else rms)


@pytest.mark.parametrize(("p", "q"), [(40, 0), (100, -36), (499, 3), (500, 250)])
def test_functions_agree_with_mpmath(p, q):
    rho, m = np.arange(21) / 20.5, abs(q)
    with mpmath.workdps(60):
        radii = map(mpmath.mpf, rho)
        exact = [float(r**m * mpmath.jacobi((p - m) // 2, 0, m, 2 * r**2 - 1)) for r in radii]
    assert_allclose(zw.zernike_radial(p, q, rho), exact, atol=1e-11)
    upwards = zw.zernike_basis(p, q, (41, 41))[20::-1, 20]
    assert_allclose(upwards, np.multiply(exact, 1j ** (q % 4)), atol=1e-11)


def test_results_show_and_pickle():
    moments = zw.zernike_moments(noise(8, 8), 3)
    assert repr(moments).startswith("ZernikeMoments(order=3, shape=(8, 8)")
    assert "<table>" in moments._repr_html_()
    assert_array_equal(pickle.loads(pickle.dumps(moments)).reconstruct(), moments.reconstruct())
    with pytest.raises(IndexError, match="no moment"):
        moments[3, 2]
