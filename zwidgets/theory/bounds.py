"""Theorems 1 and 2 of Pawlak and Liao (1992)."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.arrays import check_grey
from zwidgets.checks import check_number
from zwidgets.display import Result
from zwidgets.order.basis_options import MAX_VALUE, BasisOptions, check_scale, running_counts
from zwidgets.order.true_error import ErrorParts, exact_moments


def error_bound(
    truth: ArrayLike,
    sigma: float,
    *,
    max_order: int | None = None,
    summation: str = "triangular",
    variation: float | None = None,
) -> ErrorParts:
    """Theorem 1: the mean of J(N) is at most (sigma^2 + M V) L(N) dx dy + I(N).

    M is the picture's largest magnitude, V its total variation and L(N) the number of Legendre
    moments. The paper calls this an approximation, but it is a bound, and loose at high orders.

    Parameters
    ----------
    truth
        One grey picture, without noise, on the grid where it will be observed.
    sigma
        The noise's standard deviation.
    max_order, summation
        As for `select_order`, but `max_order` defaults to the width less one, and at most 100.
    variation
        V. Default: the integral of |df/dx| + |df/dy| over [-1, 1] x [-1, 1], from the steps between
        pixels. Pass 0 for a picture that really is flat on each pixel, as it has no such error.

    Returns
    -------
    ErrorParts
        The bound and its three terms, at the orders 0 to `max_order`.

    Examples
    --------
    >>> bound = error_bound(np.ones((20, 20)), 1.0, max_order=2)
    >>> bound.noise.round(2).tolist(), bound.discretization.tolist()
    ([0.01, 0.03, 0.06], [0.0, 0.0, 0.0])
    """
    picture, sigma = check_grey(truth, "truth"), check_number(sigma, "sigma", 0, MAX_VALUE)
    options = BasisOptions.checked(picture.shape, "legendre", max_order, summation, "area", None)
    peak = check_scale(picture, "truth")
    if variation is None:
        variation = sum(
            2 * np.abs(np.diff(picture, axis=axis)).sum() / picture.shape[1 - axis]
            for axis in (0, 1)
        )
    else:
        variation = check_number(variation, "variation", 0, MAX_VALUE)
    moments, truncation = exact_moments(picture[None], options)
    share = running_counts(moments) * options.pixel_area
    noise, discretization = sigma**2 * share, peak * variation * share
    return ErrorParts(noise + discretization + truncation, noise, discretization, truncation)


@dataclass(frozen=True, eq=False, repr=False)
class OptimalOrder(Result):
    """What Theorem 2 predicts.

    Attributes
    ----------
    order
        N*, to the nearest whole number.
    error
        The mean of J(N*).
    rate
        The error falls as (dx dy)^rate when the pixels shrink.
    """

    order: int
    error: float
    rate: float

    def _summary(self) -> dict[str, object]:
        return {"order": self.order, "error": self.error, "rate": self.rate}


def optimal_order(eta: float, beta: float, *, a: float, pixel_area: float) -> OptimalOrder:
    """Theorem 2: the order of the square sum that minimises Theorem 1's bound, for small pixels.

    N* + 1 = (zeta(2 beta) eta / (a dx dy))^(1 / (2 beta + 1)). The paper has 1/2 in place of the
    zeta function, having left out part of the moments beyond the order.

    Parameters
    ----------
    eta, beta
        The moments decay as sqrt(eta) ((k + 1) (l + 1))^-beta, with beta above 1/2; see
        `smoothness`.
    a
        sigma^2 + M V as in `error_bound`, or sigma^2 alone where discretization is negligible.
    pixel_area
        dx dy, which is 4 over the number of pixels.

    Examples
    --------
    >>> optimal_order(1, 1, a=1, pixel_area=1e-8)
    OptimalOrder(order=547, error=0.009006, rate=0.3333)
    """
    from scipy.special import zeta

    eta, a = _check_above(eta, "eta", 0), _check_above(a, "a", 0)
    beta, pixel_area = _check_above(beta, "beta", 0.5), _check_above(pixel_area, "pixel_area", 0)
    log_cost = math.log(a) + math.log(pixel_area)
    log_side = (math.log(zeta(2 * beta)) + math.log(eta) - log_cost) / (2 * beta + 1)
    rate = (beta - 0.5) / (beta + 0.5)
    try:
        side, error = math.exp(log_side), math.exp(log_cost + 2 * log_side - math.log(rate))
    except OverflowError:
        raise ValueError(f"eta={eta:g} and a={a:g} give a result that overflows; rescale") from None
    return OptimalOrder(max(round(side) - 1, 0), error, rate)


def _check_above(value: float, name: str, low: float) -> float:
    if check_number(value, name, high=1e300) <= low:
        raise ValueError(f"{name} must be above {low:g} for Theorem 2 to hold, got {value}")
    return float(value)
