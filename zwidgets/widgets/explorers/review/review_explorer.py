"""The review explorer: many objects at a glance, to be corrected, dropped or found anew."""

import json
import math
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import ipywidgets as ipw
import traitlets

import zwidgets as zw
from zwidgets.batch.overlays import stored_degrees
from zwidgets.widgets.core import traits
from zwidgets.widgets.core.canvas import Event
from zwidgets.widgets.core.explorer import Explorer
from zwidgets.widgets.core.keeper import Work
from zwidgets.widgets.core.panels import Frame
from zwidgets.widgets.core.source import Source
from zwidgets.widgets.core.state import State
from zwidgets.widgets.explorers.review import review_work
from zwidgets.widgets.explorers.review.anchors import Anchor, Key, Line, Shelf
from zwidgets.widgets.explorers.review.review_controls import (
    BRUSHES,
    COLUMNS,
    PREFERENCES,
    SORTS,
    TOOLS,
    VIEWS,
    ZOOMS,
    review_controls,
)
from zwidgets.widgets.explorers.review.review_frames import Screens
from zwidgets.widgets.explorers.review.review_measuring import Measurements
from zwidgets.widgets.explorers.review.review_script import script
from zwidgets.widgets.explorers.review.review_teaching import Stroke, check_stroke
from zwidgets.widgets.explorers.review.reviewed_table import Review, Specimens

if TYPE_CHECKING:
    import pandas as pd


class ReviewExplorer(Explorer):
    """Measured objects as a contact sheet, or on their whole pictures.

    Correct an axis, drop a false object, or paint strokes that teach which objects to find.
    `result` is the table of `measure_files`, with the corrections and drops.

    Parameters
    ----------
    files
        A folder, pattern or list of files, as for `measure_files`; or a table from it. Uploads are
        added to them. Without any, the objects in the current picture are reviewed.
    segment
        The recipe or function that a given table was measured with.
    **options
        First values of the traits.

    Attributes
    ----------
    prefer : str
        "any", "long" or "short". It does not change a table that was given.
    sort : str
        "doubt", "asymmetry" or "file". A corrected object keeps its place.
    sheet : int
        Which sheet of twelve objects is shown, from 1.
    column : str
        The column of the histogram.
    edits : dict
        (file, page, label) -> (degrees, row, column) of each corrected axis.
    dropped : tuple
        (file, page, label) of each object that is left out.
    view : str
        "objects" for the contact sheet, or "picture" for the page that is `opened`.
    opened : tuple or None
        (file, page). Default: the first.
    tool : str
        What the pointer does on the picture: "drop", or paint "object" or "background".
    brush : float
        A stroke's width, as a share of the picture's longer side.
    zoom : float
        How many times the whole picture is enlarged, up to 8.
    strokes : tuple
        (file, page, "object" or "background", radius, [(x, y), ...]) of each, in pixels.
    recipe : Recipe or None
        With which all files are measured; it can be set to a path or bytes. When it changes,
        `edits` and `dropped` follow their objects to their new labels.

    Examples
    --------
    >>> import numpy as np
    >>> explorer = ReviewExplorer()
    >>> explorer.load(np.pad(np.ones((20, 40)), 10))
    >>> explorer.prefer = "long"
    >>> explorer.result["axis_degrees"].round().tolist()
    [0.0]
    >>> explorer.close()
    """

    title = "Review"
    sample = "letters"
    downloads = "svg", "csv", "py", "json"

    uploaded = traitlets.Tuple(default_value=()).tag(setting=True)
    prefer = traits.choice("any", PREFERENCES)
    sort = traits.choice("doubt", SORTS)
    sheet = traits.integer(1, 1, math.inf)
    column = traits.choice("asymmetry", COLUMNS)
    edits: Any = traitlets.Dict().tag(setting=True)
    dropped = traits.several(tuple)
    view = traits.choice("objects", VIEWS)
    opened = traits.optional(tuple)
    tool = traits.choice("drop", TOOLS)
    brush = traits.number(0.008, *BRUSHES)
    zoom = traits.number(1.0, *ZOOMS)
    strokes = traits.several(check_stroke)
    recipe = traits.optional(
        lambda given: given if isinstance(given, zw.batch.Recipe) else zw.batch.Recipe.load(given)
    )

    can_apply = traitlets.Bool(False, help="Whether a file under review has an object stroke.")

    def __init__(
        self, files: Any = None, *, segment: Any = None, toolbar: bool = False, **options: Any
    ) -> None:
        shared = isinstance(files, Source)
        given = files if not shared and hasattr(files, "columns") else None
        paths = []
        if not (shared or files is None or given is not None):
            several = [files] if isinstance(files, str | os.PathLike) else files
            paths = [os.fspath(path) for path in several]
        if segment is not None and given is None:
            raise ValueError("segment says how a given table was measured; for files, pass recipe")
        self._measurements = Measurements(given, segment, paths)
        self._screens = Screens()
        self._shelf = Shelf()
        # Held while `edits` and `dropped` change, which the worker does too when labels change.
        self._edits_lock = threading.RLock()
        self._specimens: Specimens | None = None  # what the labels in those two refer to
        self._earlier_strokes: list[tuple[Stroke, ...]] = []
        self._open_stroke: tuple[str, list[list[float]]] = "", []  # subject and points so far
        super().__init__(files if shared else None, toolbar=toolbar, **options)
        self.add_class("zw-drop")

    @property
    def can_undo(self) -> bool:
        """Whether `undo_stroke` has anything to take back."""
        return bool(self._earlier_strokes)

    def add(self, name: str, data: bytes) -> None:
        """Add a file by its bytes, as an upload does."""
        self.uploaded = (*self.uploaded, self._measurements.uploads.add(name, data))

    def refuse(self, name: str, problem: str) -> None:
        """Give a failed row to a file that could not be uploaded."""
        self.uploaded = (*self.uploaded, self._measurements.uploads.add(name, b"", problem))

    def undo_stroke(self) -> None:
        """Take back the last change to `strokes`, which may have been to clear them."""
        if self._earlier_strokes:
            self.strokes = self._earlier_strokes[-1]

    def apply_strokes(self) -> None:
        """Measure every file with the recipe that the strokes teach."""
        self.recipe = self._taught()

    def file(self, kind: str) -> bytes:
        """What a download button gives: "svg", "csv", "py", or "json" for the recipe on show."""
        if kind != "json":
            return super().file(kind)
        is_previewed = self.frame.details.is_previewed
        return (self._taught() if is_previewed or self.recipe is None else self.recipe).encode()

    def close(self) -> None:
        """Free the widgets, and delete the working copies of the uploads."""
        super().close()
        if hasattr(self, "_measurements"):
            self._measurements.uploads.close()

    def _controls(self) -> tuple[Sequence[ipw.Widget], Sequence[ipw.Widget]]:
        has_table = self._measurements.given is not None
        return review_controls(self, self._loop.scheduler.enqueue, has_table), []

    @traitlets.validate("edits")
    def _name_edits(self, proposal: Any) -> dict[Any, Line]:
        names = self._measurements.uploads.names
        return {(names.get(k[0], k[0]), *k[1:]): line for k, line in proposal.value.items()}

    @traitlets.observe("strokes")
    def _remember_strokes(self, change: Any) -> None:
        if self._earlier_strokes and change.new == self._earlier_strokes[-1]:
            self._earlier_strokes.pop()
        else:
            self._earlier_strokes.append(change.old)

    @traitlets.observe("recipe")
    def _shelve_edits(self, change: Any) -> None:
        with self._edits_lock:
            if not self._running:  # initial edits were made for the initial recipe
                self._shelf.recipe = change.new
            elif change.new != self._shelf.recipe:
                self._shelf.put(self.edits, self.dropped, change.new)
                self._specimens, self.edits, self.dropped = None, {}, ()

    def _studies_picture(self) -> bool:
        return not self._measurements.has_files(self.uploaded)

    def _picture_changed(self) -> None:
        if self._studies_picture():
            self.sheet = 1

    def _work(self) -> Work:
        """Decisions are saved with their objects' places, since labels may differ another day."""
        with self._edits_lock:
            work, shelf = super()._work(), self._shelf
            settings = work["settings"]
            decisions = shelf.with_current(settings.pop("edits"), settings.pop("dropped"))
            counts = {"uploads": len(settings["uploaded"]), "changes": len(decisions)}
            return work | {
                "title": ", ".join(f"{what} in Review: {n}" for what, n in counts.items() if n),
                "given": self._measurements.digest,
                "uploads": self._measurements.uploads.work(settings.pop("uploaded")),
                "recipe": review_work.plain_recipe(settings.pop("recipe")),
                "decisions": review_work.plain_decisions(decisions),
            }

    def _resume(self, work: Work) -> list[str]:
        recipe = review_work.recipe_from(work["recipe"])
        with self._edits_lock:
            uploaded = self._measurements.uploads.resume(work["uploads"])
            self._shelf = Shelf(recipe, review_work.decisions_from(work["decisions"]))
            self._specimens, self._screens = None, Screens()
            # Undo takes back the saved strokes one by one, and then nothing of other work.
            self.strokes = work["settings"]["strokes"]
            self._earlier_strokes = [self.strokes[:count] for count in range(len(self.strokes))]
            own: Work = {"uploaded": uploaded, "recipe": recipe, "edits": {}, "dropped": ()}
            return super()._resume(work | {"settings": work["settings"] | own})

    def _frames(self, state: State) -> Iterator[Frame]:
        has_files = self._measurements.has_files(state.uploaded)
        subject = state.uploaded if has_files else state.picture
        measure = self._measurements.specimens
        shelf = self._shelf  # a new one comes with resumed work, which names the files anew
        measured = self._cache.store("specimens", shelf, subject, state.prefer, state.recipe)
        if not measured:
            measured[0] = measure(subject, state.prefer, state.recipe, self._report)
        specimens = measured[0]
        with self._edits_lock:
            has_lost_files = self.uploaded[: len(state.uploaded)] != state.uploaded
            if shelf is not self._shelf or state.recipe != shelf.recipe or has_lost_files:
                return  # this changed meanwhile, and its frame follows
            if specimens is not self._specimens:
                self._specimens = specimens
                edits, dropped = self._shelf.take(specimens.keys, specimens.anchors)
                self.edits, self.dropped = edits | self.edits, (*dropped, *self.dropped)
            edits, dropped = self.edits, self.dropped
            absent = [key for key in (*edits, *dropped) if specimens.index_of(key) is None]
            shelved = len(self._shelf) + len(absent)
        painted = {stroke[:2] for stroke in state.strokes if stroke.kind == "object"}
        self.can_apply = not painted.isdisjoint(specimens.pages)
        review = self._cache(Review, specimens, edits, dropped)
        self._report("Drawing the outlines…")
        yield from self._screens.frames(state, review, has_files, shelved)

    def _report(self, doing: str) -> None:
        self._loop.scheduler.doing = doing

    def _taught(self) -> Any:
        details = self.frame.details
        if details.taught is None:
            raise ValueError(details.why_no_recipe)
        return details.taught

    def _change_object(self, subject: str, change: Callable[[Specimens, int], None]) -> None:
        """Call `change` with the row of the object that an event named."""
        with self._edits_lock:
            if self._specimens is not None:
                change(self._specimens, self._specimens.find(Anchor(*json.loads(subject))))
                return

        def after_measuring() -> None:
            if self._specimens is None:
                raise ValueError("The files could not be measured, so nothing was changed.")
            self._change_object(subject, change)

        self._loop.scheduler.enqueue(after_measuring)

    def _subject(self, event: Event) -> str:
        return event.get("subject") or self.canvas.panels[event["panel"]].subject

    def _edit(self, key: Key, line: Line | None) -> None:
        others = {other: old for other, old in self.edits.items() if other != key}
        self.edits = others if line is None else others | {key: line}

    def _turn(self, event: Event, degrees: Callable[[float, float], float]) -> None:
        """Turn an axis to `degrees(its angle, the aspect of its pixels)`."""

        def change(specimens: Specimens, index: int) -> None:
            row: Any = specimens.table.loc[index]
            key = specimens.keys[index]
            old = self.edits.get(key) or row[["axis_degrees", "axis_row", "axis_column"]].tolist()
            new = degrees(old[0], row.get("pixel_aspect", 1.0))
            self._edit(key, (new % 180, float(old[1]), float(old[2])))

        self._change_object(self._subject(event), change)

    def _on_diameter(self, event: Event) -> None:
        drawn = event["degrees"]

        def true_degrees(_: float, aspect: float) -> float:
            return drawn if aspect == 1 else float(stored_degrees(drawn, 1 / aspect))

        if event["done"]:  # not during the drag, since measuring may read a large file
            self._turn(event, true_degrees)

    def _on_key(self, event: Event) -> None:
        step = 1 if event["key"] in ("ArrowLeft", "ArrowUp") else -1
        self._turn(event, lambda degrees, _: float(round(degrees) + step))

    def _on_pick(self, event: Event) -> None:
        def change(specimens: Specimens, index: int) -> None:
            key = specimens.keys[index]
            self._edit(key, None if key in self.edits else specimens.runner_up(index))

        self._change_object(self._subject(event), change)

    def _on_paint(self, event: Event) -> None:
        subject = self._subject(event)
        # A stroke goes on from its last point. One that a reload has cut off never does.
        if subject != self._open_stroke[0] or self._open_stroke[1][-1:] != event["points"][:1]:
            self._open_stroke = subject, []
        points = self._open_stroke[1]
        for point in event["points"]:
            points += [point] * (points[-1:] != [point])
        if event["done"]:
            # `self.tool` may have changed while the stroke's last event was on its way.
            file, page, across, down, longest, tool = json.loads(subject)
            line = [((x + 0.5) / across - 0.5, (y + 0.5) / down - 0.5) for x, y in points]
            radius = self.brush * longest / across / 2
            self.strokes = (*self.strokes, (file, page, tool, radius, line))
            points.clear()

    def _on_action(self, event: Event) -> None:
        action, _, subject = event["action"].partition(" ")
        if action in ("next", "previous"):
            self._step(1 if action == "next" else -1)
            return
        subject = subject or self._subject(event)
        file, page = json.loads(subject)[:2]
        if action == "open":
            with self.hold_trait_notifications():
                self.opened, self.view = (file, page), "picture"
        elif action == "remove":
            uploads = self._measurements.uploads
            self.uploaded = tuple(path for path in self.uploaded if uploads.names[path] != file)
            uploads.release(file)
        else:

            def change(specimens: Specimens, index: int) -> None:
                key = specimens.keys[index]
                others = [other for other in self.dropped if other != key]
                self.dropped = others + [key] * (action == "drop")

            self._change_object(subject, change)

    def _step(self, step: int) -> None:
        sheets, pages = self._shown.details.sheets, self._shown.details.pages
        if self.view == "objects":
            self.sheet = min(max(min(self.sheet, sheets) + step, 1), sheets)
        else:
            place = pages.index(self.opened) if self.opened in pages else 0
            self.opened = pages[(place + step) % len(pages)]

    def _table(self, state: State, frame: Frame) -> "pd.DataFrame":
        return frame.result

    def _code(self, state: State, frame: Frame) -> str:
        has_table = self._measurements.given is not None
        return script(state, frame.details.review, has_table, frame.details.has_files)
