"""From whatever a user has to the moments of each shape, and a table that says which it is."""

import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np
import pandas as pd

from zwidgets.arrays import check_real
from zwidgets.checks import Floats
from zwidgets.objects.regions import Regions
from zwidgets.shapes.describing import Described, describe, join
from zwidgets.shapes.filling import Filled, fill
from zwidgets.threads import get_num_threads, thread_map

_BATCH = 32  # shapes whose fields stay in the processor's cache
_COLUMN = "described"


@dataclass(frozen=True, eq=False)
class Sample:
    """`directions` are in radians, and NaN where none is known."""

    described: Described
    specimens: pd.DataFrame
    directions: Floats


@dataclass(frozen=True, eq=False)
class Measured:
    """A table of `measure_files`, and the moments of those rows that hold an object."""

    table: pd.DataFrame
    described: list[Described]


def gather(shapes: Any, order: int, directions: Any, segment: Any, progress: Any) -> Sample:
    """The arguments are those of `shape_space`."""
    if isinstance(shapes, pd.DataFrame | Measured) or is_path(shapes):
        return _from_files(shapes, order, directions, segment, progress)
    if not isinstance(shapes, Iterable) or isinstance(shapes, bytes):
        raise TypeError(
            "shapes must be masks, outlines, a table of measure_files or paths, "
            f"got {type(shapes).__name__}"
        )
    names = list(shapes.keys()) if isinstance(shapes, Mapping | pd.Series) else None
    if names and len(set(names)) < len(names):  # as in a Series that was resampled
        names = None
    if getattr(shapes, "ndim", 0) == 2:
        shapes = [shapes]
    items = iter(shapes.values() if isinstance(shapes, Mapping) else shapes)
    if not (first := list(islice(items, 1))):
        raise ValueError("shapes is empty")
    if is_path(first[0]):
        return _from_files([*first, *items], order, directions, segment, progress)
    numbered = enumerate(chain(first, items))
    filled = (fill(shape, f"shapes[{names[n] if names else n!r}]") for n, shape in numbered)
    described = _described(filled, order)
    specimens = pd.DataFrame(index=names or range(len(described.plain)))
    return Sample(described, specimens, _checked(directions, len(specimens)))


def is_path(value: object) -> bool:
    return isinstance(value, str | os.PathLike)


def _described(filled: Iterator[Filled], order: int) -> Described:
    """A few batches at a time, so that a generator's masks are never all in memory."""
    parts = []
    while some := list(islice(filled, _BATCH * get_num_threads())):
        batches = [some[first : first + _BATCH] for first in range(0, len(some), _BATCH)]
        parts += thread_map(lambda batch: describe(batch, order), batches)
    return join(parts)


def measure_shapes(
    paths: Any, order: int, settings: Any, progress: Any, **finding: Any
) -> Measured:
    """Describe objects while they are measured, so that each file is read and segmented once."""
    from zwidgets.batch.files import check_method, measure_inputs
    from zwidgets.batch.inputs import find_inputs
    from zwidgets.batch.running import run_here

    method = replace(check_method(settings, **finding), more=partial(_shape_column, order))
    inputs = find_inputs(paths, finding.get("masks"), finding.get("landmarks"))
    table = measure_inputs(inputs, method, partial(run_here, workers=get_num_threads()), progress)
    described = table.pop(_COLUMN)[table["error"] == ""].tolist() if _COLUMN in table else []
    return Measured(table, described)


def _shape_column(order: int, regions: Regions, rows: dict[str, Any]) -> dict[str, Any]:
    filled = (
        Filled(regions[n : n + 1].runs, aspect) for n, aspect in enumerate(rows["pixel_aspect"])
    )
    shapes = zip(*(part[:, None] for part in _described(filled, order)), strict=True)
    return {_COLUMN: np.fromiter(map(Described._make, shapes), object)}


def _from_files(source: Any, order: int, directions: Any, segment: Any, progress: Any) -> Sample:
    from zwidgets.batch.columns import has_failed
    from zwidgets.batch.files import reporting
    from zwidgets.batch.settings import Settings
    from zwidgets.batch.tables import read_table
    from zwidgets.shapes.table_rows import filled_rows, pages_of

    if is_path(source) and os.fspath(source).lower().endswith(".csv"):
        source = read_table(source)
    elif not isinstance(source, pd.DataFrame | Measured):
        source = measure_shapes(source, order, Settings(), progress, segment=segment)
    table = source.table if isinstance(source, Measured) else source
    if missing := {"file", "page", "label", "center_row", "center_column", "pixels"} - {*table}:
        raise ValueError(
            f"the table has no column {min(missing)}, so its objects cannot be found again; pass "
            "a table of measure_files, or masks"
        )
    errors = table.get("error", pd.Series("", table.index)).fillna("")
    specimens, failed = table[errors == ""], np.flatnonzero(has_failed({"error": errors}))
    example = f"; {table['file'].iloc[failed[0]]}: {errors.iloc[failed[0]]}" if len(failed) else ""
    if specimens.empty:
        raise ValueError(f"the table holds no object{example}")
    if example:
        warnings.warn(f"{len(failed)} pictures have no shapes{example}", stacklevel=4)
    if not specimens.index.is_unique:  # as after pd.concat
        specimens = specimens.reset_index(drop=True)
    if directions is None and "direction_degrees" in specimens:
        directions = np.radians(specimens["direction_degrees"].to_numpy(float, na_value=np.nan))
    directions = _checked(directions, len(specimens))
    if isinstance(source, Measured):
        return Sample(join(source.described), specimens, directions)

    def describe_page(rows: Any) -> Described:
        return _described(iter(filled_rows(specimens.iloc[rows], segment)), order)

    pages, parts, step = pages_of(specimens), [], 4 * get_num_threads()
    with reporting(progress, "picture") as report:
        for first in range(0, len(pages), step):
            parts += thread_map(describe_page, pages[first : first + step])
            report(len(parts), len(pages))
    places = np.argsort(np.concatenate(pages))
    return Sample(Described._make(part[places] for part in join(parts)), specimens, directions)


def _checked(directions: Any, count: int) -> Floats:
    angles = check_real(np.nan if directions is None else directions, "directions").astype(float)
    if angles.shape not in ((), (count,)) or np.isinf(angles).any():
        raise ValueError(
            f"directions must be one angle in radians, or one for each of the {count} shapes with "
            f"NaN for none; got {angles if angles.size == 1 else f'{angles.size} values'}"
        )
    return np.broadcast_to(angles, count)
