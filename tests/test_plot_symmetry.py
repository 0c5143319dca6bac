"""Plots of axis curves, tests, folds and matches."""

import numpy as np
import pytest
from naive_symmetry import egg, outline

import zwidgets as zw

IMAGE = outline(egg, angle=0.5) + np.random.default_rng(0).normal(0, 0.02, (100, 120))


def test_the_curve_is_drawn_with_a_dot_on_each_minimum():
    axis = zw.symmetry_axis(IMAGE)
    curve, *dots = zw.plot.axis_curve(axis).lines
    assert curve.get_ydata()[:-1] == pytest.approx(axis.curve)
    angles = [candidate.angle for candidate in axis.candidates]
    assert [dot.get_xdata()[0] for dot in dots] == pytest.approx(np.degrees(angles))
    assert [dot.get_ydata()[0] for dot in dots] == pytest.approx(axis.curve_at(angles))


def test_the_statistic_is_marked():
    test = zw.symmetry_test(IMAGE)
    assert zw.plot.symmetry_test(test).lines[1].get_xdata()[0] == test.statistic / test.dof
    with pytest.raises(TypeError, match="symmetry_axis"):
        zw.plot.axis_curve(test)


def test_each_number_of_folds_has_a_bar_and_the_best_a_dot():
    folds = zw.rotational_symmetry(zw.samples.letter("Z", 96))
    ax = zw.plot.rotational_symmetry(folds)
    assert {round(bar.get_center()[0]): bar.get_height() for bar in ax.patches} == folds.indices
    assert [dot.get_xdata()[0] for dot in ax.lines] == [2]


def test_a_match_shows_what_was_altered_in_the_turned_copy():
    letter = zw.samples.letter("F", 96)
    altered = np.rot90(letter).copy()
    row, column = np.argwhere(altered > 0.99)[len(np.argwhere(altered > 0.99)) // 2]
    altered[row - 2 : row + 3, column - 2 : column + 3] += 0.6
    pair = zw.match(letter, altered)
    ax = zw.plot.match(pair)
    shown = ax.images[0].get_array().filled(np.nan)
    np.testing.assert_array_equal(shown, pair.difference)
    peak = np.unravel_index(np.nanargmax(shown), shown.shape)
    assert peak == pytest.approx((row, column), abs=3) and shown[peak] > 0.2
    assert ax.get_title().startswith(("Turned by 89.", "Turned by 90."))
