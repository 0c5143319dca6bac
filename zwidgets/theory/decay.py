"""Smoothness from the decay of the moments, after Pawlak and Liao (1992), equation (9)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.checks import Floats, check_number
from zwidgets.display import Result
from zwidgets.moments.legendre import LegendreMoments
from zwidgets.order.basis_options import MAX_VALUE, check_scale
from zwidgets.order.leverage import axis_traces

_ROUNDING = 1e-12
_MAX_BETA = 50.0
_EVIDENCE = 14.0  # least drop in deviance against pure noise; chi-square(2) has p = 0.001 there


@dataclass(frozen=True, eq=False, repr=False)
class Smoothness(Result):
    """The law |lambda_kl| = sqrt(eta) ((k + 1) (l + 1))^-beta.

    Attributes
    ----------
    eta
        The size, in squared units of the picture.
    beta
        The decay: about 1 across a jump and 2 across a kink. Texture and curved edges give less.
    """

    eta: float
    beta: float

    def magnitude(self, k: ArrayLike, l: ArrayLike) -> Floats:
        """The root mean square of lambda_kl under this law."""
        return np.sqrt(self.eta) * (np.add(k, 1.0) * np.add(l, 1.0)) ** -self.beta

    def _summary(self) -> dict[str, object]:
        return {"eta": self.eta, "beta": self.beta}


def smoothness(moments: LegendreMoments, *, noise: float = 0.0) -> Smoothness:
    """Estimate (eta, beta) by maximum likelihood, taking the moments as independent Gaussians.

    The moment (0, 0), which holds the mean, is left out, and so are those that a symmetry makes 0.

    Parameters
    ----------
    moments
        Legendre moments of one picture; colour channels and stacks are pooled.
    noise
        The standard deviation of the pixels' noise, which would otherwise pass for roughness.

    Examples
    --------
    >>> from zwidgets import legendre_moments
    >>> step = np.tile(np.arange(400) >= 200, (8, 1))
    >>> round(smoothness(legendre_moments(step, 200)).beta, 1)
    1.0
    """
    from scipy.optimize import minimize, minimize_scalar

    if not isinstance(moments, LegendreMoments):
        raise TypeError(
            f"moments must come from zwidgets.legendre_moments, got {type(moments).__name__}"
        )
    noise = check_number(noise, "noise", 0, MAX_VALUE)
    peak = check_scale(moments.values, "moments")
    squares = np.mean(moments.values.reshape(-1, moments.values.shape[-1]) ** 2, axis=0)
    kept = (squares > (_ROUNDING * peak) ** 2) & (moments.degrees > 0)
    k, l = (index[kept] for index in moments.indices)
    x, y = np.log((k + 1) * (l + 1)), np.log(squares[kept])
    if not x.size or not np.any((x > x.min()) & (x < x.max())):
        raise ValueError(
            f"moments of order {moments.order} have too few non-zero terms to show a decay; "
            "use a higher order, or a picture that is not a polynomial"
        )
    middle = x.mean()
    x -= middle

    # Without noise, the best size for each beta has a closed form, and its log is convex in beta.
    def log_size(beta: float) -> float:
        logs = y + 2 * beta * x
        top = logs.max()
        return float(top + math.log(np.exp(logs - top).sum() / len(x)))

    beta = minimize_scalar(log_size, bounds=(0, _MAX_BETA), options={"xatol": 1e-9}).x
    size = log_size(beta)
    if noise:
        down, across = (
            axis_traces(side, moments.order, moments.method)[1] * (2 / side)
            for side in moments.shape
        )
        floor = 2 * np.log(noise) + np.log(across[k] * down[l] + _ROUNDING**4)

        def deviance(law: Floats) -> tuple[float, Floats]:
            signal = law[0] - 2 * law[1] * x
            # This is np.logaddexp, which is four times as slow.
            total = np.maximum(signal, floor) + np.log(1 + np.exp(-np.abs(signal - floor)))
            ratios = np.exp(np.minimum(y - total, 300))
            slopes = (1 - ratios) * np.exp(signal - total)
            return np.sum(total + ratios), np.array([slopes.sum(), -2 * slopes @ x])

        best = minimize(deviance, [size, beta], jac=True, bounds=[(None, None), (0, _MAX_BETA)])
        if deviance(np.array([-np.inf, 0]))[0] - best.fun < _EVIDENCE:
            raise ValueError(f"no moment stands clear of noise={noise:g}, so no decay can be seen")
        size, beta = best.x
    return Smoothness(float(np.exp(size + 2 * beta * middle)), float(beta))
