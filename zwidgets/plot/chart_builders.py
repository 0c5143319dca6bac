"""Each chart that a plot and an explorer share, built from a result that is already checked."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from zwidgets.checks import Floats
from zwidgets.moments.transforms.polar import PolarTiling
from zwidgets.order.choice import OrderChoice
from zwidgets.order.selection import CRITERIA
from zwidgets.plot.charts import INK, ChartPanel, Dot, Series, Strokes, linear_limits, log_limits
from zwidgets.plot.style import BLUE, COLORS, GREEN, GREY, ORANGE, VERMILION
from zwidgets.symmetry.axis import SymmetryAxis
from zwidgets.symmetry.rotation import RotationalSymmetry
from zwidgets.theory import ErrorParts, Simulation

_CRITERION_COLORS = dict(zip(CRITERIA, COLORS, strict=False))
_CRITERION_MARKERS = dict(zip(CRITERIA, "os^vD", strict=True))
_PART_COLORS = {"total": INK, "noise": VERMILION, "discretization": GREEN, "truncation": BLUE}


def true_error_chart(
    choice: OrderChoice, criteria: Iterable[str] = (), runs: Simulation | None = None
) -> ChartPanel:
    """JD(N), with dots at its minimum and at the order that each of `criteria` chose."""
    true, best = choice.curves["true"], int(choice.best_order or 0)
    dots = [Dot(best, float(true[best]), INK, label=f"least: {best}")]
    dots += [_choice_dot(choice, name, true, _choice_label(choice, name)) for name in criteria]
    series = [Series("JD(N)", choice.orders, true, INK), *_runs(runs)]
    limits = log_limits([true, *(np.array([dot.y]) for dot in dots)])
    return _by_order("True error JD(N)", series, "JD(N)", limits, dots)


def criteria_chart(
    choice: OrderChoice, criteria: Iterable[str] = CRITERIA, runs: Simulation | None = None
) -> ChartPanel:
    """The residual and each criterion, with a dot at its minimum. The one in use is solid."""
    series, dots = [Series("residual", choice.orders, choice.residual, GREY, "dashed")], []
    for name in criteria:
        curve, color = choice.curves[name], _CRITERION_COLORS[name]
        style: Any = "solid" if name == choice.criterion else "dashed"
        series.append(Series(_choice_label(choice, name), choice.orders, curve, color, style))
        if 0 < curve[choice.choices[name]] < math.inf:
            dots.append(_choice_dot(choice, name, curve))
    series += _runs(runs)
    limits = log_limits([one.y for one in series[1:]], above=4)  # some criteria have a pole
    title = "Selectors, which see only the noisy picture"
    return _by_order(title, series, "criterion", limits, dots)


def error_parts_chart(parts: ErrorParts) -> ChartPanel:
    """J(N) and its three parts."""
    series, orders = [], np.arange(len(parts.total))
    for name, color in _PART_COLORS.items():
        curve = getattr(parts, name)
        label = name if curve.any() else f"{name} (none)"
        series.append(Series(label, orders, curve, color, bold=name == "total"))
    return _by_order("The error's parts", series, "J(N)", log_limits([parts.total], below=100))


def rms_error_chart(errors: Floats, label: str = "RMS error", color: str = BLUE) -> ChartPanel:
    """The root of `errors`, which come from `Moments.errors`."""
    curve = Series(label, np.arange(len(errors)), np.sqrt(errors), color)
    return ChartPanel("RMS error against order", [curve], "Order", log=True, y_label="RMS error")


def axis_chart(result: SymmetryAxis) -> ChartPanel:
    """C(theta) against degrees, with a dot for each of `result.candidates`, the best first."""
    angles = np.append(result.curve_angles, math.pi)
    curve = Series("C", np.degrees(angles), result.curve_at(angles))
    minima = [candidate.angle for candidate in result.candidates]
    best, *others = np.column_stack([np.degrees(minima), result.curve_at(minima)]).tolist()
    label = f"axis, {best[0]:.1f}°" if result.is_distinct else "no preferred axis"
    dots = [Dot(best[0], best[1], label=label)]
    dots += [Dot(x, y, GREY, label="other minima", hollow="o") for x, y in others]
    return ChartPanel(
        "Mirror distance C(θ)",
        [curve],
        "Angle θ (degrees)",
        x_limits=(0, 180),
        y_limits=linear_limits(float(curve.y.max())),
        x_step=30,
        y_label="C(θ) / |f|²",
        marks=dots,
    )


def folds_chart(result: RotationalSymmetry) -> ChartPanel:
    """A bar for each number of folds, with a dot on the best and on those too low to see."""
    folds, indices = list(result.indices), result.indices
    dotted = [k for k in folds if k == result.folds or indices[k] < 0.02]
    return ChartPanel(
        "Asymmetry for each number of folds",
        [Series("index", np.array(folds), np.array(list(indices.values())), style="bars")],
        "Folds",
        x_limits=(folds[0] - 0.5, folds[-1] + 0.5),
        y_limits=(0, 1.05),
        x_step=math.ceil(len(folds) / 12),
        y_label="Asymmetry",
        marks=[Dot(k, indices[k], ORANGE if k == result.folds else BLUE) for k in dotted],
    )


def symmetrization_chart(
    left: Iterable[tuple[float, float]], label: str = "asymmetry", color: str = BLUE
) -> ChartPanel:
    """The asymmetry that is `left`, given as pairs (strength, asymmetry)."""
    strengths, indices = np.array(sorted(left), dtype=float).reshape(-1, 2).T
    return ChartPanel(
        "Asymmetry against strength",
        [Series(label, strengths, indices, color, "dots")],
        "Strength",
        x_limits=(0, 1),
        y_limits=linear_limits(float(indices.max(initial=0.01))),
        y_label="Asymmetry left",
    )


def pixel_lines(size: int) -> Strokes:
    """The edges of size x size pixels."""
    low, high, edges = -0.5, size - 0.5, (np.arange(size + 1) - 0.5).tolist()
    lines = [line for e in edges for line in ([(e, low), (e, high)], [(low, e), (high, e)])]
    return Strokes(lines, GREY, 0.7)


def polar_lines(tiling: PolarTiling, middle: float = 0.0, radius: float = 1.0) -> Strokes:
    """The edges of the tiling's sectors, on a disc about (middle, middle)."""
    radii = tiling.edges * radius
    spokes = [
        np.exp(2j * np.pi * np.arange(count) / count)[:, None] * radii[ring : ring + 2]
        for ring, count in enumerate(tiling.sector_counts)
    ]
    circles = radii[1:, None] * np.exp(2j * np.pi * np.linspace(0, 1, 121))
    decimals = 4 - int(math.log10(radius))  # short numbers, since the canvas gets them as JSON
    points = (middle + np.dstack([z.real, z.imag]) for z in (np.concatenate(spokes), circles))
    return Strokes([line for lines in points for line in lines.round(decimals).tolist()], GREY)


def _choice_label(choice: OrderChoice, name: str) -> str:
    return f"{CRITERIA[name]}: {choice.choices[name]}"


def _choice_dot(choice: OrderChoice, name: str, curve: Floats, label: str = "") -> Dot:
    """Each criterion has its own hollow marker, so that all stay visible where they agree."""
    order, marker = choice.choices[name], _CRITERION_MARKERS[name]
    return Dot(order, float(curve[order]), _CRITERION_COLORS[name], label=label, hollow=marker)


def _runs(runs: Simulation | None) -> list[Series]:
    if runs is None:
        return []
    low, high = runs.band()
    mean = Series(f"mean of {len(runs.errors)} runs", runs.orders, runs.mean, GREY, "dashed")
    return [mean, Series("90% of runs", runs.orders, low, GREY, upper=high)]


def _by_order(
    title: str, series: list[Series], y_label: str, limits: Any, dots: Sequence[Dot] = ()
) -> ChartPanel:
    return ChartPanel(
        title, series, "Order N", log=True, y_limits=limits, y_label=y_label, marks=dots
    )
