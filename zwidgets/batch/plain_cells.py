"""The rows of a CSV file whose numbers are all plain, through pandas' compiled parser."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats

_DECIMAL_COMMA = re.compile(rb"\d,\d{4}")
_PIECE = 2048  # lines parsed at once, which bounds the parser's memory


def plain_columns(
    lines: list[bytes], delimiter: str, are_numbers: list[bool]
) -> list[NDArray[Any]] | None:
    """Each column as an array of floats or of texts, without the empty rows.

    It is None if a row is too long, a number is not plain, or a comma may mark thousands.
    """
    mark = "," if delimiter != "," and any(map(_DECIMAL_COMMA.search, lines[:20])) else "."
    parts = []
    for piece in _pieces(lines):
        if (part := _parsed(piece, delimiter, mark, are_numbers)) is None:
            return None
        parts.append(part)
    numbers, texts = (np.hstack(kind) for kind in zip(*parts, strict=True))
    if mark == "," and not any(map(_has_four_decimals, numbers)):
        return None
    next_number, next_text = iter(numbers), iter(texts)
    return [next(next_number if is_number else next_text) for is_number in are_numbers]


def _pieces(lines: list[bytes]) -> Iterator[bytes]:
    """An odd count of quotes suggests an open cell. One that is cut even so fails to parse."""
    piece = b""
    for start in range(0, len(lines), _PIECE):
        if piece and piece.count(b'"') % 2 == 0:
            yield piece
            piece = b""
        piece += b"".join(lines[start : start + _PIECE])
    yield piece


def _parsed(
    piece: bytes, delimiter: str, mark: str, are_numbers: list[bool]
) -> tuple[Floats, NDArray[Any]] | None:
    """The numbers and the texts, each as (columns, rows)."""
    import pandas as pd

    if b"\0" in piece:  # pandas would end the cell there
        return None
    # This row fixes the width, and keeps pandas from reading a column as integers or booleans.
    first = delimiter.join([f"0{mark}5"] * len(are_numbers)) + "\n"
    # From 3.1 on, pandas rounds correctly by default, and warns of this option.
    is_exact = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
    precision: dict[str, Any] = {} if is_exact else {"float_precision": "round_trip"}
    text_places = [place for place, is_number in enumerate(are_numbers) if not is_number]
    try:
        frame = pd.read_csv(
            BytesIO(first.encode() + piece),
            sep=delimiter,
            decimal=mark,
            header=None,
            converters=dict.fromkeys(text_places, str),
            na_values=[""],
            keep_default_na=False,
            skipinitialspace=True,
            skip_blank_lines=False,
            low_memory=False,
            **precision,
        )
    except pd.errors.ParserError:
        return None
    numbers = frame.take(np.flatnonzero(are_numbers), axis=1).to_numpy().T[:, 1:]
    if numbers.dtype != float:
        return None
    texts = frame.take(text_places, axis=1).to_numpy(object, na_value="").T[:, 1:]
    blank = np.flatnonzero(np.isnan(numbers).all(axis=0))
    if empty := [row for row in blank.tolist() if not "".join(texts[:, row]).strip()]:
        return np.delete(numbers, empty, axis=1), np.delete(texts, empty, axis=1)
    return numbers, texts


def _has_four_decimals(numbers: Floats) -> bool:
    small = numbers[np.abs(numbers) < 1000]
    return bool((small.round(3) != small).any())
