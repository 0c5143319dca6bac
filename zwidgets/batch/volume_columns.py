"""The columns of a table of volumes, and reading one back."""

import os
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from zwidgets.batch.columns import from_cells, is_doubtful, is_not_whole
from zwidgets.batch.paths import folders_from
from zwidgets.batch.spreadsheet import Sheet, TableSource, read_sheet
from zwidgets.checks import Floats
from zwidgets.volumes.harmonics import degree_pairs
from zwidgets.voxels import AXES

if TYPE_CHECKING:
    import pandas as pd

VERSION = "volume_table_version"
VOLUME_TABLE_VERSION = 1  # raise it when a column's meaning or default method changes

_MEASURES = (
    *("label", "volume", "asymmetry", "doubtful", "doubt_reason"),
    *("length", "width", "thickness", "unit"),
    *(f"{name}_{axis}" for name in ("spacing", "center", "normal") for axis in AXES),
    *("plane_offset", "radius", "voxels", "asymmetry_order"),
    *(f"runner_up_{part}" for part in (*AXES, "asymmetry")),
)
_SOURCES = ("mask", "settings", "working_folder", "fingerprint", VERSION)
_TEXTS = ("file", "error", "doubt_reason", "unit", *_SOURCES[:-1])
_INTEGERS = ("frame", "label", "voxels", "asymmetry_order", VERSION)
_NUMBERS = {*_MEASURES, *_INTEGERS} - {*_TEXTS, "doubtful"}
_FAMILIES = re.compile(r"mean_intensity|(shape|intensity)_invariant_\d+_\d+")


def invariant_columns(kind: str, order: int) -> list[str]:
    return [f"{kind}_invariant_{n}_{l}" for n, l in zip(*degree_pairs(order), strict=True)]


def object_columns(order: int, has_intensity: bool) -> list[str]:
    intensity = ["mean_intensity", *invariant_columns("intensity", order)] if has_intensity else []
    return [*_MEASURES, *invariant_columns("shape", order), *intensity]


def volume_file_columns(order: int, has_intensity: bool) -> list[str]:
    """What people look at comes first."""
    measures = object_columns(order, has_intensity)
    return ["file", "frame", *measures[:5], "error", *measures[5:], *_SOURCES]


def _number_columns(names: Iterable[str]) -> list[str]:
    return [name for name in names if name in _NUMBERS or _FAMILIES.fullmatch(name)]


def typed(table: "pd.DataFrame") -> "pd.DataFrame":
    """A table of our columns alone, with their types, and with `doubtful` set."""
    import pandas as pd

    floats = [name for name in _number_columns(table.columns) if name not in _INTEGERS]
    columns: dict[str, Any] = dict.fromkeys(table.columns)
    columns |= zip(floats, table[floats].to_numpy(float).T, strict=True)
    for name in columns.keys() & _TEXTS:
        columns[name] = pd.Series(table[name].to_numpy(object, na_value=""), dtype=str)
    for name in columns.keys() & _INTEGERS:
        columns[name] = table[name].astype("Int64")
    return pd.DataFrame(columns | {"doubtful": is_doubtful(columns)})


def read_volume_table(path_or_bytes: TableSource) -> "pd.DataFrame":
    """Read a table of volumes, also after a spreadsheet has saved it as CSV UTF-8.

    Columns that were added are kept, as text. A table of a newer version is refused.

    Examples
    --------
    >>> import zwidgets as zw
    >>> table = zw.measure_regions(zw.samples.bee(24) > 0.1, spacing=0.5)
    >>> read_volume_table(zw.batch.encode_table(table))["spacing_row"].tolist()
    [0.5]
    """
    sheet = read_sheet(path_or_bytes, ["label", "doubt_reason", "spacing_plane"], _number_columns)
    numbers = sheet.numbers(_number_columns(sheet.columns))
    if VERSION in numbers and (newer := numbers[VERSION] > VOLUME_TABLE_VERSION).any():
        problem = f"this zwidgets reads up to version {VOLUME_TABLE_VERSION}, so upgrade it"
        raise sheet.refuse(int(newer.argmax()), VERSION, problem)
    long_labels = _long_labels(sheet, numbers["label"])
    numbers["label"][list(long_labels)] = 0
    for name in numbers.keys() & _INTEGERS:
        if (is_broken := is_not_whole(numbers[name])).any():
            raise sheet.refuse(int(is_broken.argmax()), name, "it must be a whole number")
    columns: dict[str, Any] = {}
    for name in sheet.columns:
        is_ours = name in numbers or name in (*_TEXTS, "doubtful")
        heading = name if is_ours else sheet.headings.get(name, name)
        columns[heading] = numbers[name] if name in numbers else sheet.texts(name)
    if "working_folder" in columns and isinstance(path_or_bytes, str | os.PathLike):
        columns["working_folder"] = folders_from(path_or_bytes, columns["working_folder"])
    arrays = {c: cells if c in numbers else np.array(cells, object) for c, cells in columns.items()}
    table = from_cells(arrays, _INTEGERS)
    for row, label in long_labels.items():
        table.loc[row, "label"] = label
    return table


def _long_labels(sheet: Sheet, labels: Floats) -> dict[int, int]:
    """By row, those that a float would round, as a segment's identifier may be."""
    long = np.flatnonzero((labels >= 2**53) & (labels < 2**63)).tolist()
    rows = sheet.rows() if long else []
    cells = {row: rows[row][1][sheet.places["label"]].strip() for row in long}
    return {row: int(cell) for row, cell in cells.items() if cell.isdecimal()}
