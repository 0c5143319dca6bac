"""A user's table measured again with a recipe, with their notes, corrections and drops.

A resumed run refuses when one of these has no object to go to. Review only says so, since it
still holds the table as it was given.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

import zwidgets as zw
from zwidgets.batch.columns import CORRECTED, is_ours
from zwidgets.batch.dropping import dropped_spots
from zwidgets.batch.option_text import parse_options
from zwidgets.batch.paths import locate
from zwidgets.widgets.anchors import Anchor, match
from zwidgets.widgets.specimens import anchors_of, keys_of

if TYPE_CHECKING:
    import pandas as pd

_ROUNDING = 0.51  # degrees: a spreadsheet may have saved whole numbers
_READERS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("order", "symmetry_order", "min_area"), int),
    **dict.fromkeys(("unit", "channel"), str),
    "pixel_size": float,
    "largest": bool,
    "direction": lambda text: math.radians(float(text)),
    "prefer": lambda text: text if text.isalpha() else math.radians(float(text)),
    "measure_channels": lambda text: text.split(","),
}


def options_of(settings: str) -> dict[str, Any]:
    """The arguments of `measure_files` behind a cell of the column `settings`, but `segment`."""
    options = parse_options(settings)
    options.pop("segment", None)
    if others := sorted(options.keys() - _READERS.keys()):
        raise ValueError(
            f"This table was measured with {' and '.join(others)}, so Review cannot measure it "
            "with a recipe. Press Automatic to go back."
        )
    return {name: _READERS[name](text) for name, text in options.items()}


def measured_again(
    given: "pd.DataFrame", measure: Callable[..., "pd.DataFrame"], recipe: Any
) -> tuple["pd.DataFrame", str]:
    """The new table, and a sentence on what it lacks. `given` is indexed by position."""
    table = _fresh(given, measure)
    heirs = match(anchors_of(given), anchors_of(table))
    lost = _carry_notes(given, table, heirs) | _carry_axes(given, table, heirs, recipe)
    notice = (
        f"Rows of your table with notes or corrections that this recipe does not find: {len(lost)}."
        " Automatic brings them back."
    )
    return _without_dropped(given, table).reset_index(drop=True), notice if lost else ""


def _fresh(given: "pd.DataFrame", measure: Callable[..., "pd.DataFrame"]) -> "pd.DataFrame":
    """The same pages, under the same names."""
    import pandas as pd

    defaults = {name: "" for name in ("settings", "working_folder") if name not in given}
    files, parts = given.assign(**defaults).drop_duplicates("file"), []
    for settings, rows in files.groupby("settings", sort=False):
        names = rows[["file", "working_folder"]].fillna("").to_numpy().tolist()
        places = {str(locate(*name)): name for name in names}
        part = measure(list(places), **options_of(str(settings)))
        part[["file", "working_folder"]] = [places[path] for path in part["file"]]
        parts.append(part)
    table, pages = pd.concat(parts), {key[:2] for key in keys_of(given)}
    return table[[key[:2] in pages for key in keys_of(table)]].reset_index(drop=True)


def _carry_notes(given: "pd.DataFrame", table: "pd.DataFrame", heirs: dict[int, int]) -> set[int]:
    """Add the user's columns to `table`, and return the given rows whose notes found no place."""
    old_pages, new_pages = ([key[:2] for key in keys_of(rows)] for rows in (given, table))
    first_rows = {page: index for index, page in reversed(list(enumerate(old_pages)))}
    firsts = np.array([first_rows[page] for page in old_pages])
    lost = set()
    for name in [name for name in given if not is_ours(str(name))]:
        cells = given[name]
        texts = cells.astype(object).where(cells.notna(), "").astype(str).to_numpy()
        # What all rows of a page say is about the page, and goes to its new objects too.
        varied = set(firsts[texts != texts[firsts]].tolist())
        sources = [-1 if first_rows[page] in varied else first_rows[page] for page in new_pages]
        for old, new in heirs.items():
            sources[new] = old
        carried = cells.reindex(sources).reset_index(drop=True)
        is_text = all(isinstance(cell, str) for cell in cells)
        table[name] = carried.fillna("") if is_text else carried
        lost |= {n for n, text in enumerate(texts) if text and firsts[n] in varied} - heirs.keys()
    return lost


def _carry_axes(
    given: "pd.DataFrame", table: "pd.DataFrame", heirs: dict[int, int], recipe: Any
) -> set[int]:
    """Correct the rows of `table`, and return the given rows whose corrections found no place."""
    turn = given["axis_degrees"] - given.get("measured_degrees", given["axis_degrees"])
    is_corrected = given["axis_source"].isin(CORRECTED) | (abs((turn + 90) % 180 - 90) > _ROUNDING)
    lost, page, labels = set(), None, np.empty(0, np.int32)
    for index in given.index[is_corrected]:
        if index not in heirs:
            lost.add(index)
            continue
        old: Any = given.loc[index]
        row: Any = table.loc[heirs[index]]
        if page != (page := (row["file"], row["page"])):
            labels = zw.batch.read_specimen(row, segment=recipe)[1]
        turn = old["direction_degrees"] - old["axis_degrees"]
        directed = not math.isnan(turn)
        angle = math.radians(old["axis_degrees"] + (180 * round(turn / 180) if directed else 0))
        through = old["axis_row"], old["axis_column"]
        table.loc[heirs[index]] = zw.batch.with_axis(
            row, labels, angle, through=through, directed=directed
        )
    return lost


def _without_dropped(given: "pd.DataFrame", table: "pd.DataFrame") -> "pd.DataFrame":
    """The record of drops stays whole, since another recipe may find those objects again."""
    records: dict[tuple[str, int], list[str]] = {}
    for key, cell in zip(keys_of(given), given.get("dropped_objects", ()), strict=False):
        records.setdefault(key[:2], []).append(cell)
    dropped = [
        Anchor(*page, *spot) for page, cells in records.items() for spot in dropped_spots(cells)
    ]
    table = zw.batch.drop_rows(table, list(match(dropped, anchors_of(table)).values()))
    kept = [" ".join(filter(None, records.pop(key[:2], ()))) for key in keys_of(table)]
    return table.assign(dropped_objects=kept)
