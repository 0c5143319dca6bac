"""What surrounds the objects and is none of them: scanner edges, frames, rims and sheets."""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from zwidgets.checks import Booleans
from zwidgets.kernels.flooding import depths
from zwidgets.objects.forms import border_of, components, form_of_largest, narrowed, spanned, widened
from zwidgets.objects.ground import Contrast
from zwidgets.objects.overview import quantile

# Shares of the picture's side:
_EDGE_DEPTH = 0.1  # a scanner's edge reaches no farther in, unless it runs along a whole side
_WIDE_EDGE_DEPTH = 0.25
_LEAST_EDGE = 0.15
# Shares of its area:
_LEAST_FRAME = 0.08
_LEAST_SHEET = 0.25
_SLIVER = 6  # times as long as it is deep


def without_surroundings(mask: Booleans) -> Booleans:
    """Without the strips along the border, and the frames and rims around other things.

    An object that touches one of them is cut free.
    """
    kept = mask.copy()
    for side in (kept, kept[::-1], kept.T, kept.T[::-1]):
        _clear_top_edge(side)
    beside_edge = widened(mask & ~kept)
    labels, _ = components(kept)
    on_border = set(border_of(labels).tolist())
    for label, box in enumerate(ndimage.find_objects(labels), 1):
        is_large = labels[box].size > _LEAST_FRAME * mask.size
        reaches = _reaches_from_border(box, mask.shape)
        if not (is_large or reaches or label in on_border):
            continue
        part = labels[box] == label
        if reaches and _is_remnant(part, reaches, beside_edge[box]):
            kept[box] &= ~part
        elif is_large or label in on_border:
            _clear_frames(kept[box], part, is_large, _border_crossings(labels, label) > 1)
    return kept


def _reaches_from_border(box: tuple[slice, slice], shape: tuple[int, ...]) -> list[int]:
    """How far in a box reaches from each side that it lies along, within an edge's depth."""
    return [
        reach
        for span, size in zip(box, shape, strict=True)
        for gap, reach in ((span.start, span.stop), (size - span.stop, size - span.start))
        if gap <= size // 100 and reach <= _EDGE_DEPTH * size
    ]


def _is_remnant(part: Booleans, reaches: list[int], beside_edge: Booleans) -> bool:
    """Whether something on the border is a sliver, a wedge in a corner, or left from an edge."""
    is_wedge = len(reaches) > 1 and part.mean() < 0.7
    return bool(max(part.shape) > _SLIVER * min(reaches) or is_wedge or beside_edge[part].any())


def _border_crossings(labels: NDArray[np.int32], label: int) -> int:
    is_own = border_of(labels) == label
    return int(np.count_nonzero(is_own & ~np.roll(is_own, 1)))


def _clear_top_edge(mask: Booleans) -> None:
    """Clear a long strip with a straight inner side. It may be tilted, or just off the border."""
    rows, width = mask.shape
    reaching = mask[: 1 + rows // 50].any(axis=0)
    if min(mask.shape) < 32 or np.count_nonzero(reaching) < _LEAST_EDGE * width:
        return
    top = mask[: round(_WIDE_EDGE_DEPTH * rows)]
    down = np.arange(len(top))[:, None]
    is_past = ~top & (down > top.argmax(axis=0))
    columns = np.flatnonzero(reaching & is_past.any(axis=0))
    if len(columns) < _LEAST_EDGE * width:
        return
    # A line through the ends of the first runs down, by the median of slopes between far pairs.
    ends, half = is_past.argmax(axis=0)[columns], len(columns) // 2
    tilt = quantile((ends[-half:] - ends[:half]) / (columns[-half:] - columns[:half]), 0.5)
    line, slack = tilt * np.arange(width) + quantile(ends - tilt * columns, 0.5), 1.5 + rows / 250
    on_line = columns[np.abs(ends - line[columns]) <= slack]
    # A row of objects can end on one line too, but it has gaps.
    gaps = np.flatnonzero(np.diff(on_line, prepend=-width, append=2 * width) > 1 + width // 100)
    is_long = np.diff(gaps).max(initial=0) >= _LEAST_EDGE * width
    is_narrow = line[on_line].max(initial=0) <= _EDGE_DEPTH * rows
    if is_long and (is_narrow or reaching.mean() > 0.95):
        top[down < line + slack] = False


def _clear_frames(mask: Booleans, part: Booleans, is_large: bool, leaves_picture: bool) -> None:
    """Clear `part` from the mask as far as it is thin, regular rings around something, or an arc
    of one that leaves the picture at both ends."""
    area = np.count_nonzero(part)
    if area > 0.5 * part.size or not (is_large or leaves_picture):
        return
    whole = spanned(part)
    if area > 0.6 * np.count_nonzero(whole):
        return
    depth = depths(whole).astype(np.intp)
    reach = max(4, depth.max() // 4)
    if leaves_picture and depth[part].max() <= reach:
        mask &= ~part
        return
    cover = np.bincount(depth[mask], minlength=depth.max() + 1) / np.bincount(depth.ravel()).clip(1)
    is_ring = cover[1:4].max(initial=0) > 0.6 and (cover[reach : 2 * reach] < 0.5).any()
    if is_large and is_ring and _is_regular(whole):
        inside = mask & (depth > np.flatnonzero(cover[:reach] > 0.6).max(initial=0) + 2)
        if narrowed(inside).any():
            mask &= ~whole | inside


def _is_regular(whole: Booleans) -> bool:
    form = form_of_largest(whole)
    return bool(form.rectangular > 0.9 or form.elliptical > 0.995)


def sheet_in(mask: Booleans) -> Booleans | None:
    """The largest thing in the mask less its edge, if it has a sheet's or a dish's size and form."""
    if np.count_nonzero(mask) < 0.6 * _LEAST_SHEET * mask.size or min(mask.shape) < 32:
        return None
    labels, _ = components(mask)
    whole = spanned(labels == np.bincount(labels[mask]).argmax())
    if np.count_nonzero(whole) < _LEAST_SHEET * mask.size or not _is_regular(whole):
        return None
    return narrowed(whole, 2 + min(mask.shape) // 100)


def lie_on_sheet(things: Booleans, sheet: Booleans, around: Contrast, on: Contrast) -> bool:
    """Whether `things` are objects on a sheet, and not marks on a specimen of regular form.

    The sheet must be plain. One thing will do on white paper, and three in a white or clear dish.
    Coloured card must be a rectangle, with many things or large ones.
    """
    share = np.count_nonzero(things) / np.count_nonzero(sheet)
    plain = on.is_ground[sheet[:: on.cell, :: on.cell]].mean()
    boldness = quantile(on.distance[things], 0.5)
    if not 0.002 < share < 0.6 or plain < 0.7 - 2 * share or boldness < 10 * on.scatter:
        return False
    colour, table = (c.ground_colours[:, c.is_ground].mean(axis=1) for c in (on, around))
    is_white = colour.min() > max(table.mean(), 0.75 * colour.max())
    is_clear = quantile(around.distance[sheet], 0.5) < boldness / 2
    count = components(narrowed(things))[1]
    if (is_white or is_clear) and count >= 3:
        return True
    is_rectangle = form_of_largest(sheet).rectangular > 0.9
    return bool(is_rectangle and (is_white or share > 0.08 or count >= 8))
