"""Plots of fits: the penalty's path, the symmetry's effect, and bias beside spread."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from zwidgets.checks import check_integer, check_number
from zwidgets.fitting.options import Mirror
from zwidgets.fitting.path import PenaltyPath
from zwidgets.fitting.regression import Fit
from zwidgets.moments.zernike import ZernikeMoments
from zwidgets.plot.chart_builders import symmetrization_chart
from zwidgets.plot.drawing import draw_chart
from zwidgets.plot.results import check_result, rms_by_order
from zwidgets.plot.style import BLUE, GREEN, GREY, ORANGE, axes_or_new, next_color

_LETTERS = {"alpha": "α", "lambda": "λ"}


def penalty_path(path: PenaltyPath, *, ax: Axes | None = None) -> Axes:
    """Plot the residual and the error of a `zwidgets.penalty_path` against the penalty."""
    check_result(path, PenaltyPath, "path", "zwidgets.penalty_path")
    ax = axes_or_new(ax)
    ax.plot(path.amounts, path.residual, color=GREY, ls="--", label="Residual")
    ax.plot(path.amounts, path.estimated_error, color=BLUE, label="Estimated error")
    if path.error is not None:
        ax.plot(path.amounts, path.error, color=GREEN, label="True error")
    return _label_path(ax, path, "Root mean square")


def coefficient_path(path: PenaltyPath, *, count: int = 40, ax: Axes | None = None) -> Axes:
    """Plot how coefficients shrink as the penalty grows.

    Parameters
    ----------
    path
        A result of `zwidgets.penalty_path`. Of colour or a stack, the first picture is shown.
    count
        How many to show, spread evenly over the orders. The mean is left out.
    """
    check_result(path, PenaltyPath, "path", "zwidgets.penalty_path")
    count, ax = check_integer(count, "count", 1, 10_000), axes_or_new(ax)
    values = np.array([each.values.reshape(-1, each.values.shape[-1])[0] for each in path.moments])
    shown = np.unique(np.linspace(0, values.shape[1] - 1, count + 1).astype(int))[1:]
    ax.plot(path.amounts, values[:, shown], color=BLUE, lw=0.8, alpha=0.6)
    return _label_path(ax, path, "Orthonormal coefficient")


def symmetrization(
    fits: Sequence[Fit], *, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plot the asymmetry that is left against the strength, or the weight, of each fit's `Mirror`.

    Parameters
    ----------
    fits
        Fits of one picture, each with `symmetry=Mirror(...)`.
    label
        A name for the legend, when several pictures share the axes.
    """
    left, name = [], "Strength"
    for fit in fits:
        check_result(fit, Fit, "each of fits", "zwidgets.fit")
        if not isinstance(mirror := fit.symmetry, Mirror):
            raise ValueError(f"every fit needs symmetry=Mirror(...), got {fit!r}")
        name = "Strength" if mirror.weight is None else "Weight λs"
        amount = mirror.strength if mirror.weight is None else mirror.weight
        left.append((amount, fit.moments.asymmetry(mirror.angle)))
    ax = axes_or_new(ax)
    draw_chart(symmetrization_chart(left, label or "", next_color(ax)), ax).set_xlabel(name)
    ax.autoscale()  # weights have no upper bound, and other pictures' curves must stay in view
    if label:
        ax.legend(frameon=False)
    return ax


def bias_and_spread(
    fit: Fit,
    truth: ZernikeMoments | None = None,
    *,
    noise: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot, by degree, the size of a fit's bias and of its scatter under noise.

    `fit` comes from `zwidgets.fit`; `truth` and `noise` are as for `Fit.bias` and `Fit.covariance`.
    """
    check_result(fit, Fit, "fit", "zwidgets.fit")
    degrees = fit.moments.degrees
    bias = rms_by_order(fit.bias(truth).values, degrees)
    sigma = fit.noise if noise is None else check_number(noise, "noise", 0)
    spread = sigma * rms_by_order(np.sqrt(np.maximum(fit.covariance(1).diagonal(), 0)), degrees)
    ax = axes_or_new(ax)
    ax.plot(bias, color=ORANGE, label="Bias")
    ax.plot(spread, color=BLUE, label="Standard deviation")
    ax.set(xlabel="Degree p", ylabel="Root mean square per coefficient")
    ax.legend(frameon=False)
    return ax


def _label_path(ax: Axes, path: PenaltyPath, label: str) -> Axes:
    ax.axvline(path.chosen, color=ORANGE, lw=1, label="Chosen")
    ax.set(xscale="log", xlabel=f"Penalty {_LETTERS[path.name]}", ylabel=label)
    ax.legend(frameon=False)
    return ax
