"""A user's notes, corrections and dropped objects, carried to a page that was measured again."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from zwidgets.batch.columns import ALL_DROPPED, CORRECTED, FIELDS, SOURCES, Block, is_ours
from zwidgets.batch.dropping import dropped_spots, encode_spots
from zwidgets.batch.editing import with_axis, with_runner_up
from zwidgets.batch.fingerprints import Fingerprint
from zwidgets.batch.option_text import parse_options
from zwidgets.batch.pairing import lookalikes, spots_of_rows, successors
from zwidgets.batch.regions import as_runner_up
from zwidgets.checks import Booleans, Integers

# The labels of the page that a row of a block was measured from.
LabelsOf = Callable[[dict[str, Any]], Any]

OUTDATED = "corrected before the picture changed"
_ROUNDING = 0.51  # degrees: a spreadsheet may have saved whole numbers


class WouldBeLostError(ValueError):
    """Something that the user did has no object to go to."""


def corrected(rows: Block) -> Booleans:
    """Rows whose axis was changed, in Review, by `with_axis` or by typing over it."""
    turn = np.abs((rows["axis_degrees"] - rows["measured_degrees"] + 90) % 180 - 90)
    return np.isin(rows["axis_source"], CORRECTED) | (turn > _ROUNDING)


def notes(rows: Block) -> Block:
    """The user's columns that say something in these rows."""
    return {name: cells for name, cells in rows.items() if not is_ours(name) and any(cells)}


def may_be_lost(rows: Block) -> bool:
    """A note that all rows of a page share can always stay with the page."""
    return bool(corrected(rows).any()) or any(len(set(c)) > 1 for c in notes(rows).values())


def carry(earlier: Block, block: Block, labels_of: LabelsOf) -> Block:
    """`block` with the user's work on `earlier`, the rows that it is to replace."""
    block = _without_dropped(block, earlier)
    heirs = _heirs(earlier, block)
    for name, cells in notes(earlier).items():
        block[name] = _carried_notes(name, cells, heirs, len(block["file"]))
    if len(edits := np.flatnonzero(corrected(earlier))):
        if (lost := edits[heirs[edits] < 0]).size:
            label = earlier["label"][lost[0]]
            raise WouldBeLostError(f"the corrected axis of object {label:.0f}")
        # Copies, with room for longer text.
        block = {n: v.astype(object if v.dtype.kind == "U" else v.dtype) for n, v in block.items()}
        labels = labels_of(_row(block, 0))
        for edit in edits.tolist():
            _correct(block, heirs[edit], _row(earlier, edit), labels)
    return block


def check_nothing_lost(earlier: Block) -> None:
    """For rows that are to go with nothing in their place."""
    if corrected(earlier).any():
        raise WouldBeLostError("a corrected axis")
    for name, cells in notes(earlier).items():
        raise WouldBeLostError(f"{max(cells)!r} in the column {name}")


def _row(block: Block, place: int) -> dict[str, Any]:
    return {name: values[place] for name, values in block.items() if values.ndim == 1}


def _without_dropped(block: Block, earlier: Block) -> Block:
    """The record stays whole, since another recipe may find those objects again."""
    spots = dropped_spots(earlier["dropped_objects"])
    if "label" in block and _same_objects(earlier, block):
        now = spots_of_rows(block)
        known = lookalikes(np.vstack([spots_of_rows(earlier), spots]), now)
        spots = np.vstack([spots, np.delete(now, known[known >= 0], axis=0)])  # deleted by hand
    if not len(spots):
        return dict(block)
    kept = np.ones(len(block["file"]), bool)
    if "label" in block:
        found = lookalikes(spots, spots_of_rows(block))
        kept[found[found >= 0]] = False
    if kept.any():
        block = {name: values[kept] for name, values in block.items()}
    else:
        names = {"file", "page", "objects_channel", *FIELDS, *SOURCES} - {"measured_degrees"}
        block = {name: values[:1] for name, values in block.items() if name in names}
        block["error"] = np.array([ALL_DROPPED], object)
    record = [encode_spots(spots)] + [""] * (len(block["file"]) - 1)
    return block | {"dropped_objects": np.array(record, object)}


def _same_objects(earlier: Block, block: Block) -> bool:
    """Whether nothing has changed that decides which objects are found."""
    if (earlier["error"] != "").any():
        return False
    causes = []
    for rows in (earlier, block):
        source, options = (
            Fingerprint.parse(rows["fingerprint"][0]),
            parse_options(rows["settings"][0]),
        )
        limits = options.get("min_area"), options.get("largest")
        causes.append(
            (source.picture, source.mask, source.segment, *limits, rows["table_version"][0])
        )
    return causes[0] == causes[1]


def _heirs(earlier: Block, block: Block) -> Integers:
    heirs = np.full(len(earlier["file"]), -1)
    if "label" in block:
        is_object = earlier["error"] == ""
        heirs[is_object] = successors(spots_of_rows(earlier)[is_object], spots_of_rows(block))
    return heirs


def _carried_notes(name: str, cells: Any, heirs: Integers, count: int) -> Any:
    carried = np.full(count, "", object)
    carried[heirs[heirs >= 0]] = cells[heirs >= 0]
    if len(set(cells)) == 1:
        return carried if (heirs >= 0).any() else np.full(count, cells[0], object)
    if lost := [cell for cell in cells[heirs < 0] if cell]:
        raise WouldBeLostError(f"{lost[0]!r} in the column {name}")
    return carried


def _correct(block: Block, place: int, edit: dict[str, Any], labels: Any) -> None:
    row = _row(block, place)
    # The axis keeps the sense that is nearer to its direction.
    turn = edit["direction_degrees"] - edit["axis_degrees"]
    directed = not math.isnan(turn)
    degrees = edit["axis_degrees"] + (180 * round(turn / 180) if directed else 0)
    point = edit["axis_row"], edit["axis_column"]
    try:
        if edit["axis_source"] == "runner-up":
            edited = with_runner_up(row | as_runner_up(edit), labels)
        else:
            edited = with_axis(row, labels, math.radians(degrees), through=point, directed=directed)
    except ValueError:
        raise WouldBeLostError(f"the corrected axis of object {edit['label']:.0f}") from None
    if _is_outdated(edit, row):
        edited["doubt_reason"] = ", ".join(filter(None, [edited["doubt_reason"], OUTDATED]))
        edited["doubt"] += 1
    for name in row:
        block[name][place] = edited[name]


def _is_outdated(edit: dict[str, Any], row: dict[str, Any]) -> bool:
    """Another page of a stack may be all that changed, so the object must differ too."""
    before, now = (Fingerprint.parse(one["fingerprint"]).picture for one in (edit, row))
    names = "pixels", "center_row", "center_column", "radius"
    is_same = all(abs(edit[name] - row[name]) < 0.01 for name in names)
    return OUTDATED in edit["doubt_reason"] or (before not in ("", now) and not is_same)
