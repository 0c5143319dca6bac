"""Looking for the mirror line: over all angles, then across the line."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from zwidgets.checks import Floats
from zwidgets.geometry import Disc
from zwidgets.kernels.jit import as_input
from zwidgets.kernels.symmetry.mirror_curve import REACH, Series, find_minima, mirror_series
from zwidgets.symmetry.curve import Preference, preferred_angle
from zwidgets.symmetry.descent import Residual, descend
from zwidgets.symmetry.masked_curve import profile_series
from zwidgets.symmetry.pairs import reversed_part, unit_length
from zwidgets.symmetry.scene import Scene
from zwidgets.symmetry.subject import MAX_SHIFT, Subject

_TURN = 0.3  # radians that refining may turn an axis


@dataclass(frozen=True, eq=False)
class Line:
    """A mirror line, and the evidence for it.

    Attributes
    ----------
    disc
        In the picture; `scene.disc` is the same disc in the scene.
    values
        The windowed moments, (channels, count). Holes and their mirror images are left out.
    square
        The squared index.
    series
        The squared index at every angle, if the search has computed it on this disc.
    preferred
        The middle of the range searched, or NaN.
    is_shifted
        Whether the line's offset was estimated too.
    """

    angle: float
    disc: Disc
    scene: Scene
    order: int
    values: Floats
    square: float
    series: Series | None
    preferred: float
    is_shifted: bool


def find_line(subject: Subject, prefer: Preference, shift: bool) -> Line:
    """The best line through the centre of the subject's disc, or with `shift` near it."""
    line = _find_line(subject, prefer, shift)
    # How uneven light falls on a patterned object shows only in which guess makes it symmetric.
    for found in subject.found.relit() if subject.found else ():
        other = _find_line(replace(subject, found=found), prefer, shift)
        line = other if other.square < 0.8 * line.square else line
    return line


def _find_line(subject: Subject, prefer: Preference, shift: bool) -> Line:
    order, direction = subject.order, None if subject.found is None else subject.found.direction
    if not shift:
        return line_in_scene(subject.disc, subject.scene(subject.disc), order, prefer, direction)
    scene = subject.scene(subject.disc, MAX_SHIFT)
    has_holes = scene.trust is not None
    coarse = int(subject.disc.radius / max(32, 1.5 * order))
    if has_holes and coarse > scene.factor:  # many starts follow, with new weights at each step
        scene = subject.scene(subject.disc, MAX_SHIFT, coarse)
    _, _, preferred, minima = _scan(scene, order, prefer, direction)
    # A centre that is off the axis spoils its minimum, so rivals get their chance too.
    count, handicap = (5, 10) if has_holes else (3, 4)
    starts = [minima[0, 0]] + [
        start
        for start, square in minima[1:count]
        if square < handicap * minima[0, 1]
        and not abs(math.sin(start - preferred)) > math.sin(REACH)
    ]
    tried = [_refine(scene, order, start, preferred, turn=True, shift=True) for start in starts]
    _, angle, moved = min(tried, key=lambda outcome: outcome[0])
    disc, scene, angle = _settle(subject, scene, moved, angle, preferred, turn=True)
    if scene.trust is None:
        line = line_in_scene(disc, scene, order, None if prefer is None else preferred, None)
        return replace(line, is_shifted=True)
    angle = _refine(scene, order, angle, preferred, turn=True, shift=False)[1]
    return line_at(angle, disc, scene, order, None, preferred, True)


def line_in_scene(
    disc: Disc, scene: Scene, order: int, prefer: Preference, direction: float | None
) -> Line:
    """The best line through the centre of `disc`, which `scene` was cut about."""
    values, series, preferred, minima = _scan(scene, order, prefer, direction)
    angle, square = minima[0].tolist()
    if scene.trust is None:
        return Line(angle, disc, scene, order, values, square, series, preferred, False)
    # The fits leave out fine detail, which leaks in around a hole unless its image is a hole too.
    angle = _refine(scene, order, angle, preferred, turn=True, shift=False)[1]
    return line_at(angle, disc, scene, order, series, preferred, False)


def _scan(
    scene: Scene, order: int, prefer: Preference, direction: float | None
) -> tuple[Floats, Series, float, Floats]:
    """(moments, curve, preferred angle, minima) about the centre of the scene's disc."""
    values = scene.moments(scene.disc, order)
    preferred = float(preferred_angle(prefer, values, direction))
    series = curve_series(scene, values, order)
    return values, series, preferred, find_minima(series[None], np.array([preferred]))[0]


def given_line(subject: Subject, angle: float, shift: bool) -> Line:
    """The line at `angle` through the centre of the subject's disc, or with `shift` near it."""
    disc, order = subject.disc, subject.order
    scene = subject.scene(disc, MAX_SHIFT if shift else 0.0)
    if shift:
        moved = _refine(scene, order, angle, math.nan, turn=False, shift=True)[2]
        disc, scene, _ = _settle(subject, scene, moved, angle, math.nan, turn=False)
    return line_at(angle, disc, scene, order, None, math.nan, shift)


def curve_series(scene: Scene, values: Floats, order: int) -> Series:
    """The squared index at every angle: from the moments, or by fitting where there are holes."""
    if scene.trust is None:
        return mirror_series(as_input(values[None]), order)[0]
    return profile_series(scene, order)


def misfit(scene: Scene, order: int, angle: float, turn: bool, shift: bool) -> Residual:
    """The reversed part of the unit-length moments, as a function of how the line is moved.

    The parameters are those of (turn, shift) that are free: pixels at the rim, pixels across.
    """

    @lru_cache(maxsize=4)
    def moments(offset: float, pairing: float | None) -> Floats:
        return unit_length(scene.moments(_across(scene.disc, angle, offset), order, pairing))[0]

    def residual(point: Floats) -> Floats:
        turned = angle + point[0] / scene.disc.radius if turn else angle
        values = moments(point[-1] if shift else 0.0, None if scene.trust is None else turned)
        return reversed_part(values, order, turned)

    return residual


def _across(disc: Disc, angle: float, offset: float) -> Disc:
    row, column = disc.center
    return Disc((row - offset * math.cos(angle), column - offset * math.sin(angle)), disc.radius)


def _refine(
    scene: Scene, order: int, angle: float, preferred: float, turn: bool, shift: bool
) -> tuple[float, float, Disc]:
    """The nearest best line: (squared index, angle, the scene's disc moved onto it)."""
    radius = scene.disc.radius
    low, high = np.array([-_TURN, -MAX_SHIFT]), np.array([_TURN, MAX_SHIFT])
    if not math.isnan(preferred):
        ahead = (preferred - angle + math.pi / 2) % math.pi - math.pi / 2
        low[0], high[0] = max(low[0], ahead - REACH), min(high[0], ahead + REACH)
    free = [turn, shift]
    residual = misfit(scene, order, angle, turn, shift)
    point, square = descend(residual, low[free] * radius, high[free] * radius)
    if shift and abs(point[-1]) >= MAX_SHIFT * radius:  # no line lies near, so stay
        point[:] = 0.0
        square = float(np.sum(residual(point) ** 2))
    turned = angle + point[0] / radius if turn else angle
    return square, turned, _across(scene.disc, angle, point[-1] if shift else 0.0)


def _settle(
    subject: Subject, scene: Scene, moved: Disc, angle: float, preferred: float, turn: bool
) -> tuple[Disc, Scene, float]:
    """Cut the scene anew about the moved disc. After a long or a rough move, refine once more."""
    disc = subject.moved(scene.in_picture(moved).center)
    if scene.factor > subject.binning or math.dist(moved.center, scene.disc.center) > 0.5:
        scene = subject.scene(disc, MAX_SHIFT)
        _, angle, moved = _refine(scene, subject.order, angle, preferred, turn, shift=True)
        disc = subject.moved(scene.in_picture(moved).center)
    return disc, subject.scene(disc, 1 / scene.disc.radius), angle


def line_at(
    angle: float,
    disc: Disc,
    scene: Scene,
    order: int,
    series: Series | None,
    preferred: float,
    is_shifted: bool,
) -> Line:
    """The line at an angle that is already chosen."""
    angle = float(angle) % math.pi % math.pi  # a tiny negative angle rounds to pi the first time
    values = scene.moments(scene.disc, order, angle)
    square = float(np.sum(reversed_part(unit_length(values)[0], order, angle) ** 2))
    return Line(angle, disc, scene, order, values, square, series, preferred, is_shifted)
