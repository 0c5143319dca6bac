"""What the symmetry explorer says: its charts, its readings, and the code that gives them."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from zwidgets.plot.style import BLUE
from zwidgets.widgets.core import export
from zwidgets.widgets.core.explorer import State, disc_code
from zwidgets.widgets.core.panels import ChartPanel, Dot, Reading, Rule, Series
from zwidgets.widgets.core.picture import literal
from zwidgets.widgets.explorers.symmetrizing import MAX_FOLDS, Symmetrizer

_MINIMA = 6


def search_chart(work: Symmetrizer, folds: int, angle: float | None, by_hand: bool) -> ChartPanel:
    """C(theta) with its minima to click, or for turns the index of each number of folds."""
    if angle is None:
        indices = work.rotation.indices
        bars = Series(
            "index", np.array(list(indices)), np.array(list(indices.values())), style="bars"
        )
        return ChartPanel(
            "Asymmetry for each number of folds",
            [bars],
            "Folds",
            x_limits=(1.5, MAX_FOLDS + 0.5),
            y_limits=(0, 1.05),
            x_step=1,
            span=6,
            marks=[Dot(folds, indices[folds])] if folds in indices else [],
            tool="scrub",
        )
    degrees = [math.degrees(axis.angle) for axis in work.minima[:_MINIMA]]
    heights = work.axis.curve_at(np.radians(degrees)).tolist()
    actions = ["best", *(f"minimum {angle}" for angle in degrees[1:])]
    dots = [Dot(x, y, BLUE, action) for x, y, action in zip(degrees, heights, actions, strict=True)]
    peak = float(work.curve[1].max()) or 1.0
    return ChartPanel(
        "Mirror distance C(θ): click a minimum",
        [Series("C", *work.curve)],
        "θ in degrees",
        x_limits=(0, 180),
        y_limits=(-0.06 * peak, 1.06 * peak),
        x_step=30,
        span=6,
        marks=[Rule(math.degrees(angle)), *dots],
        tool="scrub",
        actions={"best": "Back to the best axis"} if by_hand else {},
    )


def index_chart(indices: Mapping[float, float], strength: float, index: float) -> ChartPanel:
    """The asymmetry that is left, against the strength."""
    strengths = sorted(indices)
    curve = Series("asymmetry", np.array(strengths), np.array([indices[s] for s in strengths]))
    peak = max(index, *indices.values(), 0.01)
    return ChartPanel(
        "Asymmetry against strength",
        [curve],
        "Strength",
        x_limits=(0, 1),
        y_limits=(-0.06 * peak, 1.06 * peak),
        span=6,
        marks=[Rule(strength), Dot(strength, index)],
        tool="scrub",
    )


def readings(
    work: Symmetrizer, state: State, angle: float | None, after: float, test: Any
) -> dict[str, Reading]:
    """The numbers above the panels. The interval waits for the test, being as slow."""
    before = float(work.plain.asymmetry(angle, folds=state.folds))
    indices = {"Asymmetry": Reading(before, "{:.3f}"), "Symmetrised": Reading(after, "{:.3f}")}
    if angle is None:
        return {"Best folds": Reading(work.rotation.folds), **indices}
    interval = work.axis.interval if test and state.angle is None else None
    p_value = test and test.p_value
    return {
        "Axis": Reading(math.degrees(angle), "{:.1f}°"),
        "95% interval": Reading(interval and math.degrees(interval[1] - angle), "± {:.2g}°"),
        **indices,
        "Test's p": Reading(p_value, "< 0.001" if (p_value or 0) < 0.001 else "{:.3f}"),
    }


def remark(work: Symmetrizer, state: State, test: Any) -> str:
    """What the test or the search found, in a sentence."""
    if state.folds > 1:
        found = work.rotation
        if found.is_round:
            return "The picture is round, so every turn fits."
        return "No turn fits this picture." if found.folds == 1 else f"The group is {found.group}."
    if test is None:
        return ""
    if not work.axis.is_distinct:
        return work.axis.caveat
    if state.angle is None and state.hole is None and work.plain.asymmetry(work.axis.angle) < 5e-4:
        return "This picture is symmetric. Drag the axis, or paint a hole."
    if test.p_value is None:
        return test.caveat
    if test.p_value < 0.05:
        verdict = "There is more asymmetry than noise explains."
    else:
        verdict = "Noise explains what asymmetry there is."
    return f"{verdict} {work.axis.caveat}" if state.angle is None else verdict


def code(work: Symmetrizer, state: State, labels: Sequence[str]) -> str:
    """A script that makes the calls of `Symmetrizer`."""
    options = "disc=disc" + export.arguments(channel_axis=state.picture.channel_axis)
    order, strength, folds = state.order, state.strength, state.folds
    steps = state.picture.code() + disc_code(state)
    if state.hole is not None:
        steps += [f"hole = {literal(state.hole)}", "image[hole] = np.nan"]
    if folds == 1:
        by_hand = state.angle is not None
        steps += [
            f"result = zw.symmetry_axis(image, order={order}, {options})",
            f"angle = np.radians({state.angle % 180})" if by_hand else "angle = result.angle",
            "interval = None  # an axis set by hand has none"
            if by_hand
            else "interval = result.interval",
            f"test = zw.symmetry_test(image, {'axis=angle, ' * by_hand}{options})",
        ]
        about, symmetry = "angle", f"zw.Mirror({strength}, angle)"
        plots = [
            "zw.plot.axis(zw.Axis(angle, disc, result.score), image)",
            "zw.plot.axis_curve(result)",
        ]
    else:
        limits = f"order={order}, max_folds={min(MAX_FOLDS, order)}"
        steps.append(f"result = zw.rotational_symmetry(image, {limits}, {options})")
        about, symmetry = f"folds={folds}", f"zw.Rotation({folds}, {strength})"
        plots = ["zw.plot.rotational_symmetry(result)"]
    if work.has_gaps:
        steps += [
            f"fit = zw.fit(image, {order}, {options})",
            "plain = fit.moments",
            f"symmetry = {symmetry}",
            f"moments = zw.fit(image, {order}, {options}, penalty=fit.penalty, symmetry=symmetry)"
            ".moments",
        ]
    else:
        steps += [
            f"plain = zw.zernike_moments(image, {order}, {options})",
            f"moments = plain.symmetrized({about}, strength={strength})",
        ]
    numbers = {
        "Best folds": "result.folds",
        "Axis": "np.degrees(angle)",
        "95% interval": "interval and np.degrees(interval[1] - angle)",
        "Asymmetry": f"plain.asymmetry({about})",
        "Symmetrised": f"moments.asymmetry({about})",
        "Test's p": "test.p_value",
    }
    plots.append("zw.plot.reconstruction(image, moments)")
    return export.script(steps, {label: numbers[label] for label in labels}, plots)
