"""The review explorer: many objects' axes at a glance, the doubtful ones first, to be corrected."""

import math
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import ipywidgets as ipw
import numpy as np
import traitlets

import zwidgets as zw
from zwidgets.plot.style import GREEN, ORANGE, SKY
from zwidgets.widgets import controls, export, settings
from zwidgets.widgets.canvas import Event
from zwidgets.widgets.explorer import Explorer, State
from zwidgets.widgets.panels import ChartPanel, Diameter, Frame, ImagePanel, Panel, Reading, Series
from zwidgets.widgets.source import Source
from zwidgets.widgets.specimens import Line, Specimens, Thumbnail, Uploads, embedded, in_original
from zwidgets.widgets.transfer import Upload

if TYPE_CHECKING:
    import pandas as pd

PER_SHEET = 12
PREFERENCES = {"any": "Any axis", "long": "Long axis", "short": "Short axis"}
SORTS = {"doubt": "Doubt", "asymmetry": "Asymmetry", "file": "File"}
COLUMNS = {
    "asymmetry": "Asymmetry",
    "axis_degrees": "Axis in degrees",
    "left_minus_right": "Left minus right",
    "mirror_overlap": "Mirror overlap",
    "area": "Area",
}
_NEEDED = {"file", "page", "label", "error", "mask", "doubt", "axis_row"}
_BINS = 24
_BLANK = np.full((1, 1), np.nan)


class ReviewExplorer(Explorer):
    """A contact sheet of measured objects. Click one to take its runner-up, or drag its axis.

    `result` is the table of `measure_files`, with the corrections.

    Parameters
    ----------
    files
        A folder, pattern or list of files, as for `measure_files`; or a table from it. Uploads are
        added to them. Without any, the objects in the current picture are reviewed.
    **options
        First values of the traits.

    Attributes
    ----------
    prefer : str
        "any", "long" or "short". A table that was given is not measured again.
    sort : str
        "doubt", "asymmetry" or "file". A corrected object keeps its place.
    sheet : int
        Which dozen is shown, from 1.
    column : str
        The column of the histogram.
    edits : dict
        (file, page, label) -> (degrees, row, column) of each corrected axis.

    Examples
    --------
    >>> explorer = ReviewExplorer()
    >>> explorer.load(np.pad(np.ones((20, 40)), 10))
    >>> explorer.prefer = "long"
    >>> explorer.result["axis_degrees"].round().tolist()
    [0.0]
    >>> explorer.close()
    """

    title = "Review"
    sample = "letters"
    downloads = "svg", "csv", "py"

    uploaded = traitlets.Tuple(default_value=()).tag(setting=True)
    prefer = settings.choice("any", PREFERENCES)
    sort = settings.choice("doubt", SORTS)
    sheet = settings.integer(1, 1, math.inf)
    column = settings.choice("asymmetry", COLUMNS)
    edits: Any = traitlets.Dict().tag(setting=True)

    def __init__(self, files: Any = None, *, toolbar: bool = False, **options: Any) -> None:
        shared = isinstance(files, Source)
        self._given = None if shared or not hasattr(files, "columns") else files.copy()
        if self._given is not None and (missing := _NEEDED - set(files.columns)):
            raise ValueError(f"files lacks the columns {sorted(missing)} that measure_files gives")
        self._paths: list[str] = []
        if not (shared or files is None or self._given is not None):
            several = [files] if isinstance(files, str | os.PathLike) else files
            self._paths = [os.fspath(path) for path in several]
        self._uploads = Uploads()
        self._tiles: dict[str, tuple[Specimens, int, Any]] = {}
        super().__init__(files if shared else None, toolbar=toolbar, **options)
        self.add_class("zw-drop")

    def add(self, name: str, data: bytes) -> None:
        """Add a file by its bytes, as an upload does."""
        self.uploaded = (*self.uploaded, self._uploads.add(name, data))

    def close(self) -> None:
        """Free the widgets and delete the uploads."""
        super().close()
        if hasattr(self, "_uploads"):
            self._uploads.close()

    def _controls(self) -> tuple[Sequence[ipw.Widget], Sequence[ipw.Widget]]:
        prefer = controls.menu(self, "prefer", "Prefer", PREFERENCES)
        prefer.disabled = self._given is not None
        return [
            Upload(self.add, label="Add files", multiple=True),
            prefer,
            controls.menu(self, "sort", "Sort by", SORTS),
            controls.menu(self, "column", "Histogram", COLUMNS),
        ], []

    def _picture_changed(self) -> None:
        if self._given is None and not self._paths and not self.uploaded:
            self.edits, self.sheet = {}, 1

    def _frames(self, state: State) -> Iterator[Frame]:
        state.has_files = self._given is not None or bool(self._paths or state.uploaded)
        subject = state.uploaded if state.has_files else state.picture
        specimens = self._keep("specimens", (subject, state.prefer), lambda: self._measure(state))
        table = self._keep(
            "table", (specimens, state.edits), lambda: specimens.corrected(state.edits)
        )
        named = self._keep("named", (specimens, state.edits), lambda: self._uploads.named(table))
        ranked = self._keep(
            "ranked", (specimens, state.sort), lambda: _ranked(specimens, state.sort)
        )
        self._sheets = sheets = max(math.ceil(len(ranked) / PER_SHEET), 1)
        sheet = min(state.sheet, sheets)
        shown = ranked[(sheet - 1) * PER_SHEET : sheet * PER_SHEET]
        failed, edited = named["error"] != "", specimens.edits_by_row(state.edits)
        # In the table's order, which reads each file once.
        thumbnails = self._keep(
            "thumbnails",
            (specimens, shown),
            lambda: {i: specimens.thumbnail(i) for i in sorted(shown) if not failed[i]},
        )
        self._tiles = {f"tile{n}": (specimens, i, table.loc[i]) for n, i in enumerate(shown)}
        panels: dict[str, Panel] = {
            name: _tile(named.loc[i], thumbnails.get(i), i in edited, state.has_files)
            for name, i in zip(self._tiles, shown, strict=True)
        }
        turns = {"previous": "Previous sheet"} if sheet > 1 else {}
        turns |= {"next": "Next sheet"} if sheet < sheets else {}
        panels["histogram"] = _histogram(named[state.column], COLUMNS[state.column])
        readings = {
            "Objects": Reading(int((~failed).sum()), "{:,}"),
            "Doubtful": Reading(int((named["doubtful"] & ~failed).sum()), "{:,}"),
            "Corrected": Reading(len(edited), "{:,}"),
            "Failed": Reading(int(failed.sum()), "{:,}"),
        }
        remark = "Drag an axis, or click to take the blue one."
        if not state.has_files:
            remark = remark if shown else "No object stands out in the picture."
            remark += " Add files to review many."
            named = in_original(named, state.picture)
        if sheets > 1:
            remark = f"Sheet {sheet} of {sheets}. {remark}"
        yield Frame(named, panels, readings, remark, actions=turns)

    def _measure(self, state: State) -> Specimens:
        import pandas as pd

        prefer = None if state.prefer == "any" else state.prefer
        if not state.has_files:
            return Specimens.of_picture(state.picture, prefer)

        def measured(paths: Sequence[str]) -> "pd.DataFrame":
            def report(done: int, total: int) -> None:
                self._scheduler.doing = f"Measuring: {done} of {total}"

            return zw.measure_files(paths, prefer=prefer, progress=report)

        # Uploads arrive one by one, and each is measured once.
        done = self._keep("measured", (prefer,), dict[tuple[str, ...], Any])
        known = {path for paths in done for path in paths}
        for paths in (self._paths, state.uploaded):
            if fresh := tuple(path for path in paths if path not in known):
                done[fresh] = measured(fresh)
        given = [] if self._given is None else [self._given]
        table = pd.concat([*given, *done.values()], ignore_index=True)
        named = self._uploads.named(table)
        if given:
            return Specimens.of_files(table, embedded(named))
        files = list(dict.fromkeys(named["file"]))
        call = f"zw.measure_files(file, prefer={prefer!r}, progress=False)"
        steps = [
            f"files = {files!r}",
            f"table = pd.concat([{call} for file in files], ignore_index=True)",
        ]
        return Specimens.of_files(table, steps)

    def _edit(self, panel: str, line: Line | None) -> None:
        specimens, index, _ = self._tiles[panel]
        others = {key: old for key, old in self.edits.items() if key != specimens.keys[index]}
        self.edits = others if line is None else others | {specimens.keys[index]: line}

    def _turn(self, panel: str, degrees: float) -> None:
        row = self._tiles[panel][2]
        self._edit(panel, (degrees % 180, float(row["axis_row"]), float(row["axis_column"])))

    def _on_diameter(self, event: Event) -> None:
        if event["done"]:  # measuring again may mean reading a large file
            self._turn(event["panel"], event["degrees"])

    def _on_pick(self, event: Event) -> None:
        specimens, index, _ = self._tiles[event["panel"]]
        is_edited = specimens.keys[index] in self.edits
        self._edit(event["panel"], None if is_edited else specimens.runner_up(index))

    def _on_key(self, event: Event) -> None:
        specimens, index, row = self._tiles[event["panel"]]
        degrees = self.edits.get(specimens.keys[index], [row["axis_degrees"]])[0]
        step = 1 if event["key"] in ("ArrowLeft", "ArrowUp") else -1
        self._turn(event["panel"], float(round(degrees) + step))

    def _on_action(self, event: Event) -> None:
        step = 1 if event["action"] == "next" else -1
        self.sheet = min(max(min(self.sheet, self._sheets) + step, 1), self._sheets)

    def _table(self, state: State, frame: Frame) -> "pd.DataFrame":
        return frame.result

    def _code(self, state: State, frame: Frame) -> str:
        specimens = self._kept["specimens"][1]
        edits = specimens.edit_steps(state.edits)
        steps = [*specimens.steps, *edits, "result = table", 'failed = table["error"] != ""']
        numbers = {
            "Objects": "(~failed).sum()",
            "Doubtful": '(table["doubtful"] & ~failed).sum()',
            "Corrected": str(len(specimens.edits_by_row(state.edits))),
            "Failed": "failed.sum()",
        }
        return export.script(
            steps, numbers, [f"plt.hist(table[{state.column!r}].dropna(), {_BINS})"]
        )


def _ranked(specimens: Specimens, sort: str) -> list[int]:
    """Rows in the order shown. Files that failed have no numbers, and come first."""
    if sort == "file":
        return list(specimens.table.index)
    values = specimens.table[sort]
    return list(values.sort_values(ascending=False, na_position="first", kind="stable").index)


def _tile(row: Any, thumbnail: Thumbnail | None, is_edited: bool, has_files: bool) -> ImagePanel:
    name = Path(row["file"]).name
    if thumbnail is None:
        return ImagePanel(name, _BLANK, (0, 1), span=2, caption=row["error"])
    page = f", page {row['page']}" if row.get("pages", 1) > 1 else ""
    radius = len(thumbnail.values) / 2

    def line(kind: str, color: str) -> Diameter:
        point = thumbnail.point(float(row[f"{kind}_row"]), float(row[f"{kind}_column"]))
        return Diameter(*point, radius, float(row[f"{kind}_degrees"]), color, kind == "axis")

    marks = [] if is_edited or math.isnan(row["runner_up_degrees"]) else [line("runner_up", SKY)]
    state = "corrected; click to undo" if is_edited else row["doubt_reason"]
    return ImagePanel(
        f"{name}{page} #{row['label']}" if has_files else f"Object {row['label']}",
        thumbnail.values,
        thumbnail.limits,
        place=thumbnail.place,
        span=2,
        caption=f"{row['axis_degrees']:.1f}°, asymmetry {row['asymmetry']:.3f}\n{state}",
        marks=[*marks, line("axis", GREEN if is_edited else ORANGE)],
        tool="pick",
    )


def _histogram(column: "pd.Series[Any]", label: str) -> ChartPanel:
    values = column.dropna().to_numpy(float)
    low, high = (values.min(), values.max()) if len(values) else (0.0, 1.0)
    if high - low <= 1e-9 * max(abs(high), 1):
        high = low + 1
    counts, edges = np.histogram(values, _BINS, (low, high))
    bars = Series("objects", (edges[1:] + edges[:-1]) / 2, counts.astype(float), style="bars")
    limits = float(low), float(high)
    top = 1.06 * max(int(counts.max()), 4)
    return ChartPanel("Objects", [bars], label, x_limits=limits, y_limits=(0, top), span=12)
