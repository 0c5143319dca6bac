"""From a row of a table back to the picture and the object that it measured."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.arrays import white_of
from zwidgets.batch.channel_choice import COLORS, Plane
from zwidgets.batch.columns import ALL_DROPPED
from zwidgets.batch.finding import Finder, mask_page
from zwidgets.batch.fingerprints import Fingerprint, segment_digest
from zwidgets.batch.option_text import parse_options
from zwidgets.batch.pairing import match_rows
from zwidgets.batch.paths import PathLike, is_file, locate
from zwidgets.batch.segmenting import Segment, check_segment
from zwidgets.checks import Floats
from zwidgets.io import ImageFile, open_image
from zwidgets.objects.regions import Regions

Row = Mapping[str, Any] | Any  # a row of a table: a Series will do


def region_of(row: Row, regions: Regions) -> Regions:
    """The one object that a row measured."""
    rows = {name: [row[name]] for name in ("label", "center_row", "center_column", "pixels")}
    if _is_version_1(row) and not _text(row, "mask"):
        rows["table_version"] = [1]
    if (index := match_rows(regions, rows)[0]) < 0:
        raise ValueError(
            f"no object of {row['pixels']} pixels lies at row {row['center_row']:g}, column "
            f"{row['center_column']:g}; pass the labels or files that the table was measured from"
        )
    return regions[index : index + 1]


def check_measured(row: Row) -> None:
    _check_row(row)
    if error := _text(row, "error"):
        raise ValueError(f"the row holds no measurements: {error}")


def read_specimen(
    row: Row, *, segment: Segment | PathLike | None = None
) -> tuple[Floats, NDArray[np.int32]]:
    """Read the page behind a row of `measure_files` again, and find its objects as then.

    Parameters
    ----------
    row
        From `measure_files` or `read_table`.
    segment
        What the run had as `segment`, unless that was a recipe's file, which the row names.

    Returns
    -------
    picture, labels
        The grey picture or channel, and labels that `with_axis` and `with_runner_up` take for any
        row of that page. They may hold objects that the table left out, and be numbered otherwise.
    """
    _check_row(row)
    if _text(row, "error") != ALL_DROPPED:
        check_measured(row)
    with open_image(_path(row, "file")) as file:
        plane = _plane(row, file)
        regions = _regions(row, file, plane, segment)
        return np.require(plane.grey(file), requirements="W"), regions.painted()


def read_regions(row: Row, segment: Segment | PathLike | None) -> Regions:
    """The objects of `read_specimen` as runs, without the picture."""
    with open_image(_path(row, "file")) as file:
        return _regions(row, file, _plane(row, file), segment)


def _regions(
    row: Row, file: ImageFile, plane: Plane, segment: Segment | PathLike | None
) -> Regions:
    if not _text(row, "mask"):
        return _finder(row, segment).in_picture(file, plane)
    field = int(row["field_of_view"]) if "field_of_view" in row else None
    with open_image(_path(row, "mask")) as masks:
        return Finder().in_mask(masks, mask_page(masks, file, plane.page, field))


def read_picture(row: Row) -> Floats:
    """The page behind a row of `measure_files`, for display. A row that failed will do.

    Returns
    -------
    ndarray
        As from `read_image`: (rows, columns, 3) if the page has colour, else (rows, columns).
    """
    _check_row(row)
    with open_image(_path(row, "file")) as file:
        page = int(row["page"])
        return file.image(page, color=file.is_color(page))


def read_compact_picture(row: Row) -> tuple[NDArray[Any], float]:
    """`read_picture` in the file's own depth, unless it has alpha; and the value of its white."""
    with open_image(_path(row, "file")) as file:
        samples = file.samples(int(row["page"]))
    if samples.shape[2] in (2, 4):
        return read_picture(row), 1.0
    return samples if samples.shape[2] == 3 else samples[..., 0], white_of(samples.dtype)


def _check_row(row: Row) -> None:
    if getattr(row, "ndim", 1) != 1:
        raise TypeError("row must be one row of a table, such as table.iloc[0]")


def _text(row: Row, name: str) -> str:
    """pandas reads an empty cell as NaN."""
    return value if isinstance(value := row.get(name), str) else ""


def _is_version_1(row: Row) -> bool:
    return "settings" in row and row.get("table_version", 1) == 1


def _path(row: Row, column: str) -> Path:
    if column not in row:
        raise ValueError(f"the row names no {column}; it must come from measure_files")
    return locate(row[column], _text(row, "working_folder"))


def _plane(row: Row, file: ImageFile) -> Plane:
    page, name = int(row["page"]), _text(row, "objects_channel")
    return Plane(page, COLORS.index(name) if name in COLORS and file.is_color(page) else None)


def _finder(row: Row, segment: Segment | PathLike | None) -> Finder:
    options = parse_options(_text(row, "settings"))
    if segment is not None:
        chosen = check_segment(segment)
    elif _text(row, "recipe_file") and is_file(path := _path(row, "recipe_file")):
        chosen = check_segment(path)
        if Fingerprint.parse(row.get("fingerprint")).segment not in ("", segment_digest(chosen)):
            raise ValueError(
                f"{row['recipe_file']} has changed since {row['file']} was measured; resume the "
                "run, or pass the earlier recipe as segment="
            )
    elif "segment" in options:
        name = _text(row, "recipe_file")
        kind = f"{name}, which is missing" if name else f"a {options['segment']} that has no file"
        raise ValueError(f"{row['file']} was measured with {kind}; pass it as segment=")
    else:
        chosen = None
    if _is_version_1(row):
        return Finder(chosen, min_area=1)
    min_area = int(options["min_area"]) if "min_area" in options else None
    return Finder(chosen, min_area, "largest" in options)
