"""Columns that do not depend on how an object lies, on its size, or on the shape of its pixels."""

import numpy as np
import pandas as pd
import pytest

import zwidgets as zw
from zwidgets import batch
from zwidgets.batch.landmarks import landmarks_by_file
from zwidgets.batch.measuring import intensity_columns, measure
from zwidgets.batch.settings import Settings
from zwidgets.objects.regions import find_regions

TURNS = (0, 7, 19, 30, 38, 45, 61, 90, 112, 163)


def drawn(inside, radius, degrees=0.0, aspect=1.0):
    """A shape within the unit circle, given as a test on x + jy, on pixels `aspect` high."""
    rows = int(radius / aspect) + 4
    y, x = np.mgrid[-rows : rows + 1, -radius - 4 : radius + 5]
    return inside(
        (x + 0.31 - 1j * aspect * (y + 0.17)) * np.exp(-1j * np.radians(degrees)) / radius
    )


def polygon(sides):
    normals = np.exp(-2j * np.pi * np.arange(sides) / sides)
    return lambda z: (z[..., None] * normals).real.max(axis=-1) < np.cos(np.pi / sides)


def rectangle(z):
    return (abs(z.real) < 0.75) & (abs(z.imag) < 0.6)


def ellipse(z):
    return np.hypot(z.real, z.imag / 0.6) < 1


def disc(z):
    return abs(z) < 1


def cross(z):
    return (np.minimum(abs(z.real), abs(z.imag)) < 0.15) & (abs(z) < 1)


def dumbbell(z):
    return (abs(abs(z.real) - 0.6 + 1j * z.imag) < 0.4) | (abs(z.imag) < 0.15) & (abs(z.real) < 0.6)


def lopsided_leaf(z):
    """Its base mirrors its tip exactly, while one side is wider than the other."""
    return (-0.36 * (1 - z.real**2) < z.imag) & (z.imag < 0.42 * (1 - z.real**2))


def leaf(z):
    """Neither of its axes is exact, and the short one is the better."""
    outline = (1 - z.real**2) * (1 + 0.1 * z.real)
    return (abs(z.real) < 1) & (abs(z.imag - 0.02 * np.cos(4 * z.real) * outline) < 0.42 * outline)


def slender_wings(z):
    """The leaf's outline with a notch between the hind wings."""
    return leaf(z) & (z.imag > -0.28 - 2 * abs(z.real))


def blob(z):
    turn = np.angle(z)
    return abs(z) < 0.72 + 0.16 * np.cos(2 * turn) + 0.1 * np.sin(3 * turn) + 0.05 * np.cos(
        5 * turn + 1
    )


def only(mask, **options):
    (_, row), *others = zw.measure_regions(mask, **options).iterrows()
    assert not others
    return row


def off_by(row, degrees):
    return abs((row["axis_degrees"] - degrees + 90) % 180 - 90)


@pytest.mark.parametrize("radius", [10, 24, 90])
@pytest.mark.parametrize(
    "inside",
    [*map(polygon, (3, 4, 5, 6, 8)), rectangle, ellipse, disc, cross, dumbbell, blob],
    ids=[3, 4, 5, 6, 8, "rectangle", "ellipse", "disc", "cross", "dumbbell", "blob"],
)
def test_length_and_width_are_the_same_at_every_turn(inside, radius):
    table = pd.DataFrame([only(drawn(inside, radius, turn)) for turn in TURNS])
    assert np.ptp(table[["length", "width"]], axis=0).max() < 2.5
    if radius > 10:
        assert not table["doubt_reason"].str.contains("two likely").any()


@pytest.mark.parametrize("prefer", [None, "long", "short"])
def test_a_square_has_its_side_as_its_length(prefer):
    for turn in TURNS:
        row = only(drawn(polygon(4), 42, turn), prefer=prefer)
        assert (row["length"], row["width"]) == pytest.approx((42 * 2**0.5,) * 2, abs=1.5)


@pytest.mark.parametrize("turn", TURNS[::2])
def test_a_leaf_gets_its_midrib_and_a_butterfly_its_body(turn):
    row = only(drawn(leaf, 100, turn))
    assert off_by(row, turn) < 3 and row["runner_up_asymmetry"] < row["asymmetry"]
    assert off_by(only(drawn(slender_wings, 100, turn)), turn + 90) < 3
    assert off_by(only(drawn(leaf, 100, turn), prefer="short"), turn + 90) < 3


def test_a_choice_between_axes_is_doubted_where_it_changes():
    def bent(depth):
        return lambda z: abs(z.imag - depth * (1 - z.real**2)) < 0.4 * (1 - z.real**2)

    rows = [only(drawn(bent(depth), 80, 20)) for depth in np.linspace(0, 0.36, 73)]
    change = np.argmax([off_by(row, 20) > 45 for row in rows])
    assert change > 0 and not rows[0]["doubtful"] and not rows[-1]["doubtful"]
    assert {row["doubt_reason"] for row in rows[change - 1 : change + 1]} == {"two likely axes"}
    depth = np.linspace(0, 0.36, 73)[change]
    assert not batch.with_runner_up(rows[change], drawn(bent(depth), 80, 20))["doubtful"]


def test_asymmetry_compares_across_sizes():
    means = [
        np.mean([only(drawn(blob, radius, turn))["asymmetry"] for turn in TURNS[:5]])
        for radius in (8, 12, 20, 40, 150)
    ]
    assert means == pytest.approx([means[-1]] * 5, rel=0.1)


def test_confirming_an_axis_only_signs_left_minus_right():
    mask = drawn(lopsided_leaf, 120, 25)
    row = only(mask, prefer="long")
    assert row["left_minus_right"] == pytest.approx(0.06 * 4 / 3 * 120**2, rel=0.15)
    angle, point = np.radians(row["axis_degrees"]), np.array([row["axis_row"], row["axis_column"]])
    further = point + 50 * np.array([-np.sin(angle), np.cos(angle)])
    for through in (None, tuple(point), tuple(point.round()), tuple(further)):
        confirmed = batch.with_axis(row, mask, angle, through=through, directed=True)
        turned = batch.with_axis(confirmed, mask, angle + np.pi + 0.02, directed=True)
        assert confirmed["left_minus_right"] == pytest.approx(row["left_minus_right"], rel=0.01)
        assert turned["left_minus_right"] == pytest.approx(-row["left_minus_right"], rel=0.1)


@pytest.mark.parametrize("degrees", [0, 25, 90])
@pytest.mark.parametrize("turn", [0, np.pi])
@pytest.mark.parametrize("shift", [0, 3])
def test_flipping_an_edited_axis_twice_changes_nothing(degrees, turn, shift):
    mask = drawn(lopsided_leaf, 60, degrees)
    row = only(mask)
    angle = np.radians(row["axis_degrees"]) + turn
    point = row["axis_row"] + shift, row["axis_column"] + shift
    edited = batch.with_axis(row, mask, angle, through=point, directed=True)
    edited["runner_up_degrees"] = (edited["axis_degrees"] + 90) % 180
    edited[["runner_up_row", "runner_up_column"]] = row["center_row"], row["center_column"]
    back = batch.with_runner_up(batch.with_runner_up(edited, mask), mask)
    assert back["axis_source"] == "edited"
    assert back["left_minus_right"] == pytest.approx(edited["left_minus_right"], abs=1e-3)


def test_confirming_a_placed_line_keeps_its_division():
    mask = drawn(lopsided_leaf, 60)
    marks = pd.DataFrame({"base_x": [5], "base_y": 60, "tip_x": 120, "tip_y": 60})
    for placed in (
        only(mask, landmarks=marks),
        batch.with_axis(only(mask), mask, 0, through=(60, 9), directed=True),
    ):
        assert placed["left_minus_right"] == pytest.approx(mask[:60].sum() - mask[61:].sum())
        again = batch.with_axis(batch.with_axis(placed, mask, 0), mask, 0)
        assert again["left_minus_right"] == pytest.approx(placed["left_minus_right"])


def first_row(block):
    return {name: values[0] for name, values in block.items()}


@pytest.mark.parametrize("tall", [True, False])
def test_oblong_pixels_measure_as_the_square_ones_that_they_hold(tall):
    coarse = drawn(blob, 60 if tall else 30, 33, 2 if tall else 0.5)
    picture = np.random.default_rng(0).random(coarse.shape)
    scale, settings = (0.5, 0.25, "um") if tall else (0.25, 0.5, "um"), Settings(symmetry_order=12)
    oblong = first_row(measure(find_regions(coarse), picture, settings, None, scale))
    fine, fine_picture = (array.repeat(2, axis=0 if tall else 1) for array in (coarse, picture))
    square = first_row(
        measure(find_regions(fine), fine_picture, settings, None, (0.25, 0.25, "um"))
    )
    for name in ("area", "axis_degrees", "asymmetry", "mean_intensity", "folds"):
        assert oblong[name] == pytest.approx(square[name])
    for name in ("shape", "intensity"):
        assert oblong[name][:30] == pytest.approx(square[name][:30])
    for name, tolerance in {"length": 0.2, "width": 0.2, "mirror_overlap": 0.02}.items():
        assert oblong[name] == pytest.approx(square[name], abs=tolerance)
    assert (oblong["pixel_aspect"], oblong["pixel_size"]) == (scale[0] / scale[1], scale[1])
    assert (oblong["center_row"], oblong["center_column"]) == pytest.approx(
        np.argwhere(coarse).mean(axis=0)
    )
    further = first_row(intensity_columns(find_regions(coarse), picture, settings, scale))
    assert np.array_equal(further["intensity"], oblong["intensity"])


@pytest.mark.parametrize("aspect", [0.4, 1.7])
def test_axes_are_corrected_in_the_true_shape(aspect):
    mask, scale = drawn(lopsided_leaf, 120, 40, aspect), (aspect, 1.0, "um")
    row = first_row(measure(find_regions(mask), None, Settings(prefer="long"), None, scale))
    assert off_by(row, 40) < 0.5
    assert row["left_minus_right"] == pytest.approx(0.06 * 4 / 3 * 120**2, rel=0.2)
    again = batch.with_runner_up(batch.with_runner_up(row, mask), mask)
    for name in ("length", "width", "asymmetry", "left_minus_right", "axis_row"):
        assert again[name] == pytest.approx(row[name], rel=1e-3)
    y, x = (np.array(mask.shape) - 1) / 2 - (0.17, 0.31)
    across, down = 100 * np.cos(np.radians(40)), -100 * np.sin(np.radians(40)) / aspect
    line = {"base_x": [x - across], "base_y": y - down, "tip_x": x + across, "tip_y": y + down}
    marks = landmarks_by_file(pd.DataFrame(line))[()]
    marked = first_row(measure(find_regions(mask), None, Settings(), marks, scale))
    assert marked["direction_degrees"] == pytest.approx(40)
    assert marked["left_minus_right"] == pytest.approx(0.06 * 4 / 3 * 120**2, rel=0.03)


def test_the_users_pixel_size_overrules_the_files():
    regions, settings = find_regions(drawn(disc, 10)), Settings(pixel_size=3, unit="mm")
    row = first_row(measure(regions, None, settings, None, (2.0, 1.0, "um")))
    assert (row["area"], row["unit"], row["pixel_aspect"]) == (9 * row["pixels"], "mm", 1)


@pytest.mark.parametrize("bend", [0.0004, 0.0008])
def test_a_bent_leaf_keeps_its_midrib(bend):
    y, x = np.mgrid[-110:111, -170:171]
    leaf = np.abs(y - bend * x**2) < 45 * (1 - (x / 160) ** 2)
    row = zw.measure_regions(leaf).iloc[0]
    assert abs((row["axis_degrees"] + 90) % 180 - 90) < 2
    assert row["length"] == pytest.approx(320, abs=6)
