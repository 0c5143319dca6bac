"""The steps of the search in photographs, against slow and obvious versions."""

import itertools
import math

import numpy as np
import pytest
from scipy import ndimage

import zwidgets as zw
from zwidgets.kernels.symmetry import line_polish, mirror_votes, photo_patches
from zwidgets.kernels.symmetry.photo_patches import COLOUR, ENERGY, REACH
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
    colours = np.random.default_rng(0).random((3, 20, 32), np.float32)
    scharr = np.outer([3, 10, 3], [-1, 0, 1])
    x, y = (ndimage.correlate(colours, k[None])[:, 1:-1, 1:-1] for k in (scharr, -scharr.T))
    gradient = x + 1j * y
    size = np.linalg.norm(gradient, axis=0)
    strength = size / (size + size.mean())
    slope, doubled = gradient[0] / size, (gradient**2).sum(axis=0) / size**2
    expected = strength * [np.ones_like(size), slope.real, slope.imag, doubled.real, doubled.imag]
    fields = np.zeros((5, 9 + 2 * REACH, 15 + 2 * REACH), np.float32)
    means = np.zeros((3, 9, 15), np.float32)
    photo_patches.edge_fields(colours, fields, means)
    rim = (0, 0), (REACH, REACH), (REACH, REACH)
    np.testing.assert_allclose(fields, np.pad(pooled(expected), rim), atol=1e-5)
    np.testing.assert_allclose(means, pooled(colours[:, 1:-1, 1:-1]), atol=1e-6)


def pooled(planes):
    return planes.reshape(len(planes), 9, 2, 15, 2).mean(axis=(2, 4))


def test_records_hold_the_scaled_zernike_moments_of_the_fields():
    rng = np.random.default_rng(0)
    planes, colours = rng.random((5, 7, 13), np.float32), rng.random((3, 7, 13), np.float32)
    planes[0] += 1  # strength is at least the size of the other fields
    fields = np.pad(planes, ((0, 0), (REACH, REACH), (REACH, REACH + 3)))
    sources, factors, _ = patches._mixing()
    records = photo_patches.patch_records(fields, colours, *patches._filters(), sources, factors)

    moments, interest = np.empty((7, 13, COLOUR // 2), complex), np.empty((7, 13))
    for node in np.ndindex(7, 13):
        found = zw.zernike_moments(planes, 4, disc=zw.Disc(node, patches.PATCH_RADIUS))
        real = dict(zip(zip(*found.indices, strict=True), found.values.T, strict=True))
        entries = []
        for plane, spin, orders, weight in patches._FIELDS:
            for p, q in (pair for pair in real if pair[0] in orders and (spin or pair[1] >= 0)):
                each = real[p, abs(q)] - 1j * np.sign(q) * real[p, -abs(q)]
                both = (each[plane] + 1j * each[plane + 1]) / math.sqrt(2 if q else 1)
                entries.append(weight * (both if spin else each[plane]))
        moments[node] = entries
        interest[node] = 1 - 0.9 * (np.hypot(*real[0, 0][3:]) / real[0, 0][0]) ** 2
    energy = np.sum(np.abs(moments) ** 2, axis=-1)
    scale = interest / (energy + 0.1 * energy.mean())
    scaled = moments * np.sqrt(scale)[..., None]
    np.testing.assert_allclose(moments_of(records), scaled, atol=1e-5)
    np.testing.assert_allclose(records[..., ENERGY], energy * scale, atol=1e-5)
    np.testing.assert_array_equal(records[..., COLOUR:ENERGY], np.moveaxis(colours, 0, -1))


def describe(photo):
    return patches.describe(
        np.moveaxis(photo, -1, 0), (0.5, 0.5), 2, (photo.shape[0] // 2, photo.shape[1] // 2)
    )


def moments_of(records):
    return records[..., :COLOUR:2] + 1j * records[..., 1:COLOUR:2]


@pytest.mark.parametrize(
    ("degrees", "flip"), [(0, np.flipud), (90, np.fliplr), (135, lambda a: a.swapaxes(0, 1))]
)
def test_mirroring_a_picture_conjugates_and_turns_its_moments(degrees, flip):
    photo = np.random.default_rng(0).random((40, 40, 3))
    plain, mirrored = describe(photo), describe(flip(photo))
    expected = np.conj(moments_of(plain.records) * np.exp(2j * plain.turns * math.radians(degrees)))
    np.testing.assert_allclose(flip(moments_of(mirrored.records)), expected, atol=1e-4)


@pytest.mark.parametrize("angle", [0.3, 2.0])
def test_votes(angle):
    rng = np.random.default_rng(0)
    found = describe(rng.random((72, 96, 3)))
    moments, colours = moments_of(found.records), found.records[..., COLOUR:ENERGY]
    radii, blur = np.array([4.0, 9.0, 20.0]), rng.random(9, np.float32)
    votes = np.empty((3, 8, 72), np.float32)
    mirror_votes.vote(*found, angle, 4, radii, blur, 61, votes)

    expected = np.zeros(votes.shape)
    for v in range(16):
        z = (4 * (v - 7.5) + 2j * (np.arange(31) - 15)) * np.exp(1j * angle)
        row, column = np.floor([18 - z.imag, 24 + z.real]).astype(int)
        (u,) = np.nonzero((row >= 0) & (row < 36) & (column >= 0) & (column < 48))
        if len(u) < 3:
            continue
        a, colour = moments[row[u], column[u]], colours[row[u], column[u]]
        overlap = ((a * np.exp(2j * found.turns * angle)) @ a.T).real
        match = (overlap.clip(0) / (1 + ((colour[:, None] - colour) ** 2).sum(axis=-1))) ** 2
        usual = match.mean(axis=1)
        for i, j in itertools.combinations(range(len(u)), 2):
            if j - i >= 2:
                excess = match[i, j] - (usual[i] + usual[j]) / 2
                weight = ((1 + 150 * usual[i]) * (1 + 150 * usual[j])) ** -0.5
                expected[j - i <= radii, v // 2, u[i] + u[j]] += excess * weight
    assert expected.max() > 0.01
    np.testing.assert_allclose(
        votes, ndimage.correlate1d(expected, blur, mode="constant"), atol=1e-6
    )


def test_summits():
    maps = np.random.default_rng(0).random((2, 9, 24), np.float32)
    used = maps[..., :14]
    is_peak = (used == ndimage.maximum_filter(used, (1, 3, 3))) & (used > 0.9)
    is_peak[..., [0, -1]] = False
    expected = []
    for index, row, column in np.argwhere(is_peak):
        height, shift = maps[index, row, column], 0
        if 0 < row < 8:
            parabola = np.polyfit([-1, 0, 1], maps[index, row - 1 : row + 2, column], 2)
            shift = -parabola[1] / (2 * parabola[0])
            height = np.polyval(parabola, shift)
        expected.append([height, index, row + shift - 4, column - 6.5])
    np.testing.assert_allclose(mirror_votes.local_maxima(maps, 14, 0.9), expected, atol=1e-5)
    assert not len(mirror_votes.local_maxima(maps * np.float32("nan"), 14, 0.9))


def test_sharpness():
    photo = np.random.default_rng(0).random((48, 52, 3))
    found = describe(photo + photo[:, ::-1])
    moments, colours = moments_of(found.records), found.records[..., COLOUR:ENERGY]
    line, centre = (1.55, 11.2, 12.4), 12.4 - 11.2j
    i, j = np.indices((24, 26)).reshape(2, -1)
    z = j - 1j * i - centre
    weights = (1 - np.abs(z / 9.9) ** 2).clip(0) * (np.abs((z * np.exp(-1.55j)).imag) > 2)

    def match(angle):
        image = centre + z.conj() * np.exp(2j * angle)
        places = np.array([-image.imag.clip(-23, 0), image.real.clip(0, 25)])
        a = moments[i, j]
        b = np.transpose([ndimage.map_coordinates(m.T, places, order=1) for m in moments.T])
        own, other = (np.sum(np.abs(each) ** 2, axis=1) for each in (a, b))
        overlap = (a * b * np.exp(2j * found.turns * angle)).real.sum(axis=1).clip(0)
        gap = np.sum((colours[i, j] - colours[*places.round().astype(int)]) ** 2, axis=1)
        return weights @ (own * (2 * overlap / (own + other) / (1 + gap)) ** 2) / weights.sum()

    expected = match(1.55) - 0.45 * (match(1.25) + match(1.85))
    assert expected > 0.1
    assert line_polish.sharpness(*found, line, 9.0, 300) == pytest.approx(expected, rel=1e-4)


def test_a_line_repeats_only_one_that_is_near_in_angle_offset_and_place():
    chosen, within = np.array([[1.0, 0, 50, 50, 20]]), (0.1, 2.0, 0.5)
    repeats = [[1, math.pi - 0.05, 51, 58, 5], [1, 0.05, 49, 42, 40]]
    assert line_polish.next_distinct(np.array(repeats), chosen, within) == 2
    for other in [1, 0.2, 50, 50, 20], [1, 0, 53, 50, 20], [1, 0, 50, 61, 20]:
        assert line_polish.next_distinct(np.array([*repeats, other, other]), chosen, within) == 2
        assert line_polish.next_distinct(np.array([other], float), chosen, within) == 0
