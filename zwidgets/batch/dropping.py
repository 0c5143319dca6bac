"""Taking false objects out of a table for good."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from zwidgets.batch.columns import ALL_DROPPED, OF_PAGE, TEXTS, is_ours, with_types
from zwidgets.batch.pairing import spots_of_rows
from zwidgets.checks import Floats

if TYPE_CHECKING:
    import pandas as pd


def drop_rows(table: "pd.DataFrame", index: Any) -> "pd.DataFrame":
    """A copy of a table without some objects, which a resumed run will not bring back.

    Their places go into `dropped_objects`, on the first row that their page has left. A page with
    no object left keeps one row, with "every object was dropped" in `error`. Drop that row too to
    have the page measured afresh.

    Parameters
    ----------
    table
        From `measure_files`, `measure_regions` or `read_table`.
    index
        One or several labels of `table.index`, or a boolean for each row. Other rows keep theirs.

    Examples
    --------
    >>> from zwidgets.batch import measure_regions
    >>> drop_rows(measure_regions([[1, 0, 2, 2]]), 0)["label"].tolist()
    [2]
    """
    gone = _chosen(table, index)
    if "dropped_objects" not in table or not gone.any():
        return table[~gone].copy()
    labels, table = table.index, with_types(table.reset_index(drop=True))
    is_object = (table["error"] == "").to_numpy()
    pages: Any = table.groupby(["file", "page"], dropna=False).indices
    for page in pages.values():
        dropped, left = page[gone[page] & is_object[page]], page[~gone[page]]
        if not len(dropped):
            continue
        spots = dropped_spots(table["dropped_objects"].iloc[page])
        record = encode_spots(np.vstack([spots, spots_of_rows(table.iloc[dropped])]))
        if not len(left):
            left = dropped[:1]
            gone[left] = False
            _blank(table, left[0])
        table.loc[page, "dropped_objects"] = ""
        table.loc[left[0], "dropped_objects"] = record
    return table.set_axis(labels)[~gone]


def encode_spots(spots: Floats) -> str:
    return " ".join(f"r{row:.1f}c{column:.1f}n{pixels:.0f}" for row, column, pixels in spots)


def dropped_spots(cells: Iterable[str]) -> Floats:
    """(objects, 3), as `pairing` takes them."""
    words = dict.fromkeys(word for cell in cells for word in cell.split())
    try:
        numbers = [word[1:].replace("c", "n").split("n") for word in words]
        return np.array(numbers, float).reshape(len(words), 3)
    except ValueError:
        raise ValueError(f"dropped_objects is damaged; clear {' '.join(words)!r}") from None


def _chosen(table: "pd.DataFrame", index: Any) -> Any:
    import pandas as pd

    if isinstance(index, pd.Series) and index.dtype.kind == "b":
        index = index if index.index.equals(table.index) else index.reindex(table.index)
        return index.fillna(False).to_numpy(bool, copy=True)
    labels = pd.Index(list(index) if pd.api.types.is_list_like(index) else [index])
    if labels.dtype.kind == "b":
        if len(labels) != len(table):
            raise ValueError(f"index has {len(labels)} booleans for {len(table)} rows")
        return labels.to_numpy(bool, copy=True)
    if len(missing := labels[~labels.isin(table.index)]):
        raise ValueError(f"the table has no row with the index {missing.tolist()[0]!r}")
    chosen = table.index.isin(labels)
    if chosen.sum() > labels.nunique():
        raise ValueError("several rows share that index; call table.reset_index(drop=True) first")
    return chosen


def _blank(table: "pd.DataFrame", row: int) -> None:
    """Leave what the row says of its page, and the user's columns."""
    ours = [name for name in table if is_ours(str(name)) and name not in {*OF_PAGE, "doubtful"}]
    table.loc[row, [name for name in ours if name not in TEXTS]] = np.nan
    table.loc[row, [name for name in ours if name in TEXTS]] = ""
    table.loc[row, "error"], table.loc[row, "doubtful"] = ALL_DROPPED, False
