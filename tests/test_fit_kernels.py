"""The solver's fast operators against dense matrices and plain convolutions."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import linalg, ndimage

import zwidgets as zw
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.solver.blur import Blur, remove_stray_light
from zwidgets.solver.deblurring import BlurInverse
from zwidgets.solver.gram import MAX_GRAM_ORDER, Gram, zernike_turn
from zwidgets.solver.model import Model
from zwidgets.solver.penalty import graded_penalty
from zwidgets.solver.problem import Problem
from zwidgets.solver.system import System

SHAPE, DISC = (26, 29), zw.Disc((10.3, 14.6), 13.1)


@pytest.mark.parametrize("order", [0, 1, 2, 5, 7, 8, 11, 16])
@pytest.mark.parametrize("angle", [0.0, 0.7])
def test_the_polar_grid_gives_the_sums_over_the_pixels(order, angle):
    weights = np.random.default_rng(order).random(SHAPE)
    inside, design = naive.design(SHAPE, DISC, order)
    design = zernike_turn(order, angle).undo(design)
    expected = design.T * weights[inside] @ design / DISC.radius**2
    gram, units = Gram(weights, DISC, order, angle), np.eye(len(expected))
    assert_allclose(gram.apply(units), expected, atol=1e-12)
    assert_allclose(gram.matrix(), expected, atol=1e-12)

    is_cosine = zernike_indices(order)[1] >= 0
    cosines = expected * np.outer(is_cosine, is_cosine)
    assert_allclose(gram.apply(units, sines=False), cosines, atol=1e-12)
    assert_allclose(
        gram.matrix(np.flatnonzero(is_cosine)), cosines[is_cosine][:, is_cosine], 0, 1e-12
    )


def test_the_polar_grid_keeps_its_digits_at_its_highest_order():
    rng, shape = np.random.default_rng(0), (512, 512)
    model = Model(zw.Disc.inscribed(shape), shape, MAX_GRAM_ORDER, rng.random(shape))
    values = rng.normal(size=(1, model.count))
    assert model.is_polar
    assert_allclose(model.gram(values), model.correlate(model.predict(values)), 0, 1e-10)


@pytest.mark.parametrize("noise", [0.1, 1e-3, 1e-7])
def test_the_residual_keeps_its_digits_however_close_the_fit(noise):
    rng = np.random.default_rng(0)
    x, y = DISC.coordinates(SHAPE)
    picture = x * y**2 + rng.normal(0, noise, SHAPE)
    problem = Problem(picture[None], DISC, 5, rng.random(SHAPE))
    solution = problem.system(np.zeros(21)).solve(problem.right)
    expected = np.sum(problem.residual(solution.values) ** 2 * problem.weights)
    assert problem.squares(solution) == pytest.approx(expected, rel=1e-7, abs=0)


@pytest.mark.parametrize(
    "psf_shape", [(1, 1), (4, 3), (1, 18), (9, 2), (17, 17), (40, 5), (25, 2), (51, 1), (3, 61)]
)
@pytest.mark.parametrize("shape", [(1, 1), (33, 16), (150, 71)])
def test_a_blur_and_its_transpose_equal_plain_convolution(psf_shape, shape):
    rng = np.random.default_rng(0)
    psf, pictures = rng.normal(size=psf_shape), rng.normal(size=(2, *shape))
    blur = Blur(psf, shape)
    assert_allclose(
        blur.apply(pictures.copy()),
        ndimage.convolve(pictures, psf[None], mode="constant"),
        atol=1e-12,
    )
    assert_allclose(
        blur.transpose(pictures.copy()),
        ndimage.correlate(pictures, psf[None], mode="constant"),
        atol=1e-12,
    )


Y, X = np.mgrid[-5:6, -5:6]
PSFS = {
    "round": np.exp(-(X**2 + Y**2) / 8),
    "slanted line": 1.0 * (np.abs(2 * Y - X) <= 1),
    "off centre": np.exp(-((X - 2) ** 2 + Y**2) / 3),
}


@pytest.mark.parametrize("kind", PSFS)
@pytest.mark.parametrize("angle", [0.0, 1.0])
def test_the_model_of_a_blur_makes_its_equations_well_conditioned(kind, angle):
    shape, order, psf = (90, 90), 14, PSFS[kind] / PSFS[kind].sum()
    model = Model(zw.Disc.inscribed(shape), shape, order, None, Blur(psf, shape), angle)
    penalty, units = graded_penalty(order).at(1e-4), np.eye(model.count)
    matrix = model.gram(units) + np.diag(penalty)
    inverse = BlurInverse(model.blur_model, penalty, 1.0)(units)
    assert_allclose(inverse, inverse.T, atol=1e-12)
    eigenvalues = linalg.eigvalsh(matrix, np.linalg.inv(inverse))
    assert eigenvalues[-1] / eigenvalues[0] < min(6, np.linalg.cond(matrix) / 4)


@pytest.mark.parametrize(
    ("sigma", "alpha", "order", "is_preconditioned"),
    [(2, 1e-5, 14, True), (0.4, 1e-5, 14, False), (2, 0.1, 14, False), (1, 1e-5, 45, False)],
)
def test_only_a_slow_solve_pays_for_a_model_of_the_blur(sigma, alpha, order, is_preconditioned):
    shape, psf = (90, 90), zw.theory.gaussian_psf(sigma)
    model = Model(zw.Disc.inscribed(shape), shape, order, None, Blur(psf, shape))
    system = System(model, graded_penalty(order).at(alpha))
    right = model.correlate(np.random.default_rng(0).random((1, *shape)))
    assert_allclose(system.multiply(system.solve(right).values), right, atol=1e-7)
    assert ("blur_model" in vars(model)) == is_preconditioned


@pytest.mark.parametrize("strength", [0.0, 0.03, 0.6, 1.0])
@pytest.mark.parametrize("alpha", [1e-6, 1e-3, 1e50])
def test_a_blurred_fit_equals_the_dense_formula(strength, alpha):
    rng, order, psf = np.random.default_rng(0), 9, PSFS["slanted line"]
    picture, weights = rng.random((2, *SHAPE))
    options = {"weights": 5 * weights, "symmetry": zw.Mirror(strength, 0.6), "psf": psf}
    fitted = zw.fit(picture, order, disc=DISC, penalty=zw.Graded(alpha), **options)
    problem, penalty = fitted._prepared.problem, fitted._prepared.penalty.at(alpha)

    inside, design = naive.design(problem.model.shape, problem.model.disc, order)
    functions = np.zeros((design.shape[1], *inside.shape))
    functions[:, inside] = zernike_turn(order, 0.6).undo(design).T / DISC.radius
    free, expected = np.isfinite(penalty), np.zeros((1, len(functions)))
    blurred = ndimage.convolve(functions, psf[None] / psf.sum(), mode="constant")[free][:, inside]
    weighted = blurred * problem.weights[inside]
    expected[0, free] = np.linalg.solve(
        weighted @ blurred.T + np.diag(penalty[free]),
        weighted @ problem.data[0, inside] / DISC.radius,
    )
    expected = problem.to_moments(expected)[0]
    assert np.linalg.norm(fitted.moments.values - expected) < 1e-7 * np.linalg.norm(expected)


@pytest.mark.parametrize("sigma", [1.2, 3.5])
@pytest.mark.parametrize("outer_level", [0.0, 0.4])
def test_light_from_beyond_the_disc_is_removed(sigma, outer_level):
    y, x = np.mgrid[-10:11, -10:11]
    psf, inside = np.exp(-(x**2 + y**2) / (2 * sigma**2)), zw.Disc((45, 47), 38).mask((91, 96))
    psf /= psf.sum()
    pictures = ndimage.convolve(np.where(inside, 1, outer_level), psf, mode="nearest")[None]
    remove_stray_light(pictures, np.ones_like(inside), inside, psf)
    assert_allclose(pictures[0, inside], ndimage.convolve(1.0 * inside, psf)[inside], atol=0.01)
