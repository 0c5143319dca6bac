"""Review's panels: an object's tile, a whole picture, and the histogram."""

import json
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from zwidgets.batch.overlays import Tracing, stored_degrees
from zwidgets.checks import Floats
from zwidgets.plot.charts import ChartPanel, Mark, Series
from zwidgets.plot.style import GREEN, ORANGE, SKY
from zwidgets.widgets.core.advice import for_the_page
from zwidgets.widgets.core.panels import Diameter, ImagePanel, Outline, Paint
from zwidgets.widgets.explorers.review.review_pictures import Cutout
from zwidgets.widgets.explorers.review.review_steps import BINS
from zwidgets.widgets.explorers.review.review_teaching import Stroke
from zwidgets.widgets.explorers.review.reviewed_table import Review

if TYPE_CHECKING:
    import pandas as pd

PAINTS = {"object": "#ffe600", "background": "#ff5a36"}
_DROPPED, _PREVIEW = "#ffffff", "#3df0ff"
_BLANK, _BLANK_PAGE = np.full((1, 1), np.nan), np.full((1, 3), np.nan)
_NUMBERS_PER_SIDE = 55  # the picture's longer side over the height of an object's number
_NUMBERS_IN_VIEW = 80  # more would hide the small objects that they belong to
_POINTS_PER_SIDE = 1200  # outlines are thinned to this many points per picture side


def tile(review: Review, index: int, has_files: bool, is_upload: bool) -> ImagePanel:
    """One object with its outline and axes, or a page that failed."""
    specimens, row = review.specimens, review.row(index)
    anchor, is_dropped = specimens.anchors[index], index in review.dropped
    title = page_title(row)
    if anchor:
        title = f"{title} #{row['label']}" if has_files else f"Object {row['label']}"
    subject = json.dumps(anchor or specimens.keys[index][:2])
    common: dict[str, Any] = {"span": 2, "subject": subject}
    actions = {"open": "Picture"}
    removal = {"remove": "Remove"} if is_upload else {}
    try:
        cutout = specimens.thumbnail(index) if anchor else _small(specimens.whole(index))
    except (OSError, ValueError) as error:
        caption = for_the_page(row["error"] or str(error))
        return ImagePanel(title, _BLANK, (0, 1), caption=caption, actions=removal, **common)
    common |= {"values": cutout.values, "limits": cutout.limits}
    if not anchor:
        caption = for_the_page(row["error"]) or "no objects"
        return ImagePanel(title, caption=caption, actions=actions | removal, **common)

    def axis(kind: str, color: str) -> Diameter:
        x, y = cutout.points([row[f"{kind}_column"], row[f"{kind}_row"]]).tolist()
        degrees = float(stored_degrees(row[f"{kind}_degrees"], row.get("pixel_aspect", 1)))
        return Diameter(x, y, len(cutout.values) / 2, degrees, color, kind == "axis")

    (tracing,) = review.tracings([index])
    outline = Outline(_lines(tracing, cutout), tracing.color)
    marks: list[Mark] = [outline]
    unfound = "" if tracing.outlines else "outline not found again"
    state = ", ".join(filter(None, [row["doubt_reason"], unfound]))
    if is_dropped:
        marks, state = [_as_dropped(outline)], "dropped"
    elif index in review.edits:
        marks.append(axis("axis", GREEN))
        state = ", ".join(filter(None, [state, "corrected; click to undo"]))
    else:
        marks += [] if math.isnan(row["runner_up_degrees"]) else [axis("runner_up", SKY)]
        marks.append(axis("axis", ORANGE))
    return ImagePanel(
        title,
        place=cutout.place,
        caption=f"{row['axis_degrees']:.1f}°, asymmetry {row['asymmetry']:.3f}\n{state}",
        marks=marks,
        tool=None if is_dropped else "pick",
        actions=actions | ({"restore": "Bring back"} if is_dropped else {"drop": "Drop"}),
        **common,
    )


def coming_tile(review: Review, index: int) -> ImagePanel:
    """Holds the place of a tile whose file is yet to be read."""
    return ImagePanel(page_title(review.row(index)), _BLANK, (0, 1), span=2)


def page_title(row: Any) -> str:
    has_pages = "pages" in row and str(row["pages"]) not in ("1", "<NA>")
    return Path(row["file"]).name + f", page {row['page']}" * has_pages


def object_marks(
    review: Review, indices: Sequence[int], cutout: Cutout, zoom: float, live: bool
) -> list[Mark]:
    """Outlines, numbers and axes. A click on a `live` one drops its object, or brings it back."""
    height = max(cutout.values.shape) / cutout.scale[0] / _NUMBERS_PER_SIDE / zoom
    crowded = is_crowded(len(indices), zoom)
    reasons, marks = review.table["doubt_reason"], []
    # Small objects go on top, where they can be clicked.
    pairs = zip(indices, review.tracings(indices), strict=True)
    for index, tracing in sorted(pairs, key=lambda pair: -pair[1].radius):
        is_dropped = index in review.dropped
        x, y = cutout.points(tracing.number_place(height)).tolist()
        state = "dropped" if is_dropped else reasons.iat[index]
        action = "restore" if is_dropped else "drop"
        outline = Outline(
            _lines(tracing, cutout),
            tracing.color,
            axis=() if tracing.axis is None else cutout.points(tracing.axis).round(2).tolist(),
            label="" if crowded and tracing.radius < height else str(tracing.label),
            place=(x, y),
            hint=f"Object {tracing.label}" + f": {state}" * bool(state),
            action=f"{action} {json.dumps(review.specimens.anchors[index])}" * live,
        )
        marks.append(_as_dropped(outline) if is_dropped else outline)
    return list(marks)


def is_crowded(count: int, zoom: float) -> bool:
    return count > _NUMBERS_IN_VIEW * zoom**2


def preview_marks(tracings: Sequence[Tracing], cutout: Cutout) -> list[Mark]:
    """Outlines that were traced on the reduced copy, and so need no scaling."""
    same = replace(cutout, scale=(1.0, 1.0))
    return [Outline([line for tracing in tracings for line in _lines(tracing, same)], _PREVIEW)]


def whole(
    title: str,
    page: tuple[str, int],
    cutout: Cutout,
    marks: Sequence[Mark],
    strokes: Sequence[Stroke],
    tool: str,
    brush: float,
    caption: str,
) -> ImagePanel:
    """A page with `marks` over its strokes. `brush` is a width, as a share of its longer side."""
    paints = [
        Paint(cutout.points(s.points).round(2).tolist(), s.radius * cutout.scale[0], PAINTS[s.kind])
        for s in strokes
        if s[:2] == page
    ]
    longest = max(cutout.values.shape[:2])
    return ImagePanel(
        title,
        cutout.values,
        cutout.limits,
        place=cutout.place,
        span=12,
        caption=caption,
        marks=[*paints, *marks],
        tool="paint" if tool in PAINTS else None,
        brush=brush * longest / 2,
        brush_color=PAINTS.get(tool, ""),
        subject=json.dumps([*page, *cutout.scale, longest, tool]),
    )


def unreadable(title: str, page: tuple[str, int], reason: str) -> ImagePanel:
    return ImagePanel(title, _BLANK_PAGE, (0, 1), span=12, caption=reason, subject=json.dumps(page))


def histogram(column: "pd.Series[Any]", label: str) -> ChartPanel:
    values = column.dropna().to_numpy(float)
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    if high - low <= 1e-9 * max(abs(high), 1):
        high = low + 1
    counts, edges = np.histogram(values, BINS, (low, high))
    bars = Series("objects", (edges[1:] + edges[:-1]) / 2, counts.astype(float), style="bars")
    limits = float(low), float(high)
    top = 1.06 * max(int(counts.max()), 4)
    return ChartPanel("Objects", [bars], label, x_limits=limits, y_limits=(0, top), span=12)


def _small(cutout: Cutout) -> Cutout:
    """The whole picture in the middle of a tile's square."""
    step = 1 + max(cutout.values.shape) // 256
    values = cutout.values[::step, ::step]
    side = max(values.shape[:2])
    margins = [((side - n) // 2, (side - n + 1) // 2) for n in values.shape[:2]]
    margins += [(0, 0)] * (values.ndim - 2)
    return replace(cutout, values=np.pad(values, margins, constant_values=np.nan))


def _as_dropped(outline: Outline) -> Outline:
    hint = outline.hint or "dropped"
    return replace(outline, color=_DROPPED, axis=(), dashed=True, hint=hint)


def _lines(tracing: Tracing, cutout: Cutout) -> list[list[list[float]]]:
    spacing = max(cutout.values.shape[:2]) / _POINTS_PER_SIDE

    def thinned(line: Floats) -> list[list[float]]:
        pitch = np.hypot(*np.diff(line, axis=0).T).mean()
        step = int(min(max(spacing / pitch, 1), max(len(line) // 8, 1)))
        return np.vstack([line[:-1:step], line[-1]]).round(1).tolist()

    return [thinned(cutout.points(line)) for line in tracing.outlines]
