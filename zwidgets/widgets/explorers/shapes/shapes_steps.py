"""What Shapes computes. It is exported, so it uses public names only."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

import numpy as np

import zwidgets as zw

NEIGHBORS = 6


def grouping(space: Any, source: Any) -> tuple[Any, str]:
    """The groups, or why there are none."""
    try:
        return None if source is None else space.groups(source), ""
    except ValueError as error:
        return None, str(error)


def comparing(space: Any, source: Any) -> tuple[Any, str]:
    """The comparison of the groups, or why there is none."""
    groups, problem = grouping(space, source)
    try:
        return None if groups is None or groups.nunique() < 2 else space.compare(groups), problem
    except ValueError as error:
        return None, str(error)


def neighborhood(space: Any, specimen: Any) -> tuple[Any, Any]:
    """A specimen, by default the one nearest the mean, and its neighbours."""
    specimen = np.square(space.scores).sum(axis=1).idxmin() if specimen is None else specimen
    return specimen, space.neighbors(specimen, NEIGHBORS)


def compute(
    space: Any,
    *,
    groups: Any,  # as for `space.groups`
    components: tuple[int, int],
    point: tuple[float, float],  # the scores on those two
    specimen: Any,  # an entry of the index of `space.specimens`
    compared: bool = True,  # that takes longest, so the explorer draws without it first
    run: Callable[..., Any] = lambda step, *arguments: step(*arguments),  # the explorer caches
) -> SimpleNamespace:
    names = [f"PC{number}" for number in components]
    comparison, problem = run(comparing, space, groups) if compared else (None, "")
    groups = run(grouping, space, groups)[0]
    specimen, neighbors = run(neighborhood, space, specimen)
    numbers = {"Shapes": len(space), **{name: float(space.explained[name]) for name in names}}
    if comparison:
        numbers["Groups"] = len(comparison.confusion)
        numbers |= {"p-value": comparison.p_value, "Told rightly": comparison.accuracy}
    return SimpleNamespace(
        result=space,
        numbers=numbers,
        groups=groups,
        problem=problem,
        components=components,
        shape=space.shape_at(dict(zip(names, point, strict=True))),
        specimen=specimen,
        neighbors=neighbors,
    )


def plot(view: SimpleNamespace) -> None:
    import matplotlib.pyplot as plt

    figure = plt.figure(figsize=(12, 5.6), layout="constrained")
    zw.plot.shape_report(view.result, view.groups, components=view.components, figure=figure)
