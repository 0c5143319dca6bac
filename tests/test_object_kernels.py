"""The segmenter's kernels against SciPy and scikit-image."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.spatial import ConvexHull
from skimage.measure import regionprops

from zwidgets.kernels.objects.colour_distances import distances, slopes
from zwidgets.kernels.objects.flooding import GROUND, depths, flood
from zwidgets.objects.assembly import cropped
from zwidgets.objects.forms import forms_of
from zwidgets.objects.morphology import narrowed, widened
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


def test_slopes_and_distances():
    random = np.random.default_rng(0)
    pixels, ground = random.random((3, 20, 28), np.float32), random.random((3, 5, 7), np.float32)
    squares = sum(ndimage.sobel(p, axis, mode="nearest") ** 2 for p in pixels for axis in (0, 1))
    np.testing.assert_allclose(slopes(pixels), np.sqrt(squares) / 8, atol=1e-6)
    wide = ndimage.zoom(ground, (1, 4, 4), order=1, mode="nearest", grid_mode=True)
    expected = np.linalg.norm(pixels - wide, axis=0)
    np.testing.assert_allclose(distances(pixels, ground, 4), expected, atol=1e-6)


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
