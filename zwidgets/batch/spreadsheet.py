"""CSV text as spreadsheets read it and save it."""

import codecs
import csv
import os
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.batch.plain_cells import plain_columns
from zwidgets.checks import Floats
from zwidgets.io.atomic import as_path

TableSource = str | os.PathLike[str] | bytes | bytearray | memoryview
Row = tuple[int, list[str]]  # the line that it ends on, and its cells

# A spreadsheet that splits at semicolons or tabs starts a cell after those too.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ \"]*[=+\-@'])")
_GUARD = re.compile(r"(?:^|(?<=[;\t\r\n]))'(?=[ \"]*[=+\-@'])|^'(?=[\d\s.,:/eE%+-]+$)")
_NUMERIC = re.compile(r"(?![./]+$)[\d\s.,:/eE%+-]+")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_SEPARATORS = re.compile(r'[",;\t\r\n]')
_GAPS = re.compile(r"[\s-]+")
_BLANKS = frozenset(("", "na", "n/a", "#n/a", "nan", "null"))
_HEADER_ROWS = 20  # how far down titles and notes may push the header


def as_cell(text: str, *, may_be_number: bool = False) -> str:
    """Text as a CSV field, with an apostrophe before what a spreadsheet would evaluate."""
    needs_quotes = _SEPARATORS.search(text)
    if _NUMERIC.fullmatch(text):
        text = text if may_be_number else f"'{text}"
    elif needs_quotes or _FORMULA.match(text):
        text = _FORMULA.sub("'", text)
    return '"' + text.replace('"', '""') + '"' if needs_quotes else text


@dataclass(frozen=True)
class Sheet:
    """The cells of a CSV file by column: arrays of text, or of floats if all were plain."""

    name: str
    columns: dict[str, NDArray[Any]]
    headings: dict[str, str]  # as the file spells each column
    places: dict[str, int]  # of each column in a row
    rows: Callable[[], list[Row]]  # reads them again, to quote a cell

    def texts(self, column: str) -> list[str]:
        cells = self.columns[column].tolist()
        return [_GUARD.sub("", c.strip(" ")) if "'" in c else c.strip(" ") for c in cells]

    def numbers(self, columns: Collection[str]) -> dict[str, Floats]:
        """Columns of numbers with decimal points or commas, and NaN for blanks."""
        found = {name: self.columns[name] for name in columns}
        texts = [name for name in columns if found[name].dtype == object]
        with_commas = [name for name in texts if "," in "".join(found[name])]
        if with_commas:
            self._check_marks(texts)
        return found | {name: self._numbers(name, name in with_commas) for name in texts}

    def refuse(self, row: int, column: str, problem: str) -> ValueError:
        line, cells = self.rows()[row]
        cell = cells[self.places[column]]
        return ValueError(f"{self.name}, line {line}: {column} is {cell!r}; {problem}")

    def _check_marks(self, columns: Collection[str]) -> None:
        """In 1,234 the mark is decimal only if other numbers show that it, and it alone, is."""
        decimal = set()
        unclear: dict[str, tuple[int, str]] = {}
        for name in columns:
            for row, cell in enumerate(self.columns[name]):
                mark = "," if "," in cell else "." if "." in cell else ""
                if mark and _GROUPED.fullmatch(cell.strip()):
                    unclear.setdefault(mark, (row, name))
                elif mark:
                    decimal.add(mark)
        for mark, (row, name) in unclear.items():
            if decimal != {mark}:
                raise self.refuse(
                    row,
                    name,
                    f"the {mark!r} may mark decimals or thousands, so save numbers with a decimal "
                    "point and no separators",
                )

    def _numbers(self, column: str, has_commas: bool) -> Floats:
        cells = self.columns[column].tolist()
        cells = [cell.replace(",", ".") for cell in cells] if has_commas else cells
        try:
            return np.array([float(cell or "nan") for cell in cells])
        except ValueError:
            return np.array([self._number(cell, row, column) for row, cell in enumerate(cells)])

    def _number(self, cell: str, row: int, column: str) -> float:
        cell = cell.strip().lstrip("'").replace("\N{MINUS SIGN}", "-")
        try:
            return np.nan if cell.casefold() in _BLANKS else float(cell)
        except ValueError:
            raise self.refuse(row, column, "it must be a plain number") from None


def comparable(text: str) -> str:
    """Accents and spaces in one spelling; file systems and editors differ in theirs."""
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ")


def column_name(heading: object) -> str:
    """A heading such as "Base X" becomes base_x."""
    return _GAPS.sub("_", str(heading).strip().casefold())


def read_sheet(
    source: TableSource,
    required: Collection[str],
    choose_numbers: Callable[[list[str]], Collection[str]] | None = None,
) -> Sheet:
    """Read a CSV file. The header is the first line that names the `required` columns.

    `choose_numbers` picks the columns that will be asked for as numbers, which speeds that up.
    """
    if isinstance(source, str | os.PathLike):
        name, data = os.fspath(source), as_path(source).read_bytes()
    else:
        name, data = "the table", source if isinstance(source, bytes) else bytes(memoryview(source))
    try:
        if not data.isascii():
            data.decode()
    except UnicodeDecodeError:
        raise ValueError(f"{name} is not UTF-8 text; save it as CSV UTF-8") from None
    lines = data.removeprefix(codecs.BOM_UTF8).splitlines(keepends=True)
    del data
    start, delimiter = _find_header(lines, name, required)
    end, headings = next(_records(lines, start, delimiter, name))
    names = list(map(column_name, headings))

    def rows() -> list[Row]:
        return _rows(_records(lines, end, delimiter, name), headings, delimiter, name)

    cells = None
    if choose_numbers and (chosen := set(choose_numbers(names))):
        cells = plain_columns(lines[end:], delimiter, [column in chosen for column in names])
    cells = cells or list(np.array([row for _, row in rows()], object).reshape(-1, len(names)).T)
    places: dict[str, int] = {}
    for place, column in enumerate(names):
        if column in places:
            raise ValueError(f"{name} has two columns named {column!r}; rename one")
        if column or any(map(str.strip, cells[place])):
            places[column or f"column_{len(places) + 1}"] = place
    spelt = {c: _GUARD.sub("", text.strip()) for c, text in zip(names, headings, strict=True) if c}
    return Sheet(name, {c: cells[place] for c, place in places.items()}, spelt, places, rows)


def _records(lines: list[bytes], start: int, delimiter: str, name: str) -> Iterator[Row]:
    texts = map(bytes.decode, lines[start:])
    reader = csv.reader(texts, delimiter=delimiter, skipinitialspace=True)
    try:
        yield from ((start + reader.line_num, cells) for cells in reader)
    except csv.Error as error:
        raise ValueError(f"{name}, line {start + reader.line_num}: {error}") from None


def _rows(records: Iterator[Row], headings: list[str], delimiter: str, name: str) -> list[Row]:
    """Without empty rows and repeats of the header, and with a cell for each heading."""
    rows = [(line, row) for line, row in records if row != headings and any(map(str.strip, row))]
    width = len(headings)
    for line, row in rows:
        if any(map(str.strip, row[width:])):
            raise ValueError(
                f"{name}, line {line}: it has {len(row)} cells but the header has {width}; "
                f"put quotes around cells that hold {delimiter!r}"
            )
        row[width:] = [""] * (width - len(row))
    return rows


def _find_header(lines: list[bytes], name: str, required: Collection[str]) -> tuple[int, str]:
    missing = list(required)
    for start, line in enumerate(map(bytes.decode, lines[:_HEADER_ROWS])):
        for delimiter in ",;\t|":
            names = {column_name(cell.strip().strip('"')) for cell in line.split(delimiter)}
            missing = min(missing, [column for column in required if column not in names], key=len)
            if not missing:
                return start, delimiter
    raise ValueError(f"{name} has no header line with the columns {', '.join(missing[:6])}")
