"""Seeds and nuclei that touch, cut apart at their necks.

A butterfly or a rosette has necks too. So a cut stands only if its pieces are plain ovals, or are
like the single objects elsewhere in the picture.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from zwidgets.checks import Booleans
from zwidgets.kernels.objects.flooding import depths, hills
from zwidgets.objects.assembly import cropped, doubted, in_place_of, joined
from zwidgets.objects.forms import Forms, forms_of
from zwidgets.objects.growing import Outlines
from zwidgets.objects.morphology import widened
from zwidgets.objects.overview import quantile
from zwidgets.objects.regions import Regions, label_regions
from zwidgets.resample import enlarged

CUT, CLUMP = "cut from a clump", "likely a clump"

_LEAST_CLUMP = 40  # pixels
_SINGLE = 0.985  # how elliptical a single object is at least
_THIN = 5  # pixels of depth, below which the grid itself makes slight necks
_CREVICE = 0.4  # of an object's usual contrast: fainter parts are the gaps between its pieces
_CHIP = 0.22  # of the usual piece's area
_STALKED = 1.12  # the hulls of pieces with stalks cover more than this times their area
_LEAST_PEERS = 3
# A neck's width, over that of the smaller piece:
_SLIGHT_NECK, _CLEAR_NECK = 0.97, 0.8


def separated(regions: Regions, outlines: Outlines, factor: int) -> Regions:
    """With clumps cut up or marked. `outlines` is in blocks of `factor` pixels."""
    forms = forms_of(regions)
    is_single = (forms.elliptical >= _SINGLE - 0.5 / forms.area) & (forms.convex > 0.93)
    singles = forms.area[is_single & ~regions.touch_border()]
    is_cut, is_clump = np.zeros((2, len(regions)), bool)
    parts = []
    for index in np.flatnonzero(~is_single & (forms.area >= _LEAST_CLUMP)).tolist():
        one = regions[index : index + 1]
        pieces, is_clump[index] = _pieces(one, singles, outlines, factor)
        if pieces is not None:
            is_cut[index] = True
            parts.append(doubted(pieces, CUT, True))
    whole = doubted(regions, CLUMP, is_clump).chosen(~is_cut)
    return joined([whole, *parts]) if parts else whole


def _pieces(
    one: Regions, singles: NDArray[np.float64], outlines: Outlines, factor: int
) -> tuple[Regions | None, bool]:
    """An object's pieces if it is surely a clump; else whether it is likely to be one."""
    area, (top, left, bottom, right) = int(one.areas()[0]), one.boxes[0].tolist()
    stride = _stride(area // len(one.runs), (bottom - top) * (right - left), singles)
    rows, columns = np.arange(top, bottom, stride), np.arange(left, right, stride)
    part, blocks = cropped(one, stride), (rows[:, None] // factor, columns // factor)
    distance = outlines.evidence.distance[blocks]
    solid = part & (distance > _CREVICE * quantile(distance[part], 0.5))
    framed = np.zeros(np.add(solid.shape, 2), bool)
    framed[1:-1, 1:-1] = solid
    relief = depths(framed)
    deepest = float(relief.max())
    # Single objects about as thick as this one, but clearly smaller.
    round_area = math.pi * (deepest * stride) ** 2
    peers = singles[(singles > round_area / 3) & (singles < 5 * round_area)]
    typical = quantile(peers, 0.5) if len(peers) >= _LEAST_PEERS else math.inf
    is_large = area > 1.6 * typical

    places = np.flatnonzero(framed)
    falling = places[np.argsort(-relief.take(places), kind="stable")]
    neck = _SLIGHT_NECK if is_large and deepest > _THIN else _CLEAR_NECK
    labels = hills(relief, falling, neck, max(2.0, 0.35 * deepest))[1:-1, 1:-1]
    if labels.max() < 2:
        return None, is_large
    sizes = np.bincount(labels[solid])
    is_piece = sizes >= _CHIP * quantile(sizes[labels[solid]], 0.5)
    if np.count_nonzero(is_piece) < 2:
        return None, is_large
    # Chips and faint spots go to the nearest piece, but the gaps between pieces go to none.
    nearest = ndimage.distance_transform_edt(
        ~is_piece[labels] | ~solid, return_distances=False, return_indices=True
    )
    labels = labels[*nearest]
    labels[widened(_seams(labels)) & ~solid] = 0
    forms = forms_of(label_regions(labels * part))
    if (forms.area / forms.convex).sum() > _STALKED * forms.area.sum():
        return None, is_large
    if not (_oval_share(forms) > 0.85 or _are_like(forms, typical / stride**2)):
        return None, is_large or _oval_share(forms) > 0.6
    inside = cropped(one, 1)
    pieces = label_regions(
        enlarged(labels.astype(np.min_scalar_type(labels.max())), stride, inside.shape) * inside
    )
    return in_place_of(one, pieces), False


def _seams(labels: NDArray[np.int32]) -> Booleans:
    """True beside another label."""
    seams = np.zeros(labels.shape, bool)
    for marks, values in (seams, labels), (seams.T, labels.T):
        differs = values[1:] != values[:-1]
        marks[1:] |= differs
        marks[:-1] |= differs
    return seams


def _stride(run: int, box_area: int, singles: NDArray[np.float64]) -> int:
    """How coarse a copy still shows the necks of an object whose mean run is `run` pixels long.

    A heap is far wider than its pieces, so it keeps more detail unless single objects give a scale.
    """
    single = math.isqrt(int(quantile(singles, 0.5)))
    return max(1, run // 40, min(run, single) // 18, min(run // 8, math.isqrt(box_area >> 16)))


def _oval_share(forms: Forms) -> float:
    """The share of the area in plain ovals of about one size. A leaf with its stalk is none."""
    middle = quantile(forms.area, 0.5)
    is_oval = (forms.elliptical > 0.98) & (forms.convex > 0.95)
    is_oval &= (forms.area > middle / 3) & (forms.area < 3 * middle)
    return forms.area[is_oval].sum() / forms.area.sum()


def _are_like(forms: Forms, typical: float) -> bool:
    is_like = (forms.elliptical > 0.92) & (forms.area > typical / 3) & (forms.area < 3 * typical)
    return bool(forms.area[is_like].sum() > 0.5 * forms.area.sum())
