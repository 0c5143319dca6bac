"""The residual at every order, also where the exact pass would be slow."""

import math
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats, Integers
from zwidgets.moments.base import Moments
from zwidgets.moments.legendre import LegendreMoments
from zwidgets.order.basis_options import DEFAULT_MAX_ORDER, running_energies

_ANCHORS = np.array([0, 0.2, 0.4, 0.58, 0.74, 0.88, 1])  # shares of the highest order
_RATES = 0.05, 2.0  # the range of the residual's fall per unit of energy
# Costs of the exact pass, about in milliseconds.
_WORTH_A_PREVIEW, _SLOW = 1, 30


def squared_errors(
    moments: Moments, image: NDArray[Any], area: float, exact: bool, preview: bool
) -> Iterator[Floats]:
    """The squared residual times the pixel `area`, summed over pixels and averaged over channels.

    Unless `exact`, a long series is rebuilt at a few orders only. Between them the residual
    falls with the moments' energy, as by Parseval's theorem its integral does.

    With `preview`, a costly curve is preceded by one that is rebuilt at the highest order alone.
    While the pixels resolve the order, that falls no faster than the true one.
    """
    support = moments.support
    pixels = int(np.count_nonzero(support))
    cost = 0 if exact else _exact_cost(moments, pixels)
    if cost > _WORTH_A_PREVIEW:
        pictures, energies = moments.check_like(image, "image"), running_energies(moments)

        @cache
        def at(order: int) -> float:
            residual = moments.truncated(order)._evaluate(moments.shape)
            np.subtract(residual, pictures, out=residual, where=support)
            return float(np.vdot(residual, residual)) * area * support.size / residual.size

        # Beyond the picture, a disc holds energy that is no part of the residual.
        if preview and pixels * area > 0.99 * math.pi:
            yield at(moments.order) + (energies[-1] - energies)
        if cost > _SLOW and moments.order > DEFAULT_MAX_ORDER:
            anchors = (moments.order * _ANCHORS).astype(int)
            yield _between(anchors, np.array([at(order) for order in anchors.tolist()]), energies)
            return
    yield moments.errors(image) * (pixels * area)


def _exact_cost(moments: Moments, pixels: int) -> float:
    """By how much the exact pass is slower than the reconstructions."""
    if isinstance(moments, LegendreMoments):
        return (moments.order**3 - 80 * pixels) / 1e6 if moments.summation == "square" else 0
    return pixels * moments.order**2 / 1e8


def _between(anchors: Integers, residuals: Floats, energies: Floats) -> Floats:
    """Interpolate `residuals`, whose fall per unit of energy changes slowly with the order."""
    orders, gains = np.arange(len(energies)), np.diff(energies, prepend=0)
    spans = np.diff(energies[anchors])
    if spans.min() > 0:
        middles = np.diff(np.cumsum(gains * orders)[anchors]) / spans
        rates = np.interp(orders, middles, np.clip(-np.diff(residuals) / spans, *_RATES))
        energies = np.cumsum(gains * rates)
    return np.interp(energies, energies[anchors], residuals)
