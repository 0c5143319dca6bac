"""What the symmetry explorer computes. It is exported, so it uses public names only."""

import math
from contextlib import suppress
from dataclasses import replace
from operator import call
from types import SimpleNamespace
from typing import Any

import numpy as np

import zwidgets as zw

CLEAR_TURN = 0.3  # the asymmetry below which a turn counts as fitting closely
LEVEL = 0.05  # of the test
BESIDE = 0.5  # pixels between two lines
SEARCH_ORDER = 20  # from this order on, the library chooses the one at which it measures symmetry


def colour(image: Any) -> dict[str, Any]:
    return {"channel_axis": -1 if image.ndim == 3 else None}


def without_infinity(image: Any) -> Any:
    return np.where(np.isinf(image), np.nan, image) if np.isinf(image).any() else image


def cut_hole(image: Any, hole: Any) -> Any:
    if hole is None:
        return image
    holed = np.array(image, dtype=float)
    holed[np.nonzero(hole)] = np.nan
    return holed


def default_axis(image: Any, snap: bool) -> Any:
    """The library's axis when it is given no disc."""
    return zw.symmetry_axis(image, refine=snap, **colour(image))


def found_axes(image: Any) -> list[Any]:
    with suppress(ValueError):  # a picture that is too small or too narrow to search
        return zw.find_axes(image)
    return []


def default_turns(image: Any, snap: bool, axis: Any) -> Any:
    """The library's turns. If none fits a photograph, those of a part that has a mirror axis."""
    turns = find_symmetry(image, None, None, False, refine=snap)
    if turns.folds > 1 or turns.is_round or not snap or has_background(image):
        return turns
    for near in axis, *found_axes(image):
        with suppress(ValueError):  # a disc of too few pixels
            turns = find_symmetry(image, near.disc, None, False, refine=True)
            if turns.folds > 1 and (near is axis or turns.asymmetry < CLEAR_TURN):
                return turns
    return find_symmetry(image, axis.disc, None, False)


def is_same(disc: Any, other: Any) -> bool:
    return math.dist((*disc.center, disc.radius), (*other.center, other.radius)) < 1e-6


def search_order(order: int, disc: Any, folds: int) -> int | None:
    """None leaves it to the library. Moments see no more folds than their order."""
    if order >= SEARCH_ORDER and folds <= min(disc.radius / 2, SEARCH_ORDER):
        return None
    enough = max(SEARCH_ORDER, 3 * folds // 2)
    return max(min(max(order, folds), enough, int(2 * disc.radius)), 2)


def find_symmetry(image: Any, disc: Any, order: int | None, is_mirror: bool, **options: Any) -> Any:
    search = zw.symmetry_axis if is_mirror else zw.rotational_symmetry
    return search(image, disc=disc, order=order, **options, **colour(image))


def given_line(axis: Any, angle: float) -> Any:
    return axis.at(angle)


def has_background(image: Any) -> bool:
    """Whether an object lies within the picture, so that only background lies beyond it."""
    around = zw.Disc.around(image, **colour(image))
    return around != zw.Disc.inscribed(image.shape[:2]) and around.fits(
        image.shape, slack=around.radius / 20
    )


def plain_moments(image: Any, disc: Any, order: int, extend: bool) -> SimpleNamespace:
    """The `moments` without symmetry. They come from a `fit` if part of the disc is missing.

    With `extend`, the picture's border is continued as far as the disc reaches.
    """
    shape, options = image.shape[:2], colour(image)
    (row, column), (rows, columns) = disc.center, shape
    beyond = math.ceil(disc.radius - min(row, column, rows - 1 - row, columns - 1 - column))
    width = max(beyond, 0) if extend else 0
    margins = [(width, width)] * 2 + [(0, 0)] * (image.ndim - 2)
    wider = np.pad(image, margins, mode="edge") if width else image
    there = zw.Disc((row + width, column + width), disc.radius)
    missing = np.flatnonzero(np.isnan(wider)) // math.prod(image.shape[2:])
    if there.fits(wider.shape, slack=0.5) and not there.mask(wider.shape[:2]).flat[missing].any():
        moments = zw.zernike_moments(wider, order, disc=there, **options)
        return SimpleNamespace(moments=replace(moments, shape=shape, disc=disc), fit=None)
    options["disc"] = disc
    fit = zw.fit(image, order, **options)
    return SimpleNamespace(moments=fit.moments, fit=fit, start=fit, image=image, options=options)


def symmetrize(plain: SimpleNamespace, angle: float | None, folds: int, strength: float) -> Any:
    """The moments pulled towards a mirror at `angle`, or without one towards `folds` turns."""
    if plain.fit is None:
        return plain.moments.symmetrized(angle, folds=folds, strength=strength)
    plain.start = zw.fit(  # the next fit starts from this one, which is faster
        plain.image,
        plain.moments.order,
        penalty=plain.fit.penalty,
        symmetry=zw.Rotation(folds, strength) if angle is None else zw.Mirror(strength, angle),
        start=plain.start,
        **plain.options,
    )
    return plain.start.moments


def asymmetry_left(asymmetry: float, strength: float) -> float:
    """The index once that share of the asymmetric part is removed, which shrinks the whole too."""
    left = (1 - strength) * asymmetry
    return left and left / math.sqrt(1 - asymmetry**2 + left**2)


def mirror_test(image: Any, disc: Any, angle: float | None) -> Any:
    return zw.symmetry_test(image, axis=angle, disc=disc, **colour(image))


def is_beside(test: Any, axis: Any) -> bool:
    """The test moves the line across itself, so its verdict may be about another line."""
    return math.dist(test.axis.disc.center, axis.disc.center) > BESIDE


def p_value(test: Any, axis: Any) -> float | None:
    """None if the test was passed on another line, which is no axis."""
    is_stray = is_beside(test, axis) and not getattr(test.axis, "is_distinct", True)
    return None if is_stray and (test.p_value or 0) >= LEVEL else test.p_value


def compute(
    image: Any,
    disc: Any,  # None lets the library place it
    *,
    order: int,
    strength: float,
    folds: int,
    degrees: float | None,  # None for the best axis
    snap: bool,
    hole: Any,
    tested: bool = True,  # whether to run the test and find the interval, which are slow
    run: Any = call,  # the explorer passes its cache
) -> SimpleNamespace:
    is_mirror, image = folds == 1, run(without_infinity, image)
    holed = run(cut_hole, image, hole)
    try:
        best = run(default_axis, image, snap)
        best = best if is_mirror else run(default_turns, image, snap, best)
        # The library's own disc gives its own result, however the disc came to be there.
        is_default = disc is None or is_same(disc, best.disc)
    except ValueError:  # too few pixels in the library's disc
        if disc is None:
            raise
        is_default = False
    disc = best.disc if is_default else disc
    sought = search_order(order, disc, folds)
    if not is_default or hole is not None or sought is not None:
        best = run(find_symmetry, holed, disc, sought, is_mirror)
    by_hand = math.radians(degrees % 180) if is_mirror and degrees is not None else None
    result = best if by_hand is None else run(given_line, best, by_hand)

    angle = result.angle if is_mirror else None
    order = max(min(order, int(2 * disc.radius)), 2)
    plain = run(plain_moments, holed, disc, order, run(has_background, image))
    view = SimpleNamespace(result=result, best=best, image=holed, order=order, angle=angle)
    view.plain, view.moments = plain, run(symmetrize, plain, angle, folds, strength)
    view.test_arguments = holed, disc, by_hand
    view.test = run(mirror_test, *view.test_arguments) if is_mirror and tested else None
    asymmetry = result.asymmetry if is_mirror else result.indices.get(folds)
    asymmetries = {
        "Asymmetry": asymmetry,
        "Symmetrised": asymmetry and asymmetry_left(asymmetry, strength),
    }
    if not is_mirror:
        view.numbers = {"Best folds": result.folds, **asymmetries}
        return view
    interval = result.interval if tested else None
    view.numbers = {
        "Axis": math.degrees(result.angle),
        "95% interval": interval and math.degrees(interval[1] - result.angle),
        **asymmetries,
        "Test's p": view.test and p_value(view.test, result),
    }
    return view


def plot(view: SimpleNamespace) -> None:
    if view.angle is None:
        zw.plot.rotational_symmetry(view.result)
    else:
        zw.plot.axis(view.result, view.image)
        zw.plot.axis_curve(view.best)
    zw.plot.reconstruction(view.image, view.moments)
