"""What surrounds the objects and is none of them: scanner edges, frames, rims and sheets."""

import numpy as np

from zwidgets.checks import Booleans, Floats
from zwidgets.kernels.objects.flooding import depths
from zwidgets.objects.ground import Contrast
from zwidgets.objects.morphology import Box, Parts, border_of, narrowed, spanned, widened
from zwidgets.objects.overview import quantile
from zwidgets.objects.probes import means_inside
from zwidgets.objects.regions import Regions, box_areas, enclosed_regions

# Shares of the picture's side:
_EDGE_DEPTH = 0.1  # a scanner's edge reaches no farther in, unless it runs along a whole side
_WIDE_EDGE_DEPTH = 0.25
_LEAST_EDGE = 0.15
# Shares of its area:
_LEAST_FRAME = 0.08
_LEAST_SHEET = 0.25
_SPARSE = 0.6  # a frame is less convex
_CLOSED = 0.92  # of a frame's outline
_SLIVER = 6  # times as long as it is deep


def without_surroundings(parts: Parts) -> Parts:
    """Without the strips along the border, and the frames and rims around other things.

    An object that touches one of them is cut free.
    """
    parts = _without_edges(parts)
    regions, forms, kept = parts.regions, parts.forms, parts.mask.copy()
    is_sparse, on_border = (forms.convex < _SPARSE) & (forms.area > 8), regions.touch_border()
    is_large = box_areas(regions.boxes) > _LEAST_FRAME * kept.size
    for index, box, part in parts.each(is_sparse & (is_large | on_border)):
        leaves_picture = on_border[index] and _border_crossings(part, box, kept.shape) > 1
        _clear_frames(kept[box], part, is_large[index], on_border[index], leaves_picture)
    return parts.changed_to(kept)


def may_be_surroundings(part: Parts) -> bool:
    """Whether a single part runs along the border, or is a sheet or a frame."""
    (rows, columns), (top, left, bottom, right) = part.mask.shape, part.regions.boxes[0].tolist()
    gaps = top, rows - bottom, left, columns - right
    for gap, side in zip(gaps, _turned(part.mask), strict=True):
        if gap <= len(side) // 50 and _reaching_top(side) is not None:
            return True
    is_sparse = part.forms.convex[0] < _SPARSE
    return sheet_in(part) is not None or (is_sparse and without_surroundings(part) is not part)


def _without_edges(parts: Parts) -> Parts:
    kept = parts.mask.copy()
    for side in _turned(kept):
        _clear_top_edge(side)
    if (rest := parts.changed_to(kept)) is parts:
        return parts
    # Where a strip is not quite straight, bits of it remain.
    was_joined = means_inside(rest.regions, widened(parts.mask & ~kept, 2)) > 0
    is_bit = was_joined & np.isfinite(_reaches(rest.regions, _EDGE_DEPTH)).any(axis=1)
    return Parts.of(rest.regions.chosen(~is_bit)) if is_bit.any() else rest


def are_slivers(regions: Regions) -> Booleans:
    """True for what lies flat along the border, or is a wedge in a corner."""
    reaches, sides = _reaches(regions, _EDGE_DEPTH), regions.boxes[:, 2:] - regions.boxes[:, :2]
    is_wedge = (np.isfinite(reaches).sum(axis=1) > 1) & (regions.areas() < 0.7 * sides.prod(axis=1))
    return is_wedge | (sides.max(axis=1) > _SLIVER * reaches.min(axis=1))


def _reaches(regions: Regions, most: float) -> Floats:
    """(objects, 4): how far in each reaches from a side, if it starts at that side and keeps within
    the share `most` of the picture; else infinity."""
    sizes = np.tile(regions.shape, 2)
    starts, stops = regions.boxes[:, :2], regions.boxes[:, 2:]
    gaps, reaches = np.hstack([starts, sizes[:2] - stops]), np.hstack([stops, sizes[:2] - starts])
    return np.where((gaps <= sizes // 50) & (reaches <= most * sizes), reaches, np.inf)


def _border_crossings(part: Booleans, box: Box, shape: tuple[int, ...]) -> int:
    is_own = np.zeros(shape, bool)
    is_own[box] = part
    is_own = border_of(is_own)
    return int(np.count_nonzero(is_own & ~np.roll(is_own, 1)))


def _turned(mask: Booleans) -> tuple[Booleans, ...]:
    """Views with the top, bottom, left and right side up."""
    return mask, mask[::-1], mask.T, mask.T[::-1]


def _reaching_top(mask: Booleans) -> Booleans | None:
    """The columns in which the mask comes near the top, if they are enough for an edge."""
    reaching = np.logical_or.reduce(mask[: 1 + len(mask) // 50])
    return reaching if np.count_nonzero(reaching) >= _LEAST_EDGE * len(reaching) else None


def _clear_top_edge(mask: Booleans) -> None:
    """Clear a long strip with a straight inner side. It may be tilted, or just off the border."""
    rows, width = mask.shape
    if min(mask.shape) < 32 or (reaching := _reaching_top(mask)) is None:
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


def _clear_frames(
    mask: Booleans, part: Booleans, is_large: bool, on_border: bool, leaves_picture: bool
) -> None:
    """Clear `part` from the mask as far as it is thin, regular rings around something, or an arc
    of one that leaves the picture at both ends."""
    area = np.count_nonzero(part)
    if not (is_large or leaves_picture):
        return
    whole = spanned(part)
    if area > 0.6 * np.count_nonzero(whole):
        return
    depth = depths(np.ascontiguousarray(whole)).astype(np.intp)
    reach = max(4, depth.max() // 4)
    if leaves_picture and depth[part].max() <= reach and area < 0.35 * np.count_nonzero(whole):
        mask &= ~part
        return
    cover = np.bincount(depth[mask], minlength=depth.max() + 1) / np.bincount(depth.ravel()).clip(1)
    closure = cover[1:4].max(initial=0)
    is_ring = closure > 0.6 and (cover[reach : 2 * reach] < 0.5).any()
    # A rim may have gaps, but a box that is open on one side is a letter such as E or H.
    if (
        is_large
        and is_ring
        and _is_regular(whole, on_border or closure > _CLOSED or _encloses(part, whole))
    ):
        inside = mask & (depth > np.flatnonzero(cover[:reach] > 0.6).max(initial=0) + 2)
        if narrowed(inside).any():
            mask &= ~whole | inside


def _encloses(part: Booleans, whole: Booleans) -> bool:
    return bool(enclosed_regions(part).areas().sum() > 0.8 * np.count_nonzero(whole & ~part))


def _is_regular(whole: Booleans, may_be_box: bool = True) -> bool:
    form = Parts(whole).forms.largest()
    return bool((may_be_box and form.rectangular > 0.9) or form.elliptical > 0.995)


def sheet_in(parts: Parts) -> Booleans | None:
    """The largest part less its edge, if it has the size and form of a sheet or a dish."""
    mask, areas = parts.mask, parts.forms.area
    is_large = areas > 0.6 * _LEAST_SHEET * mask.size
    is_sheet = is_large & parts.forms.has_regular_hull
    if min(mask.shape) < 32 or not np.count_nonzero(is_sheet):
        return None
    for _, box, part in parts.each(is_sheet & (areas == areas.max())):
        whole = np.zeros_like(mask)
        whole[box] = spanned(part)
        if np.count_nonzero(whole) > _LEAST_SHEET * mask.size and _is_regular(whole[box]):
            return narrowed(whole, 2 + min(mask.shape) // 100)
    return None


def within_sheet(things: Booleans, sheet: Booleans) -> Parts:
    """The things on a sheet, without what shows of its edge or rim."""
    regions = Parts(things & sheet).regions
    is_edge = means_inside(regions, narrowed(sheet, 2 + min(sheet.shape) // 50)) < 0.2
    return Parts.of(regions.chosen(~is_edge))


def lie_on_sheet(things: Booleans, sheet: Booleans, around: Contrast, on: Contrast) -> bool:
    """Whether `things` are objects on a sheet, and not marks on a specimen of regular form.

    The sheet must be plain. One thing will do on white paper, and three in a dish that is white,
    clear or has a rim.
    Coloured card must be a rectangle, with many things or large ones.
    """
    rim = things[widened(sheet, 2) & ~sheet]
    has_rim = rim.sum() > 0.8 * rim.size
    things = things & sheet
    share = np.count_nonzero(things) / np.count_nonzero(sheet)
    plain = on.is_ground[sheet[:: on.cell, :: on.cell]].mean()
    boldness = quantile(on.distance[things], 0.5)
    if not 0.002 < share < 0.6 or plain < 0.7 - 2 * share or boldness < 10 * on.scatter:
        return False
    colour, table = (c.ground_colours[:, c.is_ground].mean(axis=1) for c in (on, around))
    is_white = colour.min() > max(table.mean(), 0.75 * colour.max())
    step = quantile(around.distance[sheet], 0.5)
    if boldness < step / 5:  # veins or grain
        return False
    is_rectangle = Parts(sheet).forms.largest().rectangular > 0.9
    if is_rectangle and _is_notched(
        sheet, around.distance < max(boldness / 30, 2 * around.scatter)
    ):
        return False
    is_clear = step < boldness / 2
    cores = narrowed(things)
    count = (
        len(Parts(cores).regions) if np.count_nonzero(cores) > 0.5 * np.count_nonzero(things) else 0
    )
    if (is_white or is_clear or has_rim) and count >= 3:
        return True
    return bool(is_rectangle and (is_white or share > 0.08 or count >= 8))


def _is_notched(sheet: Booleans, is_table: Booleans) -> bool:
    """Whether the table reaches far in from outside, as between the strokes of a letter."""
    regions = Parts(is_table).regions
    outside = regions.chosen(regions.touch_border()).mask()
    return bool(np.count_nonzero(sheet & outside) > 0.1 * np.count_nonzero(sheet))
