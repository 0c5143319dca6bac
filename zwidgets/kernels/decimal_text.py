"""Floats as the text that "%.10g" gives, for the rows of a CSV file."""

import math

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Floats
from zwidgets.kernels.jit import inlined, kernel

Text = NDArray[np.uint8]

WIDEST = 18  # bytes of a cell and its comma, as in -1.234567891e-100,
_DIGITS, _REACH = 10, 290
_POWERS = np.array([float(f"1e{_DIGITS - 1 - exponent}") for exponent in range(-_REACH, _REACH)])
_TIE = 0.5 - 1e-5  # two roundings move a number of ten digits by less than 3e-6
_ZERO, _POINT, _MINUS, _PLUS, _E, _COMMA, _NEWLINE = b"0.-+e,\n"


@kernel
def write_rows(values: Floats, text: Text, is_unsure: Booleans) -> int:
    """Write a line for each row, with NaN as a blank, and return the count of bytes.

    A row is unsure, and its line wrong, if a value is extreme or too near a tie to be rounded here.
    """
    end = 0
    for row in range(len(values)):
        for column in range(values.shape[1]):
            value = values[row, column]
            size = abs(value)
            if np.signbit(value) and not math.isnan(value):
                end = _put(text, end, _MINUS)
            if size == 0:
                end = _put(text, end, _ZERO)
            elif 10.0 ** (1 - _REACH) < size < 10.0 ** (_REACH - 1):
                exponent = math.floor(math.log10(size))
                scaled = size * _POWERS[exponent + _REACH]
                digits = int(scaled + 0.5)
                is_unsure[row] |= abs(scaled - digits) > _TIE
                if digits == 10**_DIGITS:
                    digits, exponent = digits // 10, exponent + 1
                end = _put_number(text, end, digits, exponent)
            elif not math.isnan(value):
                is_unsure[row] = True
            end = _put(text, end, _COMMA)
        text[end - 1] = _NEWLINE
    return end


@inlined
def _put_number(text: Text, end: int, digits: int, exponent: int) -> int:
    """`digits` has ten, and `exponent` is the power of ten of its first."""
    is_plain = -4 <= exponent < _DIGITS
    decimals = _DIGITS - 1 - exponent * is_plain
    whole = 1 + max(exponent, 0) * is_plain
    while decimals and digits % 10 == 0:
        digits, decimals = digits // 10, decimals - 1
    if decimals:
        digits = _put_last_digits(text, end + whole + 1, digits, decimals)
        text[end + whole] = _POINT
    _put_last_digits(text, end, digits, whole)
    end += whole + decimals + (decimals > 0)
    if is_plain:
        return end
    end = _put(text, _put(text, end, _E), _MINUS if exponent < 0 else _PLUS)
    count = 2 + (abs(exponent) >= 100)
    _put_last_digits(text, end, abs(exponent), count)
    return end + count


@inlined
def _put_last_digits(text: Text, start: int, number: int, count: int) -> int:
    """Return the number without them."""
    rest, ten = np.uint64(number), np.uint64(10)  # unsigned, which divides faster
    for place in range(start + count - 1, start - 1, -1):
        text[place] = _ZERO + int(rest % ten)
        rest //= ten
    return np.int64(rest)  # type: ignore[return-value]


@inlined
def _put(text: Text, end: int, character: int) -> int:
    text[end] = character
    return end + 1
