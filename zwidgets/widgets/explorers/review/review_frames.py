"""Review's two screens, the contact sheet and the whole picture, as frames."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from zwidgets.batch.inputs import counting_order
from zwidgets.widgets.core.explorer import State
from zwidgets.widgets.core.panels import Frame, ImagePanel, Mark, Panel, Reading
from zwidgets.widgets.explorers.review import review_panels
from zwidgets.widgets.explorers.review.anchors import Page
from zwidgets.widgets.explorers.review.review_controls import COLUMNS
from zwidgets.widgets.explorers.review.review_pictures import Cutout, Recent
from zwidgets.widgets.explorers.review.review_teaching import preview, teach_from
from zwidgets.widgets.explorers.review.reviewed_table import Specimens

PER_SHEET = 12

_NO_STROKE = "Paint a stroke on an object first: open Whole picture, and choose Paint object."
_CAPTIONS = {
    "drop": "Click a false object to drop it, and again to bring it back. Pink ones are doubtful.",
    "object": "Paint across each colour that your objects have.",
    "background": "Paint across what should be left out.",
}
_PREVIEWED = "Blue outlines follow your strokes. The table changes when you press Apply to all."


class Screens:
    """Makes the frames, and keeps what is slow to compute for them."""

    def __init__(self) -> None:
        self._orders: Recent[Any] = Recent(2)
        self._lessons: Recent[tuple[Any, str]] = Recent(2)
        self._painted: dict[Page, Cutout] = {}
        self._marks: Recent[list[Mark]] = Recent(4)
        self._last: tuple[Page | None, Any, list[Mark]] = None, None, []  # page, strokes, outlines

    def frames(self, state: State) -> Iterator[Frame]:
        """Adds to `state` what events need: `sheets`, `pages`, `taught` and `is_previewed`."""
        specimens: Specimens = state.review.specimens
        state.pages = self._orders.get((specimens, None), lambda: _in_order(specimens))
        state.sheets = max(math.ceil(len(specimens.keys) / PER_SHEET), 1)
        state.taught, state.untaught, state.is_previewed = None, _NO_STROKE, False
        if state.view == "picture" and state.pages:
            yield from self._picture(state)
        else:
            self._teach(state)
            yield self._sheet(state)

    def _sheet(self, state: State) -> Frame:
        review, specimens = state.review, state.review.specimens
        ranked = self._orders.get((specimens, state.sort), lambda: _ranked(state))
        sheet = min(state.sheet, state.sheets)
        shown = ranked[(sheet - 1) * PER_SHEET : sheet * PER_SHEET]
        # In the table's order, which reads each file once.
        tiles = {
            index: review_panels.tile(review, index, state.has_files, _is_upload(state, index))
            for index in sorted(shown)
        }
        panels: dict[str, Panel] = {f"tile{n}": tiles[index] for n, index in enumerate(shown)}
        values = review.table[state.column].drop(list(review.dropped))
        panels["histogram"] = review_panels.histogram(values, COLUMNS[state.column])
        remark = "Drag an axis, or click to take the blue one."
        if not any(specimens.anchors):
            remark = "No object stands out. Paint on one under Whole picture."
        if not state.has_files:
            remark += " Add files to review many."
        if state.sheets > 1:
            remark = f"Sheet {sheet} of {state.sheets}. {remark}"
        turns = {"previous": "Previous sheet"} if sheet > 1 else {}
        turns |= {"next": "Next sheet"} if sheet < state.sheets else {}
        return _frame(state, panels, remark, turns)

    def _picture(self, state: State) -> Iterator[Frame]:
        review, specimens = state.review, state.review.specimens
        page = state.opened if state.opened in specimens.pages else state.pages[0]
        indices = specimens.pages[page]
        first = review.row(indices[0])
        title = review_panels.page_title(first)
        objects = [index for index in indices if specimens.anchors[index]]

        def frame(panel: ImagePanel) -> Frame:
            if _is_upload(state, indices[0]):
                panel = replace(panel, actions={f"remove {json.dumps(page)}": "Remove this file"})
            place = state.pages.index(page) + 1
            # They go round, so that neither button ever takes the other's place.
            turns = {"previous": "Previous picture", "next": "Next picture"}
            if len(state.pages) == 1:
                return _frame(state, {"whole": panel}, "", {})
            return _frame(state, {"whole": panel}, f"Picture {place} of {len(state.pages)}.", turns)

        def painted(marks: list[Mark], caption: str) -> Frame:
            tools = state.strokes, state.tool, state.brush
            panel = review_panels.whole(title, page, cutout, marks, *tools, caption)
            return frame(replace(panel, zoom=state.zoom))

        try:
            cutout = specimens.whole(indices[0])
        except (OSError, ValueError) as error:
            self._teach(state)
            yield frame(review_panels.unreadable(title, page, first["error"] or str(error)))
            return
        caption, is_painting = _CAPTIONS[state.tool], state.tool != "drop"
        if is_painting and self._last[0] == page and self._last[1] != state.strokes:
            # The new stroke shows at once, over the outlines as they were.
            yield replace(painted(self._last[2], caption), unfinished=True)
        self._teach(state)
        state.is_previewed = is_painting and state.taught not in (None, state.recipe)
        if state.is_previewed:
            caption = _PREVIEWED
            marks = self._marks.get(
                (cutout, state.taught),
                lambda: review_panels.preview_marks(preview(cutout, state.taught), cutout),
            )
        else:
            marks = self._marks.get(
                (review, page, is_painting, state.zoom),
                lambda: review_panels.object_marks(
                    review, objects, cutout, state.zoom, not is_painting
                ),
            )
            if is_painting and state.strokes and state.taught is None:
                caption = state.untaught
            elif not objects and not is_painting:
                caption = f"{first['error'] or 'No objects'}. Choose Paint object to show one."
            elif objects and (problem := review.outline_problem(objects)):
                caption = problem
            elif review_panels.is_crowded(len(objects), state.zoom):
                caption += " Zoom in to see all numbers."
        self._last = page, state.strokes, marks
        yield painted(marks, caption)

    def _teach(self, state: State) -> None:
        specimens: Specimens = state.review.specimens
        strokes = tuple(stroke for stroke in state.strokes if stroke[:2] in specimens.pages)

        def lesson() -> tuple[Any, str]:
            try:
                self._painted = {
                    page: self._painted.get(page) or specimens.whole(specimens.pages[page][0])
                    for page in dict.fromkeys(stroke[:2] for stroke in strokes)
                }
                return teach_from(strokes, self._painted), ""
            except (OSError, ValueError) as error:
                return None, str(error)

        if any(stroke.kind == "object" for stroke in strokes):
            state.taught, state.untaught = self._lessons.get(strokes, lesson)
        elif strokes:
            state.untaught = "Now paint a stroke on an object."


def _frame(state: State, panels: dict[str, Panel], advice: str, turns: dict[str, str]) -> Frame:
    from zwidgets.widgets.explorers.review.review_steps import count

    review = state.review
    counts = count(review.result, review.corrected, len(review.dropped))
    readings = {label: Reading(number, "{:,}") for label, number in counts.items()}
    sentences = [
        "Measured with a recipe." * (state.recipe is not None),
        f"Corrections and drops kept aside until their objects are found again: {state.shelved}."
        * bool(state.shelved),
        review.specimens.notice,
        advice,
    ]
    remark = " ".join(filter(None, sentences))
    return Frame(review.result, panels, readings, remark, actions=turns)


def _is_upload(state: State, index: int) -> bool:
    return state.review.specimens.table["file"].iat[index] in state.uploaded


def _in_order(specimens: Specimens) -> list[Page]:
    return sorted(specimens.pages, key=lambda page: (counting_order(Path(page[0])), page[1]))


def _ranked(state: State) -> list[int]:
    """Rows in the order shown. Files that failed have no numbers, and come first."""
    specimens = state.review.specimens
    if state.sort == "file":
        return [index for page in state.pages for index in specimens.pages[page]]
    values = specimens.table[state.sort]
    return list(values.sort_values(ascending=False, na_position="first", kind="stable").index)
