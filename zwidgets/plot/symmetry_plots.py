"""Axes of symmetry, their curves and tests, rotational symmetry, and matches."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Wedge
from numpy.typing import ArrayLike

from zwidgets.arrays import to_grey
from zwidgets.plot.chart_builders import axis_chart, folds_chart
from zwidgets.plot.drawing import draw_chart
from zwidgets.plot.pictures import difference, picture
from zwidgets.plot.results import check_result
from zwidgets.plot.style import BLUE, ORANGE, SKY, axes_or_new
from zwidgets.symmetry.axis import Axis, SymmetryAxis
from zwidgets.symmetry.inference import SymmetryTest
from zwidgets.symmetry.matching import Match
from zwidgets.symmetry.rotation import RotationalSymmetry


def axis(
    result: Axis | Sequence[Axis], image: ArrayLike | None = None, *, ax: Axes | None = None
) -> Axes:
    """Draw mirror lines with their discs: the best one solid, the others dashed.

    A result of `symmetry_axis` also shows its runner-up and, as a fan, its 95% interval.

    Parameters
    ----------
    result
        One axis, or several with the best first.
    image
        The picture to show beneath, grey or with the channels last. Default: what `ax` shows.

    Examples
    --------
    >>> import zwidgets as zw
    >>> leaf = zw.samples.leaf(96)
    >>> axis(zw.symmetry_axis(leaf), leaf).get_title()[:10]
    'Axis 90.0°'
    """
    lines = list(result) if isinstance(result, Sequence) else [result]
    for line in lines:
        check_result(line, Axis, "result", "symmetry_axis or find_axes")
    ax = axes_or_new(ax, (3.6, 3.8)) if image is None else picture(image, ax=ax)
    if isinstance(result, SymmetryAxis):
        lines = result.candidates[:2]
        _title_and_interval(result, ax)
    for rank, line in reversed(list(enumerate(lines))):
        (row, column), radius = line.disc.center, line.disc.radius
        across, up = radius * math.cos(line.angle), radius * math.sin(line.angle)
        style: dict[str, Any] = {"color": SKY, "ls": "--", "lw": 1} if rank else {"color": ORANGE}
        # add_artist leaves the view on the picture when a disc reaches past it.
        ax.add_artist(Line2D([column - across, column + across], [row + up, row - up], **style))
        if not rank or line.disc != lines[0].disc:
            ax.add_artist(Circle((column, row), radius, fill=False, **style))
    if lines and not ax.images:
        (row, column), reach = lines[0].disc.center, 1.05 * lines[0].disc.radius
        ax.set(xlim=(column - reach, column + reach), ylim=(row + reach, row - reach), aspect=1)
    return ax


def _title_and_interval(result: SymmetryAxis, ax: Axes) -> None:
    title = f"Axis {math.degrees(result.angle):.1f}°"
    if result.interval is not None:
        low, high = np.degrees(result.interval)
        title += f" ± {(high - low) / 2:.2g}°"
        center, radius = result.disc.center[::-1], result.disc.radius
        for half in (0, 180):  # rows grow downwards, so angles change sign
            ax.add_artist(Wedge(center, radius, half - high, half - low, color=ORANGE, alpha=0.3))
    title += f", asymmetry {result.asymmetry:.3f}"
    ax.set_title(title if result.is_distinct else "No preferred axis", fontsize="medium")


def axis_curve(result: SymmetryAxis, *, ax: Axes | None = None) -> Axes:
    """Plot C(theta) with its minima, as in Figure 12 of Pawlak, Panesar and Korytkowski (2020).

    Examples
    --------
    >>> import zwidgets as zw
    >>> axis_curve(zw.symmetry_axis(zw.samples.leaf(96))).get_xlabel()
    'Angle θ (degrees)'
    """
    check_result(result, SymmetryAxis, "result", "symmetry_axis")
    ax = draw_chart(axis_chart(result), axes_or_new(ax))
    dots = ax.get_legend_handles_labels()[0][1:3]  # the axis, and one of the other minima
    ax.legend(handles=dots, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    return ax


def symmetry_test(result: SymmetryTest, *, ax: Axes | None = None) -> Axes:
    """Plot the test's statistic against what noise alone gives, or say why there is no p-value.

    Examples
    --------
    >>> import zwidgets as zw
    >>> symmetry_test(zw.symmetry_test(np.ones((32, 32)))).get_title()
    'No p-value'
    """
    from scipy.stats import f

    check_result(result, SymmetryTest, "result", "symmetry_test")
    ax = axes_or_new(ax)
    if result.p_value is None:
        ax.text(0.5, 0.5, textwrap.fill(result.caveat, 40), ha="center", transform=ax.transAxes)
        ax.set_title("No p-value")
        ax.set_axis_off()
        return ax
    null, observed = f(result.dof, result.noise_dof), result.statistic / result.dof
    end = 1.3 * null.isf(1e-3)
    ratios = np.linspace(0, end, 401)[1:]
    density = null.pdf(ratios)
    ax.plot(ratios, density, color=BLUE, label="if symmetric")
    ax.fill_between(ratios, density, where=ratios > null.isf(0.05), alpha=0.3, label="its top 5%")
    label = f"observed, {observed:.3g}" + (" (off the scale)" if observed > end else "")
    ax.axvline(min(observed, end), color=ORANGE, label=label)
    chance = "p < 1e-10" if result.p_value < 1e-10 else f"p = {result.p_value:.2g}"
    ax.set(xlabel="Asymmetry over noise", ylabel="Density", title=chance, ylim=(0, None))
    ax.legend(frameon=False)
    return ax


def rotational_symmetry(result: RotationalSymmetry, *, ax: Axes | None = None) -> Axes:
    """Plot the index of each number of folds, with the best one marked.

    Examples
    --------
    >>> import zwidgets as zw
    >>> rotational_symmetry(zw.rotational_symmetry(zw.samples.letter("Z", 96))).get_title()
    '2-fold (C2)'
    """
    check_result(result, RotationalSymmetry, "result", "rotational_symmetry")
    ax = draw_chart(folds_chart(result), axes_or_new(ax))
    title = (
        f"{result.folds}-fold ({result.group})" if result.folds > 1 else "No rotational symmetry"
    )
    ax.set_title("Round" if result.is_round else title)
    return ax


def match(result: Match, *, ax: Axes | None = None) -> Axes:
    """Show what differs once object a is laid on b: red where b is brighter.

    Examples
    --------
    >>> import zwidgets as zw
    >>> letter = zw.samples.letter("F", 96)
    >>> match(zw.match(letter, np.rot90(letter))).get_title()
    'Turned by 90.0°, distance 0.000'
    """
    check_result(result, Match, "result", "match")
    shown = result.difference
    if result.channel_axis is not None:
        shown = to_grey(np.moveaxis(shown, result.channel_axis, 0))
    ax = difference(shown, ax=ax)
    move = f"{'Mirrored at' if result.reflected else 'Turned by'} {math.degrees(result.angle):.1f}°"
    move = move if result.is_distinct else "No preferred angle"
    ax.set_title(f"{move}, distance {result.distance:.3f}", fontsize="medium")
    return ax
