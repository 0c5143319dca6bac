"""Review's two screens, the contact sheet and the whole picture, as frames."""

import json
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from zwidgets.batch.inputs import counting_order
from zwidgets.plot.charts import Mark, Panel
from zwidgets.widgets.core.advice import for_the_page, plain_words
from zwidgets.widgets.core.cache import Recent
from zwidgets.widgets.core.panels import Frame, ImagePanel, readings_of
from zwidgets.widgets.core.state import State
from zwidgets.widgets.explorers.review import review_panels
from zwidgets.widgets.explorers.review.anchors import Page
from zwidgets.widgets.explorers.review.review_controls import COLUMNS
from zwidgets.widgets.explorers.review.review_pictures import Cutout
from zwidgets.widgets.explorers.review.review_teaching import preview, teach_from
from zwidgets.widgets.explorers.review.reviewed_table import Review, Specimens

PER_SHEET = 12
_TILE_PATIENCE = 0.5  # seconds

_NO_STROKE = "Paint a stroke on an object first: open Whole picture, and choose Paint object."
_CAPTIONS = {
    "drop": "Click a false object to drop it, and again to bring it back. Pink ones are doubtful.",
    "object": "Paint across each colour that your objects have.",
    "background": "Paint across what should be left out.",
}
_PREVIEWED = "Blue outlines follow your strokes. The table changes when you press Apply to all."


@dataclass(frozen=True)
class Details:
    """What Review's frames carry for its event handlers and exports."""

    review: Review
    has_files: bool  # if not, the current picture is reviewed
    shelved: int  # corrections and drops whose objects are not found at present
    pages: list[Page]  # in the order shown
    sheets: int
    taught: Any = None  # the recipe that the strokes teach
    why_no_recipe: str = _NO_STROKE
    is_previewed: bool = False  # whether the outlines on show come from `taught`


class Screens:
    """Makes the frames, and keeps what is slow to compute for them."""

    def __init__(self) -> None:
        self._orders: Recent[Any] = Recent(2)
        self._recipes: Recent[tuple[Any, str]] = Recent(2)
        self._painted: dict[Page, Cutout] = {}
        self._marks: Recent[list[Mark]] = Recent(4)
        self._last: tuple[Page | None, Any, list[Mark]] = None, None, []  # page, strokes, outlines

    def frames(
        self, state: State, review: Review, has_files: bool, shelved: int
    ) -> Iterator[Frame]:
        specimens = review.specimens
        pages = self._orders.get((specimens, None), lambda: _in_order(specimens))
        sheets = max(math.ceil(len(specimens.keys) / PER_SHEET), 1)
        details = Details(review, has_files, shelved, pages, sheets)
        if state.view == "picture" and pages:
            yield from self._picture(state, details)
        else:
            yield from self._sheet(state, self._with_recipe(state, details))

    def _sheet(self, state: State, details: Details) -> Iterator[Frame]:
        """If the files are slow to read, their tiles are shown as they come."""
        review, specimens = details.review, details.review.specimens
        ranked = self._orders.get((specimens, state.sort), lambda: _ranked(state.sort, details))
        sheet = min(state.sheet, details.sheets)
        shown = ranked[(sheet - 1) * PER_SHEET : sheet * PER_SHEET]
        values = review.table[state.column].drop(list(review.dropped))
        histogram = review_panels.histogram(values, COLUMNS[state.column])
        remark = "Drag an axis, or click to take the blue one."
        if not any(specimens.anchors):
            remark = "No object stands out. Paint on one under Whole picture."
        if not details.has_files:
            remark += " Add files to review many."
        if details.sheets > 1:
            remark = f"Sheet {sheet} of {details.sheets}. {remark}"
        buttons = {"previous": "Previous sheet"} if sheet > 1 else {}
        buttons |= {"next": "Next sheet"} if sheet < details.sheets else {}
        tiles: dict[int, Panel] = {}

        def frame() -> Frame:
            panels = {
                f"tile{n}": tiles.get(index) or review_panels.coming_tile(review, index)
                for n, index in enumerate(shown)
            }
            return _frame(state, details, panels | {"histogram": histogram}, remark, buttons)

        last_shown = time.monotonic()
        for index in sorted(shown):  # the table's order reads each file once
            if time.monotonic() - last_shown > _TILE_PATIENCE:
                yield replace(frame(), unfinished=True)
                last_shown = time.monotonic()
            is_upload = _is_upload(state, specimens, index)
            tiles[index] = review_panels.tile(review, index, details.has_files, is_upload)
        yield frame()

    def _picture(self, state: State, details: Details) -> Iterator[Frame]:
        review, specimens = details.review, details.review.specimens
        page = state.opened if state.opened in specimens.pages else details.pages[0]
        indices = specimens.pages[page]
        first = review.row(indices[0])
        title = review_panels.page_title(first)
        objects = [index for index in indices if specimens.anchors[index]]

        def frame(panel: ImagePanel) -> Frame:
            if _is_upload(state, specimens, indices[0]):
                panel = replace(panel, actions={f"remove {json.dumps(page)}": "Remove this file"})
            place = details.pages.index(page) + 1
            # The pages wrap round, so both buttons always show and never change position.
            buttons = {"previous": "Previous picture", "next": "Next picture"}
            if len(details.pages) == 1:
                return _frame(state, details, {"whole": panel}, "", {})
            return _frame(
                state,
                details,
                {"whole": panel},
                f"Picture {place} of {len(details.pages)}.",
                buttons,
            )

        def painted(marks: list[Mark], caption: str) -> Frame:
            tools = state.strokes, state.tool, state.brush
            panel = review_panels.whole(title, page, cutout, marks, *tools, caption)
            return frame(replace(panel, zoom=state.zoom))

        try:
            cutout = specimens.whole(indices[0])
        except (OSError, ValueError) as error:
            details = self._with_recipe(state, details)
            reason = for_the_page(first["error"] or str(error))
            yield frame(review_panels.unreadable(title, page, reason))
            return
        caption, is_painting = _CAPTIONS[state.tool], state.tool != "drop"
        if is_painting and self._last[0] == page and self._last[1] != state.strokes:
            # Show the new stroke at once, over the old outlines.
            yield replace(painted(self._last[2], caption), unfinished=True)
        details = self._with_recipe(state, details)
        if is_painting and details.taught not in (None, state.recipe):
            details = replace(details, is_previewed=True)
            caption = _PREVIEWED
            marks = self._marks.get(
                (cutout, details.taught),
                lambda: review_panels.preview_marks(preview(cutout, details.taught), cutout),
            )
        else:
            marks = self._marks.get(
                (review, page, is_painting, state.zoom),
                lambda: review_panels.object_marks(
                    review, objects, cutout, state.zoom, not is_painting
                ),
            )
            if is_painting and state.strokes and details.taught is None:
                caption = details.why_no_recipe
            elif not objects and not is_painting:
                cause = first["error"].partition(";")[0] or "No objects"
                caption = f"{cause}. Choose Paint object to show one."
            elif objects and (problem := review.outline_problem(objects)):
                caption = problem
            elif review_panels.is_crowded(len(objects), state.zoom):
                caption += " Zoom in to see all numbers."
        self._last = page, state.strokes, marks
        yield painted(marks, caption)

    def _with_recipe(self, state: State, details: Details) -> Details:
        """`details` with the recipe that the strokes teach, or the reason why there is none."""
        specimens = details.review.specimens
        strokes = tuple(stroke for stroke in state.strokes if stroke[:2] in specimens.pages)

        def learn() -> tuple[Any, str]:
            try:
                self._painted = {
                    page: self._painted.get(page) or specimens.whole(specimens.pages[page][0])
                    for page in dict.fromkeys(stroke[:2] for stroke in strokes)
                }
                return teach_from(strokes, self._painted), ""
            except (OSError, ValueError) as error:
                return None, plain_words(error)

        if any(stroke.kind == "object" for stroke in strokes):
            taught, why_no_recipe = self._recipes.get(strokes, learn)
            return replace(details, taught=taught, why_no_recipe=why_no_recipe)
        return (
            replace(details, why_no_recipe="Now paint a stroke on an object.")
            if strokes
            else details
        )


def _frame(
    state: State, details: Details, panels: dict[str, Panel], advice: str, buttons: dict[str, str]
) -> Frame:
    review, shelved = details.review, details.shelved
    sentences = [
        "Measured with a recipe." * (state.recipe is not None),
        f"Corrections and drops kept aside until their objects are found again: {shelved}."
        * bool(shelved),
        review.specimens.notice,
        advice,
    ]
    remark = " ".join(filter(None, sentences))
    readings = readings_of(review.numbers, {})
    return Frame(review.result, panels, readings, remark, actions=buttons, details=details)


def _is_upload(state: State, specimens: Specimens, index: int) -> bool:
    return specimens.table["file"].iat[index] in state.uploaded


def _in_order(specimens: Specimens) -> list[Page]:
    return sorted(specimens.pages, key=lambda page: (counting_order(Path(page[0])), page[1]))


def _ranked(sort: str, details: Details) -> list[int]:
    """Rows in the order shown. Files that failed have no numbers, and come first."""
    specimens = details.review.specimens
    if sort == "file":
        return [index for page in details.pages for index in specimens.pages[page]]
    values = specimens.table[sort]
    return list(values.sort_values(ascending=False, na_position="first", kind="stable").index)
