"""The table's columns, and the step from arrays to a DataFrame."""

import re
from collections.abc import Collection
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

# Columns by name. "shape" and those that end in "intensity" may be 2-D: magnitudes, then phases.
# Blocks travel between processes and are joined by the thousand, for which DataFrames are too slow.
Columns = dict[str, NDArray[Any]]

TABLE_VERSION = 2  # raise it when a column's meaning or default method changes
ALL_DROPPED = "every object was dropped"  # the `error` of the row that stands for such a page
CORRECTED = ("edited", "runner-up")  # values of `axis_source`

MEASURES = (
    *("label", "axis_degrees", "asymmetry", "doubtful", "doubt_reason", "doubt"),
    *("area", "length", "width", "left_minus_right", "mirror_overlap"),
    *("pixel_size", "pixel_aspect", "unit"),
    *("pixels", "center_row", "center_column", "radius"),
    *("axis_row", "axis_column", "axis_source", "direction_degrees"),
    *("runner_up_degrees", "runner_up_row", "runner_up_column", "runner_up_asymmetry"),
    "runner_up_source",
    *("asymmetry_order", "asymmetry_radius", "folds", "rotational_asymmetry"),
)
AS_MEASURED = ("measured_degrees", "measured_values")  # the values as measured, to detect edits
SOURCES = (
    *("pages", "mask", "settings", "recipe_file", "working_folder"),
    *(*AS_MEASURED, "dropped_objects", "fingerprint", "table_version"),
)
FIELDS = ("field_of_view", "fields_of_view")
# What a row says of its page, whatever object it holds.
OF_PAGE = frozenset({"file", "page", "objects_channel", *FIELDS, *SOURCES} - {*AS_MEASURED})
TEXTS = (
    *("file", "mask", "error", "settings", "recipe_file", "working_folder"),
    *("objects_channel", "measured_values", "dropped_objects", "fingerprint"),
    *("doubt_reason", "unit", "axis_source", "runner_up_source"),
)
INTEGERS = (
    *("page", "pages", "label", "pixels", "asymmetry_order", "folds"),
    *(*FIELDS, "table_version"),
)

_NUMBERS = {*MEASURES, *SOURCES, *INTEGERS} - {*TEXTS, "doubtful"}
_MOMENTS = r"(magnitude|phase)_\d+_\d+"
_FAMILIES = re.compile(rf"shape_{_MOMENTS}|(channel_.+_)?(mean_intensity|intensity_{_MOMENTS})")


def is_number(column: str) -> bool:
    return column in _NUMBERS or bool(_FAMILIES.fullmatch(column))


def is_ours(column: str) -> bool:
    """Any other column is one that a user has added."""
    return column in TEXTS or column == "doubtful" or is_number(column)


@lru_cache(64)
def moment_columns(kind: str, order: int) -> tuple[str, ...]:
    """Magnitudes, then phases, each by p and then by q >= 0."""
    from zwidgets.moments.zernike_functions import zernike_indices  # reading needs no Numba

    pairs = [(p, q) for p, q in zip(*zernike_indices(order), strict=True) if q >= 0]
    return tuple(f"{kind}_{part}_{p}_{q}" for part in ("magnitude", "phase") for p, q in pairs)


def region_columns(order: int, has_intensity: bool) -> list[str]:
    intensity = ["mean_intensity", *moment_columns("intensity", order)] if has_intensity else []
    return [*MEASURES, *moment_columns("shape", order), *intensity]


def file_columns(order: int, has_intensity: bool, has_channels: bool) -> list[str]:
    """What people look at comes first."""
    measures = region_columns(order, has_intensity)
    fields = ["objects_channel", *FIELDS] if has_channels else []
    return ["file", "page", *measures[:6], "error", *measures[6:], *fields, *SOURCES]


def join(blocks: list[Columns]) -> Columns:
    """The rows of several blocks with the same columns."""
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def to_frame(block: Columns, order: int) -> "pd.DataFrame":
    import pandas as pd

    parts = [pd.DataFrame({name: values for name, values in block.items() if values.ndim == 1})]
    for kind, values in block.items():
        if values.ndim == 2:
            parts.append(pd.DataFrame(values, columns=moment_columns(kind, order)))
    return pd.concat(parts, axis=1)


def with_types(table: "pd.DataFrame") -> "pd.DataFrame":
    """Give a table that may hold failed files its column types. Those rows are doubtful too."""
    texts = {
        name: table[name].astype(object).fillna("").astype(str) for name in TEXTS if name in table
    }
    integers = {name: table[name].astype("Int64") for name in INTEGERS if name in table}
    table = table.assign(**texts, **integers)
    return table.assign(doubtful=is_doubtful(table))


def from_cells(columns: Columns, integers: Collection[str]) -> "pd.DataFrame":
    """A table with its column types, from arrays of text and of floats that a file held."""
    import pandas as pd

    typed: dict[str, Any] = columns | {"doubtful": is_doubtful(columns)}
    for name, values in typed.items():
        if values.dtype == object:
            typed[name] = pd.Series(values, dtype=str)
        elif name in integers:
            is_blank = np.isnan(values)
            typed[name] = pd.arrays.IntegerArray(
                np.where(is_blank, 0, values).astype(int), is_blank
            )
    return pd.DataFrame(typed)


def is_not_whole(values: NDArray[Any]) -> Any:
    """Blanks pass, and numbers too large for a float to count by ones do not."""
    return (values != np.rint(values)) & ~np.isnan(values) | (np.abs(values) > 2**53)


def is_doubtful(rows: Any) -> Any:
    return (rows["doubt_reason"] != "") | (has_failed(rows) if "error" in rows else False)


def has_failed(rows: Any) -> Any:
    """Which rows of a table or a block stand for a page that could not be measured."""
    return (rows["error"] != "") & (rows["error"] != ALL_DROPPED)
