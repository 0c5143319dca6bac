"""A user's notes, corrections and dropped objects, carried to a page that was measured again."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from zwidgets.batch.columns import ALL_DROPPED, CORRECTED, OF_PAGE, Columns, is_ours
from zwidgets.batch.dropping import dropped_spots, encode_spots
from zwidgets.batch.editing import divided_before, with_axis, with_runner_up
from zwidgets.batch.fingerprints import Fingerprint
from zwidgets.batch.measuring import as_runner_up
from zwidgets.batch.option_text import parse_options
from zwidgets.batch.pairing import lookalikes, spots_of_rows, successors
from zwidgets.batch.typed_values import is_same, recorded, typed_values
from zwidgets.checks import Booleans, Integers

# The labels of the page that a row of a block was measured from.
LabelsOf = Callable[[dict[str, Any]], Any]

# By row: what the user did that has no object to go to.
Losses = dict[int, str]

OUTDATED = "corrected before the picture changed"
RETYPED = "a typed value was measured again"
_ROUNDING = 0.51  # degrees: a spreadsheet may have saved whole numbers


def has_typed_axis(rows: Any) -> Booleans:
    """Rows of a table or a block whose axis was changed without measuring them about it."""
    turn = np.abs((rows["axis_degrees"] - rows["measured_degrees"] + 90) % 180 - 90)
    return np.asarray((turn > _ROUNDING) & ~_has_chosen_axis(rows))


def may_be_lost(rows: Columns) -> bool:
    """Whether some rows hold work tied to one object. A note shared by the page is not."""
    return bool(_orphans(rows, np.full(len(rows["file"]), -1)))


def carry(earlier: Columns, block: Columns, labels_of: LabelsOf) -> tuple[Columns, Losses]:
    """`block` with the user's work on `earlier`, the rows that it is to replace."""
    # Copies, with room for longer text.
    block = {n: v.astype(object if v.dtype.kind == "U" else v.dtype) for n, v in block.items()}
    block = _without_dropped(block, earlier)
    heirs = _heirs(earlier, block)
    losses = _orphans(earlier, heirs)
    for name, cells in _notes(earlier).items():
        stays_with_page = _is_shared(cells) and (heirs < 0).all()
        block[name] = np.full(len(block["file"]), "", object)
        block[name][heirs[heirs >= 0]] = cells[heirs >= 0]
        if stays_with_page:
            block[name].fill(cells[0])
    if edits := np.flatnonzero(_corrected(earlier) & (heirs >= 0)).tolist():
        labels = labels_of(_row(block, 0))
        for edit in edits:
            try:
                _correct(block, heirs[edit], _row(earlier, edit), labels)
            except ValueError:  # the axis misses the object
                losses[edit] = _axis_of(earlier, edit)
    for place, typed in typed_values(earlier).items():
        if heirs[place] >= 0:
            _retype(block, heirs[place], typed, recorded(earlier["measured_values"][place]))
    return block, losses


def losses_without_page(earlier: Columns) -> Losses:
    """The user's work that would be lost if these rows were removed."""
    losses = _orphans(earlier, np.full(len(earlier["file"]), -1))
    for name, cells in _notes(earlier).items():
        losses = losses or {0: f"{cells[0]!r} in the column {name}"}
    return losses


def _corrected(rows: Columns) -> Booleans:
    return _has_chosen_axis(rows) | has_typed_axis(rows)


def _has_chosen_axis(rows: Any) -> Booleans:
    """In Review, or by `with_axis` or `with_runner_up`."""
    return np.asarray(np.isin(rows["axis_source"], CORRECTED) | _is_flipped(rows))


def _is_flipped(rows: Any) -> Any:
    """Whether the user took the runner-up. With landmarks, that is the axis that was found."""
    left_landmarks = (rows["axis_source"] == "found") & (rows["runner_up_source"] == "landmarks")
    return (rows["axis_source"] == "runner-up") | left_landmarks


def _notes(rows: Columns) -> Columns:
    """The user's columns that say something in these rows."""
    return {n: cells for n, cells in rows.items() if not is_ours(n) and (cells != "").any()}


def _is_shared(cells: Any) -> bool:
    return len(set(map(str, cells))) == 1


def _orphans(earlier: Columns, heirs: Integers) -> Losses:
    losses: Losses = {}
    for name, cells in _notes(earlier).items():
        if not _is_shared(cells):
            for place in np.flatnonzero((cells != "") & (heirs < 0)).tolist():
                losses.setdefault(place, f"{cells[place]!r} in the column {name}")
    for place in np.flatnonzero(_corrected(earlier) & (heirs < 0)).tolist():
        losses.setdefault(place, _axis_of(earlier, place))
    for place, typed in typed_values(earlier).items():
        if heirs[place] < 0:
            name, value = next(iter(typed.items()))
            losses.setdefault(place, f"{value!r}, typed into the column {name}")
    return losses


def _axis_of(rows: Columns, place: int) -> str:
    return f"the corrected axis of object {rows['label'][place]:.0f}"


def _row(block: Columns, place: int) -> dict[str, Any]:
    return {name: values[place] for name, values in block.items() if values.ndim == 1}


def _without_dropped(block: Columns, earlier: Columns) -> Columns:
    """Remove dropped objects. Their record is kept, as another recipe may find them again."""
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
        block = {name: values[:1] for name, values in block.items() if name in OF_PAGE}
        block["error"] = np.array([ALL_DROPPED], object)
    record = [encode_spots(spots)] + [""] * (len(block["file"]) - 1)
    return block | {"dropped_objects": np.array(record, object)}


def _same_objects(earlier: Columns, block: Columns) -> bool:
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


def _heirs(earlier: Columns, block: Columns) -> Integers:
    heirs = np.full(len(earlier["file"]), -1)
    if "label" in block:
        is_object = earlier["error"] == ""
        heirs[is_object] = successors(spots_of_rows(earlier)[is_object], spots_of_rows(block))
    return heirs


def _correct(block: Columns, place: int, edit: dict[str, Any], labels: Any) -> None:
    row = _row(block, place)
    # The axis keeps the sense that is nearer to its direction.
    turn = edit["direction_degrees"] - edit["axis_degrees"]
    directed = not math.isnan(turn)
    degrees = edit["axis_degrees"] + (180 * round(turn / 180) if directed else 0)
    point = edit["axis_row"], edit["axis_column"]
    if _is_flipped(edit):
        edited = with_runner_up(row | as_runner_up(edit), labels)
    else:
        angle, divides = math.radians(degrees), divided_before(edit, row, labels)
        edited = with_axis(row, labels, angle, through=point, directed=directed, divides=divides)
    for name in row:
        block[name][place] = edited[name]
    if _is_outdated(edit, row):
        _add_doubt(block, place, OUTDATED)


def _retype(block: Columns, place: int, typed: dict[str, Any], measured: dict[str, Any]) -> None:
    """Keep typed values if the measurement is unchanged; else move them to `typed_` columns."""
    if all(is_same(block[name][place], measured[name]) for name in typed):
        for name, value in typed.items():
            block[name][place] = value
        return
    for name, value in typed.items():
        cells = block.setdefault(f"typed_{name}", np.full(len(block["file"]), "", object))
        cells[place] = value if isinstance(value, str) else f"{value:.10g}"
    _add_doubt(block, place, RETYPED)


def _add_doubt(block: Columns, place: int, reason: str) -> None:
    block["doubt_reason"][place] = ", ".join(filter(None, [block["doubt_reason"][place], reason]))
    block["doubt"][place] += 1


def _is_outdated(edit: dict[str, Any], row: dict[str, Any]) -> bool:
    """Whether the file changed, and this object with it: in a stack, other pages may change."""
    before, now = (Fingerprint.parse(one["fingerprint"]).picture for one in (edit, row))
    names = "pixels", "center_row", "center_column", "radius"
    is_alike = all(abs(edit[name] - row[name]) < 0.01 for name in names)
    return OUTDATED in edit["doubt_reason"] or (before not in ("", now) and not is_alike)
