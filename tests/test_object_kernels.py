"""The segmenter's kernels against SciPy and scikit-image."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import ConvexHull
from skimage.filters import threshold_otsu
from skimage.measure import regionprops

from zwidgets.kernels.jit import as_input
from zwidgets.kernels.objects.colour_distances import distances, lengths, slopes
from zwidgets.kernels.objects.flooding import GROUND, depths, flood
from zwidgets.kernels.objects.masked_sums import extent, otsu_level, peaks, power_sums
from zwidgets.kernels.objects.surface_fit import fit_surface
from zwidgets.objects.assembly import cropped
from zwidgets.objects.forms import forms_of
from zwidgets.objects.morphology import narrowed, spanned, widened
from zwidgets.objects.overview import medians
from zwidgets.objects.regions import enclosed_regions, label_regions
from zwidgets.resample import binned

SEEDS = range(5)


def blobs(seed):
    random = np.random.default_rng(seed)
    return ndimage.gaussian_filter(random.normal(size=random.integers(20, 70, 2)), seed / 2) > 0


@pytest.mark.parametrize("seed", SEEDS)
def test_parts_holes_and_crops(seed):
    mask = blobs(seed)
    regions, expected = label_regions(mask), ndimage.label(mask, np.ones((3, 3)))[0]
    assert np.array_equal(regions.painted(), expected)
    odd = regions.chosen(regions.labels % 2 == 1)
    assert np.array_equal(odd.mask(), expected % 2 == 1)
    assert np.array_equal(
        enclosed_regions(mask).painted() > 0, ndimage.binary_fill_holes(mask) ^ mask
    )
    for index, box in enumerate(ndimage.find_objects(expected)):
        assert np.array_equal(
            cropped(regions[index : index + 1], 3), expected[box][::3, ::3] == index + 1
        )


@pytest.mark.parametrize("seed", SEEDS)
def test_dilation_erosion_and_depth(seed):
    mask, side = blobs(seed), 2 * seed + 1
    assert np.array_equal(widened(mask, seed), ndimage.maximum_filter(mask, side))
    assert np.array_equal(narrowed(mask, seed), ndimage.minimum_filter(mask, side))
    exact = ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]
    np.testing.assert_allclose(depths(mask), exact, rtol=0.03)


@pytest.mark.parametrize("seed", SEEDS[2:])
def test_forms(seed):
    regions = label_regions(blobs(seed))
    for part, *form in zip(regionprops(regions.painted()), *forms_of(regions), strict=True):
        area, convex, rectangular, elliptical, slender = form
        padded = np.pad(part.image, 1)
        edges = sum(np.count_nonzero(np.diff(padded, axis=axis)) for axis in (0, 1))
        assert slender == pytest.approx(edges**2 / 16 / area)
        spread = np.cov(part.coords.T, bias=True) + np.eye(2) / 12 if area > 1 else np.eye(2) / 12
        assert elliptical == pytest.approx(area / (4 * np.pi * np.sqrt(np.linalg.det(spread))))
        if min(part.image.shape) > 4:
            hull = ConvexHull(part.coords)
            steps = np.abs(np.diff(part.coords[np.r_[hull.vertices, hull.vertices[0]]], axis=0))
            assert area / convex == pytest.approx(hull.volume + steps.max(axis=1).sum() / 2 + 1)
            turned = np.outer(np.exp(1j * np.linspace(0, np.pi / 2, 900)), part.coords @ [1, 1j])
            boxes = (np.ptp(turned.real, axis=1) + 1) * (np.ptp(turned.imag, axis=1) + 1)
            assert area / rectangular == pytest.approx(boxes.min(), rel=0.005)


@pytest.mark.parametrize("seed", SEEDS)
def test_spanning(seed):
    mask = narrowed(blobs(seed))
    expected = np.zeros_like(mask)
    for axis in 0, 1:
        behind, ahead = mask.cumsum(axis), np.flip(np.flip(mask, axis).cumsum(axis), axis)
        expected |= (behind > 0) & (ahead > 0)
    assert np.array_equal(spanned(mask), expected)


@pytest.mark.parametrize("seed", SEEDS)
def test_sums_over_a_mask(seed):
    mask = blobs(seed)
    values, regions = (
        np.random.default_rng(seed).random(mask.shape, np.float32),
        label_regions(mask),
    )
    expected = [np.sum(values[mask] ** power) for power in range(3)]
    assert power_sums(values, mask) == pytest.approx(expected, rel=1e-5)
    highest = ndimage.maximum(values, regions.painted(), regions.labels)
    assert np.array_equal(peaks(values, regions.runs, regions.starts), highest)
    center = ndimage.center_of_mass(values.astype(float) * mask)
    down, x = (np.argwhere(mask) - center).T
    radius = np.hypot(np.abs(down) + 0.5, np.abs(x) + 0.5).max()
    direction = np.angle(np.sum((x - 1j * down) ** 2)) / 2 % np.pi
    assert extent(values, mask) == pytest.approx((*center, radius, direction))


@pytest.mark.parametrize("seed", SEEDS)
def test_otsus_level(seed):
    random = np.random.default_rng(seed)
    values = np.abs(random.normal(random.random((90, 80)) < 0.3, 0.25)).astype(np.float32)
    level = otsu_level(values, 1, float(values.max()))
    assert level == pytest.approx(threshold_otsu(values), abs=0.03)


@pytest.mark.parametrize("count", [1, 2, 7, 500])
def test_medians(count):
    rows = np.random.default_rng(count).normal(size=(3, count))
    np.testing.assert_allclose(medians(rows), np.median(rows, axis=1))


@pytest.mark.parametrize("degree", [1, 2, 4])
def test_a_surface_is_the_least_squares_fit(degree):
    random = np.random.default_rng(degree)
    polynomials = np.polynomial.legendre.legvander(np.linspace(-1, 1, 30), 4).copy()
    places, samples = random.integers(30, size=(2, 200)), random.normal(size=(3, 200))
    kept, is_term = random.random(200) < 0.7, np.add.outer(range(5), range(5)) <= degree
    terms = (polynomials[places[0], :, None] * polynomials[places[1], None])[:, is_term]
    solution = np.linalg.lstsq(terms[kept], samples.T[kept])[0]
    coefficients, misfits, variation = fit_surface(polynomials, places, samples, kept, degree)
    np.testing.assert_allclose(coefficients[:, is_term], solution.T, atol=1e-6)
    assert not coefficients[:, ~is_term].any()
    np.testing.assert_allclose(misfits, np.abs(samples.T - terms @ solution).max(1), atol=1e-5)
    assert variation == pytest.approx((terms[kept] @ solution).std(axis=0).max(), abs=1e-6)


def test_slopes_and_distances():
    random = np.random.default_rng(0)
    pixels, ground = random.random((3, 20, 28), np.float32), random.random((3, 5, 7), np.float32)
    squares = sum(ndimage.sobel(p, axis, mode="nearest") ** 2 for p in pixels for axis in (0, 1))
    np.testing.assert_allclose(slopes(pixels), np.sqrt(squares) / 8, atol=1e-6)
    wide = ndimage.zoom(ground, (1, 4, 4), order=1, mode="nearest", grid_mode=True)
    expected = np.linalg.norm(pixels - wide, axis=0)
    np.testing.assert_allclose(distances(pixels, ground, 4), expected, atol=1e-6)
    expected = 3 * np.linalg.norm(pixels - ground[:, :1, :1], axis=0)
    found = lengths(as_input(pixels), as_input(ground[:, 0, 0]), 3.0)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_flood_takes_the_lowest_pass():
    height = np.random.default_rng(0).integers(1, 20, (15, 21)).astype(np.float32)
    marks = np.zeros(height.shape, np.uint8)
    marks[7, 3], height[7, 3] = GROUND, 0
    places, expected = np.flatnonzero(marks == 0), np.zeros(height.shape)
    for level in range(19, 0, -1):
        pools = ndimage.label(height <= level)[0]
        expected[pools == pools[7, 3]] = level
    assert np.array_equal(flood(marks, places, height), expected.take(places))
    assert (marks == GROUND).all()


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32, np.float64])
def test_block_means_in_either_layout(dtype):
    picture = np.random.default_rng(0).integers(0, 256, (14, 23, 3)).astype(dtype)
    expected = [
        [picture[i : i + 4, j : j + 4].mean(axis=(0, 1), dtype=float) for j in range(0, 23, 4)]
        for i in range(0, 14, 4)
    ]
    for channels in np.moveaxis(picture, 2, 0), np.moveaxis(picture, 2, 0).copy():
        np.testing.assert_allclose(binned(channels, None, 4), np.moveaxis(expected, 2, 0))
