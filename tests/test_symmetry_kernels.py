"""The kernels behind the searches for an axis and a match, against slow, obvious code."""

import numpy as np
import pytest
from scipy import ndimage, optimize

import zwidgets as zw
from zwidgets.kernels.symmetry.gap_filling import fill_from_neighbours
from zwidgets.kernels.symmetry.misfits import match_misfit, mirror_misfit
from zwidgets.symmetry.cropping import locate
from zwidgets.symmetry.descent import by_differences, descend
from zwidgets.symmetry.moving import MovingMoments
from zwidgets.symmetry.pairs import unit_length

DISC = zw.Disc((47.2, 48.4), 35.3)


def cat(usable=None, size=96, disc=DISC):
    channels = np.moveaxis(zw.samples.load("cat", size, color=True), -1, 0)
    return locate((channels, usable), disc, None).crop(disc, 0.2)


def moved(disc, move):
    return zw.Disc(np.add(disc.center, move[:2]), disc.radius + move[2])


def derivatives(function, count):
    return np.array([(function(step) - function(-step)) / 2e-4 for step in 1e-4 * np.eye(count)])


def assert_near(found, expected, share=1e-3):
    for row, other in zip(found, expected, strict=True):
        assert np.linalg.norm(np.ravel(row) - other.ravel()) <= share * np.linalg.norm(other)


@pytest.mark.parametrize("order", [1, 2, 7, 20, 33])
def test_slopes_are_the_derivatives_of_the_moments(order):
    crop = cat()
    moving = MovingMoments(crop, order)

    def moments(move):
        return crop.moments(moved(crop.disc, move), order)

    slopes = moving.slopes(crop.disc)
    assert np.allclose(slopes[0], unit_length(moments(np.zeros(3)))[0], rtol=0, atol=1e-13)
    assert_near(slopes[1:], derivatives(lambda move: unit_length(moments(move))[0], 3))
    move = np.array([0.01, -0.005, 0.005])
    values, length = moving.nearby(moved(crop.disc, move))
    assert_near([values * length], [moments(move)], 3e-5)
    assert moving.nearby(moved(crop.disc, 30 * move)) is None


@pytest.mark.parametrize("hand", [1.0, -1.0])
def test_misfits_hold_their_own_derivatives(hand):
    crop, order = cat(), 9
    moving = MovingMoments(crop, order)
    target = moving.slopes(moved(crop.disc, [3, 1, 0]))[0]

    def matched(point):
        slopes = moving.slopes(moved(crop.disc, point[1:]))
        return match_misfit(slopes, target, order, 0.7 + point[0] / 30, hand, 30.0)

    def mirrored(point):
        slopes = moving.slopes(moved(crop.disc, [*point[1:], 0]))
        return mirror_misfit(slopes, order, hand + point[0], np.eye(3))

    assert_near(matched(np.zeros(4))[1:], derivatives(lambda point: matched(point)[0], 4))
    assert_near(mirrored(np.zeros(3))[1:], derivatives(lambda point: mirrored(point)[0], 3))


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("misfit", [0.0, 0.1])
def test_the_descent_finds_what_scipy_finds(seed, misfit):
    rng = np.random.default_rng(seed)
    waves, phases = rng.normal(0, 0.2, (60, 3)), rng.uniform(0, 7, 60)
    target = np.sin(waves @ rng.uniform(-2, 2, 3) + phases) / 6 + rng.normal(0, misfit, 60)

    def residual(point):
        return np.sin(waves @ point + phases) / 6 - target

    point, least = descend(by_differences(residual), np.array([[-5, 5], [-5, 5], [-1, 1.0]]), 3.0)
    best = optimize.least_squares(residual, np.zeros(3), bounds=([-5, -5, -1], [5, 5, 1]))
    assert np.abs(point - best.x).max() < 0.02
    assert least == pytest.approx(2 * best.cost, rel=1e-3, abs=1e-7)


@pytest.mark.parametrize("shape", [(40, 33), (7, 50)])
def test_gaps_take_the_gaussian_mean_of_their_neighbours(shape):
    rng = np.random.default_rng(0)
    observed = rng.random(shape) > 0.1
    observed[:20, :18], observed[28:] = False, True
    pixels = np.where(observed, rng.random((2, *shape)), np.nan)
    level = np.nanmean(pixels, axis=(1, 2), keepdims=True)
    density = ndimage.gaussian_filter(observed * 1.0, 1.5)
    nearby = ndimage.gaussian_filter(np.nan_to_num(pixels - level), 1.5, axes=(1, 2))
    expected = np.where(observed, pixels, level + nearby / np.maximum(density, 1e-3))
    assert np.allclose(fill_from_neighbours(pixels, observed, observed), 1 - density)
    assert np.allclose(pixels, expected)


@pytest.mark.parametrize("angle", [0.0, 0.4, np.pi / 4, np.pi / 2, 2.5])
def test_weights_leave_out_holes_and_their_images(angle):
    crop = cat(~zw.Disc((30, 60), 7).mask((96, 96)))
    disc, shape = moved(crop.disc, [2.3, -4.1, 0]), crop.pixels.shape[1:]
    x, y = disc.coordinates(shape)
    image = (x - 1j * y) * np.exp(2j * angle) * disc.radius
    places = disc.center[0] - image.imag, disc.center[1] + image.real
    weights = crop.weights(disc) * ndimage.map_coordinates(crop.hole_weights, places, order=1)
    assert np.allclose(crop.weights(disc, angle), weights)
    windowed = weights * (crop.pixels - np.average(crop.pixels, (1, 2), weights, keepdims=True))
    expected = zw.zernike_moments(windowed, 8, disc=disc, method="midpoint").values
    assert np.allclose(crop.moments(disc, 8, angle), expected)


def test_a_reduced_crop_shows_the_same_disc():
    crop = cat(size=300, disc=zw.Disc((140.3, 155.1), 110))
    reduced = crop.reduced(20)
    assert reduced.factor == 3
    assert reduced.in_picture(reduced.disc.center) == pytest.approx((140.3, 155.1))
    assert reduced.disc.radius * 3 == pytest.approx(110)
    assert crop.reduced(60) is crop
