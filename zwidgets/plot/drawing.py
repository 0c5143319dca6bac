"""Draws the data of `charts.py` with matplotlib."""

from typing import Any

import numpy as np
from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator, MultipleLocator

from zwidgets.plot.charts import INK, ChartPanel, Dot, Mark, Rule, Strokes

_LINE_STYLES = {"solid": "-", "dashed": "--", "dots": ".-"}
_HOLLOW_SIZES = {"o": 9, "s": 11, "^": 9, "v": 8, "D": 6}  # they differ, so that markers nest


def draw_chart(chart: ChartPanel, ax: Axes) -> Axes:
    """Draw the curves, marks, axis labels and legend. The title is left to the caller."""
    for series in chart.series:
        x, y = series.x, series.y
        look: dict[str, Any] = {"color": color_of(series.color), "label": series.label}
        if series.upper is not None:
            ax.fill_between(x, y, series.upper, alpha=0.25, linewidth=0, **look)
        elif series.style == "bars":
            ax.bar(x, y, 0.7 * np.ptp(x[:2]) or 0.7, **look)
        else:
            ax.plot(x, y, _LINE_STYLES[series.style], lw=3 if series.bold else None, **look)
    for mark in chart.marks:
        draw_mark(mark, ax)
    if chart.log and any((series.y > 0).any() for series in chart.series):
        ax.set_yscale("log")
    limits = {"xlim": chart.x_limits, "ylim": chart.y_limits}
    ax.set(xlabel=chart.x_label, ylabel=chart.y_label, **{k: v for k, v in limits.items() if v})
    if chart.x_step:
        ax.xaxis.set_major_locator(MultipleLocator(chart.x_step))
    elif all(series.x.dtype.kind == "i" for series in chart.series):
        ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    handles, labels = ax.get_legend_handles_labels()
    if len(entries := dict(zip(labels, handles, strict=True))) > 1:
        ax.legend(entries.values(), entries, frameon=False, fontsize="small")
    return ax


def draw_mark(mark: Mark, ax: Axes) -> None:
    """Draw a `Dot`, a `Rule` or `Strokes`."""
    color = color_of(mark.color)
    if isinstance(mark, Dot):
        look: dict[str, Any] = {"color": color, "label": mark.label, "clip_on": False}
        if mark.hollow:
            look |= {"mfc": "none", "mew": 1.5, "ms": _HOLLOW_SIZES[mark.hollow]}
        ax.plot(mark.x, mark.y, mark.hollow or "o", **look)
    elif isinstance(mark, Rule):
        ax.axvline(mark.x, color=color, linewidth=1)
    elif isinstance(mark, Strokes):
        lines = LineCollection(mark.lines, colors=color, linewidths=0.8 * mark.width, clip_on=False)
        ax.add_collection(lines, autolim=False)
    else:
        raise TypeError(f"cannot draw a mark of type {type(mark).__name__}")


def color_of(color: str) -> str:
    """The colour as matplotlib takes it."""
    return rcParams["text.color"] if color == INK else color
