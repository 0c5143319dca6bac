"""Which of a table's rows still hold, and which pages a resumed run must measure."""

from pathlib import Path

import numpy as np

from zwidgets.batch.columns import Columns, has_failed
from zwidgets.batch.fingerprints import Fingerprint, fingerprint
from zwidgets.batch.inputs import Input
from zwidgets.batch.jobs import Method
from zwidgets.batch.pairing import lookalikes, spots_of_rows
from zwidgets.batch.paths import identity, is_file, printable, working_folder
from zwidgets.batch.saved_rows import Key, SavedRows

_SAME_TURN = 0.51  # degrees: a spreadsheet may have saved whole numbers
_SAME_ELONGATION = 0.25  # the relative difference in Z_22 between two outlines of one object
_ROUND = 0.03  # below this, Z_22 is noise


def check_options(saved: SavedRows, inputs: list[Input], options: str) -> None:
    """Other options are taken only if every row will be measured with them."""
    named = {identity(item.file) for item in inputs if item.exists}
    table = saved.table()
    others = table[(table["settings"] != options) & ~has_failed(table)]
    for file, earlier in zip(others["file"], others["settings"], strict=True):
        if identity(file) not in named:
            raise ValueError(
                f"it was measured with {earlier!r}, not {options!r}; use the same options, or name "
                f"all its files, such as {file}, to measure them again"
            )


def current_views(
    saved: SavedRows, source: Input, method: Method, table_path: Path
) -> dict[Key, Columns]:
    """The views of one file that need no measuring. Their rows get the files' present paths."""
    file = identity(source.file)
    pages = {(file, view): saved.rows((file, view)) for view in saved.views.get(file, ())}
    done = {key: rows for key, rows in pages.items() if rows and not has_failed(rows).all()}
    if not done or _is_put_away(source, next(iter(done.values()))):
        return done
    known = Fingerprint.parse(next(iter(done.values()))["fingerprint"][0])
    now = fingerprint(source, method.segment_digest, known)
    mask = printable((source.file if method.labels else source.mask) or "")
    current = {}
    for key, rows in done.items():
        if is_unverified(rows):
            holds = not _is_suspect(source, rows, mask, table_path)
        else:
            holds = now.same_content(Fingerprint.parse(rows["fingerprint"][0]))
        if holds and rows["settings"][0] == method.options:
            recipe = method.recipe_file or rows["recipe_file"][0]
            folder = working_folder(source.folder, rows["file"][0], mask, recipe)
            texts = {"mask": mask, "recipe_file": recipe, "working_folder": folder}
            if not known.same_content(now) or any(rows[n][0] != text for n, text in texts.items()):
                saved.amend(key, **texts, fingerprint=str(now))
            else:  # a new stamp alone is no reason to rewrite the table
                saved.restamp(key, str(now))
            current[key] = rows | {"fingerprint": np.array([str(now)], object)}
    return current


def is_unverified(rows: Columns) -> bool:
    """Version 1 did not record what its rows were measured from."""
    return bool(rows["table_version"][0] == 1 and not rows["fingerprint"][0])


def recognised(earlier: Columns, block: Columns) -> float:
    """The share of the earlier objects that a fresh measurement finds much as they were."""
    if "label" not in block or earlier["settings"][0] != block["settings"][0]:
        return 0.0
    found = lookalikes(spots_of_rows(earlier), spots_of_rows(block))
    same = found >= 0
    if block["mask"][0]:
        same &= block["pixels"][found] == earlier["pixels"]
    elif "shape_phase_2_2" in earlier:
        magnitudes, phases = np.split(block["shape"][found], 2, axis=1)
        now = magnitudes[:, 3] * np.exp(1j * np.radians(phases[:, 3]))  # after 0_0, 1_1 and 2_0
        then = earlier["shape_magnitude_2_2"] * np.exp(1j * np.radians(earlier["shape_phase_2_2"]))
        same &= np.abs(now - then) <= _SAME_ELONGATION * np.abs(then) + _ROUND
    was_marked = earlier["axis_source"] == "landmarks"
    is_marked = block["axis_source"][found] == "landmarks"
    turn = (block["direction_degrees"][found] - earlier["direction_degrees"] + 180) % 360 - 180
    shifts = [block[name][found] - earlier[name] for name in ("axis_row", "axis_column")]
    is_same_line = is_marked & (np.abs(turn) < _SAME_TURN) & (np.hypot(*shifts) < 2)
    if (
        same & np.where(was_marked, ~is_same_line, is_marked & (earlier["axis_source"] == "found"))
    ).any():
        return 0.0
    return float(same.mean())


def _is_put_away(source: Input, rows: Columns) -> bool:
    """Whether a file was moved away, so that its rows stay. A mistyped mask is an error."""
    if not source.exists:
        return True
    if not source.problem and (source.mask is None or is_file(source.folder / source.mask)):
        return False
    if source.mask is not None and identity(source.mask) == identity(rows["mask"][0]):
        return True
    problem = source.problem or f"the mask {source.mask} does not exist"
    raise ValueError(f"{source.name} has rows, but {problem}")


def _is_suspect(source: Input, rows: Columns, mask: str, table_path: Path) -> bool:
    """Whether rows of version 1 are worth checking against a fresh measurement."""
    saved_at = table_path.stat().st_mtime_ns
    statuses = [(source.folder / path).stat() for path in (source.file, source.mask) if path]
    is_newer = any(max(one.st_mtime_ns, one.st_ctime_ns) >= saved_at for one in statuses)
    return is_newer or source.marks is not None or identity(mask) != identity(rows["mask"][0])
