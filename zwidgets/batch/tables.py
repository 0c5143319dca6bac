"""Tables of measurements as CSV files that are safe to open in a spreadsheet."""

import os
from collections.abc import Container, Iterable
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from zwidgets.batch.columns import (
    CORRECTED,
    FIELDS,
    INTEGERS,
    MEASURES,
    SOURCES,
    TABLE_VERSION,
    TEXTS,
    Columns,
    from_cells,
    is_not_whole,
    is_number,
    is_ours,
)
from zwidgets.batch.paths import folders_from, relative
from zwidgets.batch.spreadsheet import Sheet, TableSource, as_cell, read_sheet
from zwidgets.io.atomic import as_path, atomic_output

if TYPE_CHECKING:
    import pandas as pd

# Columns whose names start so may be blank.
_OPTIONAL = (
    *("direction_degrees", "measured_degrees", "runner_up"),
    *("intensity", "mean_intensity", "channel_"),
)


def encode_table(table: "pd.DataFrame") -> bytes:
    """The bytes that `write_table` would write, except that `working_folder` stays absolute.

    Examples
    --------
    >>> import pandas as pd
    >>> encode_table(pd.DataFrame({"file": ["=1+1.png"], "area": [2.5]}))
    b"file,area\\n'=1+1.png,2.5\\n"
    """
    return encode_lines(table.columns, csv_lines(table))


def write_table(
    table: "pd.DataFrame", path: str | os.PathLike[str], *, overwrite: bool = False
) -> None:
    """Write a table as CSV, without its index and with numbers to ten digits.

    Text that a spreadsheet would take for a formula or a number gets a leading apostrophe, which
    `read_table` removes. An existing file is refused unless `overwrite` is set.
    """
    if not overwrite and as_path(path).exists():
        raise FileExistsError(f"{path} exists; pass overwrite=True to replace it")
    with atomic_output(path) as temporary:
        temporary.write_bytes(encode_table(portable(table, temporary.parent)))


def portable(table: "pd.DataFrame", home: Path) -> "pd.DataFrame":
    """With `working_folder` as seen from the table's own folder, so that both can be moved."""
    if "working_folder" not in table:
        return table
    folders = table["working_folder"].fillna("").astype(str)
    names = {
        name: Path(relative(name, home)).as_posix() if Path(name).is_absolute() else name
        for name in set(folders)
    }
    return table.assign(working_folder=folders.map(names))


def csv_lines(table: "pd.DataFrame") -> list[str]:
    """A line per row. One template for each run of floats is several times faster than pandas."""
    parts: list[list[str]] = []
    kinds = [isinstance(dtype, np.dtype) and dtype.kind == "f" for dtype in table.dtypes]
    for are_floats, group in groupby(range(len(kinds)), kinds.__getitem__):
        places = list(group)
        if are_floats:
            template, rows = ",".join(["%.10g"] * len(places)), table.iloc[:, places].to_numpy()
            parts.append([(template % tuple(row.tolist())).replace("nan", "") for row in rows])
        else:
            parts += [_cells(table.iloc[:, place]) for place in places]
    return [",".join(cells) for cells in zip(*parts, strict=True)]


def _cells(column: "pd.Series[Any]") -> list[str]:
    texts = list(map(str, column.to_numpy(object, na_value="")))
    if column.dtype.kind in "biuf":
        return texts
    may_be_number = column.name not in TEXTS
    cells = {text: as_cell(text, may_be_number=may_be_number) for text in set(texts)}
    return [cells[text] for text in texts]


def encode_lines(columns: Iterable[object], lines: list[str]) -> bytes:
    text = "\n".join([",".join(as_cell(str(name)) for name in columns), *lines, ""])
    # Excel needs the byte order mark to read accents; other programs are happier without it.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")


def read_table(path_or_bytes: TableSource) -> "pd.DataFrame":
    """Read a table of measurements, also after a spreadsheet has saved it as CSV UTF-8.

    Columns that were added are kept, as text. What cannot be read with certainty is refused
    with its line and the cause, and so is a table of a newer `table_version`.

    Examples
    --------
    >>> from zwidgets.batch import measure_regions
    >>> read_table(encode_table(measure_regions([[0, 4, 4]])))["area"].tolist()
    [2.0]
    """
    sheet = _read_sheet(path_or_bytes)
    numbers = sheet.numbers(_number_columns(list(sheet.columns)))
    texts = {name: sheet.texts(name) for name in sheet.columns if name not in numbers}
    if "working_folder" in texts and isinstance(path_or_bytes, str | os.PathLike):
        texts["working_folder"] = folders_from(path_or_bytes, texts["working_folder"])
    cells: Columns = numbers | {name: np.array(column, object) for name, column in texts.items()}
    _check_numbers(sheet, numbers, cells["error"] == "" if "error" in cells else True)
    columns = {}
    for name in sheet.columns:
        heading = name if name in numbers or is_ours(name) else sheet.headings.get(name, name)
        is_users = name in FIELDS and name in texts
        columns[_users_name(name, sheet.columns) if is_users else heading] = cells[name]
    return from_cells(_upgraded(columns), INTEGERS)


def _number_columns(names: list[str]) -> list[str]:
    users = () if "objects_channel" in names else FIELDS  # without channels, these are not ours
    return [name for name in names if is_number(name) and name not in users]


def _users_name(name: str, taken: Container[str]) -> str:
    """For a column that a user has added under one of our names."""
    while name in taken:
        name = f"my_{name}"
    return name


def _check_numbers(sheet: Sheet, numbers: Columns, is_measured: Any) -> None:
    names = [name for name in numbers if not name.startswith(_OPTIONAL)]
    wrong = is_measured & ~np.array([np.isfinite(numbers[name]) for name in names])
    for name in numbers.keys() & INTEGERS:
        wrong[names.index(name)] |= is_not_whole(numbers[name])
    if wrong.any():
        place, row = np.argwhere(wrong)[0]
        raise sheet.refuse(int(row), names[place], "the row is damaged, so delete it")


def _read_sheet(source: TableSource) -> Sheet:
    """A newer table may have other columns, so its version is looked at before they are missed."""
    try:
        required = [name for name in MEASURES if name != "pixel_aspect"]
        sheet = read_sheet(source, required, _number_columns)
    except ValueError as problem:
        if _is_of_volumes(source):
            raise ValueError(
                "the table is of volumes; go on with it by --volume, or read it with "
                "read_volume_table"
            ) from None
        try:
            sheet = read_sheet(source, ["table_version"])
        except ValueError:
            raise problem from None
        _check_version(sheet)
        raise
    if "table_version" in sheet.columns:
        _check_version(sheet)
    return sheet


def _is_of_volumes(source: TableSource) -> bool:
    with suppress(ValueError):
        return bool(read_sheet(source, ["spacing_plane"]))
    return False


def _check_version(sheet: Sheet) -> None:
    if (newer := sheet.numbers(["table_version"])["table_version"] > TABLE_VERSION).any():
        problem = f"this zwidgets reads tables up to version {TABLE_VERSION}, so upgrade it"
        raise sheet.refuse(int(newer.argmax()), "table_version", problem)


def _upgraded(table: Columns) -> Columns:
    """With the columns that version 1 lacks. Its measurements stay as they are."""
    if "pixel_aspect" in table:
        return table
    if "table_version" not in table:  # these can only be the user's own
        later = {*SOURCES, "objects_channel"} - {"pages", "mask", "settings"}
        table = {_users_name(c, table) if c in later else c: table[c] for c in table}
    names, count = list(table), len(table["label"])
    names.insert(names.index("pixel_size") + 1, "pixel_aspect")
    added: Columns = {"pixel_aspect": np.ones(count)}
    if "settings" in table and "table_version" not in table:
        added |= {c: np.full(count, "", object) for c in SOURCES if c in TEXTS and c not in table}
        is_corrected = np.isin(table["axis_source"], CORRECTED)
        added["measured_degrees"] = np.where(is_corrected, np.nan, table["axis_degrees"])
        added["table_version"] = np.ones(count)
        after = names.index("settings") + 1
        names[after:after] = [name for name in SOURCES if name in added and name not in table]
    table = table | added
    return {name: table[name] for name in names}
