"""The symmetric part of Zernike moments that are already computed, and the size of the rest."""

from dataclasses import replace
from typing import Any

import numpy as np

from zwidgets.checks import Floats, check_integer, check_number
from zwidgets.limits import MAX_ORDER
from zwidgets.moments.zernike import ZernikeMoments
from zwidgets.symmetry.pairs import from_reversed, reversed_part


def symmetrized(
    moments: ZernikeMoments, *, angle: float | None = None, folds: int = 1, strength: float = 1.0
) -> ZernikeMoments:
    """Moments with their asymmetric part shrunk. Unlike `fit`, this cannot fill holes.

    Parameters
    ----------
    moments
        Of a picture or a stack, grey or colour.
    angle
        A mirror line through the centre of their disc, in radians. Default: no mirror.
    folds
        Average over this many turns. With `angle` the symmetry is dihedral.
    strength
        The share of the asymmetric part to remove, from 0 to 1.

    Examples
    --------
    >>> import zwidgets as zw
    >>> moments = zw.zernike_moments(zw.samples.camera(64), 20)
    >>> picture = symmetrized(moments, angle=0.0).reconstruct()
    >>> np.allclose(picture, picture[::-1])
    True
    """
    removed = check_number(strength, "strength", 0, 1) * _asymmetric_part(moments, angle, folds)
    return replace(moments, values=moments.values - removed)


def asymmetry_index(moments: ZernikeMoments, *, angle: float | None = None, folds: int = 1) -> Any:
    """The distance to the nearest symmetric picture, over the norm without the mean: 0 to 1.

    The arguments are those of `symmetrized`. The result has the shape of the stack, and is not
    corrected for noise.

    Examples
    --------
    >>> import zwidgets as zw
    >>> ramp = zw.zernike_moments(np.tile(np.arange(32.0), (32, 1)), 5)
    >>> [round(float(asymmetry_index(ramp, angle=angle)), 6) for angle in (0, np.pi / 2)]
    [0.0, 1.0]
    """
    part = _asymmetric_part(moments, angle, folds)
    axes = -1 if moments.channel_axis is None else (-2, -1)
    scale = np.maximum(np.abs(moments.values).max(axis=axes, keepdims=True), 1e-300)
    whole = np.linalg.norm(moments.values[..., 1:] / scale, axis=axes)
    # What a flat picture has besides its mean is rounding error.
    return (np.linalg.norm(part / scale, axis=axes) / np.where(whole > 1e-12, whole, np.inf))[()]


def _asymmetric_part(moments: ZernikeMoments, angle: float | None, folds: int) -> Floats:
    if not isinstance(moments, ZernikeMoments):
        raise TypeError(f"moments must come from zernike_moments, got {type(moments).__name__}")
    turned = moments.indices[1] % check_integer(folds, "folds", 1, MAX_ORDER) != 0
    if angle is None:
        return np.where(turned, moments.values, 0.0)
    angle = check_number(angle, "angle") % np.pi
    part = reversed_part(moments.values, moments.order, angle)
    return np.where(turned, moments.values, from_reversed(part, moments.order, angle))
