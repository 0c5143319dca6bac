import pickle
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import zwidgets as zw
from zwidgets.kernels.order.energy_sums import triangular_energies
from zwidgets.moments.legendre import center_samples, pixel_weights
from zwidgets.order.selection import CRITERIA

SHAPE = (11, 14)
SETTINGS = [
    *(
        {"summation": summation, "method": method}
        for summation in ("triangular", "square")
        for method in ("area", "simpson", "midpoint")
    ),
    *(
        {"basis": "zernike", "method": method, "disc": disc}
        for method in ("area", "midpoint")
        for disc in (None, zw.Disc((4.3, 7.9), 4.6), zw.Disc((2, 10.5), 6), zw.Disc((-2, 15), 9))
    ),
]
both_bases = pytest.mark.parametrize("basis", ["legendre", "zernike"])


def bumps(shape):
    y, x = np.meshgrid(*(np.linspace(-1, 1, n) for n in shape), indexing="ij")
    return np.exp(-9 * ((x - 0.3) ** 2 + y**2)) - 0.6 * np.exp(-14 * (x**2 + (y + 0.4) ** 2))


def noisy(truth, sigma=0.1, seed=0):
    return zw.theory.add_gaussian_noise(truth, sigma, seed=seed)


def moments_of(image, order, basis="legendre", **options):
    return (zw.legendre_moments if basis == "legendre" else zw.zernike_moments)(
        image, order, **options
    )


def local_variances(image, support):
    padded = np.pad(np.where(support, image, np.nan), 1, constant_values=np.nan)
    around = [padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:]]
    return np.nanmean((np.array(around) - image)[:, support] ** 2, axis=0) / 2


@pytest.mark.parametrize("options", SETTINGS)
def test_curves_match_one_transform_per_order(options):
    truth = bumps(SHAPE)
    image = noisy(truth)
    choice = zw.select_order(image, max_order=8, truth=truth, noise=0.1, **options)
    support, pixels = choice.moments.support, choice.moments.support.sum()
    area = choice.moments.disc.radius**-2 if "disc" in options else 4 / image.size
    impulses = np.eye(image.size).reshape(-1, *SHAPE)[support.ravel()]
    variances = local_variances(image, support)
    for order in choice.orders:
        moments = moments_of(image, order, **options)
        residual = area * np.sum((image - moments.reconstruct())[support] ** 2)
        leverages = moments_of(impulses, order, **options).reconstruct()[:, support].diagonal()
        dof, count = leverages.sum(), len(moments.values)
        expected = {
            "true": area * np.sum((truth - moments.reconstruct())[support] ** 2),
            "sure": residual + 2 * area * choice.noise**2 * dof,
            "gcv": residual / (1 - dof / pixels) ** 2,
            "a": residual / (1 - count / pixels) ** 2 if count < pixels else np.inf,
            "b": residual / (1 - count / pixels) if count < pixels else np.inf,
            "cv": residual + 2 * area * leverages @ variances,
        }
        if options["method"] == "area" and "disc" not in options:
            down, across = (pixel_weights(size, order, "area") ** 2 for size in SHAPE)
            penalty = (across.T @ variances.reshape(SHAPE).T @ down)[moments.indices].sum()
            expected["cv"] = area * np.sum(image**2) - np.sum(moments.values**2) + 2 * penalty
        tolerance = 2e-4 if "disc" in options and options["method"] == "area" else 1e-9
        assert choice.residual[order] == pytest.approx(residual, rel=1e-9)
        assert choice.dof[order] == pytest.approx(dof, rel=tolerance)
        for name, value in expected.items():
            assert choice.curves[name][order] == pytest.approx(value, rel=tolerance), name
    assert choice.choices == {name: choice.curves[name].argmin() for name in CRITERIA}


@pytest.mark.parametrize("method", ["area", "midpoint"])
def test_zernike_dof_on_rows_longer_than_one_stretch(method):
    shape, disc = (2, 300), zw.Disc((100.2, 140.3), 180)
    choice = zw.select_order(
        np.ones(shape), basis="zernike", max_order=30, disc=disc, method=method
    )
    impulses = np.eye(600).reshape(-1, *shape)
    rebuilt = zw.zernike_moments(impulses, 30, disc=disc, method=method).reconstruct()
    assert choice.dof[-1] == pytest.approx(np.trace(rebuilt.reshape(600, 600)), rel=1e-4)


@pytest.mark.parametrize("order", [0, 1, 6, 37])
def test_energies_of_a_triangular_series(order):
    moments = zw.legendre_moments(noisy(bumps((23, 30))), order)
    across, down = (center_samples(size, order) for size in (30, 23))
    energies = triangular_energies(moments.values, across.T @ across, down.T @ down)
    expected = [np.sum(moments.reconstruct(n) ** 2) for n in range(order + 1)]
    np.testing.assert_allclose(energies, expected, rtol=1e-12)


def test_zernike_dof_is_two_thirds_of_the_count_at_the_top_order():
    choice = zw.select_order(noisy(bumps((64, 64))), basis="zernike")
    assert choice.dof[-1] / len(choice.moments.values) == pytest.approx(0.68, abs=0.01)


@both_bases
def test_the_default_chooses_well_and_finds_the_noise(basis):
    truth = bumps((48, 48))
    choices = [zw.select_order(noisy(truth, 0.2, s), basis=basis, truth=truth) for s in range(12)]
    assert np.mean([choice.regrets["sure"] for choice in choices]) < 1.15
    assert np.mean([choice.noise for choice in choices]) == pytest.approx(0.2, rel=0.03)
    assert not any(choice.at_limit for choice in choices)


def test_result_reports_errors_as_the_paper_defines_them():
    truth = zw.samples.spot()
    choice = zw.select_order(noisy(truth, 2**0.5), truth=truth, criterion="b")
    errors = choice.curves["true"]
    assert (choice.order, choice.best_order) == (choice.choices["b"], errors.argmin())
    for name, order in choice.choices.items():
        assert choice.relative_errors[name] == pytest.approx(1 - errors.min() / errors[order])
    assert max(choice.relative_errors.values()) > 0
    np.testing.assert_array_equal(choice.reconstruct(), choice.moments.reconstruct(choice.order))
    copy = pickle.loads(pickle.dumps(choice))
    assert copy.to_frame().equals(choice.to_frame())
    assert {"residual", "true", "J_noise", *CRITERIA} < set(copy.to_frame())


def test_result_says_when_the_choice_is_the_highest_order():
    choice = zw.select_order(noisy(bumps((40, 40)), 0.01), max_order=4)
    assert choice.at_limit
    assert "at_limit=True" in repr(choice)
    assert choice.regrets is choice.relative_errors is choice.parts is choice.best_order is None
    assert list(choice.curves) == list(CRITERIA)


@pytest.mark.parametrize(
    ("shape", "options", "expected"),
    [
        ((21, 30), {}, 20),
        ((120, 110), {}, 100),
        ((40, 40), {"basis": "zernike", "disc": zw.Disc((20, 20), 7.2)}, 14),
    ],
)
def test_default_range(shape, options, expected):
    assert zw.select_order(np.ones(shape), **options).orders[-1] == expected


@both_bases
@pytest.mark.parametrize(("size", "level"), [(48, 0.03), (256, 0.1)])
def test_the_default_range_reaches_past_the_best_order(basis, size, level):
    truth = zw.samples.camera(size)
    choice = zw.select_order(noisy(truth, level), basis=basis, truth=truth)
    assert min(size, 100) < choice.order < choice.orders[-1]
    assert choice.best_order < choice.orders[-1]
    assert choice.regrets["sure"] < 1.1


@pytest.mark.parametrize(
    ("options", "tolerance"),
    [({}, 1e-12), ({"summation": "square"}, 0.15), ({"basis": "zernike"}, 0.1)],
)
def test_the_residual_of_a_long_default_range_is_close_to_the_exact_one(options, tolerance):
    image = noisy(zw.samples.astronaut(300, color=True), 0.02)
    choice = zw.select_order(image, channel_axis=-1, **options)
    exact = choice.moments.errors(image)
    assert choice.orders[-1] == 500
    np.testing.assert_allclose(choice.residual / choice.residual[0], exact / exact[0], tolerance)


@pytest.mark.parametrize("disc", [None, zw.Disc((70.3, 90.6), 64), zw.Disc((20.2, 30.7), 110)])
@pytest.mark.parametrize("level", [0.02, 1])
def test_the_default_curves_on_a_large_disc_are_close_to_the_exact_ones(disc, level):
    image = noisy(zw.samples.camera(200)[:, 20:], level)
    choose = partial(zw.select_order, image, basis="zernike", disc=disc)
    choice = choose()
    exact = choose(max_order=choice.moments.order)
    np.testing.assert_allclose(choice.dof[10:], exact.dof[10:], rtol=0.01)
    penalties = [(each.curves["cv"] - each.residual)[10:] for each in (choice, exact)]
    np.testing.assert_allclose(*penalties, rtol=0.02)
    assert exact.curves["sure"][choice.order] < 1.02 * exact.curves["sure"].min()


def test_white_noise_on_a_smooth_picture_gives_the_textbook_sure():
    choice = zw.select_order(noisy(bumps((60, 60))))
    penalty = 2 * choice.noise**2 * choice.dof * 4 / 60**2
    np.testing.assert_allclose(choice.curves["sure"], choice.residual + penalty)


@both_bases
@pytest.mark.parametrize("factor", [1, 3, 4])
def test_integrated_error_matches_a_fine_grid(basis, factor):
    truth = bumps((12 * factor, 12 * factor))
    middle = slice((factor - 1) // 2, factor // 2 + 1)
    samples = truth.reshape(12, factor, 12, factor)[:, middle, :, middle].mean(axis=(1, 3))
    choice = zw.select_order(noisy(samples), basis=basis, truth=truth, max_order=7)
    fine = np.kron(truth, np.ones((36 // factor, 36 // factor)))
    inside = zw.Disc.inscribed(fine.shape).mask(fine.shape) | (basis == "legendre")
    for order in 0, 4, 7:
        difference = (choice.moments.reconstruct(order, fine.shape) - fine)[inside]
        integral = 4 * np.sum(difference**2) / fine.size
        assert choice.parts.total[order] == pytest.approx(integral, rel=5e-3)
    clean = zw.select_order(samples, basis=basis, truth=truth, max_order=7).parts
    assert not clean.noise.any()
    assert clean.discretization.any() == (factor > 1)
    np.testing.assert_allclose(clean.total, clean.discretization + clean.truncation)
    pure = moments_of(noisy(samples) - samples, 7, basis).values
    assert choice.parts.noise[-1] == pytest.approx(np.sum(pure**2))


def test_simpsons_blow_up_is_discretization():
    parts = zw.select_order(zw.samples.spot(), truth=zw.samples.spot(), method="simpson").parts
    assert parts.discretization[20] > 10 * parts.truncation[20] > 1000 * parts.discretization[8]


@both_bases
@given(
    shape=st.tuples(st.integers(1, 20), st.integers(1, 20)),
    scale=st.sampled_from([1e-100, 1.0, 255.0, 1e100]),
    offset=st.sampled_from([0, 1000]),
)
def test_choice_ignores_scale_and_offset(basis, shape, scale, offset):
    image = noisy(bumps(shape))
    plain = zw.select_order(image, basis=basis)
    changed = zw.select_order((image + offset) * scale, basis=basis)
    assert changed.choices == plain.choices
    assert changed.noise == pytest.approx(plain.noise * scale, rel=1e-6)
    assert not any(np.isnan(curve).any() for curve in changed.curves.values())


@both_bases
@pytest.mark.parametrize("value", [0, 3.3, True])
def test_a_constant_picture_needs_order_zero(basis, value):
    image = np.full((16, 19), value)
    choice = zw.select_order(image, basis=basis, truth=image)
    assert {*choice.choices.values(), choice.best_order, choice.noise} == {0}
    assert set(choice.regrets.values()) == {1}


def test_a_clean_silhouette_is_not_mistaken_for_noise():
    image = np.hypot(*(np.indices((64, 64)) - 30.3)) < 14
    assert zw.select_order(image, truth=image).regrets["sure"] < 1.1


def test_noise_of_a_large_picture_uses_every_window():
    image = noisy(bumps((437, 301)))
    differences = np.diff(np.diff(image, 2, axis=0), 2, axis=1) / 6
    expected = np.median(np.abs(differences)) / 0.6744897501960817
    assert zw.select_order(image, max_order=2).noise == pytest.approx(expected, rel=1e-9)


def test_known_noise_replaces_the_estimate():
    image = noisy(bumps((30, 30)))
    assert zw.select_order(image, noise=0).order > 25
    assert zw.select_order(image, noise=50).order == 0


@both_bases
def test_colour_averages_its_channels(basis):
    truth = np.stack([bumps(SHAPE), 2 * bumps(SHAPE)[::-1]], axis=-1)
    image = noisy(truth)
    choose = partial(zw.select_order, basis=basis, max_order=10)
    whole = choose(image, truth=truth, channel_axis=-1)
    each = [choose(image[..., c], truth=truth[..., c]) for c in (0, 1)]
    np.testing.assert_allclose(whole.to_frame(), (each[0].to_frame() + each[1].to_frame()) / 2)
    assert whole.reconstruct().shape == image.shape


@both_bases
def test_any_real_array_gives_the_same_curves(basis):
    image = np.random.default_rng(0).integers(0, 256, SHAPE)
    expected = zw.select_order(image.astype(float), basis=basis, truth=image // 2.0).to_frame()
    for dtype in "u1", ">u2", "f2", ">f4":
        same, truth = image.astype(dtype), (image // 2).astype(dtype)
        same.flags.writeable = False
        np.testing.assert_allclose(
            zw.select_order(same, basis=basis, truth=truth).to_frame(), expected, rtol=1e-9
        )


def test_missing_pixels_outside_the_disc_are_no_error():
    truth = np.where(zw.Disc.inscribed((32, 32)).mask((32, 32)), bumps((32, 32)), np.nan)
    choice = zw.select_order(noisy(truth), basis="zernike", truth=truth)
    assert np.isfinite(choice.to_frame()).all(axis=None)
    assert choice.regrets["sure"] < 1.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"image": np.empty((0, 4))}, "empty"),
        ({"image": np.full(SHAPE, np.nan)}, "missing"),
        ({"image": np.ma.masked_less(bumps(SHAPE), 0)}, "missing"),
        ({"image": np.full(SHAPE, np.inf)}, "infinite"),
        ({"image": bumps(SHAPE) * 1e200}, "scale it"),
        ({"image": bumps(SHAPE) * 1e-200}, "scale it"),
        ({"image": bumps(SHAPE) * 1j}, "complex"),
        ({"image": np.ones((2, 8, 8))}, "one picture"),
        ({"image": np.ones((8, 8, 3))}, "channel_axis"),
        ({"truth": np.ones((11, 15))}, "truth has 11 x 15"),
        ({"truth": np.ones((3, 3))}, "truth has 3 x 3"),
        ({"truth": np.full(SHAPE, np.nan)}, "truth holds NaN"),
        ({"max_order": -1}, "max_order"),
        ({"max_order": 2.5}, "max_order"),
        ({"max_order": 10**6}, "max_order"),
        ({"noise": -1}, "noise"),
        ({"criterion": "true"}, "criterion"),
        ({"basis": "fourier"}, "basis"),
        ({"disc": zw.Disc((5, 5), 3)}, "zernike"),
        ({"basis": "zernike", "summation": "square"}, "legendre"),
        ({"basis": "zernike", "method": "simpson"}, "method"),
        ({"basis": "zernike", "disc": zw.Disc((50, 50), 3)}, "holds no pixel"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        zw.select_order(**{"image": bumps(SHAPE)} | options)
