"""The pictures and outlines behind a table's rows. The latest are kept, since reading is slow."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.batch.channel_choice import COLORS
from zwidgets.batch.overlays import black_and_white
from zwidgets.batch.specimens import read_compact_picture, read_regions
from zwidgets.checks import Floats
from zwidgets.io import reduce_image
from zwidgets.objects.regions import Regions
from zwidgets.widgets.core.cache import Recent

THUMBNAIL_SIDE = 192
WHOLE_SIDE = 1100  # of the copy that is shown, painted on and taught from

# A page in the depth of its file, the value of 1 in that, and the black and white to show it with.
_Shown = tuple[NDArray[Any], float, tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Cutout:
    """A reduced copy of a picture, or of a part of it.

    Attributes
    ----------
    corner
        (x, y) of its first pixel in the picture.
    scale
        How many of its pixels make one of the picture's, across and down.
    """

    values: Floats
    limits: tuple[float, float]
    corner: tuple[int, int]
    scale: tuple[float, float]

    def points(self, points: Any) -> Floats:
        """(x, y) in the picture, as (x, y) in the copy."""
        return (np.subtract(points, self.corner) + 0.5) * self.scale - 0.5

    def place(self, row: int, column: int) -> str:
        x, y = (np.add((column, row), 0.5) / self.scale).astype(int) + self.corner
        return f"row {y}, column {x}"


class RowPictures:
    """Reads and caches the pictures and objects for rows of `measure_files`."""

    def __init__(self) -> None:
        self._full: Recent[_Shown] = Recent(1)  # one may be hundreds of megabytes
        self._whole: Recent[Cutout] = Recent(2)
        self._thumbnails: Recent[Cutout] = Recent(36)
        self._regions: Recent[Regions] = Recent(64)

    def whole(self, row: Any) -> Cutout:
        def reduced() -> Cutout:
            picture, unit, limits = self._picture(row)
            values = reduce_image(picture, WHOLE_SIDE) / unit
            down, across = np.divide(values.shape[:2], picture.shape[:2]).tolist()
            return Cutout(values, limits, (0, 0), (across, down))

        return self._whole.get(_page(row), reduced)

    def thumbnail(self, row: Any) -> Cutout:
        """A square about the row's object."""
        reach = math.ceil(1.12 * row["radius"]) + 1
        top, left = round(row["center_row"]) - reach, round(row["center_column"]) - reach
        side = 2 * reach + 1

        def cut() -> Cutout:
            picture, unit, limits = self._picture(row)
            inside = picture[max(top, 0) : top + side, max(left, 0) : left + side]
            if not inside.size:
                raise ValueError("the picture has changed since it was measured")
            before = max(-top, 0), max(-left, 0)
            margins = [(b, side - b - n) for b, n in zip(before, inside.shape[:2], strict=True)]
            margins += [(0, 0)] * (inside.ndim - 2)
            square = np.pad(inside / unit, margins, constant_values=np.nan)
            values = reduce_image(square, THUMBNAIL_SIDE)
            scale = len(values) / side
            return Cutout(values, limits, (left, top), (scale, scale))

        return self._thumbnails.get((*_page(row), top, left, side), cut)

    def regions(self, row: Any, segment: Any) -> Regions:
        """The objects on the row's page, found again as they were for the table."""
        return self._regions.get(
            (*_page(row), row["mask"], row.get("settings"), segment),
            lambda: read_regions(row, segment),
        )

    def _picture(self, row: Any) -> _Shown:
        """The row's page. If objects were found in one channel, only that, for strokes to teach."""
        channel = row.get("objects_channel")

        def read() -> _Shown:
            picture, unit = read_compact_picture(row)
            if picture.ndim == 3 and channel in COLORS:
                picture = picture[..., COLORS.index(channel)]
            return picture, unit, black_and_white(picture, unit)

        return self._full.get((*_page(row), str(channel)), read)


def _page(row: Any) -> tuple[str, ...]:
    return tuple(str(row.get(name)) for name in ("file", "page", "working_folder"))
