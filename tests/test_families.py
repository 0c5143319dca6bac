import pickle
from functools import partial

import naive_families as naive
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import roots_legendre
from skimage import measure
from typer.testing import CliRunner

import zwidgets as zw
from zwidgets.cli import app
from zwidgets.moments.families import (
    FAMILIES,
    Family,
    FourierMellinMoments,
    PolarMoments,
    PseudoZernikeMoments,
    RadialBasis,
    jacobi,
)
from zwidgets.moments.transforms.polar import ZERNIKE, PolarTiling

KINDS = {"pseudo-zernike": PseudoZernikeMoments, "fourier-mellin": FourierMellinMoments}
POLAR = {
    "zernike": partial(zw.zernike_moments, method="polar"),
    "pseudo-zernike": zw.pseudo_zernike_moments,
    "fourier-mellin": zw.fourier_mellin_moments,
}
POWERS = {"geometric": zw.geometric_moments, "complex": zw.complex_moments}
ALL = POLAR | POWERS
DISCS = [None, zw.Disc((9.3, 14.6), 8.2), zw.Disc((2, 27.5), 13), zw.Disc((-20, 40), 37.5)]


def each(table):
    return pytest.mark.parametrize("name", table)


def picture(shape=(23, 30), seed=0):
    return np.random.default_rng(seed).random(shape)


@each(POLAR)
def test_radial_polynomials_are_orthogonal_to_order_100(name):
    basis = KINDS[name].basis if name in KINDS else ZERNIKE
    t, weights = roots_legendre(110)
    rho = (t + 1) / 2
    for q in range(101):
        p = np.array(basis.degrees(q, 100))
        rows = basis.polynomials(q, len(p), rho) * np.sqrt((p[:, None] + 1) * weights * rho)
        np.testing.assert_allclose(rows @ rows.T, np.eye(len(p)), atol=1e-10, rtol=0)


@each(KINDS)
@pytest.mark.parametrize("q", [0, 1, -7, 50, 99, 100])
def test_radial_polynomials_agree_with_mpmath_at_order_100(name, q):
    rho = np.array([0, 0.003, 0.1, 0.37, 0.7, 0.93, 0.999, 1])
    expected = naive.radial(name, 100, q, rho)
    np.testing.assert_allclose(KINDS[name].radial(100, q, rho), expected, rtol=1e-11, atol=1e-12)


@each(POLAR)
@pytest.mark.parametrize("disc", DISCS)
def test_polar_moments_are_exact_sums_over_sectors(name, disc):
    moments = POLAR[name](picture(), 100, disc=disc)
    pairs = [(0, 0), (1, 1), (4, -2), (9, 3), (100, 0), (100, 38), (99, -99)]
    rings = PolarTiling.for_disc(moments.disc).rings
    expected = naive.polar_moments(picture(), moments.disc, rings, name, pairs)
    np.testing.assert_allclose([moments[pair] for pair in pairs], expected, atol=1e-12, rtol=0)


def test_polar_moments_of_a_disc_with_several_bands_of_rings():
    image, disc, pairs = picture((12, 20)), zw.Disc((3.2, 140.5), 139.7), [(0, 0), (7, 5)]
    moments = zw.pseudo_zernike_moments(image, 7, disc=disc)
    expected = naive.polar_moments(image, disc, 140, "pseudo-zernike", pairs)
    np.testing.assert_allclose([moments[pair] for pair in pairs], expected, atol=1e-14)
    whole = zw.pseudo_zernike_moments(np.ones((600, 600)), 30).values
    np.testing.assert_allclose(whole, np.sqrt(np.pi) * np.eye(len(whole))[0], atol=1e-12)


def test_polar_zernike_is_close_to_the_area_rule_on_a_smooth_picture():
    x, y = zw.Disc.inscribed((128, 128)).coordinates((128, 128))
    image = np.exp(-6 * ((x - 0.2) ** 2 + (y - 0.4) ** 2))
    area = zw.zernike_moments(image, 12).values
    np.testing.assert_allclose(POLAR["zernike"](image, 12).values, area, atol=1e-4)


def test_tiling_has_sectors_of_equal_area():
    tiling = PolarTiling(9)
    np.testing.assert_allclose(np.diff(tiling.edges**2) / tiling.sector_counts, 1 / 324)
    rho, phi = tiling.centers
    assert len(rho) == 324
    np.testing.assert_allclose(phi[:5], np.pi * np.array([1 / 4, 3 / 4, 5 / 4, 7 / 4, 1 / 12]))


@each(KINDS)
@pytest.mark.parametrize("disc", [*DISCS, zw.Disc((11, 15), 5)])
def test_reconstruction_is_the_sum_of_the_functions(name, disc):
    moments = POLAR[name](picture(), 9, disc=disc)
    expected = sum(
        moments[p, q] * KINDS[name].function(p, q, (23, 30), disc=disc)
        for p, q in zip(*moments.indices, strict=True)
    )
    np.testing.assert_allclose(moments.reconstruct(), expected, atol=1e-12)
    finer = moments.reconstruct(shape=(69, 90))[1::3, 1::3]
    np.testing.assert_allclose(finer, expected, atol=1e-11)


@each(KINDS)
def test_reconstruction_stays_accurate_at_a_high_order(name):
    moments = POLAR[name](picture(), 150)
    p, q = moments.indices
    single = moments.with_values((p == 150) & (q == 3))
    expected = 2 * single[150, 3].real * KINDS[name].function(150, 3, (23, 30)).real
    np.testing.assert_allclose(single.reconstruct(), expected, atol=1e-10)


@each(ALL)
@pytest.mark.parametrize("shape", [(23, 30), (75, 75)])
def test_errors_match_reconstructions(name, shape):
    options = {"disc": DISCS[2]} if name != "geometric" and shape[0] < 30 else {}
    moments, other = ALL[name](picture(shape), 8, **options), picture(shape, 1)
    expected = [np.mean((moments.reconstruct(n) - other)[moments.support] ** 2) for n in range(9)]
    np.testing.assert_allclose(moments.errors(other), expected, rtol=1e-9)


@each([*POLAR, "complex"])
@given(size=st.integers(1, 40), order=st.integers(0, 14))
def test_quarter_turns_and_mirrors_are_exact(name, size, order):
    image = picture((size, size), size)
    moments = ALL[name](image, order)
    for changed, expected in (
        (np.rot90(image), moments.rotated(np.pi / 2)),
        (image[::-1], moments.mirrored(0)),
        (image.T, moments.mirrored(-np.pi / 4)),
    ):
        np.testing.assert_allclose(ALL[name](changed, order).values, expected.values, atol=1e-12)
        np.testing.assert_allclose(expected.magnitudes, moments.magnitudes, atol=1e-12)


@pytest.mark.parametrize("origin", [(0, 0), (11.2, 7.9)])
def test_geometric_moments_agree_with_scikit_image(origin):
    moments = zw.geometric_moments(picture(), 10, method="midpoint", origin=origin)
    expected = measure.moments_central(picture(), origin, order=10) * np.tri(11)[::-1]
    np.testing.assert_allclose(moments.row_column_matrix, expected, rtol=1e-11)


def test_geometric_area_rule_integrates_exactly():
    quadrant = zw.geometric_moments([[0, 1], [0, 0]], 30)
    k, l = quadrant.indices
    np.testing.assert_allclose(quadrant.values, 1 / ((k + 1) * (l + 1)), rtol=1e-13)
    assert quadrant[3, 1] == pytest.approx(1 / 8)


def test_complex_moments_follow_their_definition_and_the_mirror_rule():
    image, disc = picture(), DISCS[1]
    moments = zw.complex_moments(image, 100, disc=disc, method="midpoint")
    x, y = disc.coordinates(image.shape)
    z, values = (x + 1j * y)[moments.support], image[moments.support]
    for p, q in (0, 0), (1, 0), (2, 5), (6, 6), (70, 30):
        expected = np.sum(values * z**p * z.conj() ** q) / disc.radius**2
        assert moments[p, q] == pytest.approx(expected, abs=1e-13)
        mirrored = np.exp(2j * (p - q) * 0.4) * expected.conj()
        assert moments.mirrored(0.4)[p, q] == pytest.approx(mirrored, abs=1e-13)


@pytest.mark.parametrize(
    "function", [*POWERS.values(), partial(zw.geometric_moments, origin=(20, 3.5))]
)
def test_powers_rebuild_the_same_polynomial_as_orthogonal_moments(function):
    twin = zw.zernike_moments if function is zw.complex_moments else zw.legendre_moments
    expected = twin(picture(), 9).reconstruct()
    np.testing.assert_allclose(function(picture(), 9).reconstruct(), expected, atol=1e-8)


@each(POWERS)
def test_condition_number_is_that_of_the_rebuilding_matrix(name):
    moments = POWERS[name](picture(), 9)
    units = np.eye(len(moments.values))
    matrix = [moments.with_values(unit).orthogonalized().values for unit in units]
    assert moments.condition_number == pytest.approx(np.linalg.cond(matrix), rel=1e-3)


@each(POWERS)
def test_rebuilding_is_refused_where_rounding_would_swamp_it(name):
    limit = FAMILIES[name].max_order
    moments = POWERS[name](picture(), 100)
    twin = (zw.zernike_moments if name == "complex" else zw.legendre_moments)(picture(), limit)
    np.testing.assert_allclose(moments.reconstruct(limit), twin.reconstruct(), atol=0.01)
    with pytest.raises(ValueError, match=f"after order {limit}"):
        moments.reconstruct(limit + 1)
    assert 1e37 < moments.condition_number < 1e39


@each(FAMILIES)
def test_registry_describes_its_families(name):
    family = FAMILIES[name]
    moments = family.moments(picture(), 4)
    pairs = list(zip(*family.indices(4), strict=True))
    assert pairs == list(zip(*moments.indices, strict=True))
    assert list(moments.to_frame().columns[:2]) == list(family.index_names)
    assert hasattr(moments, "disc") == family.on_disc
    assert hasattr(moments, "condition_number") != family.orthogonal
    assert [family.moments(picture(), 1, method=m).method for m in family.methods] == [
        *family.methods
    ]
    image = zw.theory.blur(picture((200, 200)), 12) - 0.5
    i, j = pairs[-2]
    scale = (i + 1) / np.pi if family.orthogonal and family.on_disc else 1
    function = family.basis(i, j, image.shape)
    direct = scale * np.sum(image * (function.conj() if family.orthogonal else function)) / 100**2
    assert family.moments(image, 4)[i, j] == pytest.approx(direct, rel=0.05)
    with pytest.raises(ValueError, match="must be between"):
        family.basis(-1, 0, (8, 8))


@each(FAMILIES)
def test_a_family_knows_its_pairs_and_sines(name):
    family = FAMILIES[name]
    first, second = family.indices(12)
    for i in range(5):
        listed = sorted(j for j in second[first == i] if abs(j) <= 6)
        assert list(family.second_indices(i, 6)) == listed
        for j in range(-6, 7):
            assert abs(family.nearest(i, j)[1] - j) == min(abs(k - j) for k in listed)
    if family.on_disc:
        for i, j in zip(*family.indices(3), strict=True):
            just_above_the_x_axis = family.basis(i, j, (64, 64))[31, 63]
            assert family.is_sine(i, j) == (just_above_the_x_axis.imag < -1e-9)


def test_a_family_added_at_run_time_works_in_every_plot_and_command(tmp_path, monkeypatch):
    class LowTurnMoments(PolarMoments):
        basis = RadialBasis(
            degrees=lambda q, order: range(q, order + 1) if q <= 4 else range(0),
            polynomials=lambda q, count, rho: jacobi(count, 2 * q + 1, 2 * rho - 1, rho**q),
        )

    family = Family.radial("low-turn", "Low-turn", LowTurnMoments)
    monkeypatch.setitem(FAMILIES, family.name, family)
    assert family.second_indices(9, 40) == range(-4, 5) and family.nearest(9, 7) == (9, 4)

    # Its functions are pseudo-Zernike's, so those plots are the expected ones.
    names = "low-turn", "pseudo-zernike"
    new, known = (zw.plot.radial_profile(6, 2, family=name).lines[0] for name in names)
    np.testing.assert_array_equal(new.get_ydata(), known.get_ydata())
    new, known = (zw.plot.basis_function(6, -2, family=name).images[0] for name in names)
    np.testing.assert_array_equal(new.get_array(), known.get_array())
    assert len(zw.plot.basis_gallery(5, family="low-turn").texts) == 36 - 2

    image = zw.samples.camera(32)
    moments = family.moments(image, 7)
    assert zw.plot.moment_pyramid(moments).images[0].get_array().count() == 64 - 12
    assert len(zw.plot.moment_decay(moments, noise=0.1).lines[0].get_xdata()) == 7
    assert len(zw.plot.reconstruction_strip(moments).child_axes) == 7
    residual = zw.plot.reconstruction(image, moments)[2].images[0].get_array()
    curve = zw.plot.error_curve(moments, image).lines[0].get_ydata()
    assert curve[-1] == pytest.approx(np.sqrt((residual**2).mean()))

    monkeypatch.chdir(tmp_path)
    np.save("in.npy", image)
    line = "reconstruct in.npy --basis low-turn --order 7 -o out.npy"
    assert "52 Low-turn moments" in CliRunner().invoke(app, line).output
    np.testing.assert_array_equal(np.load("out.npy"), moments.reconstruct())


def test_a_new_radial_family_needs_only_its_polynomials():
    class ZernikeAgain(PolarMoments):
        basis = RadialBasis(
            lambda q, order: range(q, order + 1, 2),
            lambda q, count, rho: 3 * jacobi(count, q, 2 * rho**2 - 1, rho**q),
        )

    moments = Family.radial("again", "Again", ZernikeAgain).moments(picture(), 11)
    expected = POLAR["zernike"](picture(), 11)
    np.testing.assert_allclose(moments.complex * 3, expected.complex, atol=1e-13)
    np.testing.assert_allclose(moments.reconstruct(), expected.reconstruct(), atol=1e-11)


@each(ALL)
def test_stacks_colour_truncation_and_pickling(name):
    stack = picture((2, 12, 15, 3))
    moments = pickle.loads(pickle.dumps(ALL[name](stack, 6, channel_axis=-1)))
    single = ALL[name](stack[1, ..., 2], 4)
    np.testing.assert_allclose(moments.truncated(4).values[1, 2], single.values, atol=1e-13)
    np.testing.assert_allclose(moments.reconstruct(4)[1, ..., 2], single.reconstruct(), atol=1e-11)
    assert moments[1, 1].shape == (2, 3)
    assert moments.errors(stack).shape == (2, 7)
    assert "order=6" in repr(moments)
    with pytest.raises(IndexError, match="no moment"):
        single[5, 0]


@each(ALL)
def test_any_real_array_gives_the_same_moments(name):
    image = picture() > 0.5
    expected = ALL[name](image.astype(float), 5).values
    read_only = np.broadcast_to(image.astype(float), image.shape)
    for same in image, image.astype(">u2"), image.astype("f2"), read_only, np.ma.array(image):
        np.testing.assert_allclose(ALL[name](same, 5).values, expected, atol=1e-14)
    for scale in 1e-200, 1e200:
        np.testing.assert_allclose(ALL[name](image * scale, 5).values / scale, expected, atol=1e-14)


@each(ALL)
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (14, 14)])
@pytest.mark.parametrize("order", [0, 7])
def test_a_constant_picture_is_rebuilt(name, shape, order):
    moments = ALL[name](np.full(shape, 2.5), order)
    np.testing.assert_allclose(moments.reconstruct(), 2.5 * moments.support, atol=1e-10)


@each(ALL)
def test_bad_input_is_refused(name):
    holed, infinite = picture(), picture()
    holed[11, 14], infinite[11, 14] = np.nan, np.inf
    for image, order, message in (
        (holed, 3, "missing"),
        (np.ma.masked_invalid(infinite), 3, "missing"),
        (infinite, 3, "infinite"),
        (np.full((8, 8), 1.7e308), 3, "overflow"),
        (np.empty((0, 5)), 3, "empty"),
        (picture() * 1j, 3, "complex"),
        (picture((8, 8, 3)), 3, "channel_axis"),
        (picture(), -1, "order"),
        (picture(), 2.5, "order"),
        (picture(), 10**9, "order"),
    ):
        with pytest.raises((ValueError, TypeError), match=message):
            ALL[name](image, order)


@each([*POLAR, "complex"])
def test_only_the_disc_matters(name):
    image = np.where(DISCS[1].mask((23, 30)), 1.0, np.nan)
    moments = ALL[name](image, 6, disc=DISCS[1])
    np.testing.assert_allclose(moments.errors(image), 0, atol=1e-15)
    with pytest.raises(ValueError, match="holds no pixel"):
        ALL[name](image, 3, disc=zw.Disc((100, 100), 5))
    assert np.isfinite(ALL[name](picture(), 3, disc=zw.Disc((4, 9e4), 1e5)).values).all()


def test_bad_options_are_refused():
    for call, message in (
        (lambda: zw.geometric_moments(picture(), 3, origin=5), "origin"),
        (lambda: zw.geometric_moments(picture(), 3, method="simpson"), "method"),
        (lambda: zw.geometric_moments(picture(), 400, origin=(0, 0)), "overflows"),
        (lambda: PseudoZernikeMoments.radial(2, 3, 0.5), "no function"),
        (lambda: FourierMellinMoments.radial(2, 3, [0.5, np.nan]), "rho"),
        (lambda: PolarTiling(0), "rings"),
    ):
        with pytest.raises(ValueError, match=message):
            call()


def test_results_do_not_depend_on_the_threads():
    image, results = picture((530, 530)), []
    try:
        for count in 1, 3:
            zw.set_num_threads(count)
            moments = zw.pseudo_zernike_moments(image, 4)
            results.append([moments.values, moments.reconstruct(), moments.errors(image)])
    finally:
        zw.set_num_threads(None)
    np.testing.assert_equal(*results)
