"""A view as files: its main picture, a figure of all its panels, and a script."""

import io
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from zwidgets.io import encode_image
from zwidgets.plot.pictures import picture
from zwidgets.plot.tracings import draw_lines, draw_number
from zwidgets.widgets.core.canvas import COLOR_MAPS, palettes
from zwidgets.widgets.core.panels import (
    INK,
    ChartPanel,
    Diameter,
    Dot,
    Frame,
    ImagePanel,
    Mark,
    Outline,
    Paint,
    Panel,
    Ring,
    Rule,
)

_IMPORTS = {
    "base64.": "import base64",
    "io.BytesIO": "import io",
    "tempfile.": "import tempfile",
    ": Any": "from typing import Any",
    "plt.": "import matplotlib.pyplot as plt",
    "np.": "import numpy as np",
    "pd.": "import pandas as pd",
    "skimage.": "import skimage.transform",
    "zw.": "import zwidgets as zw",
}


def png(panel: ImagePanel) -> bytes:
    """The panel's pixels: 16 bits deep between its limits, or in its palette's colours."""
    if panel.palette != "grey":
        colors = np.frombuffer(palettes()[panel.palette], np.uint8).reshape(-1, 4)[:, :3].copy()
        colors[-1] = 255  # white where nothing is shown
        return encode_image(colors[panel.levels()], ".png")
    low, high = panel.limits
    return encode_image(np.nan_to_num((panel.values - low) / (high - low)), ".png", clip=True)


def figure(frame: Frame) -> Figure:
    """The frame drawn by matplotlib, in rows as on a wide page. It is not known to pyplot."""
    rows: list[list[Panel]] = [[]]
    for panel in frame.panels.values():
        if sum(other.span for other in rows[-1]) + panel.span > 12.01:
            rows.append([])
        rows[-1].append(panel)
    tallest = 8 if len(frame.panels) == 1 else 3.4  # inches
    heights = [min(max(panel.span for panel in panels), tallest) + 0.3 for panels in rows]
    drawn = Figure(figsize=(12, sum(heights) + 0.3), layout="constrained")
    cells = drawn.subfigures(len(rows), squeeze=False, height_ratios=heights).flat
    for cell, panels in zip(cells, rows, strict=True):
        widths = [panel.span for panel in panels]
        axes = cell.subplots(1, len(panels), squeeze=False, width_ratios=widths)[0]
        for ax, panel in zip(axes, panels, strict=True):
            if isinstance(panel, ImagePanel):
                _draw_image(panel, ax)
            elif isinstance(panel, ChartPanel):
                _draw_chart(panel, ax)
            ax.set_title(panel.title, parse_math=False, size="medium")
            ax.set_autoscale_on(False)
            for mark in panel.marks:
                _draw_mark(mark, ax)
    readings = [f"{label}: {reading}" for label, reading in frame.readings.items()]
    drawn.suptitle("      ".join(readings), parse_math=False)
    return drawn


def svg(frame: Frame) -> bytes:
    """`figure`, with its text left as text."""
    written = io.BytesIO()
    with rc_context({"svg.fonttype": "none"}):
        figure(frame).savefig(written, format="svg", dpi=150)
    return written.getvalue()


def script(steps: Iterable[str], numbers: Mapping[str, str] | str, plots: Iterable[str]) -> str:
    """A program that runs `steps`, prints `numbers` and shows `plots`.

    `numbers` maps labels to expressions, or is one expression that gives a dict.
    """
    if not isinstance(numbers, str):
        entries = [f"    {label!r}: {expression}," for label, expression in numbers.items()]
        numbers = "\n".join(["{", *entries, "}"])
    lines = [
        *steps,
        "",
        f"numbers = {numbers}",
        "for label, value in numbers.items():",
        '    print(f"{label}: {value}")',
        "",
        *plots,
        "plt.show()",
    ]
    body = "\n".join(lines)
    imports = [line for used, line in _IMPORTS.items() if used in body]
    return "\n".join([*imports, "", body, ""])


def arguments(**options: object) -> str:
    """Keyword arguments as they follow the positional ones, without those that are None."""
    return "".join(f", {name}={value!r}" for name, value in options.items() if value is not None)


def _draw_image(panel: ImagePanel, ax: Axes) -> None:
    if panel.palette == "grey":
        picture(panel.values, limits=panel.limits, ax=ax)
        return
    colors = COLOR_MAPS[panel.palette]
    aspect: Any = "auto" if panel.palette == "sizes" else "equal"
    shown = ax.imshow(panel.values, cmap=colors, clim=panel.limits, aspect=aspect)
    ax.set_axis_off()
    if panel.bar != ():
        bar = ax.figure.colorbar(
            shown, cax=ax.inset_axes((0.1, -0.07, 0.8, 0.04)), location="bottom"
        )
        if panel.bar:
            bar.set_ticks(panel.limits, labels=panel.bar)


def _draw_chart(panel: ChartPanel, ax: Axes) -> None:
    for series in panel.series:
        color, label = _color(series.color), series.label
        if series.upper is not None:
            ax.fill_between(series.x, series.y, series.upper, color=color, alpha=0.2, label=label)
        elif series.style == "bars":
            ax.bar(series.x, series.y, 0.7 * np.ptp(series.x[:2]) or 0.7, color=color, label=label)
        else:
            style = {"solid": "-", "dashed": "--", "dots": ".-"}[series.style]
            ax.plot(series.x, series.y, style, color=color, label=label)
    if panel.log and any((series.y > 0).any() for series in panel.series):
        ax.set_yscale("log")
    ax.set(xlabel=panel.x_label, xlim=panel.x_limits or ax.get_xlim())
    ax.set_ylim(panel.y_limits or ax.get_ylim())
    ax.spines[["top", "right"]].set_visible(False)
    if len(panel.series) > 1:
        ax.legend(frameon=False, fontsize="small")


def _draw_mark(mark: Mark, ax: Axes) -> None:
    color = _color(mark.color)
    if isinstance(mark, Ring):
        ax.add_artist(Circle((mark.x, mark.y), mark.radius, fill=False, color=color))
    elif isinstance(mark, Diameter):
        angle = math.radians(mark.degrees)
        reach = np.array([-mark.radius, mark.radius])
        x, y = mark.x + reach * math.cos(angle), mark.y - reach * math.sin(angle)
        ax.plot(x, y, "--" if mark.action else "-", color=color)
    elif isinstance(mark, Dot):
        ax.plot(mark.x, mark.y, "o", color=color)
    elif isinstance(mark, Rule):
        ax.axvline(mark.x, color=color, linewidth=1)
    elif isinstance(mark, Outline):
        lines = [*mark.lines, mark.axis] if mark.axis else mark.lines
        draw_lines(ax, lines, color, dashed=mark.dashed)
        if mark.label:
            draw_number(ax, mark.label, mark.place, color)
    elif isinstance(mark, Paint):
        track = np.transpose([mark.points[0], *mark.points])
        ax.plot(*track, color=color, alpha=0.6, linewidth=4, solid_capstyle="round")
    else:
        for line in mark.lines:
            ax.plot(*np.transpose(line), color=color, linewidth=0.7 * mark.width)


def _color(color: str) -> str:
    return "black" if color == INK else color
