"""A table as it was read from disk, a page at a time."""

from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from zwidgets.batch.columns import FIELDS, SOURCES, Columns, has_failed, is_ours, with_types
from zwidgets.batch.inputs import Input
from zwidgets.batch.option_text import can_replace
from zwidgets.batch.paths import identity, is_file
from zwidgets.batch.relocating import relocated
from zwidgets.batch.tables import read_table
from zwidgets.batch.typed_values import RECORDED

if TYPE_CHECKING:
    import pandas as pd

# A file's identity, and a view: its page, or with channels its field of view.
Key = tuple[str, int]

_OF_OBJECTS = (
    *("label", "pixels", "center_row", "center_column", "radius", "pixel_aspect", "doubtful"),
    *("axis_degrees", "axis_row", "axis_column", "axis_source", "direction_degrees"),
    *("runner_up_source", "doubt_reason", "shape_magnitude_2_2", "shape_phase_2_2"),
)


def view_columns(rows: Any) -> tuple[str, str]:
    """The names of the view's number, and of the count of views in its file."""
    return FIELDS if FIELDS[0] in rows else ("page", "pages")


def key_of(block: Columns) -> Key:
    return identity(block["file"][0]), int(block[view_columns(block)[0]][0])


def keys_of(table: "pd.DataFrame") -> list[Key]:
    names = table["file"].tolist()
    files = {name: identity(name) for name in set(names)}
    views = table[view_columns(table)[0]].fillna(0).tolist()
    return [(files[name], int(view)) for name, view in zip(names, views, strict=True)]


class SavedRows:
    """`views` holds, by file and view, the positions of the rows in `table`."""

    def __init__(self, table: "pd.DataFrame") -> None:
        self._table = table
        self.views: dict[str, dict[int, list[int]]] = defaultdict(dict)
        for position, (file, view) in enumerate(keys_of(table)):
            self.views[file].setdefault(view, []).append(position)
        wanted = {"file", "page", "error", *SOURCES, *FIELDS, *_OF_OBJECTS, *RECORDED}
        self._columns: Columns = {
            str(name): as_array(column)
            for name, column in table.items()
            if name in wanted or not is_ours(str(name))
        }
        self.amendments = 0

    @classmethod
    def read(cls, path: Path, inputs: list[Input], columns: list[str], options: str) -> "SavedRows":
        """With paths as seen from the working folder, and without failures that name no file."""
        table = read_table(path)
        added = [name for name in table if not is_ours(str(name))]
        if "settings" in table and "error" in table and has_failed(table).all():
            table = with_types(table.reindex(columns=[*columns, *added]))  # any layout will do
        try:
            _check_layout(table, columns, options)
            spelt = table["file"].tolist()
            table = relocated(table, inputs, path.parent)
        except ValueError as error:
            raise ValueError(f"cannot resume {path.name}: {error}") from None
        is_bare = has_failed(table) & (table[[*added, "dropped_objects"]] == "").all(axis=1)
        named = {identity(item.file) for item in inputs}
        names = set(table["file"][is_bare])
        absent = [name for name in names if identity(name) not in named and not is_file(name)]
        saved = cls(table[~(is_bare & table["file"].isin(absent))].reset_index(drop=True))
        saved.amendments = len(absent) + (table["file"].tolist() != spelt)
        return saved

    def rows(self, key: Key) -> Columns | None:
        """The columns that say where a view's objects are and come from, and the user's."""
        if (positions := self.views.get(key[0], {}).get(key[1])) is None:
            return None
        return {name: values[positions] for name, values in self._columns.items()}

    def amend(self, key: Key, **texts: str) -> None:
        self.amendments += 1
        for name, text in texts.items():
            self._columns[name][self.views[key[0]][key[1]]] = text

    def restamp(self, key: Key, fingerprint: str) -> None:
        """Update a fingerprint in memory. It reaches the disk with the next save."""
        self._columns["fingerprint"][self.views[key[0]][key[1]]] = fingerprint

    def table(self) -> "pd.DataFrame":
        names = "mask", "recipe_file", "working_folder", "fingerprint"
        return self._table.assign(**{name: self._columns[name].astype(str) for name in names})


def _check_layout(table: "pd.DataFrame", columns: list[str], options: str) -> None:
    """Refuse other columns or options. Failed rows are ignored: their options may be wrong."""
    if "settings" in table and "error" in table:
        for earlier in set(table["settings"][~has_failed(table)]):
            if not can_replace(earlier, options):
                raise ValueError(
                    f"it was measured with {earlier!r}, not {options!r}; use the same options, or "
                    "overwrite it"
                )
    if missing := [name for name in columns if name not in table]:
        raise ValueError(f"it lacks the columns {', '.join(missing[:6])}")
    if (table["file"] == "").any():
        raise ValueError("some of its rows name no file")


def as_array(column: "pd.Series[Any]") -> Any:
    if column.dtype.kind in "biuf":
        return column.to_numpy(float, na_value=np.nan)
    return column.to_numpy(object, copy=True)
