"""The objects of a label image as runs of pixels, which cost in proportion to their outlines."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Floats, Integers, Shape
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.objects.run_sets import gather_runs, paint_runs
from zwidgets.objects.masks import Numbered, number_labels, number_objects
from zwidgets.objects.runs import connect, scan

_GROUP_PIXELS = 1 << 19  # objects are measured in groups whose boxes add up to about this
_MOST_BOX_PIXELS = 10**10
_MOST_MOMENTS = 10**8


@dataclass(frozen=True, eq=False)
class Regions:
    """Objects in rising order of label. `run_measures` describes runs, starts and boxes.

    `doubts` holds, for each reason why an outline may be wrong, which objects it applies to.
    `aspect` is a pixel's height over its width. Positions count pixels, distances pixel widths,
    and angles are those of the true shape.
    """

    shape: Shape
    labels: NDArray[np.int64]
    runs: Integers
    starts: Integers
    boxes: Integers
    doubts: dict[str, Booleans] = field(default_factory=dict)
    aspect: float = 1.0

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, part: slice) -> "Regions":
        first, stop, _ = part.indices(len(self))
        starts = self.starts[first : stop + 1]
        runs = self.runs[starts[0] : starts[-1]]
        starts = as_input(starts - starts[0], np.intp)
        doubts = {reason: flags[part] for reason, flags in self.doubts.items()}
        labels, boxes = self.labels[part], self.boxes[part]
        return Regions(self.shape, labels, runs, starts, boxes, doubts, self.aspect)

    def chosen(self, kept: NDArray[np.bool_]) -> "Regions":
        """The objects where `kept` is True."""
        if kept.all():
            return self
        counts = self.run_counts()
        starts = np.zeros(np.count_nonzero(kept) + 1, np.intp)
        np.add.accumulate(counts[kept], out=starts[1:])
        arrays = self.runs.compress(kept.repeat(counts), 0), starts, self.boxes.compress(kept, 0)
        runs, starts, boxes = (as_input(array, np.intp) for array in arrays)
        doubts = {reason: flags[kept] for reason, flags in self.doubts.items()}
        return Regions(self.shape, self.labels[kept], runs, starts, boxes, doubts, self.aspect)

    def renumbered(self) -> "Regions":
        labels = np.arange(1, len(self) + 1)
        return Regions(
            self.shape, labels, self.runs, self.starts, self.boxes, self.doubts, self.aspect
        )

    def painted(self) -> NDArray[np.int32]:
        """A label image."""
        return self._painted_with(np.int64 if len(self) and self.labels[-1] >= 2**31 else np.int32)

    def mask(self) -> Booleans:
        """True on the objects."""
        return self._painted_with(bool)

    def _painted_with(self, dtype: Any) -> NDArray[Any]:
        image, values = np.zeros(self.shape, dtype), self.labels.repeat(self.run_counts())
        paint_runs(self.runs, as_input(values, np.intp), 0, 0, 1, image)
        return image

    def run_counts(self) -> Integers:
        return self.starts[1:] - self.starts[:-1]

    def groups(self, order: int) -> list[slice]:
        """Pieces of work for threads. They depend on the objects alone."""
        count = (order + 1) * (order + 2) // 2
        if len(self) * count > _MOST_MOMENTS:
            raise ValueError(
                f"order {order} for {len(self)} objects is past the limit of "
                f"{_MOST_MOMENTS:.0e} moments; lower the order or measure fewer objects at once"
            )
        work = np.cumsum(box_areas(self.boxes) + count) // _GROUP_PIXELS
        cuts = [0, *(np.flatnonzero(np.diff(work)) + 1).tolist(), len(self)]
        return list(map(slice, cuts[:-1], cuts[1:]))

    def areas(self) -> Integers:
        """Pixels per object."""
        return np.add.reduceat(self.runs[:, 2] - self.runs[:, 1], self.starts[:-1])

    def centroids(self) -> Floats:
        """(objects, 2): row and column."""
        row, first, stop = self.runs.T
        twice = np.array([2 * row, first + stop - 1]) * (stop - first)
        return (np.add.reduceat(twice, self.starts[:-1], axis=1) / (2 * self.areas())).T

    def discs_about(self, centers: Floats) -> Floats:
        """(objects, 3): `centers` and the radii that just cover every corner of every pixel."""
        row, first, stop = self.runs.T
        center_row, center_column = centers.repeat(self.run_counts(), axis=0).T
        down = (np.abs(row - center_row) + 0.5) * self.aspect
        across = np.maximum(center_column - first, stop - 1 - center_column) + 0.5
        radii = np.sqrt(np.maximum.reduceat(down * down + across * across, self.starts[:-1]))
        return np.column_stack([centers, radii])

    def touch_border(self) -> NDArray[np.bool_]:
        return ((self.boxes[:, :2] == 0) | (self.boxes[:, 2:] == self.shape)).any(axis=1)


def find_regions(labels: NDArray[Any]) -> Regions:
    """The objects of a checked mask, soft mask, class image or label image; see `masks`.

    Masks and classes are split into their 8-connected parts, numbered from 1 in reading order.
    """
    return _collect(number_objects(labels), labels.shape)


def label_regions(labels: NDArray[Any]) -> Regions:
    """The objects of an array known to hold labels. Only a boolean or white mask is split."""
    return _collect(number_labels(labels), labels.shape)


def enclosed_regions(mask: Booleans) -> Regions:
    """The holes of a mask: the 4-connected parts of the rest that do not reach the border."""
    runs, _ = scan(~mask)
    rest = _collect(Numbered(runs, connect(runs, diagonal=False), {}), mask.shape)
    return rest.chosen(~rest.touch_border())


def _collect(numbered: Numbered, shape: tuple[int, ...]) -> Regions:
    runs, values, doubted = numbered
    # Sorting many 16-bit keys takes linear time.
    keys = values.astype(np.uint16) if len(values) > 999 and values.max() < 2**16 else values
    labels, *arrays, covered = gather_runs(
        as_input(runs, np.intp), as_input(values, np.intp), keys.argsort(kind="stable")
    )
    if covered > _MOST_BOX_PIXELS:
        raise ValueError(
            f"labels has {len(labels)} objects scattered across the picture, as the grey levels of "
            "a photograph would be; segment it first"
        )
    runs, starts, boxes = (as_input(array, np.intp) for array in arrays)
    doubts = {reason: np.isin(labels, some) for reason, some in doubted.items() if len(some)}
    return Regions((shape[0], shape[1]), labels, runs, starts, boxes, doubts)


def box_areas(boxes: Integers) -> Integers:
    return (boxes[:, 2] - boxes[:, 0]) * (boxes[:, 3] - boxes[:, 1])
