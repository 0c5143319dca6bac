"""The table's columns, and the step from arrays to a DataFrame."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.moments.zernike_functions import zernike_indices

if TYPE_CHECKING:
    import pandas as pd

# Columns by name. "shape" and "intensity" are 2-D: magnitudes, then phases. Blocks travel between
# processes and are joined a thousand at a time, for which DataFrames are too slow.
Block = dict[str, NDArray[Any]]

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
TEXTS = (
    *("file", "mask", "error", "settings"),
    *("doubt_reason", "unit", "axis_source", "runner_up_source"),
)
INTEGERS = ("page", "pages", "label", "pixels", "asymmetry_order", "folds")


def moment_columns(kind: str, order: int) -> list[str]:
    """Magnitudes, then phases, each by p and then by q >= 0."""
    pairs = [(p, q) for p, q in zip(*zernike_indices(order), strict=True) if q >= 0]
    return [f"{kind}_{part}_{p}_{q}" for part in ("magnitude", "phase") for p, q in pairs]


def region_columns(order: int, has_intensity: bool) -> list[str]:
    intensity = ["mean_intensity", *moment_columns("intensity", order)] if has_intensity else []
    return [*MEASURES, *moment_columns("shape", order), *intensity]


def file_columns(order: int, has_intensity: bool) -> list[str]:
    """What people look at comes first."""
    measures = region_columns(order, has_intensity)
    return ["file", "page", *measures[:6], "error", *measures[6:], "pages", "mask", "settings"]


def join(blocks: list[Block]) -> Block:
    """The rows of several blocks with the same columns."""
    return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}


def to_frame(block: Block, order: int) -> "pd.DataFrame":
    import pandas as pd

    block = {"pixel_aspect": np.ones(len(next(iter(block.values()))))} | block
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
    failed = table["error"] != "" if "error" in table else False
    return table.assign(doubtful=(table["doubt_reason"] != "") | failed)
