"""Plots of the error against the order, and of what lies behind it."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from zwidgets.checks import Floats, check_choice, check_integer, check_number
from zwidgets.moments.base import Moments
from zwidgets.moments.families import complex_moments, geometric_moments
from zwidgets.moments.legendre import LegendreMoments
from zwidgets.moments.transforms.polar import PolarTiling
from zwidgets.order.choice import OrderChoice
from zwidgets.order.selection import CRITERIA
from zwidgets.plot import chart_builders
from zwidgets.plot.charts import ChartPanel, Series
from zwidgets.plot.drawing import draw_chart, draw_mark
from zwidgets.plot.pictures import check_shown, picture, value_limits
from zwidgets.plot.results import check_result, check_single, rms_by_order
from zwidgets.plot.style import BLUE, GREEN, GREY, ORANGE, axes_or_new
from zwidgets.theory import ErrorParts, Simulation, Smoothness

_TILE_SIDE = 256  # a strip's pictures are drawn no finer than this
_MAX_TILES = 128


def order_curves(
    choice: OrderChoice,
    *,
    criteria: Sequence[str] | None = None,
    simulation: Simulation | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot JD(N) with each criterion's choice on it; without the truth, the criteria themselves.

    Parameters
    ----------
    choice
        From `select_order`.
    criteria
        Which to show. Default: all.
    simulation
        From `theory.simulate`: adds the mean of JD(N) and the band that holds 90% of the runs.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import zwidgets as zw
    >>> truth = zw.samples.spot()
    >>> choice = zw.select_order(zw.theory.add_gaussian_noise(truth, 1.4), truth=truth)
    >>> order_curves(choice, ax=Figure().subplots()).get_ylabel()
    'JD(N)'
    """
    check_result(choice, OrderChoice, "choice", "zwidgets.select_order")
    criteria = [criteria] if isinstance(criteria, str) else criteria
    names = [check_choice(name, "criteria", CRITERIA) for name in criteria or CRITERIA]
    if simulation is not None:
        check_result(simulation, Simulation, "simulation", "zwidgets.theory.simulate")
    build = chart_builders.true_error_chart
    if choice.best_order is None:
        build = chart_builders.criteria_chart
    return draw_chart(build(choice, names, simulation), axes_or_new(ax))


def error_parts(parts: OrderChoice | ErrorParts, *, ax: Axes | None = None) -> Axes:
    """Plot J(N) and its parts: noise, discretization and truncation.

    `parts` comes from `select_order` with `truth=`, or from `theory.error_bound`.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import zwidgets as zw
    >>> len(error_parts(zw.theory.error_bound(zw.samples.spot(), 1), ax=Figure().subplots()).lines)
    4
    """
    if isinstance(parts, OrderChoice):
        if parts.parts is None:
            raise ValueError("parts has no true error; call select_order with truth=")
        parts = parts.parts
    check_result(parts, ErrorParts, "parts", "select_order or theory.error_bound")
    return draw_chart(chart_builders.error_parts_chart(parts), axes_or_new(ax))


def reconstruction_strip(
    moments: Moments,
    orders: Sequence[int] | None = None,
    *,
    image: ArrayLike | None = None,
    columns: int = 8,
    ax: Axes | None = None,
) -> Axes:
    """Show reconstructions at rising orders on one grey scale, as Pawlak and Liao's Figure 2 does.

    Parameters
    ----------
    moments
        Of one picture, in any family.
    orders
        Default: from 1 to the highest, evenly thinned to at most 23.
    image
        The picture, grey or with its channels last. It comes first and sets the grey scale.
    columns
        Pictures per row.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import zwidgets as zw
    >>> ax = reconstruction_strip(zw.legendre_moments(np.eye(9), 3), ax=Figure().subplots())
    >>> [tile.get_title() for tile in ax.child_axes]
    ['1', '2', '3']
    """
    check_single(moments)
    if orders is None:
        orders = sorted({round(n) for n in np.linspace(min(1, moments.order), moments.order, 23)})
    check_integer(len(orders), "the number of orders", 1, _MAX_TILES)
    scale = min(1.0, _TILE_SIDE / max(moments.shape))
    shape = math.ceil(moments.shape[0] * scale), math.ceil(moments.shape[1] * scale)
    tiles = []
    for order in orders:
        rebuilt = moments.reconstruct(order, shape)
        if moments.channel_axis is not None:
            rebuilt = np.moveaxis(rebuilt, moments.channel_axis, -1)
        rebuilt[~moments.support[np.ix_(*map(_nearest_pixels, moments.shape, shape))]] = np.nan
        tiles.append((str(order), check_shown(rebuilt, "moments' picture", alpha=False)))
    if image is not None:
        tiles.insert(0, ("picture", check_shown(image, alpha=False)))
    limits = value_limits(tiles[-1 if image is None else 0][1])

    columns = min(check_integer(columns, "columns", 1), len(tiles))
    rows = math.ceil(len(tiles) / columns)
    ax = axes_or_new(ax, (1.1 * columns, 1.3 * rows))
    ax.set_axis_off()
    for index, (title, tile) in enumerate(tiles):
        row, column = divmod(index, columns)
        bounds = (column + 0.03) / columns, 1 - (row + 1) / rows, 0.94 / columns, 0.8 / rows
        picture(tile, limits=limits, ax=ax.inset_axes(bounds)).set_title(title, size=9, pad=2)
    return ax


def moment_decay(
    moments: Moments,
    *,
    noise: float | None = None,
    law: Smoothness | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the root mean square of the moments that enter at each order, on logarithmic axes.

    Parameters
    ----------
    moments
        Of any family; colour channels and stacks are pooled.
    noise
        The pixels' noise, as a standard deviation. Draws the size that it gives to an orthonormal
        moment: orders below that line add more noise than picture.
    law
        From `theory.smoothness`, to draw beside Legendre moments.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> import zwidgets as zw
    >>> moment_decay(zw.zernike_moments(np.eye(32), 20), ax=Figure().subplots()).get_xscale()
    'log'
    """
    check_result(moments, Moments, "moments", "a moments function")
    if law is not None:
        check_result(law, Smoothness, "law", "theory.smoothness")
        check_result(moments, LegendreMoments, "moments", "legendre_moments when a law is given")
    noise = None if noise is None else check_number(noise, "noise", 0)

    def by_order(values: Floats) -> Floats:
        """From order 1 on, with NaN where the size is only rounding error."""
        sizes = rms_by_order(values, moments.degrees)
        return np.where(sizes > 1e-14 * np.abs(values).max(), sizes, np.nan)[1:]

    ax, orders = axes_or_new(ax), np.arange(1, moments.order + 1)
    sizes = by_order(moments.values)
    ax.plot(orders, sizes, "o", color=BLUE, ms=3, label="moments")
    if law is not None:
        label = f"η = {law.eta:.3g}, β = {law.beta:.2f}"
        ax.plot(orders, by_order(law.magnitude(*moments.indices)), color=ORANGE, label=label)
    if noise:
        disc = getattr(moments, "disc", None)
        width = 2 / math.sqrt(math.prod(moments.shape)) if disc is None else 1 / disc.radius
        ax.axhline(noise * width, color=GREY, ls="--", label="noise")
    if np.isfinite(sizes).any():
        ax.set(xscale="log", yscale="log")
    ax.set(xlabel="order", ylabel="RMS moment")
    ax.legend(fontsize="small", frameon=False)
    return ax


def condition_numbers(max_order: int = 40, *, ax: Axes | None = None) -> Axes:
    """Plot how much rebuilding from geometric and complex moments can multiply their errors.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> condition_numbers(5, ax=Figure().subplots()).get_yscale()
    'log'
    """
    orders = np.arange(check_integer(max_order, "max_order", 1, 100) + 1)
    series = []
    for label, moments, color in (
        ("geometric", geometric_moments(np.ones((1, 1)), max_order), BLUE),
        ("complex", complex_moments(np.ones((1, 1)), max_order), ORANGE),
    ):
        conditions = [moments.truncated(order).condition_number for order in range(len(orders))]
        series.append(Series(label, orders, np.array(conditions), color))
    series.append(Series("orthogonal families", orders, np.ones(len(orders)), GREEN))
    chart = ChartPanel("", series, "Order N", log=True, y_label="condition number")
    return draw_chart(chart, axes_or_new(ax))


def polar_tiling(rings: int = 6, *, ax: Axes | None = None) -> Axes:
    """Draw the sectors of the polar tiling, and the points at which they sample the picture.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> len(polar_tiling(2, ax=Figure().subplots()).lines[0].get_xdata())
    16
    """
    tiling = PolarTiling(check_integer(rings, "rings", 1, 128))
    rho, phi = tiling.centers
    ax = axes_or_new(ax, (3.6, 3.6))
    draw_mark(chart_builders.polar_lines(tiling), ax)
    ax.plot(rho * np.cos(phi), rho * np.sin(phi), ".", color=BLUE, ms=min(6, 24 / rings))
    ax.set(aspect="equal", xlim=(-1.02, 1.02), ylim=(-1.02, 1.02))
    ax.set_axis_off()
    return ax


def _nearest_pixels(size: int, count: int) -> Any:
    return ((np.arange(count) + 0.5) * (size / count)).astype(int)
