import numpy as np
import pytest
from naive_symmetry import degrees_apart, texture

import zwidgets as zw
from zwidgets import batch
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.symmetry.edge_pairs import thumbnail_lines
from zwidgets.objects.regions import find_regions
from zwidgets.symmetry.outlines import outline_lines


def distance_from(axis_angle, point_on_it, point):
    down, right = np.subtract(point, point_on_it)
    return abs(down * np.cos(axis_angle) + right * np.sin(axis_angle))


def bitten(picture, angle, along, left, radius):
    """Without a disc, whose place is given in half pictures along the axis and to its left."""
    x, y = zw.Disc.inscribed(picture.shape[:2]).coordinates(picture.shape[:2])
    kept = np.abs((x + 1j * y) * np.exp(-1j * angle) - complex(along, left)) > radius
    return picture * kept


@pytest.mark.parametrize("size", [64, 128, 600])
@pytest.mark.parametrize("degrees", [0, 37, 90, 200])
def test_a_torn_wing_does_not_move_the_axis(size, degrees):
    angle, middle = np.radians(degrees), [(size - 1) / 2] * 2
    torn = zw.samples.damaged_butterfly(size, angle=angle)
    axis = zw.symmetry_axis(torn)
    assert degrees_apart(axis.angle, angle) < 0.3 and axis.is_distinct and axis.is_partial
    assert distance_from(axis.angle, axis.disc.center, middle) < 0.003 * size
    row = zw.measure_regions(2 * (torn > 0.1)).iloc[0]
    assert degrees_apart(np.radians(row["axis_degrees"]), angle) < 0.6
    assert distance_from(angle, (row["axis_row"], row["axis_column"]), middle) < 0.005 * size


def test_bites_at_random():
    rng, errors = np.random.default_rng(0), []
    for trial in range(16):
        angle, around = rng.uniform(0, 2 * np.pi, 2)
        whole = zw.samples.butterfly(96, angle=angle)
        torn = bitten(whole, angle, 0.6 * np.cos(around), 0.6 * np.sin(around), 0.3)
        noisy = torn + rng.normal(0, 0.03 * (trial % 2), torn.shape)
        errors.append(degrees_apart(zw.symmetry_axis(noisy).angle, angle))
    assert np.median(errors) < 0.1 and max(errors) < 1.5  # a small bite is left to least squares


@pytest.mark.parametrize("options", [{}, {"disc": zw.Disc.inscribed((96, 96))}])
@pytest.mark.parametrize("scale", [1e-200, -1.0, 1e200])
def test_a_label_on_a_picture_does_not_move_the_axis(options, scale):
    picture = texture(1.0)
    picture[20:32, 40:75] = np.abs(picture).max()
    assert degrees_apart(zw.symmetry_axis(scale * picture, **options).angle, 1.0) < 0.3


def test_colour_and_a_hole():
    torn = zw.samples.damaged_butterfly(128, angle=1.0, color=True)
    torn[70:84, 50:64] = np.nan
    assert degrees_apart(zw.symmetry_axis(torn, channel_axis=-1).angle, 1.0) < 0.3


def test_least_squares_stays_the_minimum_of_the_curve():
    torn = zw.samples.damaged_butterfly(128)
    plain, robust = zw.symmetry_axis(torn, method="windowed"), zw.symmetry_axis(torn)
    assert not plain.is_partial and degrees_apart(plain.angle, np.pi / 2) > 20
    assert plain.curve_at(plain.angle) <= plain.curve.min() + 1e-9
    # The tear still counts as asymmetry.
    assert robust.asymmetry == pytest.approx(robust.index_at(robust.angle), abs=0.01)
    assert robust.asymmetry > 0.25


@pytest.mark.parametrize("noise", [0.02, 0.1])
def test_the_interval_of_a_torn_object_covers(noise):
    rng, covers = np.random.default_rng(0), []
    for angle in rng.uniform(0.1, 3, 20):
        torn = zw.samples.damaged_butterfly(96, angle=angle) + rng.normal(0, noise, (96, 96))
        low, high = zw.symmetry_axis(torn).interval
        assert high - low < np.radians(3)
        covers.append(low <= angle <= high)
    assert sum(covers) >= 17


@pytest.mark.parametrize("noise", [0.0, 0.05, 0.3])
def test_a_whole_object_keeps_the_least_squares_axis(noise):
    rng = np.random.default_rng(1)
    for sample in zw.samples.butterfly, zw.samples.leaf:
        picture = sample(96, angle=rng.uniform(0, 3)) + rng.normal(0, noise, (96, 96))
        assert zw.symmetry_axis(picture).angle == zw.symmetry_axis(picture, method="windowed").angle


def test_a_preference_binds_the_matching_parts_too():
    torn = zw.samples.damaged_butterfly(128)
    assert degrees_apart(zw.symmetry_axis(torn, prefer=0.0).angle, 0.0) <= 30 + 1e-6
    row = zw.measure_regions(torn > 0.1, prefer=0.0).iloc[0]
    assert degrees_apart(np.radians(row["axis_degrees"]), 0.0) <= 30 + 1e-6


def test_a_row_describes_the_axis_that_it_gives():
    mask = zw.samples.damaged_butterfly(200) > 0.1
    row = zw.measure_regions(mask).iloc[0]
    through = row["axis_row"], row["axis_column"]
    again = batch.with_axis(row, mask, np.radians(row["axis_degrees"]), through=through)
    assert again["asymmetry"] == pytest.approx(row["asymmetry"], abs=1e-6)
    assert degrees_apart(np.radians(row["runner_up_degrees"]), np.pi / 2) > 20


@pytest.mark.parametrize("sample", [zw.samples.leaf, zw.samples.butterfly])
@pytest.mark.parametrize("options", [{}, {"disc": zw.Disc.inscribed((128, 128))}])
def test_a_wide_hole_leaves_the_axis_or_says_that_it_is_unsure(sample, options):
    columns = np.indices((128, 128))[1]
    for middle, reach in (50, 7), (75, 10), (35, 25), (88, 26), (42, 19):
        axis = zw.symmetry_axis(sample(128), mask=abs(columns - middle) > reach, **options)
        assert degrees_apart(axis.angle, np.pi / 2) < 3 or not axis.is_distinct


def test_a_small_bite_gives_one_asymmetry_at_every_size():
    def asymmetry(radius):
        y, x = np.mgrid[-radius - 3 : radius + 4, -radius - 3 : radius + 4]
        z = (x + 0.3 + 1j * y) * np.exp(0.5j) / radius
        blade = abs(z.imag) < 0.5 * (1 - z.real**2) * (1 + 0.4 * z.real)
        return zw.measure_regions(blade & (abs(z - 0.3 - 0.45j) > 0.22))["asymmetry"][0]

    assert [asymmetry(14), asymmetry(40)] == pytest.approx([asymmetry(200)] * 2, rel=0.08)


def test_a_line_at_a_given_angle():
    axis = zw.symmetry_axis(zw.samples.butterfly(96))
    other = axis.at(1.0)
    assert (other.angle, other.disc, other.interval) == (1.0, axis.disc, None)
    assert other.asymmetry == pytest.approx(axis.index_at(1.0), abs=0.005)
    assert np.array_equal(other.curve, axis.curve)


def test_outlines_give_the_lines_of_their_pictures():
    mask = zw.samples.damaged_butterfly(62, angle=0.7) > 0.1
    regions = find_regions(2 * mask)
    disc, first = as_input([[30.5, 30.5, 30.0]]), as_input([[0.7, 0.0, np.nan]])
    from_runs = outline_lines(regions, disc, first)[0]
    from_pixels = thumbnail_lines(
        as_input(np.pad(mask, 4)[None]), 32.0, 256, (0.7, 0.0), 13.5, np.nan, 0
    )
    # An outline keeps fewer of its points.
    assert np.allclose((from_runs * [1, 30, 1, 1])[:2], from_pixels[:2], atol=0.05)


def test_support_is_the_share_of_the_outline_that_matches():
    """Two equal discs mirror each other, and a third does not."""
    rows, columns = np.indices((74, 74)) - 36.5
    discs = sum(np.hypot(rows - r, columns - c) < 7 for r, c in [(-12, -15), (-12, 15), (15, 12)])
    lines = thumbnail_lines(as_input(discs[None]), 32.0, 256, (np.pi / 2, 0.0), 0.0, np.nan, 0)
    assert lines[0, 2] == pytest.approx(2 / 3, abs=0.02)


@pytest.mark.parametrize("degrees", [10, 75, 140])
def test_a_lopsided_leaf_gets_the_same_axis_as_in_a_table(degrees):
    angle = np.radians(degrees)
    x, y = zw.Disc.inscribed((160, 160)).coordinates((160, 160))
    z = (x + 1j * y) * np.exp(-1j * angle)
    across = z.imag - 0.045 * z.real**2  # a bent midrib
    leaf = np.abs(across) < 0.36 * (1 - (z.real / 0.8) ** 2) * (1 + 0.15 * z.real)
    assert degrees_apart(zw.symmetry_axis(leaf, method="windowed").angle, angle) > 80
    axis = zw.symmetry_axis(leaf)
    assert degrees_apart(axis.angle, angle) < 2 and axis.is_distinct
    assert degrees_apart(axis.candidates[1].angle, angle) > 80
    assert degrees_apart(np.radians(zw.measure_regions(leaf)["axis_degrees"][0]), angle) < 2


def test_a_drawing_does_not_pass_as_symmetric_by_calling_its_edges_noise():
    picture = np.zeros((72, 96))
    picture[8:62, 14:25] = picture[8:19, 14:60] = picture[30:40, 14:46] = 0.8
    rows, columns = np.indices(picture.shape)
    picture += np.clip(1 - np.hypot(rows - 50, columns - 74) / 17, 0, 1)
    for radius in 45, 55, 62, 70:
        p_value = zw.symmetry_test(picture, disc=zw.Disc((33.7, 39.6), radius)).p_value
        assert p_value is None or p_value < 0.01


@pytest.mark.parametrize("degrees", [10, 75, 140])
@pytest.mark.parametrize("place", [0.0, 0.08])
def test_a_leaf_bitten_in_its_side_keeps_its_midrib(degrees, place):
    angle = np.radians(degrees)
    x, y = zw.Disc.inscribed((160, 160)).coordinates((160, 160))
    z = (x + 1j * y) * np.exp(-1j * angle)
    leaf = np.abs(z.imag) < 0.36 * (1 - (z.real / 0.8) ** 2) * (1 + 0.3 * z.real)
    leaf &= np.abs(z - place - 0.36j) > 0.22
    assert degrees_apart(zw.symmetry_axis(leaf, method="windowed").angle, angle) > 70
    assert degrees_apart(zw.symmetry_axis(leaf).angle, angle) < 1
    assert degrees_apart(np.radians(zw.measure_regions(2 * leaf)["axis_degrees"][0]), angle) < 1


@pytest.mark.parametrize("degrees", [10, 75, 140])
def test_a_kidney_keeps_the_axis_through_its_dent(degrees):
    angle = np.radians(degrees)
    x, y = zw.Disc.inscribed((160, 160)).coordinates((160, 160))
    z = (x + 1j * y) * np.exp(-1j * angle)
    kidney = (np.hypot(z.real / 0.4, z.imag / 0.7) < 1) & (np.abs(z - 0.4) > 0.22)
    kidney &= np.abs(z - 0.7j) > 0.12  # a chip off one end
    assert degrees_apart(zw.symmetry_axis(kidney).angle, angle) < 3


def test_smooth_noise_that_passes_for_damage_widens_the_interval():
    rng, covered = np.random.default_rng(0), []
    x, y = zw.Disc.inscribed((64, 64)).coordinates((64, 64))
    blobs = sum(
        np.exp(-((x - a) ** 2 + (y - b) ** 2) / 0.03)
        for a, b in [(0.35, 0.3), (-0.35, 0.3), (0.2, -0.35), (-0.2, -0.35), (0, 0.1)]
    )
    for _ in range(80):
        noise = zw.theory.blur(rng.normal(size=blobs.shape), 2)
        axis = zw.symmetry_axis(blobs + 0.1 * noise / noise.std())
        if axis.is_partial and axis.interval:
            covered.append(axis.interval[0] < np.pi / 2 < axis.interval[1])
    assert len(covered) >= 5
    assert np.mean(covered) >= 0.8
