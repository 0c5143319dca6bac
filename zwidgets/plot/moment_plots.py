"""How large each moment is, and how the error falls as more are used."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from zwidgets.checks import Booleans, Floats
from zwidgets.moments.base import Moments
from zwidgets.moments.radial import DiscMoments, RadialMoments
from zwidgets.plot.chart_builders import rms_error_chart
from zwidgets.plot.drawing import draw_chart
from zwidgets.plot.results import check_single
from zwidgets.plot.style import axes_or_new, next_color

DECADES = 3  # of magnitude that the pyramid's colours cover


class Pyramid:
    """The magnitudes of one picture's moments as bricks: a row per degree, centred on q = 0.

    A family on the square has a row per k + l and a column per k - l. Colour channels are joined
    by their root mean square.

    Attributes
    ----------
    sizes
        The magnitude for each entry of `moments.values`.
    entries
        Which entry covers each cell of the grid, or -1.
    levels, limits
        log10 of each cell's magnitude (NaN where there is none), and the range worth showing.
    """

    def __init__(self, moments: Moments) -> None:
        check_single(moments)
        self.moments = moments
        first, second = moments.indices
        if isinstance(moments, RadialMoments):
            by_pair = np.zeros((moments.order + 1, moments.order + 1))
            by_pair[moments.pairs] = _rms_over_channels(moments.magnitudes)
            self.sizes, self._rows, offsets = by_pair[first, np.abs(second)], first, second
        else:
            self.sizes = _rms_over_channels(np.abs(getattr(moments, "complex", moments.values)))
            self._rows, offsets = first + second, first - second
        self._offsets = offsets
        # Where only every other column is taken, bricks are two cells wide and close the gaps.
        self.brick = 1 if ((self._rows + offsets) % 2).any() else 2
        self.entries = np.full((moments.order + 1, 2 * moments.order + self.brick), -1)
        for part in range(self.brick):
            self.entries[self._rows, offsets + moments.order + part] = np.arange(len(first))
        top = float(np.log10(self.sizes.max() or 1.0))
        self.limits = top - DECADES, top
        with np.errstate(divide="ignore"):
            logs = np.maximum(np.log10(self.sizes), self.limits[0])
        self.levels: Floats = np.append(logs, np.nan)[self.entries]

    def window(self, order: int) -> tuple[slice, slice]:
        """The part of the grid that holds the moments up to `order`."""
        start = self.moments.order - order
        return slice(order + 1), slice(start, start + 2 * order + self.brick)

    def center(self, entry: int, order: int) -> tuple[float, float]:
        """(column, row) of the middle of an entry's brick within `window(order)`."""
        return float(self._offsets[entry] + order + (self.brick - 1) / 2), float(self._rows[entry])


def entries_of(moments: Moments, index: tuple[int, int]) -> Booleans:
    """Which of `moments.values` make up `moments[index]`: on a disc, its cosine and its sine."""
    first, second = moments.indices
    return (first == index[0]) & (np.abs(second) == abs(index[1]))


def moment_pyramid(moments: Moments, *, ax: Axes | None = None) -> Axes:
    """Show the magnitude of every moment, a row per degree, on a logarithmic colour scale.

    `moments` are those of one picture, grey or colour, in any family.

    Examples
    --------
    >>> import zwidgets as zw
    >>> from matplotlib.figure import Figure
    >>> moment_pyramid(zw.zernike_moments(np.eye(16), 6), ax=Figure().subplots()).get_ylabel()
    'p'
    """
    pyramid = Pyramid(moments)
    ax = axes_or_new(ax)
    reach = moments.order + pyramid.brick / 2
    shown = ax.imshow(
        pyramid.levels,
        cmap="viridis",
        clim=pyramid.limits,
        extent=(-reach, reach, moments.order + 0.5, -0.5),
        aspect="auto",
        interpolation="nearest",
    )
    ax.figure.colorbar(shown, ax=ax, label="log₁₀ magnitude")
    first, second = "pq" if isinstance(moments, DiscMoments) else "kl"
    radial = isinstance(moments, RadialMoments)
    ax.set_xlabel(second if radial else f"{first} − {second}")
    ax.set_ylabel(first if radial else f"{first} + {second}")
    ax.locator_params(integer=True)
    return ax


def error_curve(
    moments: Moments, reference: ArrayLike, *, label: str | None = None, ax: Axes | None = None
) -> Axes:
    """Plot the reconstruction's root mean square error against its order.

    Parameters
    ----------
    moments
        Of one picture, grey or colour, in any family.
    reference
        What to compare with: the picture itself, or a clean one.
    label
        Names the curve in a legend. Further curves on the same axes take other colours.

    Examples
    --------
    >>> import zwidgets as zw
    >>> from matplotlib.figure import Figure
    >>> ax = error_curve(zw.legendre_moments(np.eye(16), 6), np.eye(16), ax=Figure().subplots())
    >>> len(ax.lines[0].get_xdata())
    7
    """
    check_single(moments)
    errors, ax = moments.errors(reference), axes_or_new(ax)
    draw_chart(rms_error_chart(errors, label or "", next_color(ax)), ax)
    if label:
        ax.legend(frameon=False)
    return ax


def _rms_over_channels(sizes: Floats) -> Floats:
    return sizes if sizes.ndim == 1 else np.hypot.reduce(sizes) / np.sqrt(len(sizes))
