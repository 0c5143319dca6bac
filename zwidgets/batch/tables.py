"""Tables of measurements as CSV files that are safe to open in a spreadsheet."""

import os
import re
from collections.abc import Iterable
from itertools import groupby
from typing import TYPE_CHECKING, Any

import numpy as np

from zwidgets.batch.columns import INTEGERS, MEASURES, TEXTS, with_types
from zwidgets.batch.spreadsheet import TableSource, as_cell, read_sheet
from zwidgets.io.atomic import as_path, atomic_output

if TYPE_CHECKING:
    import pandas as pd

_MOMENT = re.compile(r"(shape|intensity)_(magnitude|phase)_\d+_\d+")
_OPTIONAL = ("direction_degrees", "runner_up", "intensity", "mean_intensity")  # may be blank


def encode_table(table: "pd.DataFrame") -> bytes:
    """The bytes that `write_table` would write.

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
        temporary.write_bytes(encode_table(table))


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
    cells = {text: as_cell(text, may_be_number=column.name not in TEXTS) for text in set(texts)}
    return [cells[text] for text in texts]


def encode_lines(columns: Iterable[object], lines: list[str]) -> bytes:
    text = "\n".join([",".join(as_cell(str(name)) for name in columns), *lines, ""])
    # Excel needs the byte order mark to read accents; other programs are happier without it.
    return text.encode("ascii" if text.isascii() else "utf-8-sig", "backslashreplace")


def read_table(path_or_bytes: TableSource) -> "pd.DataFrame":
    """Read a table of measurements, also after a spreadsheet has saved it as CSV UTF-8.

    Columns that were added are kept, as text. What cannot be read with certainty is refused
    with its line and the cause.

    Examples
    --------
    >>> from zwidgets.batch import measure_regions
    >>> read_table(encode_table(measure_regions([[0, 4, 4]])))["area"].tolist()
    [2.0]
    """
    import pandas as pd

    sheet = read_sheet(path_or_bytes, [name for name in MEASURES if name != "pixel_aspect"])
    known = {*MEASURES, *INTEGERS, "mean_intensity"} - {*TEXTS, "doubtful"}
    numbers = sheet.numbers([c for c in sheet.columns if c in known or _MOMENT.fullmatch(c)])
    texts = {name: sheet.texts(name) for name in sheet.columns if name not in numbers}
    measured = np.array([not error for error in texts.get("error", [""] * len(sheet.lines))], bool)
    for name, values in numbers.items():
        wrong = measured & ~np.isfinite(values) & (not name.startswith(_OPTIONAL))
        if name in INTEGERS:
            wrong |= (values != np.rint(values)) & ~np.isnan(values) | (np.abs(values) > 2**53)
        if wrong.any():
            raise sheet.refuse(int(wrong.argmax()), name, "the row is damaged, so delete it")
    columns: dict[str, Any] = {**numbers, **texts}
    ours = {*numbers, *TEXTS, "doubtful"}
    names = {c: c if c in ours else sheet.headings.get(c, c) for c in sheet.columns}
    table = pd.DataFrame({name: columns[c] for c, name in names.items()})
    if "pixel_aspect" not in table:
        table.insert(list(table).index("pixel_size") + 1, "pixel_aspect", 1.0)
    return with_types(table)
