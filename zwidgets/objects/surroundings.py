"""What surrounds the objects and is none of them: scanner edges, frames, rims and sheets."""

import numpy as np
from scipy import ndimage

from zwidgets.checks import Booleans
from zwidgets.kernels.flooding import depths
from zwidgets.objects.forms import components, form_of_largest, narrowed, spanned, widened
from zwidgets.objects.ground import Contrast
from zwidgets.objects.overview import quantile

_EDGE_DEPTH = 0.1  # of the picture: a scanner's edge reaches no farther in
_SLIVER = 6  # times as long as it is deep
_LEAST_FRAME = 0.08  # of the picture's area
_LEAST_SHEET = 0.25


def without_surroundings(mask: Booleans) -> Booleans:
    """Without the strips along the border, and the frames and rims around other things.

    An object that touches one of them is cut free.
    """
    kept = mask.copy()
    for side in (kept, kept[::-1], kept.T, kept.T[::-1]):
        _clear_top_edge(side)
    beside_edge = widened(mask & ~kept)
    labels, _ = components(kept)
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        if labels[box].size > _LEAST_FRAME * mask.size:
            _clear_frames(kept[box], labels[box] == label)
        elif reaches := _reaches_from_border(box, mask.shape):
            part = labels[box] == label
            is_sliver = max(part.shape) > _SLIVER * min(reaches)
            is_corner = len(reaches) > 1 and part.mean() < 0.7  # a wedge, not an object cut short
            if is_sliver or is_corner or beside_edge[box][part].any():
                kept[box] &= ~part
    return kept


def _reaches_from_border(box: tuple[slice, slice], shape: tuple[int, ...]) -> list[int]:
    """How far in a box reaches from each side that it lies along, within an edge's depth."""
    return [
        reach
        for span, size in zip(box, shape, strict=True)
        for gap, reach in ((span.start, span.stop), (size - span.stop, size - span.start))
        if gap <= size // 100 and reach <= _EDGE_DEPTH * size
    ]


def _clear_top_edge(mask: Booleans) -> None:
    """Clear a long strip with a straight inner side. It may be a wedge, or lie just off the border."""
    top = mask[: max(3, round(_EDGE_DEPTH * len(mask)))]
    width = top.shape[1]
    if min(mask.shape) < 32 or np.count_nonzero(top.any(axis=0)) < 0.3 * width:
        return
    # Where the first run down each column ends, if it does so within the strip.
    starts = top.argmax(axis=0)
    is_past = ~top & (np.arange(len(top))[:, None] > starts)
    columns = np.flatnonzero(top.any(axis=0) & is_past.any(axis=0) & (starts <= len(top) // 5))
    if len(columns) < 0.3 * width:
        return
    ends, half = is_past.argmax(axis=0)[columns], len(columns) // 2
    tilt = quantile(
        (ends[half : 2 * half] - ends[:half]) / (columns[half:][:half] - columns[:half]), 0.5
    )
    line = tilt * np.arange(width) + quantile(ends - tilt * columns, 0.5)
    slack = 1.5 + len(top) / 25
    on_line = columns[np.abs(ends - line[columns]) <= slack]
    # A row of objects can end on one line too, but it has gaps.
    gaps = np.flatnonzero(np.diff(on_line, prepend=-width, append=2 * width) > 1 + width // 100)
    if np.diff(gaps).max(initial=0) >= 0.2 * width:
        top[np.arange(len(top))[:, None] < line + slack] = False


def _clear_frames(mask: Booleans, part: Booleans) -> None:
    """Clear `part` from the mask as far as it is thin, regular rings around something."""
    area = np.count_nonzero(part)
    if area > 0.5 * part.size:
        return
    whole = spanned(part)
    if area > 0.6 * np.count_nonzero(whole) or not _is_regular(whole):
        return
    depth = depths(whole).astype(np.intp)
    cover = np.bincount(depth[mask], minlength=depth.max() + 1) / np.bincount(depth.ravel()).clip(1)
    reach = max(4, len(cover) // 4)
    if cover[1:4].max(initial=0) < 0.6 or (cover[reach : 2 * reach] > 0.5).all():
        return
    thickness = np.flatnonzero(cover[:reach] > 0.6).max(initial=0) + 2
    inside = mask & (depth > thickness)
    if narrowed(inside).any():
        mask &= ~whole | inside


def _is_regular(whole: Booleans) -> bool:
    form = form_of_largest(whole)
    return bool(form.rectangular > 0.9 or form.elliptical > 0.995)


def sheet_in(mask: Booleans) -> Booleans | None:
    """The largest thing in the mask less its edge, if it is large and regular like a sheet or a dish."""
    if np.count_nonzero(mask) < 0.6 * _LEAST_SHEET * mask.size or min(mask.shape) < 32:
        return None
    labels, _ = components(mask)
    whole = spanned(labels == np.bincount(labels[mask]).argmax())
    if np.count_nonzero(whole) < _LEAST_SHEET * mask.size or not _is_regular(whole):
        return None
    return narrowed(whole, 2 + min(mask.shape) // 100)


def lie_on_sheet(things: Booleans, sheet: Booleans, around: Contrast, on: Contrast) -> bool:
    """Whether `things` are objects on a sheet, and not marks on a specimen of regular form.

    The sheet must be plain. If it is white, as paper is, one thing will do; else it takes a
    rectangle with many things or large ones.
    """
    inside = sheet[:: on.cell, :: on.cell]
    share = np.count_nonzero(things) / np.count_nonzero(sheet)
    if share < 0.002 or on.is_ground[inside].mean() < 0.7 - 2 * share or share > 0.6:
        return False
    if quantile(on.distance[things], 0.5) < 10 * on.scatter:
        return False
    colour, table = (c.ground_colours[:, c.is_ground].mean(axis=1) for c in (on, around))
    is_white = colour.min() > max(table.mean(), 0.75 * colour.max())
    count = components(narrowed(things))[1]
    if form_of_largest(sheet).rectangular > 0.9:
        return bool(is_white or share > 0.08 or count >= 8)
    return bool(is_white and count >= 3)
