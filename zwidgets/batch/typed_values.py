"""The column `measured_values`, which shows whether a user has typed over a measurement."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from zwidgets.batch.columns import Columns

_NUMBERS = (
    *("label", "asymmetry", "area", "length", "width", "left_minus_right", "mirror_overlap"),
    *("pixel_size", "direction_degrees", "folds", "rotational_asymmetry", "mean_intensity"),
)
RECORDED = ("unit", *_NUMBERS)

_TEMPLATE = "%s" + "_%.6g" * len(_NUMBERS)
_PRECISION = 2e-5  # of six digits, twice


def records(rows: Columns) -> Any:
    """The cells of `measured_values`."""
    absent = np.full(len(rows["unit"]), np.nan)
    columns = [rows.get(name, absent).tolist() for name in RECORDED]
    return np.array([_TEMPLATE % row for row in zip(*columns, strict=True)], object)


def recorded(record: object) -> dict[str, Any]:
    """Empty for a row that has no record, or a damaged one."""
    unit, *numbers = str(record).rsplit("_", len(_NUMBERS))
    try:
        return dict(zip(RECORDED, [unit, *map(float, numbers)], strict=True))
    except ValueError:
        return {}


def amended(record: str, changes: Mapping[str, Any]) -> str:
    values = recorded(record)
    return _TEMPLATE % tuple(changes.get(n, v) for n, v in values.items()) if values else record


def typed_values(rows: Columns) -> dict[int, dict[str, Any]]:
    """By row and column. A number that a spreadsheet has rounded was not typed."""
    found = {}
    for place in np.flatnonzero(records(rows) != rows["measured_values"]).tolist():
        measured = recorded(rows["measured_values"][place])
        cells = {name: rows[name].item(place) for name in measured if name in rows}
        if typed := {n: cell for n, cell in cells.items() if not _is_rounded(cell, measured[n])}:
            found[place] = typed
    return found


def is_same(first: Any, second: Any) -> bool:
    if isinstance(first, str):
        return bool(first == second)
    are_blank = math.isnan(first) and math.isnan(second)
    return are_blank or math.isclose(first, second, rel_tol=_PRECISION, abs_tol=1e-9)


def _is_rounded(cell: Any, measured: Any) -> bool:
    if isinstance(cell, str) or not math.isfinite(cell):
        return is_same(cell, measured)
    decimals = len(np.format_float_positional(cell).partition(".")[2])
    return bool(abs(cell - measured) <= 0.5 * 10.0**-decimals + _PRECISION * abs(measured))
