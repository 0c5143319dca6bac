"""Base-to-tip lines that people have marked, and the objects that they belong to."""

import math
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING, Any, NamedTuple, Union

import numpy as np

from zwidgets.batch.settings import check_pixel_size
from zwidgets.batch.spreadsheet import TableSource, comparable, read_sheet
from zwidgets.batch.tables import encode_table
from zwidgets.checks import Floats
from zwidgets.objects.regions import Regions

if TYPE_CHECKING:
    import pandas as pd

Landmarks = Union["pd.DataFrame", TableSource]

_ENDS = ("base_x", "base_y", "tip_x", "tip_y")
_SCALES = {"px_cm": "cm", "px_mm": "mm", "px_um": "um"}
_PROBES = 64  # points along a line that vote for its object


class Landmark(NamedTuple):
    """NaN, or a pixel size of 0, stands for "not given"."""

    base_x: float
    base_y: float
    tip_x: float
    tip_y: float
    page: float
    label: float
    pixel_size: float
    unit: str


def read_landmarks(source: Landmarks) -> "pd.DataFrame":
    """Read and check a table of base-to-tip lines, from a CSV file or a DataFrame.

    It needs the columns base_x, base_y, tip_x and tip_y, in pixels, where x is the column and
    y the row, counted downwards as picture viewers show it. It may have file, page and label,
    and a scale in pixels per unit as px_cm, px_mm or px_um. Other columns are dropped.

    Examples
    --------
    >>> read_landmarks(b"Base X;Base Y;Tip X;Tip Y\\n1,5;20;30;20")
       base_x  base_y  tip_x  tip_y
    0     1.5    20.0   30.0   20.0
    """
    import pandas as pd

    sheet = read_sheet(encode_table(source) if isinstance(source, pd.DataFrame) else source, _ENDS)
    numbers = sheet.numbers([c for c in (*_ENDS, "page", "label", *_SCALES) if c in sheet.columns])
    checks = [(name, ~np.isfinite(numbers[name]), "it must be a number") for name in _ENDS]
    same = (numbers["base_x"] == numbers["tip_x"]) & (numbers["base_y"] == numbers["tip_y"])
    checks.append(("tip_x", same, "the tip must differ from the base"))
    for name in _SCALES.keys() & numbers:
        wrong = (numbers[name] <= 0) | np.isinf(numbers[name])
        checks.append((name, wrong, "a scale must be positive and finite"))
    files = {"file": sheet.texts("file")} if "file" in sheet.columns else {}
    checks += [(c, np.equal(np.array(files[c], str), ""), "name the picture") for c in files]
    for column, wrong, problem in checks:
        if wrong.any():
            raise sheet.refuse(int(wrong.argmax()), column, problem)
    columns: dict[str, Any] = {**files, **numbers}
    return pd.DataFrame(columns)


def landmarks_by_file(source: Landmarks) -> dict[tuple[str, ...], list[Landmark]]:
    """Keyed by the parts of each file's name, whichever slashes it was written with."""
    found: dict[tuple[str, ...], list[Landmark]] = {}
    for row in read_landmarks(source).to_dict("records"):
        scales = [(1 / row[c], unit) for c, unit in _SCALES.items() if row.get(c, 0) > 0]
        size, unit = (check_pixel_size(scales[0][0]), scales[0][1]) if scales else (0, "")
        places = [row.get(name, math.nan) for name in (*_ENDS, "page", "label")]
        key = PureWindowsPath(comparable(row.get("file", ""))).parts
        found.setdefault(key, []).append(Landmark._make([*places, size, unit]))
    return found


def landmark_lines(regions: Regions, marks: list[Landmark]) -> Floats:
    """(objects, 3): the row and column of each object's base, and the way to its tip; or NaN."""
    lines = np.full((len(regions), 3), np.nan)
    for mark, index in zip(marks, _owners(regions, marks), strict=True):
        if not np.isnan(lines[index, 2]):
            raise ValueError(f"landmarks has two lines for object {regions.labels[index]}")
        angle = math.atan2(mark.base_y - mark.tip_y, mark.tip_x - mark.base_x)
        lines[index] = mark.base_y, mark.base_x, angle
    return lines


def _owners(regions: Regions, marks: list[Landmark]) -> list[int]:
    """For each line, the object that it names, or else the one that holds most of it."""
    rows, columns = regions.shape
    firsts = regions.runs[:, 0] * columns + regions.runs[:, 1]
    sorting = np.argsort(firsts)
    firsts = firsts[sorting]
    owners = []
    for mark in marks:
        ends = np.array([[mark.base_y, mark.base_x], [mark.tip_y, mark.tip_x]])
        line = f"the line from x={mark.base_x:g}, y={mark.base_y:g} in landmarks"
        if (ends < -1).any() or (ends > regions.shape).any():
            raise ValueError(f"{line} leaves the picture, {columns} wide and {rows} high")
        if not math.isnan(mark.label):
            index = int(np.searchsorted(regions.labels, mark.label))
            if index == len(regions) or regions.labels[index] != mark.label:
                raise ValueError(f"{line} names label {mark.label:g}, which no object has")
            owners.append(index)
            continue
        row, column = np.rint(np.linspace(ends[0], ends[1], _PROBES)).astype(np.intp).T
        places = np.searchsorted(firsts, row * columns + column, side="right") - 1
        runs = sorting[places[places >= 0]]
        row, column, run = row[places >= 0], column[places >= 0], regions.runs[runs]
        runs = runs[(run[:, 0] == row) & (column < run[:, 2])]
        if not len(runs):
            raise ValueError(f"{line} crosses no object; x is the column, and y the row")
        owners.append(int(np.bincount(np.searchsorted(regions.starts, runs, "right") - 1).argmax()))
    return owners
