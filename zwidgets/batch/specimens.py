"""From a row of a table back to the picture and the object that it measured."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.batch.segmentation import segment_objects
from zwidgets.checks import Floats
from zwidgets.io import open_image, read_image
from zwidgets.objects.regions import Regions, check_labels, find_regions

Row = Mapping[str, Any] | Any  # a row of a table: a Series will do


def region_of(row: Row, regions: Regions) -> Regions:
    """The one object that a row measured, known by its size and centre."""
    center = row["center_row"], row["center_column"]
    distances = np.abs(regions.centroids() - center).max(axis=1)
    matches = np.flatnonzero((regions.areas() == row["pixels"]) & (distances < 0.51))
    if not len(matches):
        raise ValueError(
            f"no object of {row['pixels']} pixels lies at row {center[0]:g}, column {center[1]:g}; "
            "pass the labels or files that the table was measured from"
        )
    index = matches[np.lexsort((distances[matches], regions.labels[matches] != row["label"]))[0]]
    return regions[index : index + 1]


def check_measured(row: Row) -> None:
    if getattr(row, "ndim", 1) != 1:
        raise TypeError("row must be one row of a table, such as table.iloc[0]")
    if isinstance(error := row.get("error"), str) and error:
        raise ValueError(f"the row holds no measurements: {error}")


def read_specimen(row: Row) -> tuple[Floats, NDArray[np.int32]]:
    """Read the page behind a row of `measure_files` again, and find its objects as then.

    Returns
    -------
    picture, labels
        The grey picture, and labels that `with_axis` and `with_runner_up` take for any row of
        that page. They may hold specks that the table left out, and be numbered otherwise.
    """
    check_measured(row)
    picture = read_image(row["file"], page=int(row["page"]))
    if not row["mask"]:
        return picture, segment_objects(picture, min_area=1)
    with open_image(row["mask"]) as masks:
        labels = masks.labels(int(row["page"]) if len(masks) > 1 else 0)
    return picture, find_regions(check_labels(labels)).painted()
