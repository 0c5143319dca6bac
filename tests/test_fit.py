import pickle

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, ndimage
from skimage import data, transform

import zwidgets as zw
from zwidgets.solver import system
from zwidgets.solver.model import Model

SHAPE, DISC, ORDER = (26, 29), zw.Disc((12.3, 14.6), 12.1), 9
IMAGE = zw.samples.camera(32)[:26, :29] + np.random.default_rng(0).normal(0, 0.05, SHAPE)
HOLED = ~zw.Disc((8, 18), 3.5).mask(SHAPE)


class Dense:
    """The paper's matrices, for coefficients A and B of functions that peak at 1."""

    def __init__(self, order=ORDER, keep=True, shape=SHAPE, disc=DISC):
        inside, orthonormal = naive.design(shape, disc, order)
        self.p, self.q = np.transpose(naive.zernike_indices(order))
        self.norms = np.array([naive.norm(p, q) for p, q in naive.zernike_indices(order)])
        self.used = inside & keep
        self.x = (orthonormal * self.norms)[self.used[inside]]
        self.identity = np.eye(len(self.p))

    def mirror(self, angle):
        matrix, rows = (
            np.diag(np.where(self.q < 0, -1, 1) * np.cos(2 * self.q * angle)),
            np.arange(len(self.q)),
        )
        matrix[rows, rows - self.q] += np.sin(2 * np.abs(self.q) * angle)
        return matrix

    def graded(self, alpha):
        return np.diag(alpha * (self.p > 0) * (self.p + 1) ** 2 * (self.norms * DISC.radius) ** 2)

    def solve(self, penalty, image=IMAGE, weights=None):
        weighted = self.x.T * (1 if weights is None else weights[self.used])
        return (
            np.linalg.solve(weighted @ self.x + penalty, weighted @ image[self.used]) * self.norms
        )


def assert_equal_moments(fitted, expected):
    assert np.linalg.norm(fitted.moments.values - expected) < 1e-7 * np.linalg.norm(expected)


def decibels(found, expected, inside=None):
    inside = zw.Disc.inscribed(expected.shape).mask(expected.shape) if inside is None else inside
    return -10 * np.log10(np.mean((found - expected)[inside] ** 2))


@pytest.mark.parametrize("mask", [None, HOLED])
@pytest.mark.parametrize(("order", "lam"), [(9, None), (9, 0.0), (9, 3.0), (30, 2.0), (30, 1e-3)])
def test_least_squares_and_ridge_equal_the_dense_formulas(mask, order, lam):
    dense = Dense(order, True if mask is None else mask)
    penalty = None if lam is None else zw.Ridge(lam)
    fitted = zw.fit(IMAGE, order, disc=DISC, mask=mask, penalty=penalty)
    assert_equal_moments(fitted, dense.solve((lam or 0) * dense.identity))


@pytest.mark.parametrize("mask", [None, HOLED])
@pytest.mark.parametrize("lam", [0.0, 2.0])
def test_the_symmetry_penalty_equals_the_dense_formula(mask, lam):
    dense = Dense(keep=True if mask is None else mask)
    gap = dense.identity - dense.mirror(0.6)
    symmetry = zw.Mirror(axis=0.6, weight=40)
    fitted = zw.fit(IMAGE, ORDER, disc=DISC, mask=mask, penalty=zw.Ridge(lam), symmetry=symmetry)
    assert_equal_moments(fitted, dense.solve(lam * dense.identity + 40 * gap.T @ gap))


def test_weights_nan_and_masked_arrays():
    dense, weights = Dense(keep=HOLED), np.random.default_rng(1).random(SHAPE) * 5
    expected = dense.solve(dense.graded(1e-3), weights=weights)
    for image in np.where(HOLED, IMAGE, np.nan), np.ma.array(IMAGE, mask=~HOLED):
        fitted = zw.fit(image, ORDER, disc=DISC, weights=weights, penalty=zw.Graded(1e-3))
        assert_equal_moments(fitted, expected)
        assert_allclose(fitted.residual, (IMAGE - fitted.reconstruct()) * dense.used, atol=1e-12)


def test_dof_bias_and_covariance_equal_the_dense_formulas():
    dense = Dense(keep=HOLED)
    gap = dense.identity - dense.mirror(1.1)
    gram = dense.x.T @ dense.x
    inverse = np.linalg.inv(gram + 4 * dense.identity + 9 * gap.T @ gap)
    symmetry = zw.Mirror(axis=1.1, weight=9)
    fitted = zw.fit(IMAGE, ORDER, disc=DISC, mask=HOLED, penalty=zw.Ridge(4), symmetry=symmetry)
    truth = zw.zernike_moments(IMAGE, ORDER, disc=DISC)
    beta = truth.values / dense.norms
    assert fitted.dof == pytest.approx(np.trace(inverse @ gram))
    assert_allclose(
        fitted.bias(truth).values, (inverse @ gram @ beta - beta) * dense.norms, atol=1e-8
    )
    expected = 0.01 * inverse @ gram @ inverse * np.outer(dense.norms, dense.norms)
    assert_allclose(fitted.covariance(0.1), expected, atol=1e-14)


@pytest.mark.parametrize("lam", [0.0, 40.0])
def test_a_large_picture_is_solved_without_a_transform_per_step(monkeypatch, lam):
    shape, disc = (165, 180), zw.Disc((80.3, 92.6), 86)
    image, weights = np.random.default_rng(3).random((2, *shape))
    weights[30:70, 50:90] = 0
    dense = Dense(keep=weights > 0, shape=shape, disc=disc)
    gap = dense.identity - dense.mirror(0.6)
    penalty, gram = (
        lam * dense.identity + 70 * gap.T @ gap,
        dense.x.T * weights[dense.used] @ dense.x,
    )
    monkeypatch.delattr(Model, "predict")
    options = {"penalty": zw.Ridge(lam), "symmetry": zw.Mirror(axis=0.6, weight=70)}
    fitted = zw.fit(image, ORDER, disc=disc, weights=weights, **options)
    assert_equal_moments(fitted, dense.solve(penalty, image, weights))
    assert fitted.dof == pytest.approx(np.trace(np.linalg.solve(gram + penalty, gram)))


def test_dof_under_a_blur_is_the_same_by_probes():
    fitted = zw.fit(zw.samples.camera(48), 16, psf=np.ones((5, 5)), penalty=zw.Graded(1e-3))
    assert fitted._system().probe_dof(8)[0] == pytest.approx(fitted.dof, rel=0.005)


def test_estimated_dof_is_near_the_trace():
    disc = zw.Disc.inscribed((40, 40))
    dense = Dense(46, shape=(40, 40), disc=disc)
    eigenvalues = linalg.svdvals(dense.x) ** 2
    fitted = zw.fit(zw.samples.camera(40), 46, penalty=zw.Ridge(1))
    assert fitted.dof == pytest.approx(np.sum(eigenvalues / (eigenvalues + 1)), rel=0.005)


def test_camera_at_order_100():
    clean, finer = (transform.resize_local_mean(data.camera(), (n, n)) for n in (100, 200))
    fitted = zw.fit(clean, 100)
    assert decibels(fitted.reconstruct(), clean) >= 28.5
    assert decibels(fitted.reconstruct((200, 200)), finer) >= 24
    noisy = zw.fit(clean + np.random.default_rng(0).normal(0, 0.1, clean.shape), 100)
    assert decibels(noisy.reconstruct(), clean) >= 23.7
    assert noisy.noise == pytest.approx(0.1, rel=0.15)
    by_rule = zw.fit(clean, 100, penalty=zw.Ridge("rule"))
    assert by_rule.penalty.lam == pytest.approx(2.7, abs=0.05)
    assert decibels(by_rule.reconstruct(), clean) == pytest.approx(28.98, abs=0.01)


@pytest.mark.parametrize("penalty", [zw.Graded(), zw.Ridge("cv"), zw.Ridge("rule")])
@pytest.mark.parametrize("kept", [1, 0.3])
def test_automatic_penalties_are_near_the_best_on_their_path(penalty, kept):
    rng, clean = np.random.default_rng(2), zw.samples.astronaut(48)
    noisy, mask = clean + rng.normal(0, 0.15, clean.shape), rng.random(clean.shape) < kept
    if kept < 1 and penalty == zw.Ridge("rule"):
        with pytest.raises(ValueError, match="neighbours"):
            zw.fit(noisy, 30, penalty=penalty, mask=mask)
        return
    fitted = zw.fit(noisy, 30, penalty=penalty, mask=mask)
    path = zw.penalty_path(fitted, truth=clean)
    assert decibels(fitted.reconstruct(), clean) > -20 * np.log10(path.error.min()) - 0.5
    assert_allclose(path.moments[8].values, fitted.moments.values, atol=2e-3)


@pytest.mark.parametrize("kind", ["one heavy pixel", "spread", "two levels"])
def test_uneven_weights_get_the_right_noise_and_penalty(kind):
    rng, clean = np.random.default_rng(4), ndimage.gaussian_filter(zw.samples.camera(64), 2)
    weights = np.exp(rng.normal(0, 3 * (kind == "spread"), clean.shape))
    weights[30, 30] *= 1e8 if kind == "one heavy pixel" else 1
    weights[:, 32:] *= 100 if kind == "two levels" else 1
    noisy = clean + rng.normal(0, 0.1, clean.shape) / np.sqrt(weights)
    fitted = zw.fit(noisy, 24, weights=weights)
    assert fitted.noise == pytest.approx(0.1, rel=0.1)
    best = max(
        decibels(zw.fit(noisy, 24, weights=weights, penalty=zw.Graded(alpha)).reconstruct(), clean)
        for alpha in np.logspace(-5, -1, 9)
    )
    assert decibels(fitted.reconstruct(), clean) > best - 1.5


def test_negligible_weights_act_as_a_mask():
    clean, spot = zw.samples.camera(100), zw.Disc((50, 50), 3).mask((100, 100))
    fitted = zw.fit(clean, 20, weights=np.where(spot, 1, 1e-300))
    assert np.abs(fitted.residual[spot]).max() < np.ptp(clean[spot]) / 2


def test_the_scale_of_a_psf_does_not_matter():
    fits = [zw.fit(IMAGE, 6, psf=np.full((3, 3), size)).moments.values for size in (1, 1e308)]
    assert_allclose(*fits)


def test_a_clean_silhouette_is_not_taken_for_noise():
    shape = zw.samples.leaf(64) > 0.1
    best = decibels(zw.zernike_moments(shape, 50).reconstruct(), shape)
    assert decibels(zw.fit(shape, 50).reconstruct(), shape) > best - 0.7


@pytest.mark.parametrize(("size", "order"), [(64, 20), (150, 20), (64, 40)])
@pytest.mark.parametrize("strength", [0.25, 0.75])
def test_strength_is_the_share_removed(size, order, strength):
    image, disc = zw.samples.camera(size), zw.Disc.inscribed((size, size))

    def asymmetric_part(symmetry):
        moments = zw.fit(image, order, disc=disc, symmetry=symmetry).moments
        return np.linalg.norm(moments.values - moments.symmetrized(0.6).values)

    kept = asymmetric_part(zw.Mirror(strength, 0.6)) / asymmetric_part(None)
    assert kept == pytest.approx(1 - strength, abs=0.015)


def test_full_strength_is_exactly_symmetric():
    symmetry = zw.Rotation(3), zw.Mirror(axis=0.4)
    moments = zw.fit(IMAGE, 12, disc=DISC, mask=HOLED, symmetry=symmetry).moments
    assert_allclose(moments.mirrored(0.4).values, moments.values, atol=1e-14)
    assert_allclose(moments.rotated(2 * np.pi / 3).values, moments.values, atol=1e-14)
    assert moments.asymmetry(0.4, folds=3) < 1e-12 < moments.asymmetry(0.9)


def test_a_mirror_finds_its_axis_and_fills_a_hole():
    whole = np.pad(zw.samples.butterfly(96, angle=1.1), [(3, 20), (25, 0)])
    intact = np.pad(zw.samples.damage_mask(96, angle=1.1), [(3, 20), (25, 0)], constant_values=True)
    fitted = zw.fit(whole * intact, 40, mask=intact, symmetry=zw.Mirror())
    assert fitted.symmetry.angle == pytest.approx(1.1, abs=0.01)
    disc = fitted.moments.disc
    hole = ~intact & disc.mask(whole.shape)
    undamaged = decibels(zw.fit(whole, 40, disc=disc).reconstruct(), whole, hole)
    assert decibels(fitted.reconstruct(), whole, hole) > undamaged - 0.5
    again = pickle.loads(pickle.dumps(fitted))
    assert_allclose(again.residual, fitted.residual)


def test_a_hole_at_the_rim_is_filled_calmly():
    image = zw.samples.astronaut(128)
    hole = zw.Disc((90, 26), 28).mask(image.shape) & zw.Disc.inscribed(image.shape).mask(
        image.shape
    )
    assert np.std((zw.fit(image, 12, mask=~hole).reconstruct() - image)[hole]) < 0.3


@pytest.mark.parametrize("order", [4, 20])
def test_defocus_on_an_annulus(order):
    x, y = zw.Disc.inscribed((128, 128)).coordinates((128, 128))
    defocus, pupil = np.sqrt(3) * (2 * (x**2 + y**2) - 1), x**2 + y**2 >= 0.4**2
    noll = zw.fit(defocus, order, mask=pupil, penalty=None).moments.coefficients("noll")
    assert_allclose(noll, noll.index == 4, atol=1e-9)


def test_least_squares_is_refused_where_it_would_be_useless():
    image = zw.samples.camera(64)
    assert zw.fit(image, 24, penalty=None).dof == 325
    for order in 32, 40, 200:
        with pytest.raises(ValueError, match="lower the order, or use the default penalty"):
            zw.fit(image, order, penalty=None)
    with pytest.raises(ValueError, match="do not determine"):
        zw.fit(image, 12, mask=np.indices(image.shape)[0] // 4 == 8, penalty=None)


@pytest.mark.parametrize("dark_outside", [False, True])
def test_a_known_blur_is_undone(dark_outside):
    sharp = zw.samples.camera(64)
    scene = sharp * (zw.Disc.inscribed(sharp.shape).mask(sharp.shape) if dark_outside else 1)
    y, x = np.mgrid[-5:5, -5:6]
    psf = np.exp(-((x - 0.7) ** 2 + (y - 0.4 * x) ** 2) / 3)
    blurred = ndimage.convolve(
        scene, psf / psf.sum(), mode="constant" if dark_outside else "nearest"
    )
    undone, plain = (zw.fit(blurred, 50, psf=kernel).reconstruct() for kernel in (psf, None))
    assert decibels(undone, sharp) > decibels(plain, sharp) + 2


def test_colour_stacks_and_warm_starts_equal_single_fits():
    images, penalty = np.stack([IMAGE, 1 - IMAGE**2, IMAGE[::-1]], axis=-1), zw.Graded(1e-3)
    colour = zw.fit(images, 14, mask=HOLED, penalty=penalty, channel_axis=-1)
    stack = zw.fit(np.moveaxis(images, -1, 0), 14, mask=HOLED, penalty=penalty)
    earlier = zw.fit(IMAGE, 11)
    single = zw.fit(images[..., 1], 14, mask=HOLED, penalty=penalty, start=earlier)
    assert_allclose(colour.reconstruct()[..., 1], single.reconstruct(), atol=1e-6)
    assert_allclose(stack.residual[1], colour.residual[..., 1], atol=1e-6)


@pytest.mark.parametrize(("scale", "offset"), [(1e-200, 0), (1e200, 0), (255, 1e6)])
def test_the_default_fit_ignores_units(scale, offset):
    expected = zw.fit(IMAGE, 12, mask=HOLED).reconstruct()
    found = zw.fit(IMAGE * scale + offset, 12, mask=HOLED).reconstruct()
    inside = expected != 0
    assert_allclose((found[inside] - offset) / scale, expected[inside], atol=1e-5)


def test_a_solve_that_does_not_converge_raises(monkeypatch):
    monkeypatch.setattr(system, "MAX_DENSE", 10)
    monkeypatch.setattr(system, "_MAX_STEPS", 3)
    with pytest.raises(ValueError, match="stronger penalty"):
        zw.fit(IMAGE, 20, penalty=zw.Graded(1e-6))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"symmetry": zw.Mirror(axis=1.0)}, "pass disc="),
        ({"symmetry": [zw.Mirror(), zw.Mirror()]}, "one of each"),
        (
            {"symmetry": zw.Mirror(axis=zw.Axis(0, zw.Disc((3, 3), 9), 1)), "disc": DISC},
            "not on the axis",
        ),
        ({"penalty": 0.1}, "Graded"),
        ({"weights": -np.ones(SHAPE)}, "negative"),
        ({"mask": ~DISC.mask(SHAPE), "disc": DISC}, "no usable pixel"),
        ({"psf": np.zeros((3, 3))}, "positive sum"),
        ({"psf": [[0.1, 0.2, -0.3]]}, "positive sum"),
    ],
)
def test_bad_requests_name_their_cause(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        zw.fit(IMAGE, 4, **options)


def test_plots_show_the_results():
    fits = [zw.fit(IMAGE, 8, disc=DISC, symmetry=zw.Mirror(s, 1.0)) for s in (0, 0.5, 1)]
    path = zw.penalty_path(fits[0], [1e-2, 1e-4, 1])
    assert_allclose(
        zw.plot.penalty_path(path).lines[0].get_xydata().T, [path.amounts, path.residual]
    )
    assert len(zw.plot.coefficient_path(path, count=7).lines) == 8
    left = zw.plot.symmetrization(fits).lines[0].get_ydata()
    assert left[0] > left[1] > left[2] == pytest.approx(0)
    assert len(zw.plot.bias_and_spread(fits[1]).lines[1].get_ydata()) == 9


def test_bias_and_spread_follow_the_units():
    small, large = (zw.plot.bias_and_spread(zw.fit(IMAGE * unit, 6)) for unit in (1, 1e200))
    for first, second in zip(small.lines, large.lines, strict=True):
        assert_allclose(second.get_ydata() / 1e200, first.get_ydata(), rtol=1e-4)


@pytest.mark.parametrize(
    "name", ["penalty_path", "coefficient_path", "symmetrization", "bias_and_spread"]
)
def test_plots_say_which_result_they_take(name):
    with pytest.raises(TypeError, match="must come from zwidgets"):
        getattr(zw.plot, name)(IMAGE)
