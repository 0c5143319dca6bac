import pickle

import numpy as np
import pytest
from scipy import ndimage, special

import zwidgets as zw
from zwidgets import theory

SIGMA = 2**0.5
SPOT = np.where(np.hypot(*(np.indices((21, 21)) - 10)) <= 4.3, 17.0, 12.0)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("area", [2.868, 3.025, 3.168, 3.416, 3.432, 3.724]),
        ("simpson", [2.869, 3.029, 3.170, 4.466, 9.288, 26.621]),
    ],
)
def test_expected_error_of_the_21_pixel_fixture(method, expected):
    errors = theory.expected_error(SPOT, SIGMA, method=method)
    np.testing.assert_allclose(errors[[8, 10, 11, 15, 18, 20]], expected, atol=5e-4)
    assert errors.argmin() == 8


@pytest.mark.parametrize("summation", ["triangular", "square"])
@pytest.mark.parametrize("method", ["area", "simpson", "midpoint"])
def test_expected_error_matches_the_dense_operator(summation, method):
    truth, options = SPOT[4:13, 2:16], {"summation": summation, "method": method}
    errors = theory.expected_error(truth, 0.7, max_order=10, **options)
    impulses = np.eye(truth.size).reshape(-1, *truth.shape)
    for order, error in enumerate(errors):
        operator = zw.legendre_moments(impulses, order, **options).reconstruct()
        bias = np.tensordot(truth.ravel(), operator, 1) - truth
        expected = 4 * (np.sum(bias**2) + 0.49 * np.sum(operator**2)) / truth.size
        assert error == pytest.approx(expected, rel=1e-9)


def test_simulation_scatters_about_the_exact_mean():
    simulation = theory.simulate(SPOT, SIGMA, runs=300, seed=5)
    gaps = np.abs(simulation.mean - theory.expected_error(SPOT, SIGMA))
    assert (gaps < 4 * simulation.std / np.sqrt(300)).all()
    low, high = simulation.band(0.8)
    assert np.mean((low < simulation.errors) & (simulation.errors < high)) == pytest.approx(0.8)
    assert len(set(simulation.best_orders)) > 1
    assert "runs=300" in repr(pickle.loads(pickle.dumps(simulation)))


def test_simulation_is_seeded_and_measures_jd():
    first = theory.simulate(SPOT, 1, runs=3, seed=2, basis="zernike").errors
    longer = theory.simulate(SPOT, 1, runs=5, seed=2, basis="zernike").errors
    np.testing.assert_array_equal(first, longer[:3])
    assert (first != theory.simulate(SPOT, 1, runs=3, seed=3, basis="zernike").errors).all()
    clean = theory.simulate(SPOT, 0, runs=1, basis="zernike")
    true = zw.select_order(SPOT, basis="zernike", truth=SPOT).curves["true"]
    np.testing.assert_allclose(clean.mean, true)
    assert not clean.std.any()


def test_theorem_1_bounds_the_noise_and_is_loose_at_high_orders():
    bound = theory.error_bound(SPOT, 1, summation="square", variation=0)
    impulses = zw.legendre_moments(np.eye(441).reshape(-1, 21, 21), 20, summation="square")
    shares = np.bincount(impulses.degrees, np.sum(impulses.values**2, 0)).cumsum() / bound.noise
    assert shares.max() <= 1 + 1e-12
    np.testing.assert_allclose(shares[[4, 8, 20]], [0.96, 0.79, 0.47], atol=0.006)
    parts = zw.select_order(SPOT, truth=SPOT, summation="square").parts
    np.testing.assert_allclose(bound.total, bound.noise + parts.truncation)


def test_theorem_1_measures_the_variation():
    step = np.tile([1.0, 1, -3, -3, -3], (8, 1))  # a jump of 4 along a side of length 2
    assert theory.error_bound(step, 0).discretization[0] == pytest.approx(3 * 8 * 4 / 40)


@pytest.mark.parametrize(("eta", "beta", "a"), [(1, 1, 1), (30, 1.5, 0.2), (0.5, 2, 0.001)])
def test_theorem_2_matches_brute_force(eta, beta, a):
    sides = np.arange(1, 3000)
    tails, whole = special.zeta(2 * beta, sides + 1), special.zeta(2 * beta)
    errors = a * 1e-8 * sides**2 + eta * tails * (2 * whole - tails)
    predicted = theory.optimal_order(eta, beta, a=a, pixel_area=1e-8)
    assert predicted.order == pytest.approx(errors.argmin(), abs=1)
    assert predicted.error == pytest.approx(errors.min(), rel=0.02)
    finer = theory.optimal_order(eta, beta, a=a, pixel_area=1e-10)
    assert finer.order > predicted.order
    assert finer.error == pytest.approx(predicted.error * 0.01**predicted.rate)


@pytest.mark.parametrize(("eta", "beta"), [(1, 1), (1e-100, 0.6), (1e100, 2.5)])
def test_smoothness_recovers_the_law(eta, beta):
    moments = zw.legendre_moments(SPOT, 30)
    law = theory.smoothness(
        moments.with_values(theory.Smoothness(eta, beta).magnitude(*moments.indices))
    )
    assert (law.eta / eta, law.beta) == pytest.approx((1, beta), rel=1e-5)


def test_smoothness_sees_through_noise():
    moments = zw.legendre_moments(np.ones((200, 200)), 60)
    signs = np.random.default_rng(0).choice([-1, 1], moments.values.shape)
    truth = moments.with_values(signs * theory.Smoothness(1, 1.2).magnitude(*moments.indices))
    noisy = zw.legendre_moments(theory.add_gaussian_noise(truth.reconstruct(), 0.2), 60)
    assert theory.smoothness(noisy, noise=0.2).beta == pytest.approx(1.2, abs=0.08)
    assert theory.smoothness(noisy).beta < 0.9


def test_a_jump_decays_with_1_and_a_kink_with_2():
    x = np.tile(np.linspace(-1, 1, 4000), (2, 1))
    betas = [theory.smoothness(zw.legendre_moments(f, 200)).beta for f in (x > 0, np.abs(x))]
    np.testing.assert_allclose(betas, [1, 2], atol=0.12)


def test_noise_is_seeded_and_has_the_stated_variance():
    image = np.full((300, 300), 0.25)
    for add, amount in (theory.add_gaussian_noise, 0.1), (theory.add_poisson_noise, 25):
        noisy = add(image, amount, seed=1)
        assert (noisy.mean(), noisy.std()) == pytest.approx((0.25, 0.1), rel=0.01)
        np.testing.assert_array_equal(noisy, add(image, amount, seed=1))
        assert not np.array_equal(noisy, add(image, amount, seed=2))
        assert np.isnan(add(np.ma.masked_equal([[1, 2]], 2), amount)).tolist() == [[False, True]]
        assert add(np.ones((1, 1, 3), ">u2"), amount).dtype == np.float64
    assert (image == 0.25).all()


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (5, 2), (2, 30, 41)])
@pytest.mark.parametrize("sigma", [0.5, 7])
def test_blur_mirrors_the_picture_as_often_as_its_reach_needs(shape, sigma):
    image = np.random.default_rng(0).random(shape)
    expected = ndimage.gaussian_filter(image, sigma, axes=(-2, -1))
    np.testing.assert_allclose(theory.blur(image, sigma), expected)


@pytest.mark.parametrize("shape", [(9, 3), (110, 120)])
def test_each_run_has_its_own_stream_of_noise(shape):
    truth = np.random.default_rng(0).random(shape)
    runs = theory.simulate(truth, 0.3, runs=5, seed=4, max_order=2).errors
    for errors, stream in zip(runs, np.random.default_rng(4).spawn(5), strict=True):
        moments = zw.legendre_moments(truth + stream.normal(0, 0.3, shape), 2)
        np.testing.assert_allclose(errors, 4 * moments.errors(truth))


def test_blur_applies_its_psf_to_each_channel():
    image = np.random.default_rng(0).integers(0, 255, (12, 15, 3), dtype=np.uint8)
    blurred = theory.blur(image, 1.3, channel_axis=-1)
    expected = ndimage.convolve(image[..., 1].astype(float), theory.gaussian_psf(1.3))
    np.testing.assert_allclose(blurred[..., 1], expected)
    assert blurred.mean() == pytest.approx(image.mean())
    np.testing.assert_array_equal(theory.blur(image, 0, channel_axis=-1), image)


@pytest.mark.parametrize("shape", [(1, 1), (1, 7), (6, 6)])
def test_constant_pictures_have_only_noise(shape):
    image = np.full(shape, True)
    assert theory.expected_error(image, 1)[0] == pytest.approx(4 / image.size)
    assert theory.error_bound(image, 1).total[0] == pytest.approx(4 / image.size)
    assert theory.simulate(image, 0, runs=2).mean.max() < 1e-20
    np.testing.assert_allclose(theory.blur(image, 3), 1)


@pytest.mark.parametrize("function", [theory.simulate, theory.expected_error, theory.error_bound])
def test_bad_pictures_are_refused(function):
    for image in np.empty((0, 3)), SPOT * np.nan, SPOT * np.inf, SPOT * 1e200, SPOT * 1e-200:
        with pytest.raises(ValueError, match="truth"):
            function(image, 1)
    with pytest.raises(ValueError, match="sigma"):
        function(SPOT, -1)


def test_bad_arguments_are_refused():
    flat = np.ones((40, 40))
    pure_noise = zw.legendre_moments(theory.add_gaussian_noise(flat, 1), 20)
    for call, message in (
        (lambda: theory.simulate(SPOT, 1, runs=0), "runs"),
        (lambda: theory.simulate(SPOT, 1, seed=None), "seed"),
        (lambda: theory.optimal_order(1, 0.5, a=1, pixel_area=1), "beta"),
        (lambda: theory.optimal_order(1, 1, a=0, pixel_area=1), "a must"),
        (lambda: theory.optimal_order(1e300, 1, a=1e300, pixel_area=1e300), "overflows"),
        (lambda: theory.smoothness(zw.zernike_moments(SPOT, 5)), "legendre_moments"),
        (lambda: theory.smoothness(zw.legendre_moments(flat, 9)), "too few"),
        (lambda: theory.smoothness(pure_noise, noise=1), "stands clear"),
        (lambda: theory.add_poisson_noise(-SPOT, 10), "from 0 up"),
        (lambda: theory.add_poisson_noise(SPOT, 0), "photons"),
        (lambda: theory.add_poisson_noise(SPOT * 1e200, 10), "photons"),
        (lambda: theory.add_gaussian_noise(SPOT * np.inf, 1), "infinite"),
        (lambda: theory.add_gaussian_noise([1, 2], 1), "shape"),
        (lambda: theory.blur(SPOT * np.nan, 1), "NaN"),
        (lambda: theory.blur(SPOT, 1e9), "sigma"),
    ):
        with pytest.raises((ValueError, TypeError), match=message):
            call()
