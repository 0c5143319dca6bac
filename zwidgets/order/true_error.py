"""The integrated error J(N) and its parts, after Pawlak and Liao (1992), equations (5) and (6)."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats, Shape
from zwidgets.display import Result
from zwidgets.moments.base import Moments
from zwidgets.order.basis_options import BasisOptions, running_sums


@dataclass(frozen=True, eq=False, repr=False)
class ErrorParts(Result):
    """J(N), the integral of the squared error, at the orders 0, 1, 2, ...

    Attributes
    ----------
    total
        J(N). For one noisy picture it differs from the sum of the parts by a cross term of noise
        and discretization, whose mean is zero.
    noise
        What the noise adds to the moments. It rises with the order.
    discretization
        The error of the moments without noise, from sampling and from the pixel rule.
    truncation
        I(N), the part of the picture beyond the order. It falls with the order.
    """

    total: Floats
    noise: Floats
    discretization: Floats
    truncation: Floats

    def _summary(self) -> dict[str, object]:
        best = int(self.total.argmin())
        parts = ("total", "noise", "discretization", "truncation")
        return {"best_order": best} | {name: float(getattr(self, name)[best]) for name in parts}


def center_values(truth: NDArray[Any], shape: Shape) -> NDArray[Any]:
    """`truth` (..., rows, columns) at the pixel centres of `shape`, which it may subdivide."""
    factor = truth.shape[-1] // shape[1]
    if truth.shape[-2:] != (factor * shape[0], factor * shape[1]):
        raise ValueError(
            f"truth has {truth.shape[-2]} x {truth.shape[-1]} pixels; it needs the image's "
            f"{shape[0]} x {shape[1]}, or the same whole multiple of both"
        )
    if factor == 1:
        return truth
    middle = slice((factor - 1) // 2, factor // 2 + 1)
    blocks = truth.reshape(*truth.shape[:-2], shape[0], factor, shape[1], factor)
    return blocks[..., middle, :, middle].mean(axis=(-3, -1), dtype=np.float64)


def exact_moments(truth: NDArray[Any], options: BasisOptions) -> tuple[Moments, Floats]:
    """The moments of `truth` (channels, rows, columns) as flat pixels, and I(N)."""
    disc = options.disc and options.disc.rescaled(options.shape, truth.shape[-2:])
    fine = replace(options, shape=truth.shape[-2:], method="area", disc=disc)
    moments = fine.moments(truth, 0)
    # The moment of order 0 is the integral divided by the root of the domain's area.
    with np.errstate(over="ignore"):  # only outside the disc, where infinity counts as missing
        squares = replace(fine, order=0).moments(np.square(truth, dtype=np.float64), 0)
    energy = squares.values.mean() * np.sqrt(4 if disc is None else np.pi)
    return moments, np.maximum(energy - running_sums(moments.values**2, moments), 0)


def split_error(observed: Moments, truth: NDArray[Any], options: BasisOptions) -> ErrorParts:
    """J(N) of the `observed` moments against `truth` (channels, rows, columns)."""
    exact, truncation = exact_moments(truth, options)
    expected = exact
    if options.method != "area" or truth.shape[-2:] != options.shape:
        expected = options.moments(center_values(truth, options.shape), 0)

    def distance(first: Moments, second: Moments) -> Floats:
        return running_sums((first.values - second.values) ** 2, exact)

    total = distance(observed, exact) + truncation
    return ErrorParts(total, distance(observed, expected), distance(expected, exact), truncation)
