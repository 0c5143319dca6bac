"""Choosing the order from the data, after Pawlak and Liao (1992), section IV."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import check_pictures
from zwidgets.checks import Floats, check_choice, check_number
from zwidgets.geometry import Disc
from zwidgets.kernels.jit import as_input
from zwidgets.noise import Noise, estimate_noise
from zwidgets.order.basis_options import (
    MAX_VALUE,
    BasisOptions,
    check_scale,
    running_counts,
    running_energies,
    running_sums,
)
from zwidgets.order.choice import OrderChoice
from zwidgets.order.large_discs import LEAST_RADIUS, asymptotic_leverages
from zwidgets.order.leverage import FoldedDisc, legendre_dof, legendre_leverages, zernike_leverages
from zwidgets.order.residuals import squared_errors
from zwidgets.order.true_error import center_values, split_error

CRITERIA = {
    "sure": "SURE",
    "gcv": "GCV",
    "cv": "cross-validation",
    "a": "penalty (a)",
    "b": "penalty (b)",
}
_ROUNDING = 1e-13
_NEAR_TOP, _GROWTH = 0.85, 2.25  # a choice past that share of the range widens it by this factor


def select_order(
    image: ArrayLike,
    *,
    basis: str = "legendre",
    max_order: int | None = None,
    criterion: str = "sure",
    truth: ArrayLike | None = None,
    noise: float | None = None,
    summation: str = "triangular",
    method: str = "area",
    disc: Disc | None = None,
    channel_axis: int | None = None,
) -> OrderChoice:
    """Choose the order at which a noisy picture is rebuilt best. One transform serves all orders.

    Parameters
    ----------
    image
        One picture, (rows, columns) or with a colour axis. Its noise may be correlated, as after
        resizing or compression.
    basis
        "legendre" or "zernike".
    max_order
        The highest order to try. Default: as high as the picture needs, up to twice the longer side
        or the disc's diameter, and at most 500.
    criterion
        With R the residual, df the degrees of freedom, L the moments and M the pixels: "sure" is
        R + 2 noise^2 df dx dy, "gcv" is R / (1 - df / M)^2, "a" is R / (1 - L / M)^2 and "b" is
        R / (1 - L / M). "cv" leaves out each pixel in turn and puts its neighbours in its place.
        Only "sure" allows for correlated noise: each order's df counts with its own variance.
    truth
        The picture without noise, which adds the true errors JD(N) and J(N) to the result. It may
        be a whole number of times finer than `image`, whose pixels then sample it at their centres.
    noise
        The standard deviation of white noise, in the picture's units. Default: the noise's level
        and spectrum are estimated.
    summation
        "triangular", or for Legendre also "square".
    method
        The pixel rule: "area", "midpoint", or for Legendre also "simpson".
    disc
        For Zernike. Default: the inscribed disc.
    channel_axis
        The colour axis, if there is one. Curves are means over the channels.

    Examples
    --------
    >>> x = np.linspace(-1, 1, 48)
    >>> cubic = x**3 - x * x[:, None] ** 2
    >>> noisy = cubic + np.random.default_rng(1).normal(0, 0.1, cubic.shape)
    >>> choice = select_order(noisy, truth=cubic)
    >>> choice.order, choice.best_order, choice.at_limit, round(choice.noise, 2)
    (3, 3, False, 0.1)
    """
    check_choice(criterion, "criterion", CRITERIA)
    if noise is not None:
        noise = check_number(noise, "noise", 0, MAX_VALUE)
    channels = check_pictures(image, channel_axis, "image", single=True)
    options = BasisOptions.checked(channels.shape[-2:], basis, max_order, summation, method, disc)
    given = _as_given(channels, channel_axis)
    moments = options.moments(given, channel_axis)
    support = None if options.disc is None else moments.support
    pictures = [as_input(c if support is None else np.where(support, c, np.nan)) for c in channels]
    pixels = pictures[0].size if support is None else int(np.count_nonzero(support))
    area = options.pixel_area
    extremes = [f.reduce(picture, axis=None) for picture in pictures for f in (np.fmin, np.fmax)]
    peak = check_scale(np.array(extremes), "image")

    found = estimate_noise(pictures, cautious=True) if noise is None else Noise(noise, noise**2, 0)
    # The other pixel rules blow up long before they resolve the pixels.
    may_grow = max_order is None and method == "area"
    leverages = _leverages(pictures, options, pixels, exact=not may_grow)
    while True:
        can_grow = may_grow and options.order < options.finest_order
        dof, penalty = leverages(options)
        let_in = 2 * area * _noise_let_in(found, options, dof)
        for residual in squared_errors(moments, given, area, exact=not may_grow, preview=can_grow):
            sure = residual + let_in
            # Values of a curve that differ by no more than rounding errors count as equal.
            tolerance = _ROUNDING * (residual[0] + 4 * _ROUNDING * peak**2)
            # The pixels as they are may beat every order so far.
            is_far_off = sure.min() > 2 * area * pixels * found.total_variance + tolerance
            is_near_top = _lowest(sure, tolerance) > _NEAR_TOP * options.order
            if can_grow and (is_far_off or is_near_top):
                break
        else:
            break
        wider = math.ceil(_GROWTH * options.order)
        is_last = is_far_off or wider > 0.75 * options.finest_order
        options = replace(options, order=options.finest_order if is_last else wider)
        moments = options.moments(given, channel_axis)

    kept = residual
    if penalty is None:
        integrated = method == "area"
        penalty = running_sums(legendre_leverages(pictures, moments, integrated), moments)
        if integrated:  # the paper's form estimates J(N), from the integral of the squared residual
            kept = np.maximum(residual[0] - running_energies(moments), 0)
    counts = running_counts(moments)
    curves = {
        "sure": sure,
        "gcv": _penalized(residual, dof / pixels, 2),
        "cv": kept + penalty * (2 * area / len(pictures)),
        "a": _penalized(residual, counts / pixels, 2),
        "b": _penalized(residual, counts / pixels, 1),
    }
    choices = {name: _lowest(curve, tolerance) for name, curve in curves.items()}

    best = parts = None
    if truth is not None:
        clean = check_pictures(truth, channel_axis, "truth", single=True)
        if len(clean) != len(channels):
            raise ValueError(f"truth has {len(clean)} channels, but image has {len(channels)}")
        samples = center_values(clean, options.shape)
        check_scale(clean if support is None else samples[:, support], "truth")
        errors = moments.errors(_as_given(samples, channel_axis)) * (pixels * area)
        curves["true"] = np.maximum(errors, tolerance)
        best, parts = int(curves["true"].argmin()), split_error(moments, clean, options)
    return OrderChoice(criterion, choices, curves, residual, dof, found.level, moments, best, parts)


def _as_given(channels: NDArray[Any], channel_axis: int | None) -> NDArray[Any]:
    return channels[0] if channel_axis is None else np.moveaxis(channels, 0, channel_axis)


def _lowest(curve: Floats, tolerance: float) -> int:
    return int((curve <= curve.min() + tolerance).argmax())


def _noise_let_in(noise: Noise, options: BasisOptions, dof: Floats) -> Floats:
    """At each order, the degrees of freedom times the noise's variance in them."""
    if noise.excess is None:
        return noise.mean_variance * dof
    return np.cumsum(_noise_by_order(noise, options) * np.diff(dof, prepend=0))


def _noise_by_order(noise: Noise, options: BasisOptions) -> Floats:
    """The noise's variance in the functions that enter at each order."""
    if options.disc is not None:
        return noise.in_zernike(options.order, options.disc.radius)
    # P_k(cos t) oscillates at k / sin t, and its square is spread evenly over t.
    nodes = (np.arange(4) + 0.5) / 4
    stretches = 1 / np.sin(nodes * math.pi / 2)
    shares = np.array([nodes, 1 - nodes])  # of the order, in the two directions
    if options.summation == "square":
        shares /= shares.max(axis=0)
    down, across = shares[..., None] * stretches * 2 / np.reshape(options.shape, (2, 1, 1))
    per_order = np.hypot(down[:, :, None], across[:, None]).ravel()
    return noise.in_waves(np.outer(np.arange(options.order + 1), per_order))


def _leverages(
    pictures: list[Floats], options: BasisOptions, pixels: int, exact: bool
) -> Callable[[BasisOptions], tuple[Floats, Floats | None]]:
    """For any range of orders: the sum of the leverages, and of leverage times variance.

    For Legendre moments the second is None, since it takes far longer than the first.
    """
    if options.disc is None:
        return lambda wider: (legendre_dof(wider), None)
    folded, radius = FoldedDisc.of(pictures, options.disc), options.disc.radius
    if exact or radius < LEAST_RADIUS or pixels < radius**2:
        return lambda wider: tuple(zernike_leverages(folded, wider.order, wider.method))
    dof, penalty = asymptotic_leverages(folded, options.finest_order)
    return lambda wider: (dof[: wider.order + 1], penalty[: wider.order + 1])


def _penalized(residual: Floats, share: Floats, power: int) -> Floats:
    """residual / (1 - share)^power, and infinity from the pole on."""
    usable = np.logical_and.accumulate(share < 1 - 1e-9)
    return np.divide(residual, (1 - share) ** power, out=np.full_like(share, np.inf), where=usable)
