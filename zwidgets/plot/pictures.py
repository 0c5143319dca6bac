"""Pictures, their discs, and reconstructions beside them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from numpy.typing import ArrayLike

from zwidgets.arrays import MAX_CHANNELS, check_real
from zwidgets.checks import Floats, check_shape
from zwidgets.geometry import Disc, check_disc
from zwidgets.plot.style import ORANGE, SIGNED, axes_or_new

if TYPE_CHECKING:
    from zwidgets.moments.base import Moments

Limits = tuple[float, float]


def picture(
    image: ArrayLike,
    *,
    disc: Disc | None = None,
    limits: Limits | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Show a picture with x the column and y the row, and outline its disc.

    Parameters
    ----------
    image
        Grey (rows, columns) or colour (rows, columns, channels). NaN is left blank.
    disc
        The disc to outline, if any.
    limits
        The values shown as black and white. Default: the lowest and the highest.
    ax
        Where to draw. Default: a new figure.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = picture(np.eye(8), disc=Disc.inscribed((8, 8)), ax=Figure().subplots())
    >>> ax.patches[0].radius
    4.0
    """
    values = check_shown(image)
    disc = None if disc is None else check_disc(disc, values.shape[:2])
    low, high = value_limits(values) if limits is None else limits
    ax = axes_or_new(ax, (3.6, 3.6))
    if values.ndim == 2:
        ax.imshow(values, cmap="gray", vmin=low, vmax=high)
    else:
        colours = np.clip((values - low) / (high - low), 0, 1)
        known = ~np.isnan(colours).any(axis=-1)
        ax.imshow(np.dstack([np.nan_to_num(colours), known]))
    if disc is not None:
        # add_artist leaves the view on the picture when the disc reaches past it.
        ax.add_artist(Circle(disc.center[::-1], disc.radius, fill=False, color=ORANGE, lw=1.5))
    ax.set_axis_off()
    return ax


def difference(image: ArrayLike, *, limit: float | None = None, ax: Axes | None = None) -> Axes:
    """Show signed values, red above zero and blue below, with a colour bar.

    Parameters
    ----------
    image
        (rows, columns), or colour, whose channels are averaged. NaN is left blank.
    limit
        The size at which colours saturate. Default: the largest.
    ax
        Where to draw. Default: a new figure.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> difference([[1, -2]], ax=Figure().subplots()).images[0].get_clim()
    (-2.0, 2.0)
    """
    values = check_shown(image)
    values = values.mean(axis=-1) if values.ndim == 3 else values
    if limit is None:
        limit = float(np.abs(values[np.isfinite(values)]).max(initial=0.0)) or 1.0
    ax = axes_or_new(ax, (4.2, 3.6))
    shown = ax.imshow(values, cmap=SIGNED, vmin=-limit, vmax=limit)
    ax.figure.colorbar(shown, cax=ax.inset_axes((1.04, 0.0, 0.05, 1.0)))
    ax.set_axis_off()
    return ax


def reconstruction(
    image: ArrayLike, moments: "Moments", *, axes: Sequence[Axes] | None = None
) -> Sequence[Axes]:
    """Show a picture, its reconstruction from `moments`, and the residual.

    Parameters
    ----------
    image
        Grey, or colour with the channels last.
    moments
        The moments of `image`, of any family.
    axes
        Three axes to draw on. Default: a new figure.

    Examples
    --------
    >>> import zwidgets as zw
    >>> from matplotlib.figure import Figure
    >>> image = np.eye(16)
    >>> axes = reconstruction(image, zw.zernike_moments(image, 6), axes=Figure().subplots(1, 3))
    >>> axes[1].get_title()
    'Order 6'
    """
    values, rebuilt = check_shown(image), check_shown(moments.reconstruct(), "moments' picture")
    if rebuilt.shape != values.shape:
        raise ValueError(f"image has shape {values.shape}, but the moments have {rebuilt.shape}")
    if axes is None:
        import matplotlib.pyplot as plt

        axes = list(plt.subplots(1, 3, figsize=(10, 3.4), layout="constrained")[1])
    if len(axes) != 3:
        raise ValueError(f"axes must be three axes, got {len(axes)}")
    rebuilt[~moments.support] = np.nan
    limits = value_limits(values)
    disc = getattr(moments, "disc", None)
    picture(values, disc=disc, limits=limits, ax=axes[0]).set_title("Picture")
    picture(rebuilt, limits=limits, ax=axes[1]).set_title(f"Order {moments.order}")
    difference(values - rebuilt, ax=axes[2]).set_title("Residual")
    return axes


def check_shown(image: ArrayLike, name: str = "image") -> Floats:
    """Return one picture as (rows, columns) or (rows, columns, 3), without an alpha channel."""
    values = check_real(image, name)
    if values.ndim not in (2, 3) or (values.ndim == 3 and not 0 < values.shape[2] <= MAX_CHANNELS):
        raise ValueError(
            f"{name} must be one picture, (rows, columns) or (rows, columns, channels), "
            f"got shape {values.shape}"
        )
    check_shape(values.shape[:2], name)
    if values.ndim == 3:
        values = values[..., :3] if values.shape[2] >= 3 else values[..., 0]
    return np.asarray(values, dtype=np.float64)


def value_limits(values: Floats) -> Limits:
    """The lowest and highest finite value; for a flat picture, a range that holds zero too."""
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    if low < high:
        return low, high
    return (min(low, 0.0), max(high, 0.0)) if low else (0.0, 1.0)
