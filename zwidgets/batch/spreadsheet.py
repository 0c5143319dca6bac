"""CSV text as spreadsheets read it and save it."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from zwidgets.checks import Floats
from zwidgets.io.atomic import as_path

TableSource = str | os.PathLike[str] | bytes | bytearray | memoryview

# A spreadsheet that splits at semicolons or tabs starts a cell after those too.
_FORMULA = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[ \"]*[=+\-@'])")
_GUARD = re.compile(r"(?:^|(?<=[;\t\r\n]))'(?=[ \"]*[=+\-@'])|^'(?=[\d\s.,:/eE%+-]+$)")
_NUMERIC = re.compile(r"(?![./]+$)[\d\s.,:/eE%+-]+")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_BLANKS = frozenset(("", "na", "n/a", "#n/a", "nan", "null"))
_HEADER_ROWS = 20  # how far down titles and notes may push the header


def as_cell(text: str, *, may_be_number: bool = False) -> str:
    """Text as a CSV field, with an apostrophe before what a spreadsheet would evaluate."""
    if _NUMERIC.fullmatch(text):
        text = text if may_be_number else f"'{text}"
    else:
        text = _FORMULA.sub("'", text)
    return '"' + text.replace('"', '""') + '"' if re.search(r'[",;\t\r\n]', text) else text


@dataclass(frozen=True)
class Sheet:
    """The cells of a CSV file by column, as text, and the line that each row ends on."""

    name: str
    columns: dict[str, Sequence[str]]
    lines: Sequence[int]
    headings: dict[str, str]  # as the file spells each column

    def texts(self, column: str) -> list[str]:
        return [_GUARD.sub("", cell.strip(" ")) for cell in self.columns[column]]

    def numbers(self, columns: Collection[str]) -> dict[str, Floats]:
        """Columns of numbers with decimal points or commas, and NaN for blanks."""
        with_commas = [name for name in columns if "," in "".join(self.columns[name])]
        if with_commas:
            self._check_marks(columns)
        return {name: self._numbers(name, name in with_commas) for name in columns}

    def refuse(self, row: int, column: str, problem: str) -> ValueError:
        cell = self.columns[column][row]
        return ValueError(f"{self.name}, line {self.lines[row]}: {column} is {cell!r}; {problem}")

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
        cells = self.columns[column]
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
    return re.sub(r"[\s-]+", "_", str(heading).strip().casefold())


def read_sheet(source: TableSource, required: Collection[str]) -> Sheet:
    """Read a CSV file. The header is the first line that names the `required` columns."""
    if isinstance(source, str | os.PathLike):
        name, data = os.fspath(source), as_path(source).read_bytes()
    else:
        name, data = "the table", bytes(memoryview(source))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise ValueError(f"{name} is not UTF-8 text; save it as CSV UTF-8") from None
    lines = io.StringIO(text, newline="").readlines()
    start, delimiter = _find_header(lines, name, required)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True)
    try:
        (_, headings), *records = [(start + reader.line_num, cells) for cells in reader]
    except csv.Error as error:
        raise ValueError(f"{name}, line {start + reader.line_num}: {error}") from None
    names = [heading.strip() for heading in headings]
    records = [(line, row) for line, row in records if row != headings and any(map(str.strip, row))]
    for line, row in records:
        if any(map(str.strip, row[len(names) :])):
            raise ValueError(
                f"{name}, line {line}: it has {len(row)} cells but the header has {len(names)}; "
                f"put quotes around cells that hold {delimiter!r}"
            )
        row += [""] * (len(names) - len(row))
    cells = list(zip(*(row for _, row in records), strict=False)) or [()] * len(names)
    columns: dict[str, Sequence[str]] = {}
    spellings = {column_name(name): _GUARD.sub("", name) for name in names if name}
    for heading, column in zip(map(column_name, names), cells, strict=False):
        if heading in columns:
            raise ValueError(f"{name} has two columns named {heading!r}; rename one")
        if heading or any(map(str.strip, column)):
            columns[heading or f"column_{len(columns) + 1}"] = column
    return Sheet(name, columns, [line for line, _ in records], spellings)


def _find_header(lines: list[str], name: str, required: Collection[str]) -> tuple[int, str]:
    missing = list(required)
    for start, line in enumerate(lines[:_HEADER_ROWS]):
        for delimiter in ",;\t|":
            names = {column_name(cell.strip().strip('"')) for cell in line.split(delimiter)}
            missing = min(missing, [column for column in required if column not in names], key=len)
            if not missing:
                return start, delimiter
    raise ValueError(f"{name} has no header line with the columns {', '.join(missing[:6])}")
