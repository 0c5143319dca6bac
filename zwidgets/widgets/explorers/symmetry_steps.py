"""What the symmetry explorer computes. It is exported, so it uses public names only."""

import math
from operator import call
from types import SimpleNamespace
from typing import Any

import numpy as np

import zwidgets as zw

MAX_FOLDS = 12
AXIS_ORDER = 20  # from this order on, the library chooses the one at which it seeks the axis


def colour(image: Any) -> dict[str, Any]:
    return {"channel_axis": -1 if image.ndim == 3 else None}


def default_axis(image: Any, refine: bool) -> Any:
    """The library's axis when it is given no disc. The explorer starts on that axis's disc."""
    return zw.symmetry_axis(image, refine=refine, **colour(image))


def without_overhang(image: Any, disc: Any) -> Any:
    """The disc without its margin, if only that leaves the picture. This avoids a slow `fit`."""
    tight = zw.Disc(disc.center, zw.Disc.around(image, **colour(image)).radius)
    return tight if tight.fits(image.shape, 0.5) and not disc.fits(image.shape, 0.5) else disc


def cut_hole(image: Any, hole: Any) -> Any:
    if hole is None:
        return image
    return np.where(hole[..., None] if image.ndim == 3 else hole, np.nan, image)


def find_symmetry(image: Any, disc: Any, order: int, is_mirror: bool) -> Any:
    options = {"disc": disc, **colour(image)}
    if is_mirror:
        return zw.symmetry_axis(image, order=order if order < AXIS_ORDER else None, **options)
    return zw.rotational_symmetry(image, order=order, max_folds=min(MAX_FOLDS, order), **options)


def plain_moments(image: Any, disc: Any, order: int) -> SimpleNamespace:
    """The `moments` without symmetry. They come from a `fit` if part of the disc is missing."""
    shape, options = image.shape[:2], {"disc": disc, **colour(image)}
    if disc.fits(shape, slack=0.5) and not np.isnan(image[disc.mask(shape)]).any():
        return SimpleNamespace(moments=zw.zernike_moments(image, order, **options), fit=None)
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


def mirror_test(image: Any, disc: Any, angle: float | None) -> Any:
    return zw.symmetry_test(image, axis=angle, disc=disc, **colour(image))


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
    rough: bool = False,  # whether to search without an overhanging margin, which is faster
    run: Any = call,  # the explorer passes its cache
) -> SimpleNamespace:
    is_mirror, result, moments_disc = folds == 1, None, disc
    if disc is None:
        result = run(default_axis, image, snap and is_mirror)
        disc, moments_disc = result.disc, run(without_overhang, image, result.disc)
    order = max(min(order, int(2 * moments_disc.radius)), 2)
    holed = run(cut_hole, image, hole)
    if result is None or not is_mirror or result.order > order or hole is not None:
        sought = min(order, AXIS_ORDER) if is_mirror else order
        result = run(find_symmetry, holed, moments_disc if rough else disc, sought, is_mirror)
    by_hand = None if degrees is None else math.radians(degrees % 180)
    angle = None if not is_mirror else result.angle if by_hand is None else by_hand
    plain = run(plain_moments, holed, moments_disc, order)
    moments = run(symmetrize, plain, angle, folds, strength)

    view = SimpleNamespace(result=result, image=holed, disc=disc, order=order, angle=angle)
    view.plain, view.moments, view.test_arguments = plain, moments, (holed, disc, by_hand)
    view.test = run(mirror_test, *view.test_arguments) if is_mirror and tested else None
    asymmetries = {
        "Asymmetry": float(plain.moments.asymmetry(angle, folds=folds)),
        "Symmetrised": float(moments.asymmetry(angle, folds=folds)),
    }
    if angle is None:
        view.numbers = {"Best folds": result.folds, **asymmetries}
        return view
    interval = result.interval if tested and by_hand is None else None
    view.numbers = {
        "Axis": math.degrees(angle),
        "95% interval": interval and math.degrees(interval[1] - angle),
        **asymmetries,
        "Test's p": view.test and view.test.p_value,
    }
    return view


def plot(view: SimpleNamespace) -> None:
    if view.angle is None:
        zw.plot.rotational_symmetry(view.result)
    else:
        zw.plot.axis(zw.Axis(view.angle, view.disc, view.result.score), view.image)
        zw.plot.axis_curve(view.result)
    zw.plot.reconstruction(view.image, view.moments)
