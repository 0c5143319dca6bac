"""The solver's fast operators against dense matrices and plain convolutions."""

import naive
import numpy as np
import pytest
from numpy.testing import assert_allclose

import zwidgets as zw
from zwidgets.moments.zernike_functions import zernike_indices
from zwidgets.solver.gram import MAX_GRAM_ORDER, Gram, zernike_turn
from zwidgets.solver.model import Model
from zwidgets.solver.problem import Problem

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
    rng, shape = np.random.default_rng(0), (320, 320)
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
    expected = np.sum(problem.residual(solution) ** 2 * problem.weights)
    assert problem.squares(solution) == pytest.approx(expected, rel=1e-7, abs=0)
