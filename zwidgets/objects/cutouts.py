"""One thing on a ground of one colour, where the segmenter's view of the border misleads.

The segmenter takes what shows most near the border for the ground, straight strips there for a
scanner's edge, and rings and discs for dishes. A tightly cropped object or a wheel is all of these.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zwidgets.checks import Booleans, Floats
from zwidgets.kernels.objects.colour_distances import Singles
from zwidgets.objects.morphology import Parts, border_of, narrowed, spanned
from zwidgets.objects.overview import Overview, quantile

# Shares of the picture's range:
_SAME_COLOUR, _FAINTEST, _ROUGHEST = 0.08, 0.015, 0.02
_NEAR = 0.03  # of a side
_MOST_PARTS = 6
_WHOLE = 0.9  # of all that is not ground


@dataclass(frozen=True, eq=False)
class Cutout:
    """What differs from one colour of the border.

    Attributes
    ----------
    mask, body
        All of it but specks, and its largest part.
    contact
        For each side of the picture, the share that it runs along; 0 if it keeps clear.
    is_plain
        Whether it has one colour itself, as a letter or a silhouette has.
    """

    mask: Booleans
    body: Booleans
    parts: int
    contact: Floats
    is_plain: bool

    @cached_property
    def is_one(self) -> bool:
        """Whether it is one piece, apart from what that encloses."""
        if self.parts == 1:
            return True
        whole = spanned(self.body) if is_slight(self.contact) else self.body
        return bool(np.count_nonzero(self.mask & whole) > _WHOLE * np.count_nonzero(self.mask))

    @property
    def is_tight(self) -> bool:
        """Whether the picture is its bounding box, and not a photograph with plain corners."""
        if not self.contact.all() or (self.parts > _MOST_PARTS and not self.is_one):
            return False
        is_letter = self.is_plain and self.mask.mean() < 0.75 and self.contact.mean() < 0.9
        is_letter = is_letter and self.parts < 4 and len(Parts(~self.mask).regions) <= 12
        return is_letter or is_slight(self.contact)

    @property
    def is_sheet(self) -> bool:
        """Whether it may be paper or a frame, with the object on it or in it."""
        whole = spanned(self.body)
        return not self.is_plain and bool(Parts(whole).forms.largest().rectangular > 0.95)

    @property
    def is_wheel(self) -> bool:
        """Whether it is one connected piece with a round outline."""
        form = Parts(spanned(self.body)).forms.largest()
        is_connected = np.count_nonzero(self.body) > _WHOLE * np.count_nonzero(self.mask)
        is_round = form.elliptical > 0.97 and form.rectangular < 0.85
        return bool(is_connected and is_round) and is_slight(self.contact)


def is_slight(contact: Floats) -> bool:
    """Whether shares of the four sides are those of an object that the border only touches.

    A photograph runs along most of the border; turned in its frame, along 40% of every side.
    """
    _, third, second, most = np.sort(contact)
    if most > 0.9:  # the base of a triangle, but not a ruler, whose ends show on two more sides
        return bool(second < 0.15)
    return bool(contact.mean() < 0.27 or (third < 0.3 and second < 0.37))


def only_touches(contact: Floats) -> bool:
    """The same, without a strip along a whole side, which is a scanner's edge or a ruler."""
    return is_slight(contact) and bool(contact.max() < 0.9)


def contact_of(mask: Booleans) -> Floats:
    """For each side, the share of the outermost occupied line, if that is near the border."""
    shares = np.zeros(4)
    for place, side in enumerate(_strips(mask)):
        lines = np.add.reduce(side, 1)
        shares[place] = lines[(lines > 0).argmax()] / side.shape[1]
    return shares


def cutout_at_border(overview: Overview) -> Cutout | None:
    """The likeliest thing that reaches the border from a ground of one colour, if any does."""
    ranked = []
    for ground, tolerance in plain_grounds(overview.colours):
        strips = _strips(overview.colours)
        bold = [_distance(strip, ground) > 2 * tolerance for strip in strips]
        if not (any(side[0].any() for side in bold) or all(side.any() for side in bold)):
            return None
        cutout = cutout_on(overview.colours, ground, tolerance)
        if cutout is None or not cutout.contact.any():
            continue
        if cutout.is_tight or (only_touches(cutout.contact) and cutout.is_one):
            ranked.append(((not cutout.is_one, not cutout.is_tight, cutout.contact.sum()), cutout))
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


def wheel_in(overview: Overview) -> Cutout | None:
    """A round thing in one piece, such as a gear with holes, on a ground of one colour."""
    for ground, tolerance in plain_grounds(overview.colours)[:1]:
        if (cutout := cutout_on(overview.colours, ground, tolerance)) and cutout.is_wheel:
            return cutout
    return None


def _strips(pixels: np.ndarray) -> list[np.ndarray]:
    """The lines of (..., rows, columns) near each side, outermost first."""
    across = pixels.swapaxes(-1, -2)
    sides = pixels, pixels[..., ::-1, :], across, across[..., ::-1, :]
    return [side[..., : 1 + math.ceil(_NEAR * side.shape[-2]), :] for side in sides]


def _distance(colours: Singles, ground: Singles) -> Singles:
    return np.abs(colours - ground.reshape(-1, *[1] * (colours.ndim - 1))).max(axis=0)


def plain_grounds(colours: Singles) -> list[tuple[Singles, float]]:
    """The plain colours of the border, commonest first, each with the distance that it spans."""
    rest = border_of(colours.transpose(1, 2, 0)).T.copy()
    least, grounds = 0.1 * rest.shape[1], []
    for _ in range(2):
        if rest.shape[1] < least:
            break
        some = rest[:, :: 1 + rest.shape[1] // 48].copy()
        gaps = np.abs(some[:, :, None] - some[:, None]).max(axis=0)
        distance = _distance(rest, some[:, np.minimum(gaps, _SAME_COLOUR).sum(axis=0).argmin()])
        own, rest = (
            rest.compress(c, 1) for c in (distance < _SAME_COLOUR, distance >= _SAME_COLOUR)
        )
        ground = np.array([quantile(channel, 0.5) for channel in own], np.float32)
        scatter = quantile(_distance(own, ground), 0.5)
        if own.shape[1] >= least and scatter < _ROUGHEST:
            grounds.append((ground, max(_FAINTEST, 6 * scatter)))
    return grounds


def cutout_on(colours: Singles, ground: Singles, tolerance: float) -> Cutout | None:
    """What is farther than `tolerance` from `ground`, unless that is only grain."""
    distance = _distance(colours, ground)
    regions = Parts(distance > tolerance).regions
    if not len(regions):
        return None
    areas = regions.areas()
    regions = regions.chosen(areas > 0.01 * areas.max())
    labels = regions.painted()
    mask, body = labels > 0, labels == regions.labels[regions.areas().argmax()]
    usual = quantile(distance[mask], 0.7)
    if usual < 2.5 * tolerance:  # uneven light, or grain
        return None
    inner = distance[narrowed(mask, 1 + min(mask.shape) // 64)]
    is_plain = inner.size > 0 and np.mean(np.abs(inner - usual) > 0.2 * usual) < 0.02
    contact = contact_of(mask & (distance > usual / 2) if is_plain else mask)
    return Cutout(mask, body, len(regions), contact, bool(is_plain))
