"""The objects under review: where they come from, their table, and a thumbnail of each."""

import base64
import math
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import zwidgets as zw
from zwidgets.checks import Floats
from zwidgets.io import reduce_image
from zwidgets.plot.pictures import value_limits
from zwidgets.widgets.picture import Picture

if TYPE_CHECKING:
    import pandas as pd

Key = tuple[str, int, int]  # file, page, label
Line = tuple[float, float, float]  # degrees, and the row and column of a point on it

THUMBNAIL_SIDE = 192
_KEY_COLUMNS = "file", "page", "label"


class Uploads:
    """Uploaded files in a private folder, so that they are measured as any other files are.

    Attributes
    ----------
    names
        What each path was called by its owner. No such name reaches the file system.
    """

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def add(self, name: str, data: bytes) -> str:
        """Keep a file, and return its path."""
        self._folder = self._folder or tempfile.TemporaryDirectory(prefix="zwidgets-")
        path = Path(self._folder.name, f"upload-{len(self.names):06}")
        path.write_bytes(data)
        taken, unique, copy = set(self.names.values()), name, 1
        while unique in taken:
            copy += 1
            unique = f"{name} ({copy})"
        self.names[str(path)] = unique
        return str(path)

    def named(self, table: "pd.DataFrame") -> "pd.DataFrame":
        """The table with the owner's names in place of the paths."""
        files = [self.names.get(path, path) for path in table["file"]]
        errors = [
            error.replace(path, name).replace(Path(path).name, name) if error else error
            for error, path, name in zip(table["error"], table["file"], files, strict=True)
        ]
        return table.assign(file=files, error=errors)

    def close(self) -> None:
        if self._folder:
            self._folder.cleanup()


@dataclass(frozen=True, eq=False)
class Thumbnail:
    """A square about an object; `scale` of its pixels make one of the picture's."""

    values: Floats
    limits: tuple[float, float]
    top: int
    left: int
    scale: float

    def point(self, row: float, column: float) -> tuple[float, float]:
        """(x, y) in the thumbnail."""
        return (column - self.left + 0.5) * self.scale - 0.5, (
            row - self.top + 0.5
        ) * self.scale - 0.5

    def place(self, row: int, column: int) -> str:
        row, column = int((row + 0.5) / self.scale), int((column + 0.5) / self.scale)
        return f"row {row + self.top}, column {column + self.left}"


class Specimens:
    """A table as it was measured, and the way back to each row's picture.

    Attributes
    ----------
    steps
        Lines of Python that set `table`, and define `labels_of(row)`.
    """

    def __init__(
        self, table: "pd.DataFrame", read: Callable[[Any], tuple[Floats, Any]], steps: list[str]
    ) -> None:
        self.table, self.steps = table.reset_index(drop=True), steps
        self.keys: list[Key] = list(
            zip(*(self.table[name].fillna(-1).tolist() for name in _KEY_COLUMNS), strict=True)
        )
        self._positions = {key: index for index, key in enumerate(self.keys)}
        self._read = read
        self._page: tuple[object, Any] = None, None
        self._corrections: dict[tuple[int, Line], Any] = {}

    @staticmethod
    def of_files(table: "pd.DataFrame", steps: list[str]) -> "Specimens":
        """From a table of `measure_files`, and the lines that set it."""
        labels = "labels_of = lambda row: zw.batch.read_specimen(row)[1]"
        return Specimens(table, zw.batch.read_specimen, [*steps, labels])

    @staticmethod
    def of_picture(picture: Picture, prefer: str | None) -> "Specimens":
        """The objects in one working copy, with lengths in the original's pixels."""
        grey = np.atleast_3d(picture.values).mean(axis=-1)
        labels = zw.batch.segment_objects(grey)
        size = min(picture.shape) / min(grey.shape)
        table = zw.measure_regions(labels, grey, prefer=prefer, pixel_size=size, unit="px")
        table.insert(0, "file", picture.name)
        steps = [
            *picture.code(),
            "grey = np.atleast_3d(image).mean(axis=-1)",
            "labels = zw.batch.segment_objects(grey)",
            f"table = zw.measure_regions(labels, grey, prefer={prefer!r}, pixel_size={size}, "
            'unit="px").assign(error="")',
            "labels_of = lambda row: labels",
        ]
        return Specimens(table.assign(page=picture.page, error=""), lambda _: (grey, labels), steps)

    def edits_by_row(self, edits: Mapping[Key, Line]) -> dict[int, Line]:
        return {self._positions[key]: line for key, line in edits.items() if key in self._positions}

    def runner_up(self, index: int) -> Line | None:
        degrees, row, column = (
            float(self.table[f"runner_up_{part}"].iloc[index])
            for part in ("degrees", "row", "column")
        )
        return None if math.isnan(degrees) else (degrees, row, column)

    def corrected(self, edits: Mapping[Key, Line]) -> "pd.DataFrame":
        """The table with each edited row measured again about its new axis."""
        table, wanted = self.table.copy(), self.edits_by_row(edits).items()
        self._corrections = {
            edit: self._corrections[edit] if edit in self._corrections else self._correct(*edit)
            for edit in wanted
        }
        for (index, _), row in self._corrections.items():
            table.loc[index] = row
        return table

    def edit_steps(self, edits: Mapping[Key, Line]) -> list[str]:
        """Lines of Python that do what `corrected` does."""
        steps = []
        for index, line in sorted(self.edits_by_row(edits).items()):
            call = f"with_axis(row, labels_of(row), np.radians({line[0]}), through={line[1:]})"
            if line == self.runner_up(index):
                call = "with_runner_up(row, labels_of(row))"
            steps += [f"row = table.loc[{index}]", f"table.loc[{index}] = zw.batch.{call}"]
        return steps

    def thumbnail(self, index: int) -> Thumbnail:
        row: Any = self.table.loc[index]
        picture = self._specimen(index)[0]
        reach = math.ceil(1.12 * row["radius"]) + 1
        top, left = round(row["center_row"]) - reach, round(row["center_column"]) - reach
        side = 2 * reach + 1
        inside = picture[max(top, 0) : top + side, max(left, 0) : left + side]
        before = max(-top, 0), max(-left, 0)
        margins = [(b, side - b - n) for b, n in zip(before, inside.shape, strict=True)]
        square = np.pad(inside, margins, constant_values=np.nan)
        values = reduce_image(square, THUMBNAIL_SIDE)
        return Thumbnail(values, value_limits(values), top, left, len(values) / side)

    def _correct(self, index: int, line: Line) -> Any:
        row, labels = self.table.loc[index], self._specimen(index)[1]
        if line == self.runner_up(index):
            return zw.batch.with_runner_up(row, labels)
        return zw.batch.with_axis(row, labels, math.radians(line[0]), through=line[1:])

    def _specimen(self, index: int) -> tuple[Floats, Any]:
        """Only the last page is kept: one may be a hundred megabytes."""
        if self._page[0] != self.keys[index][:2]:
            self._page = None, None
            self._page = self.keys[index][:2], self._read(self.table.loc[index])
        return self._page[1]


def embedded(table: "pd.DataFrame") -> list[str]:
    """Lines of Python that set `table` to this one."""
    text = base64.b64encode(zw.batch.encode_table(table)).decode()
    return [f'table = zw.batch.read_table(base64.b64decode("{text}"))']


def in_original(table: "pd.DataFrame", picture: Picture) -> "pd.DataFrame":
    """A working copy's table with its positions and radii in the original's pixels."""
    down, across = (picture.shape[i] / picture.values.shape[i] for i in (0, 1))
    if down == across == 1:
        return table
    table = table.copy()
    for point in ("center", "axis", "runner_up"):
        table[f"{point}_row"] = (table[f"{point}_row"] + 0.5) * down - 0.5
        table[f"{point}_column"] = (table[f"{point}_column"] + 0.5) * across - 0.5
    table[["radius", "asymmetry_radius"]] *= min(picture.shape) / min(picture.values.shape[:2])
    return table
