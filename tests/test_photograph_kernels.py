"""The steps of the search in photographs, against slow and obvious versions."""

import itertools
import math

import numpy as np
import pytest
from scipy import ndimage

import zwidgets as zw
from zwidgets.kernels.symmetry import mirror_votes, photo_patches
from zwidgets.symmetry.photographs import patches
from zwidgets.symmetry.photographs.thumbnail import thumbnail


def stretched(values):
    return (values - values.min()) / np.ptp(values)


def test_reducing_takes_area_means_across_bands():
    photo = np.random.default_rng(0).random((600, 500))
    means = photo.repeat(2, 0).repeat(2, 1).reshape(240, 5, 200, 5).mean(axis=(1, 3))
    small = thumbnail(photo[None], (0.75, 0.75), 2.5, (240, 200))
    np.testing.assert_allclose(small[0], stretched(means), atol=1e-6)


def test_enlarging_interpolates_and_leaves_the_outside_missing():
    photo = np.random.default_rng(0).random((9, 11))
    large = thumbnail(photo[None], (0, 0), 0.25, (40, 41))[0]
    linear = ndimage.map_coordinates(photo, np.indices((33, 41)) / 4, order=1)
    np.testing.assert_allclose(large[:33], stretched(linear), atol=1e-6)
    assert np.isnan(large[36:]).all()


def test_edge_fields():
    colours = np.random.default_rng(0).random((3, 20, 31), np.float32)
    scharr = np.outer([3, 10, 3], [-1, 0, 1])
    x, y = (ndimage.correlate(colours, k[None])[:, 1:-1, 1:-1] for k in (scharr, -scharr.T))
    gradient = x + 1j * y
    size = np.linalg.norm(gradient, axis=0)
    strength = size / (size + size.mean())
    slope, doubled = gradient[0] / size, (gradient**2).sum(axis=0) / size**2
    expected = strength * [np.ones_like(size), slope.real, slope.imag, doubled.real, doubled.imag]
    fields = np.zeros((5, 18, 29), np.float32)
    photo_patches.edge_fields(colours, fields)
    np.testing.assert_allclose(fields, expected, atol=1e-5)


def test_local_moments_are_zernike_moments():
    planes = np.random.default_rng(0).random((2, 23, 30), np.float32)
    moments = patches.local_moments(planes)
    for plane, row, column in itertools.product(range(2), (0, 9, 22), (0, 14, 29)):
        disc = zw.Disc((row, column), patches.PATCH_RADIUS)
        expected = zw.zernike_moments(planes[plane], 4, disc=disc).values
        np.testing.assert_allclose(moments[:, plane, row, column], expected, atol=1e-5)


def describe(photo):
    return patches.describe(
        np.moveaxis(photo, -1, 0), (0.5, 0.5), 2, (photo.shape[0] // 2, photo.shape[1] // 2)
    )


def as_complex(moments):
    real, imaginary = np.split(moments, 2, axis=-1)
    return real + 1j * imaginary


@pytest.mark.parametrize(
    ("degrees", "flip"), [(0, np.flipud), (90, np.fliplr), (135, lambda a: a.swapaxes(0, 1))]
)
def test_mirroring_a_picture_conjugates_and_turns_its_moments(degrees, flip):
    photo = np.random.default_rng(0).random((40, 40, 3))
    plain, mirrored = describe(photo), describe(flip(photo))
    expected = np.conj(as_complex(plain.moments) * np.exp(2j * plain.turns * math.radians(degrees)))
    np.testing.assert_allclose(flip(as_complex(mirrored.moments)), expected, atol=1e-4)


@pytest.mark.parametrize("angle", [0.3, 2.0])
def test_votes(angle):
    found = describe(np.random.default_rng(0).random((40, 52, 3)))
    moments, radii = as_complex(found.moments), np.array([4.0, 9.0])
    votes = np.zeros((2, 8, 33), np.float32)
    mirror_votes.vote(found.moments, found.colours, found.turns, angle, radii, votes)

    expected = np.zeros(votes.shape)
    for v in range(16):
        z = 2 * (v - 7.5 + 1j * (np.arange(17) - 8)) * np.exp(1j * angle)
        row, column = np.floor([10 - z.imag, 13 + z.real]).astype(int)
        (u,) = np.nonzero((row >= 0) & (row < 20) & (column >= 0) & (column < 26))
        if len(u) < 3:
            continue
        a, colour = moments[row[u], column[u]], found.colours[row[u], column[u]]
        overlap = ((a * np.exp(2j * found.turns * angle)) @ a.T).real
        match = (overlap.clip(0) / (1 + ((colour[:, None] - colour) ** 2).sum(axis=-1))) ** 2
        usual = match.mean(axis=1)
        for i, j in itertools.combinations(range(len(u)), 2):
            if 2 <= j - i <= 9:
                excess = match[i, j] - (usual[i] + usual[j]) / 2
                weight = ((1 + 150 * usual[i]) * (1 + 150 * usual[j])) ** -0.5
                expected[int(j - i > 4), v // 2, u[i] + u[j]] += excess * weight
    assert expected.max() > 0.01
    np.testing.assert_allclose(votes, expected, atol=1e-6)


def test_summits():
    maps = np.random.default_rng(0).random((2, 9, 14), np.float32)
    is_peak = (maps == ndimage.maximum_filter(maps, (1, 3, 3))) & (maps > 0.9)
    is_peak[..., [0, -1]] = False
    found = np.empty((maps.size // 2, 4))
    count = mirror_votes.local_maxima(maps, 0.9, found)
    np.testing.assert_array_equal(found[:count], np.c_[maps[is_peak], np.argwhere(is_peak)])
    assert mirror_votes.local_maxima(maps * np.float32("nan"), 0.9, found) == 0


def test_spread():
    rng = np.random.default_rng(0)
    votes, blur = rng.random((3, 4, 21), np.float32), rng.random(9, np.float32)
    out = np.empty_like(votes)
    mirror_votes.accumulate_votes(votes, blur, out)
    expected = ndimage.correlate1d(votes.cumsum(axis=0), blur, mode="constant")
    np.testing.assert_allclose(out, expected, rtol=1e-5)
