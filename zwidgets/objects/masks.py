"""What an array of the user's means: a mask, a soft-edged mask, classes of pixels, or labels."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Integers
from zwidgets.objects.runs import connect, scan

WHITES = (255, 65535)
IN_PIECES, UNSURE_BACKGROUND = "label in several pieces", "unsure which class is background"

_MOST_CLASSES = 8
_MOST_PIECES = 4  # of one object; a value with more is a class
_SIZEABLE = 0.05  # of a value's largest piece; smaller ones are stray specks
_LEAST_PIECE = 9  # pixels
_BRIGHT = 100  # a value from here to 255 may be a painted grey, not a label
_CLOSE = 0.4  # the share of their common box that the pieces of one object fill
_LOCAL = 0.5  # the share of the picture that this box covers at most, if they are many
_CLEAR_BORDER = 2 / 3  # the share of the border that marks a background
_FEWEST_GREYS = 64  # the lowest top value of a soft mask in whole numbers
_EXTREME = 0.1  # of a soft mask's range, at either end
_OVERSHOOT = 0.25  # of a mask that was resized with a cubic filter
_LEAST_PEAK = 0.6  # of a map of probabilities
_MOTTLED = 4  # pieces per value
_PROBES = 256


class Numbered(NamedTuple):
    """Runs in reading order, the number of each one's object, and the numbers in doubt."""

    runs: Integers
    numbers: NDArray[np.int64]
    doubts: dict[str, NDArray[np.int64]]


def number_objects(image: NDArray[Any]) -> Numbered:
    """The objects that a person would see in a mask, a class image or a label image."""
    runs, values = scan(image)
    if image.dtype == bool or not len(runs):
        return Numbered(runs, connect(runs), {})
    if (middle := _soft_threshold(image, runs, values)) is not None:
        return number_objects(image >= middle)
    values = _whole_numbers(values)
    if (runs[:, 2] - runs[:, 1]).sum() == image.size and values.min() < values.max():
        return _without_zero(image, runs, values)
    return _labels_or_classes(image, runs, values)


def number_labels(image: NDArray[Any]) -> Numbered:
    """Each value is an object, unless the image is boolean or black and white."""
    runs, values = scan(image)
    if image.dtype == bool:
        return Numbered(runs, connect(runs), {})
    values = _whole_numbers(values)
    is_white = not len(values) or (values[0] in WHITES and (values == values[0]).all())
    return Numbered(runs, connect(runs) if is_white else values, {})


def _labels_or_classes(image: NDArray[Any], runs: Integers, values: NDArray[np.int64]) -> Numbered:
    """For an image whose background is 0."""
    if values[0] in (1, *WHITES) and values.min() == values.max():
        return Numbered(runs, connect(runs), {})
    if not _has_few_values(values):
        return Numbered(runs, values, {})
    pieces = connect(runs, values)
    kinds, counts = _sizeable_pieces(runs, values, pieces)
    if len(kinds) > 1:
        is_classes = _are_classes(runs, values, kinds, counts, image.size)
    else:  # a mask's objects may all be tiny
        is_deep = image.dtype.kind in "iu" and image.itemsize in (2, 4)  # no brush paints these
        is_grey = _BRIGHT <= kinds[0] <= 255 and not is_deep and not _lie_close(runs)
        is_many = pieces.max() > _MOST_PIECES and not _is_mostly_one(runs, pieces)
        is_classes = (is_grey and pieces.max() > 1) or is_many or counts[0] > _MOST_PIECES
    if is_classes:
        return Numbered(runs, pieces, {})
    return Numbered(runs, values, {IN_PIECES: kinds[counts > 1]})


def _are_classes(
    runs: Integers, values: NDArray[np.int64], kinds: NDArray[np.int64], counts: Integers, size: int
) -> bool:
    """Whether the values are classes: their pieces are far apart, unlike a label's."""
    if kinds[-1] > 255 and kinds[-1] not in WHITES:
        return False
    groups = (runs[values == kind] for kind in kinds)
    is_gathered = [_lie_close(own) and _box_area(own) < _LOCAL * size for own in groups]
    strewn = np.where(is_gathered, 1, counts)
    return bool(strewn.mean() >= _MOST_PIECES - 1 or strewn.max() > _MOST_PIECES)


def _without_zero(image: NDArray[Any], runs: Integers, values: NDArray[np.int64]) -> Numbered:
    """Classifiers and watersheds number the background too. Tissue may have none."""
    border = np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])
    candidates, lengths = np.unique(border, return_counts=True)
    is_clear = lengths.max() >= _CLEAR_BORDER * len(border)
    kept = values != candidates[lengths.argmax()]
    if _has_few_values(values):
        kinds, counts = _sizeable_pieces(runs, values, connect(runs, values))
        is_tissue = not is_clear and len(kinds) > 2
        if is_tissue and not _are_classes(runs, values, kinds, counts, image.size):
            return Numbered(runs, values, {IN_PIECES: kinds[counts > 1]})
        if counts.max() > 1 or (is_clear and len(kinds) == 2):
            pieces = connect(runs[kept], values[kept])
            doubts = {} if is_clear else {UNSURE_BACKGROUND: np.unique(pieces)}
            return Numbered(runs[kept], pieces, doubts)
    return Numbered(runs[kept], values[kept], {}) if is_clear else Numbered(runs, values, {})


def _has_few_values(values: NDArray[np.int64]) -> bool:
    sample = values[:: len(values) // _PROBES + 1]  # spares most label images a sort
    return all(len(np.unique(part)) <= _MOST_CLASSES for part in (sample, values))


def _sizeable_pieces(
    runs: Integers, values: NDArray[np.int64], pieces: NDArray[np.int64]
) -> tuple[NDArray[np.int64], Integers]:
    """The distinct values, and in how many pieces each lies, specks aside."""
    areas = _areas(runs, pieces)
    owners = np.empty(len(areas), np.int64)
    owners[pieces - 1] = values
    kinds = np.unique(owners)
    groups = (areas[owners == kind] for kind in kinds)
    counts = [(own >= max(_SIZEABLE * own.max(), _LEAST_PIECE)).sum() for own in groups]
    return kinds, np.array(counts)


def _areas(runs: Integers, pieces: NDArray[np.int64]) -> NDArray[Any]:
    return np.bincount(pieces - 1, runs[:, 2] - runs[:, 1])


def _is_mostly_one(runs: Integers, pieces: NDArray[np.int64]) -> bool:
    areas = _areas(runs, pieces)
    return bool(areas.max() >= (1 - _SIZEABLE) * areas.sum())


def _lie_close(runs: Integers) -> bool:
    return bool((runs[:, 2] - runs[:, 1]).sum() >= _CLOSE * _box_area(runs))


def _box_area(runs: Integers) -> int:
    return int((np.ptp(runs[:, 0]) + 1) * (runs[:, 2].max() - runs[:, 1].min()))


def _soft_threshold(image: NDArray[Any], runs: Integers, values: NDArray[Any]) -> float | None:
    """The value halfway up the edges of a soft mask, or None for any other image."""
    top = float(values.max())
    has_fractions = values.dtype.kind == "f" and bool((values != np.rint(values)).any())
    if has_fractions and _LEAST_PEAK <= top <= 1 + _OVERSHOOT:
        top, middle = min(top, 1.0), 0.5
    elif _FEWEST_GREYS <= top < np.inf:
        middle = top / 2
    else:
        return None
    if values.min() < -_OVERSHOOT * top * has_fractions:
        return None
    lengths = runs[:, 2] - runs[:, 1]
    if top in WHITES and not has_fractions and _is_mottled(runs, values, top, image.size):
        return middle
    between = np.flatnonzero((values > _EXTREME * top) & (values < (1 - _EXTREME) * top))
    probes = between[:: len(between) // _PROBES + 1]
    on_slope = _on_slope(image, runs[probes])
    if not has_fractions and not (
        2 * on_slope.sum() > len(probes) and _are_shades(runs, values, lengths)
    ):
        return None
    solid, upper = (lengths[values >= share * top].sum() for share in (1 - _EXTREME, 0.5))
    is_edges = 2 * lengths[probes][on_slope].sum() >= lengths[probes].sum()
    if is_edges and 2 * lengths[between].sum() < image.size and solid >= _EXTREME * upper:
        return middle
    raise ValueError(
        "labels must be whole numbers that name objects, or a mask, but it holds shades of grey "
        "like a photograph or labels that were blurred or resized; segment or threshold it first"
    )


def _is_mottled(runs: Integers, values: NDArray[Any], white: float, size: int) -> bool:
    """Black and white with crumbs of many greys, as after JPEG or after enlarging a soft mask."""
    lengths = runs[:, 2] - runs[:, 1]
    solid = lengths[values >= (1 - _EXTREME) * white].sum()
    grey = lengths[values > _EXTREME * white].sum() - solid
    if grey > min(solid, _EXTREME * size) or values.min() < 0:
        return False
    count = len(np.unique(values))
    return bool(count > _MOST_CLASSES and connect(runs, values).max() > _MOTTLED * count)


def _on_slope(image: NDArray[Any], runs: Integers) -> NDArray[np.bool_]:
    """Whether the middle of each run has both a higher and a lower neighbour."""
    row, column = runs[:, 0], (runs[:, 1] + runs[:, 2] - 1) // 2
    down, across = np.mgrid[-1:2, -1:2].reshape(2, -1, 1)
    near = image[
        (row + down).clip(0, image.shape[0] - 1), (column + across).clip(0, image.shape[1] - 1)
    ]
    own = image[row, column]
    return (near.min(axis=0) < own) & (own < near.max(axis=0))


def _are_shades(runs: Integers, values: NDArray[Any], lengths: Integers) -> bool:
    """Whether values are the greys of a soft edge. Tiny labels are one piece each, and alike."""
    count = len(np.unique(values))
    core = lengths[values == values.max()].sum()
    has_core = core * (count - 1) > 3 * (lengths.sum() - core)
    return bool(has_core or connect(runs, values).max() > 2 * count)


def _whole_numbers(values: NDArray[Any]) -> NDArray[np.int64]:
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.int64)
    if (wrong := (whole != values) | (whole < 0)).any():
        raise ValueError(
            f"labels must be whole numbers, with 0 for the background, got {values[wrong][0]}; "
            "read files with zwidgets.read_labels, or threshold the picture"
        )
    return whole
