"""The symmetry explorer's charts, readings and remark, from a view of `symmetry_steps.compute`."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from zwidgets.plot.chart_builders import axis_chart, folds_chart, symmetrization_chart
from zwidgets.plot.charts import ChartPanel, Dot, Rule, linear_limits
from zwidgets.plot.style import BLUE
from zwidgets.widgets.core.panels import Reading, readings_of
from zwidgets.widgets.core.state import State

_MINIMA = 6


def clickable_minima(axis: Any) -> ChartPanel:
    chart = axis_chart(axis)
    dots: Any = chart.marks[:_MINIMA]
    actions = ["best", *(f"minimum {dot.x}" for dot in dots[1:])]
    marks = [Dot(dot.x, dot.y, BLUE, action) for dot, action in zip(dots, actions, strict=True)]
    return replace(chart, title=f"{chart.title}: click a minimum", marks=marks)


def search_chart(view: Any, state: State, cache: Any) -> ChartPanel:
    """C(theta) with a line at the axis in use, or for turns the index of each number of folds."""
    if view.angle is None:
        chart, indices = cache(folds_chart, view.result), view.result.indices
        marks: Any = [Dot(state.folds, indices[state.folds])] if state.folds in indices else []
        return replace(chart, span=6, marks=marks, tool="scrub")
    chart = cache(clickable_minima, view.result)
    marks = [Rule(math.degrees(view.angle)), *chart.marks]
    actions = {} if state.angle is None else {"best": "Back to the best axis"}
    return replace(chart, span=6, marks=marks, tool="scrub", actions=actions)


def strength_chart(indices: Mapping[float, float], strength: float, index: float) -> ChartPanel:
    """The asymmetry left at each strength measured so far, with a mark at the current one."""
    chart, marks = symmetrization_chart(indices.items()), (Rule(strength), Dot(strength, index))
    limits = linear_limits(max(index, *indices.values(), 0.01))
    return replace(chart, span=6, marks=marks, tool="scrub", y_limits=limits)


def readings(view: Any) -> dict[str, Reading]:
    templates = dict.fromkeys(("Asymmetry", "Symmetrised", "Test's p"), "{:.3f}")
    if (view.numbers.get("Test's p") or 0) < 0.001:
        templates["Test's p"] = "< 0.001"
    return readings_of(view.numbers, templates | {"Axis": "{:.1f}°", "95% interval": "± {:.2g}°"})


def remark(view: Any, state: State) -> str:
    """What the test or the search found, in a sentence."""
    found, test = view.result, view.test
    if state.folds > 1:
        if found.is_round:
            return "The picture is round, so every turn fits."
        return "No turn fits this picture." if found.folds == 1 else f"The group is {found.group}."
    if test is None:
        return ""
    if not found.is_distinct:
        return found.caveat
    if state.angle is None and state.hole is None and view.numbers["Asymmetry"] < 5e-4:
        return "This picture is symmetric. Drag the axis, or paint a hole."
    if test.p_value is None:
        return test.caveat
    if test.p_value < 0.05:
        verdict = "There is more asymmetry than noise explains."
    else:
        verdict = "Noise explains what asymmetry there is."
    return f"{verdict} {found.caveat}" if state.angle is None else verdict
