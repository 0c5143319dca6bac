"""Basis functions, and the pixels on which they are sampled."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import NDArray

from zwidgets.checks import Floats, check_choice, check_integer
from zwidgets.geometry import Disc
from zwidgets.moments.families import FAMILIES, FourierMellinMoments, PseudoZernikeMoments
from zwidgets.moments.zernike_functions import zernike_radial
from zwidgets.plot.pictures import difference, picture
from zwidgets.plot.style import COLORS, GREY, SIGNED, axes_or_new

__all__ = ["basis_function", "basis_gallery", "pixel_grid", "radial_profile"]

PARTS: dict[str, Callable[[NDArray[Any]], Floats]] = {
    "cos/sin": np.real,
    "real": np.real,
    "imaginary": np.imag,
    "magnitude": np.abs,
    "phase": np.angle,
}
_RADIAL: dict[str, Callable[[int, int, Floats], Floats]] = {
    "zernike": zernike_radial,
    "pseudo-zernike": PseudoZernikeMoments.radial,
    "fourier-mellin": FourierMellinMoments.radial,
    "complex": lambda p, q, rho: rho ** (p + q),
}
_PROFILE_POINTS = 601


def function_values(family: str, p: int, q: int, size: int, part: str = "cos/sin") -> Floats:
    """One part of a basis function on size x size pixels, with NaN outside its domain."""
    chosen = FAMILIES[check_choice(family, "family", FAMILIES)]
    return part_of(chosen.basis(p, q, (size, size)), family, p, q, part)


def part_of(function: NDArray[Any], family: str, p: int, q: int, part: str) -> Floats:
    """One part of `FAMILIES[family].basis(p, q, shape)`, with NaN outside its domain."""
    if not FAMILIES[family].on_disc:
        return PARTS[check_choice(part, "part", PARTS)](function)
    is_sine = part == "cos/sin" and (p - q if family == "complex" else q) < 0
    values = -function.imag if is_sine else PARTS[check_choice(part, "part", PARTS)](function)
    return np.where(Disc.inscribed(values.shape).mask(values.shape), values, np.nan)


def profiles(family: str, p: int, q: int) -> tuple[Floats, dict[str, Floats]]:
    """Radii and R_pq there; on the square, positions and the function's factors in x and y."""
    chosen = FAMILIES[check_choice(family, "family", FAMILIES)]
    chosen.basis(p, q, (1, 1))  # refuses a pair that the family lacks
    if chosen.on_disc:
        rho = np.linspace(0, 1, _PROFILE_POINTS)
        return rho, {"R(ρ)": _RADIAL[family](p, q, rho)}
    line = 1, _PROFILE_POINTS
    positions = (2 * np.arange(_PROFILE_POINTS) + 1) / _PROFILE_POINTS - 1
    return positions, {
        "along x": chosen.basis(p, 0, line)[0],
        "along y": chosen.basis(q, 0, line)[0],
    }


class Gallery:
    """A family's functions up to an order, tiled in one picture, each scaled to a peak of 1.

    Attributes
    ----------
    values
        The picture, NaN between the tiles.
    centers
        (column, row) of the tile of each pair of indices.
    """

    def __init__(self, family: str, order: int, part: str = "cos/sin", tile: int = 64) -> None:
        chosen = FAMILIES[check_choice(family, "family", FAMILIES)]
        first, second = chosen.indices(check_integer(order, "order", 0, 20))
        signed = chosen.on_disc and chosen.orthogonal
        rows, offsets = (first, second) if signed else (first + second, first - second)
        pitch = tile + tile // 8
        step = pitch if ((rows + offsets) % 2).any() else pitch // 2
        self.tile = tile
        self.values = np.full((order * pitch + tile, 2 * order * step + tile), np.nan)
        self.centers: dict[tuple[int, int], tuple[float, float]] = {}
        for p, q, row, offset in np.column_stack([first, second, rows, offsets]).tolist():
            top, left = row * pitch, (offset + order) * step
            values = function_values(family, p, q, tile, part)
            peak = np.pi if part == "phase" else np.nanmax(np.abs(values))
            self.values[top : top + tile, left : left + tile] = values / (peak or 1)
            self.centers[p, q] = left + (tile - 1) / 2, top + (tile - 1) / 2


def basis_function(
    p: int, q: int, *, family: str = "zernike", part: str = "cos/sin", ax: Axes | None = None
) -> Axes:
    """Show one basis function, with a colour bar.

    Parameters
    ----------
    p, q
        Its indices, as in `moments[p, q]`.
    family
        "zernike", "legendre", "pseudo-zernike", "fourier-mellin", "geometric" or "complex".
    part
        "real", "imaginary", "magnitude", "phase", or "cos/sin" for the real functions of optics:
        R cos(q phi) where q >= 0, and R sin(|q| phi) where q < 0.
    ax
        Where to draw. Default: a new figure.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> basis_function(4, 2, ax=Figure().subplots()).get_title()
    'Zernike (4, 2)'
    """
    ax = difference(function_values(family, p, q, 384, part), ax=ax)
    ax.set_title(f"{FAMILIES[family].label} ({p}, {q})")
    return ax


def basis_gallery(
    order: int = 5, *, family: str = "zernike", part: str = "cos/sin", ax: Axes | None = None
) -> Axes:
    """Show every function up to `order`, at most 20, a row per degree, labelled by its indices.

    This is Figure 3 of Pawlak, Panesar and Korytkowski (2020). The other arguments are those of
    `basis_function`.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> len(basis_gallery(3, ax=Figure().subplots()).texts)
    10
    """
    gallery = Gallery(family, order, part)
    ax = axes_or_new(ax, (6, 6))
    ax.imshow(gallery.values, cmap=SIGNED, vmin=-1, vmax=1)
    for (p, q), (x, y) in gallery.centers.items():
        ax.text(x, y + gallery.tile / 2, f"{p}, {q}", ha="center", va="top", size=42 / (order + 2))
    ax.set_axis_off()
    return ax


def radial_profile(p: int, q: int, *, family: str = "zernike", ax: Axes | None = None) -> Axes:
    """Plot R_pq against the radius; for a family on the square, the factors in x and in y.

    The arguments are those of `basis_function`.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> float(radial_profile(2, 0, ax=Figure().subplots()).lines[0].get_ydata()[0])
    -1.0
    """
    positions, curves = profiles(family, p, q)
    ax = axes_or_new(ax)
    for name, values in curves.items():
        color = COLORS[len(ax.lines) % len(COLORS)]
        ax.plot(positions, values, color=color, label=f"({p}, {q}) {name}")
    ax.set_xlabel("ρ" if FAMILIES[family].on_disc else "position")
    ax.grid(alpha=0.3)
    ax.legend(frameon=False)
    return ax


def pixel_grid(size: int = 16, *, ax: Axes | None = None) -> Axes:
    """Show size x size pixels, shaded where their centres lie in the inscribed disc.

    This is Figure 4 of Pawlak, Panesar and Korytkowski (2020); `polar_tiling` draws the polar grid.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> int(pixel_grid(10, ax=Figure().subplots()).images[0].get_array().count())
    80
    """
    size = check_integer(size, "size", 1, 256)
    disc = Disc.inscribed((size, size))
    ax = picture(np.where(disc.mask((size, size)), 0.8, np.nan), disc=disc, limits=(0, 1), ax=ax)
    edges = np.arange(size + 1) - 0.5
    ax.hlines(edges, edges[0], edges[-1], color=GREY, linewidth=0.6, clip_on=False)
    ax.vlines(edges, edges[0], edges[-1], color=GREY, linewidth=0.6, clip_on=False)
    return ax
