"""The one object that a picture shows, for the functions that put a disc around it."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Floats
from zwidgets.kernels.objects.colour_distances import Singles
from zwidgets.kernels.objects.masked_sums import extent
from zwidgets.objects.annotations import annotations_among
from zwidgets.objects.cutouts import contact_of, cutout_at_border, cutout_on, only_touches, wheel_in
from zwidgets.objects.growing import Outlines
from zwidgets.objects.lighting import Background, fit_background
from zwidgets.objects.lone_object import lone_outline
from zwidgets.objects.morphology import Parts, border_of, spanned, widened
from zwidgets.objects.overview import Overview, overview_of, quantile, thinned, usual_factor
from zwidgets.objects.segmentation import are_resolved, found_outlines
from zwidgets.objects.strength import (
    Levels,
    Outline,
    clutter_of,
    hides_the_subject,
    mean_strength,
    stands_out,
    strength_against,
)
from zwidgets.resample import enlarged

_CALM = 20  # an object's contrast, over that of a calm ground
_LEAST_PART = 0.03  # of the heaviest part


@dataclass(frozen=True, eq=False)
class FoundObject:
    """The one object of a picture, which may have several parts.

    Attributes
    ----------
    center, radius
        Its centre of mass as (row, column), and the radius about it that covers its faint fringe.
    direction
        Of its greatest extent, in radians.
    intruders
        True on shadows, frames, scale bars, writing and what reaches in from the border, in blocks
        of `factor` pixels.
    """

    center: tuple[float, float]
    radius: float
    direction: float
    backgrounds: list[Background]
    intruders: Booleans | None
    factor: int

    def relit(self) -> list["FoundObject"]:
        """The same object under each other plausible lighting."""
        return [replace(self, backgrounds=[other]) for other in self.backgrounds[1:]]

    def contrast(self, channels: Floats, rows: Floats, columns: Floats) -> Floats:
        """`channels`, which lie on the given grid, with the object alone on a background of 0."""
        contrast = self.backgrounds[0].contrast(channels, rows, columns)
        if self.intruders is not None:
            down, across = (
                np.minimum(positions // self.factor, size - 1).astype(int)
                for positions, size in zip((rows, columns), self.intruders.shape, strict=True)
            )
            contrast[:, self.intruders[down[:, None], across]] = 0.0
        return contrast


def main_object(channels: NDArray[Any], usable: Booleans | None) -> FoundObject | None:
    """The object in (channels, rows, columns), or None for a photograph or a field of things."""
    shape = channels.shape[1], channels.shape[2]
    if min(shape) < 3:
        return None
    factor = usual_factor(shape)
    overview = overview_of(channels, usable, factor)
    if (outline := lone_outline(overview)) is None:
        outline = _outline(overview)
        if outline is None or _is_round_view(outline.inside):
            return None
    inside, intruders, strength, backgrounds = outline
    covered = inside.shape[0] * factor, inside.shape[1] * factor
    return FoundObject(
        *_extent(inside, strength, factor),
        [Background(each.coefficients, each.response, covered) for each in backgrounds],
        intruders if np.count_nonzero(intruders) else None,
        factor,
    )


def object_on(overview: Overview, ground: Singles, tolerance: float) -> FoundObject | None:
    """All that differs from `ground`, one of `overview.colours`, taken as one object."""
    if (cutout := cutout_on(overview.colours, ground, tolerance)) is None:
        return None
    level = (overview.low + overview.span * ground.astype(np.float64))[:, None, None]
    background = Background(level, np.zeros(len(level)), overview.shape)
    place = _extent(cutout.mask, strength_against(background, overview), overview.factor)
    return FoundObject(*place, [background], None, overview.factor)


def _is_round_view(inside: Booleans) -> bool:
    """Whether it is the inscribed disc, cut a little on one side, as a view in an eyepiece is."""
    sides = sum(side.any() for side in (inside[0], inside[-1], inside[:, 0], inside[:, -1]))
    if max(inside.shape) > 1.02 * min(inside.shape) or sides in (0, 4):
        return False
    y, x = (np.linspace(-1, 1, size) for size in inside.shape)
    distance = np.hypot(y[:, None], x)
    return bool(inside[distance < 0.95].all() and not inside[distance > 1.06].any())


def _extent(
    inside: Booleans, strength: Singles, factor: int
) -> tuple[tuple[float, float], float, float]:
    """(centre, radius, direction), as in `FoundObject`."""
    row, column, radius, direction = extent(strength, inside)
    return ((row + 0.5) * factor - 0.5, (column + 0.5) * factor - 0.5), radius * factor, direction


def _outline(overview: Overview, retries: int = 2) -> Outline | None:
    """By the segmenter, or as a cut-out where the border or a round outline would mislead that."""
    cutout = cutout_at_border(overview)
    is_sure = cutout is not None and cutout.is_one and (cutout.is_tight or not cutout.is_sheet)
    if not is_sure:
        found, left_out = _found_and_left_out(overview)
        if left_out.any() and (wheel := wheel_in(overview)) and found[wheel.mask].mean() < 0.75:
            cutout = wheel
        elif outline := _outline_of(overview, found, left_out, retries, is_whole=False):
            return outline
    if cutout is None:
        return None
    nothing = np.zeros_like(cutout.mask)
    return _outline_of(overview, cutout.mask, nothing, retries, is_whole=True)


def _outline_of(
    overview: Overview, found: Booleans, left_out: Booleans, retries: int, is_whole: bool
) -> Outline | None:
    """The one object among `found`. If that `is_whole`, none of it has come in from the border."""
    seen = found | left_out
    if not seen.any():
        return None
    backgrounds = fit_background(overview, ~seen).lightings(overview.means, *overview.grid, found)
    strength = strength_against(backgrounds[0], overview)
    clutter = clutter_of(strength, overview.blur, ~seen)
    if retries and hides_the_subject(found, seen, strength, clutter):
        outline = _painted_over(overview, widened(seen, 3), retries)
        if outline and (widened(outline.inside) & outline.intruders).sum() < 0.02 * found.size:
            return outline
    if not found.any():
        return None
    levels = Levels(mean_strength(strength, found), clutter)
    # The faint fringe of a part belongs to it, and may graze the border.
    core = found & (strength > levels.core)
    regions = Parts(core | (strength > levels.fringe) & ~left_out).regions
    labels = regions.painted()
    if retries and len(regions) > 1 and _is_plain(strength, ~seen, levels.typical):
        is_bold = core | (strength > levels.bold)
        regions = regions.chosen(np.bincount(labels[is_bold], minlength=len(regions) + 1)[1:] > 0)
        if (is_mark := annotations_among(regions)).any():
            marks, others = (regions.chosen(each).mask() for each in (is_mark, ~is_mark))
            marks = widened(spanned(marks) & widened(marks, 8), 3) & ~others
            if outline := _painted_over(overview, marks, retries):
                return outline
    parts = _parts_of_one(labels, core, left_out, strength, is_whole)
    return None if parts is None else Outline(*parts, strength, backgrounds)


def _is_plain(strength: Singles, is_ground: Booleans, typical: float) -> bool:
    """Whether the ground is far calmer than a photograph's, in which no mark need be looked for."""
    return quantile(thinned(strength)[thinned(is_ground)], 0.6) < typical / 12


def _painted_over(overview: Overview, marks: Booleans, retries: int) -> Outline | None:
    """The object, looked for afresh: marks that are bolder than it have set every threshold."""
    if marks.all():
        return None
    outline = _outline(overview_of(overview.means, ~marks, 1), retries - 1)
    if outline is None or not (inside := outline.inside & ~marks).any():
        return None
    if border_of(inside).any() and _is_figure(inside, marks):
        return None
    return outline._replace(inside=inside, intruders=outline.intruders | marks)


def _found_and_left_out(overview: Overview) -> tuple[Booleans, Booleans]:
    """The segmenter's objects, and what it leaves out. The exact outline comes from the strength,
    so a coarse look will do unless the objects are small or a shadow or a frame adjoins them."""
    step, outlines = overview.coarse_step, found_outlines(overview.coarse)
    is_unsure = step > 1 and (_leaves_out(outlines) or not are_resolved(outlines.mask))
    if is_unsure and not _is_busy(outlines):
        step, outlines = 1, found_outlines(overview)
    found = enlarged(outlines.mask, step, overview.shape)
    if not _leaves_out(outlines):
        return found, np.zeros_like(found)
    return found, widened(enlarged(outlines.left_out, step, overview.shape), 2) & ~found


def _is_busy(outlines: Outlines) -> bool:
    """Whether things cross the border of a restless ground, as they do in a photograph."""
    seen = outlines.mask | outlines.left_out
    if border_of(outlines.mask).mean() < 0.05:
        return False
    return not stands_out(outlines.evidence.distance, seen, ~widened(seen, 2), _CALM)


def _leaves_out(outlines: Outlines) -> bool:
    return bool(np.count_nonzero(outlines.left_out) > 0.01 * np.count_nonzero(outlines.mask))


def _parts_of_one(
    labels: NDArray[Any], core: Booleans, left_out: Booleans, strength: Singles, is_whole: bool
) -> tuple[Booleans, Booleans] | None:
    """(its blocks, the blocks of other things), if the labelled parts hold one object."""
    mass = np.bincount(labels[core], strength[core], labels.max() + 1)
    touches = np.zeros(len(mass), bool)
    if not is_whole:
        touches = np.bincount(border_of(labels), minlength=len(mass)) > 0.2 * sum(labels.shape)
        touches[border_of(labels)[border_of(core)]] = True
        touches[0] = False
    heaviest = int(mass.argmax())
    is_central = touches.any() and _is_central(labels, int((mass * ~touches).argmax()), mass)
    if touches[heaviest] and not is_central and mass[heaviest] > 2 / 3 * mass.sum():
        touches[heaviest] = not only_touches(contact_of(labels == heaviest))
    clear = np.where(touches, 0.0, mass)
    chosen = clear > _LEAST_PART * clear.max()
    if not chosen.any() or (mass[chosen].sum() < 2 / 3 * mass.sum() and not is_central):
        return None
    inside = chosen.take(labels)
    intruders = touches.take(labels) | left_out if touches.any() else left_out
    margin = 12 if intruders.any() else None
    if not is_whole and _reaches_out(core & inside, left_out):
        # So does a figure in a photograph, but its sky is less plain.
        if _is_figure(inside, intruders):
            return None
        margin = 30
    if not stands_out(strength, core & inside, ~(inside | intruders), margin):
        return None
    # Scattered things that reach the border or the corners are a field, not parts of one object.
    is_scattered = not is_whole and clear.max() < 0.8 * mass[chosen].sum()
    if is_scattered and (
        touches.any() or _extent(inside, strength, 1)[1] > 0.525 * min(core.shape)
    ):
        return None
    return inside, intruders


def _is_figure(inside: Booleans, others: Booleans) -> bool:
    """Whether a large thing shares the border with others, as a figure in a photograph does."""
    return bool(inside.mean() > 0.25 and border_of(others).mean() > 0.05)


def _reaches_out(mask: Booleans, left_out: Booleans) -> bool:
    """Whether `mask` touches the border, or much that was left out along it."""
    if border_of(mask).any():
        return True
    return bool(border_of(left_out).mean() > 0.3 and (widened(mask) & left_out).any())


def _is_central(labels: NDArray[Any], label: int, mass: NDArray[Any]) -> bool:
    """Whether a part is plainly the subject, however heavy the few things that reach in are."""
    if not label or np.count_nonzero(mass > 0.1 * mass[label]) > 4:
        return False
    rows, columns = np.nonzero(labels == label)
    offset = np.abs(np.array([rows.mean(), columns.mean()]) / labels.shape - 0.5).max()
    return bool(offset < 0.2 and len(rows) > 0.25 * np.count_nonzero(labels))
