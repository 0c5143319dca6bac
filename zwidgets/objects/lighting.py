"""The light on the ground as a smooth surface, to divide out before an object is compared with
its mirror image."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import eval_legendre

from zwidgets.checks import Booleans, Floats, Integers, Shape
from zwidgets.kernels.objects.surface_fit import fit_surface
from zwidgets.noise import robust_noise
from zwidgets.objects.overview import Overview, medians, quantile

_SAMPLES_PER_SIDE = 48
_DEGREE = 4
_BAND_PIXELS = 2**19  # evened at a time, so that temporaries stay small
_DIMMEST = 0.2  # the least light, relative to the mean, that is divided out
_NEGLIGIBLE = 0.02  # of the picture's range: lighting that varies less is even


@dataclass(frozen=True, eq=False)
class Background:
    """A polynomial surface per channel, and how the light on it falls on the objects.

    Attributes
    ----------
    coefficients
        (channels, n, n), of Legendre polynomials down and across a picture of `shape`.
    response
        (channels,): the relative change of an object's contrast per unit of background.
    """

    coefficients: Floats
    response: Floats
    shape: Shape

    @property
    def is_even(self) -> bool:
        return self.coefficients.shape[-1] == 1

    def surface(self, rows: Floats, columns: Floats) -> Floats:
        """The background on a grid, to broadcast against (channels, rows, columns)."""
        if self.is_even:
            return self.coefficients
        down, across = _polynomials(rows, columns, self.shape, self.coefficients.shape[-1] - 1)
        return down @ self.coefficients @ across.T

    def contrast(self, channels: Floats, rows: Floats, columns: Floats) -> Floats:
        """`channels`, which lie on the given grid, as under even light on a background of zero."""
        contrast, step = np.empty(channels.shape), max(1, _BAND_PIXELS // len(columns))
        for band in (slice(first, first + step) for first in range(0, len(rows), step)):
            surface = self.surface(rows[band], columns)
            np.subtract(channels[:, band], surface, out=contrast[:, band])
            if self.response.any():
                gain = surface - self.coefficients[:, :1, :1]
                gain *= self.response[:, None, None]
                gain += 1
                contrast[:, band] /= np.maximum(gain, _DIMMEST, out=gain)
        return contrast

    def lightings(
        self, channels: Floats, rows: Floats, columns: Floats, on: Booleans
    ) -> list["Background"]:
        """This background with each plausible response, first the one under which the objects
        marked by `on` are most uniform.

        Stray light adds to an object, a lamp multiplies it, and a backlight leaves it as it is.
        """
        if self.is_even:
            return [self]
        stride = max(1, int(np.sqrt(np.count_nonzero(on) / 4096)))
        on = on[::stride, ::stride]
        if not on.any():
            return [self]
        pixels, surface = (
            each.reshape(len(each), -1).compress(on.ravel(), axis=1)
            for each in (
                channels[:, ::stride, ::stride],
                self.surface(rows[::stride], columns[::stride]),
            )
        )
        level = self.coefficients[:, 0, 0]
        ranked = []
        with np.errstate(all="ignore"):  # a response that divides by zero is not plausible
            for response in (0 * level, 1 / level, 1 / (level - medians(pixels))):
                gain = 1 + response[:, None] * (surface - level[:, None])
                if gain.min() > _DIMMEST and gain.max() < np.inf:
                    evened = (pixels - surface) / gain
                    middle = medians(evened)[:, None]
                    spread = medians(np.abs(evened - middle)).sum() / np.abs(middle).sum()
                    ranked.append((spread, replace(self, response=response)))
        return [background for _, background in sorted(ranked, key=lambda pair: pair[0])]


def fit_background(overview: Overview, may_be_ground: Booleans | None = None) -> Background:
    """The surface through the outermost of the marked blocks, and those within that agree with it.

    Starting from the outside keeps the skirts of a soft object out of it.
    """
    shape, grid = overview.shape, _sampling_grid(overview.shape)
    blocks, outer = overview.means.reshape(len(overview.means), -1), grid.border
    marked = None if may_be_ground is None else may_be_ground.take(grid.blocks)
    if marked is not None and marked.any():
        outer = _outermost(marked)
    else:
        marked = np.ones(outer.shape, bool)
    samples = blocks.take(grid.blocks[outer], axis=1)
    level = medians(samples)[:, None]
    samples = (samples - level) / overview.span
    even = Background(level[..., None], np.zeros(len(level)), shape)
    if min(shape) < 8 or quantile(np.abs(samples), 0.9) < _NEGLIGIBLE / 2:
        return even

    points = grid.polynomials, grid.places.compress(outer.ravel(), axis=1), samples
    everywhere = np.ones(samples.shape[1], bool)
    rim = _trimmed_fit(points, everywhere, 2, rounds=1)
    if not (rim.is_level and np.count_nonzero(rim.kept) == len(everywhere)):
        # A plane first: a curved surface could bend up to the skirt of an object near the border.
        rim = _trimmed_fit(points, _trimmed_fit(points, everywhere, 1).kept, 2)
    if rim.is_level:
        return even
    samples = (blocks.take(grid.blocks[marked], axis=1) - level) / overview.span
    points = grid.polynomials, grid.places.compress(marked.ravel(), axis=1), samples
    start = outer[marked]
    start[outer[marked]] = rim.kept
    surface = _trimmed_fit(points, start, 2)
    if surface.scatter > _NEGLIGIBLE / 10:
        finer = _trimmed_fit(points, surface.kept | outer[marked], _DEGREE)
        surface = finer if finer.scatter < 0.7 * surface.scatter else surface
    coefficients = surface.coefficients * overview.span
    coefficients[:, 0, :1] += level
    return replace(even, coefficients=coefficients)


class _Grid(NamedTuple):
    """Evenly spread blocks: their flat places, and the rest as `fit_surface` takes it."""

    blocks: Integers
    border: Booleans
    polynomials: Floats
    places: Integers


@lru_cache(maxsize=16)
def _sampling_grid(shape: Shape) -> _Grid:
    rows, columns = (
        np.linspace(0, size - 1, min(size, _SAMPLES_PER_SIDE)).round().astype(int) for size in shape
    )
    places = np.indices((len(rows), len(columns)))
    places[1] += len(rows)
    border = np.ones(places.shape[1:], bool)
    border[1:-1, 1:-1] = False
    polynomials = np.concatenate(_polynomials(rows, columns, shape, _DEGREE))
    return _Grid(rows[:, None] * shape[1] + columns, border, polynomials, places.reshape(2, -1))


def _outermost(marked: Booleans) -> Booleans:
    """The first and last marked entry of each row and column."""
    outer = np.zeros_like(marked)
    for way in (np.s_[:], np.s_[::-1]):
        outer[way][marked[way].argmax(axis=0), np.arange(marked.shape[1])] = True
        outer[:, way][np.arange(len(marked)), marked[:, way].argmax(axis=1)] = True
    return outer & marked


class _Surface(NamedTuple):
    """A fit with the samples that agree with it, their scatter, and its own variation there."""

    coefficients: Floats
    kept: Booleans
    scatter: float
    variation: float

    @property
    def is_level(self) -> bool:
        """Whether it varies negligibly, or no more than its noise explains."""
        chance = 5 * self.scatter / math.sqrt(np.count_nonzero(self.kept))
        return self.variation < max(_NEGLIGIBLE / 3, chance)


def _trimmed_fit(
    points: tuple[Floats, Integers, Floats], kept: Booleans, degree: int, rounds: int = 8
) -> _Surface:
    """Least squares on the samples that agree with it, starting from those `kept`."""
    for _ in range(rounds):
        coefficients, misfit, variation = fit_surface(*points, kept, degree)
        scatter = robust_noise(misfit[kept])
        previous, kept = kept, misfit <= 3 * scatter + _NEGLIGIBLE / 2
        if not np.count_nonzero(previous ^ kept):
            break
    return _Surface(coefficients, kept, scatter, variation)


def _polynomials(rows: Floats, columns: Floats, shape: Shape, degree: int) -> tuple[Any, Any]:
    places = (2 * rows + 1) / shape[0] - 1, (2 * columns + 1) / shape[1] - 1
    down, across = (eval_legendre(np.arange(degree + 1), each[:, None]) for each in places)
    return down, across
