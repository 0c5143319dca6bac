"""The light on the ground as a smooth surface, to divide out before an object is compared with
its mirror image."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.polynomial.legendre import legvander

from zwidgets.checks import Booleans, Floats, Shape
from zwidgets.noise import robust_noise
from zwidgets.objects.overview import Overview, quantile

_SAMPLES_PER_SIDE = 48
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
                gain = 1 + self.response[:, None, None] * (surface - self.coefficients[:, :1, :1])
                contrast[:, band] /= np.maximum(gain, _DIMMEST)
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
        stride = max(1, int(np.sqrt(on.sum() / 4096)))
        on = on[::stride, ::stride]
        if not on.any():
            return [self]
        pixels = channels[:, ::stride, ::stride][:, on]
        surface = self.surface(rows[::stride], columns[::stride])[:, on]
        level = self.coefficients[:, 0, 0]
        ranked = []
        with np.errstate(all="ignore"):  # a response that divides by zero is not plausible
            for response in (0 * level, 1 / level, 1 / (level - np.median(pixels, axis=1))):
                gain = 1 + response[:, None] * (surface - level[:, None])
                evened = (pixels - surface) / gain
                middle = np.median(evened, axis=1, keepdims=True)
                spread = np.median(np.abs(evened - middle), axis=1).sum() / np.abs(middle).sum()
                if np.isfinite(gain).all() and gain.min() > _DIMMEST:
                    ranked.append((spread, replace(self, response=response)))
        return [background for _, background in sorted(ranked, key=lambda pair: pair[0])]


def fit_background(overview: Overview, may_be_ground: Booleans) -> Background:
    """The surface through the outermost of the marked blocks, and those within that agree with it.

    Starting from the outside keeps the skirts of a soft object out of it.
    """
    shape = overview.shape
    rows, columns = (
        np.linspace(0, size - 1, min(size, _SAMPLES_PER_SIDE)).round().astype(int) for size in shape
    )
    marked = may_be_ground[rows[:, None], columns]
    marked = marked if marked.any() else ~marked
    down, across = np.nonzero(marked)
    outer = _outermost(marked)[down, across]
    samples = overview.means[:, rows[down], columns[across]].T
    level = np.median(samples[outer], axis=0)
    samples = (samples - level) / overview.span
    even = Background(level[:, None, None], np.zeros(len(level)), shape)
    if min(shape) < 8 or quantile(np.abs(samples[outer]), 0.9) < _NEGLIGIBLE / 2:
        return even

    along_rows, along_columns = _polynomials(rows, columns, shape, 4)
    terms = (along_rows[down, :, None] * along_columns[across, None]).reshape(-1, 25)
    degrees = np.add.outer(np.arange(5), np.arange(5)).ravel()

    def fit(degree: int, start: Booleans, among: Booleans) -> tuple[Floats, Booleans, float]:
        solution = np.zeros((25, len(level)))
        chosen = degrees <= degree
        solution[chosen], kept, scatter = _trimmed_fit(terms[:, chosen], samples, start, among)
        return solution, kept, scatter

    # A plane first: a curved surface could bend up to the skirt of an object near the border.
    _, kept, _ = fit(1, outer, outer)
    solution, kept, scatter = fit(2, kept, outer)
    variation = float((terms[kept] @ solution).std(axis=0).max())
    if variation < max(_NEGLIGIBLE / 3, 5 * scatter / np.sqrt(kept.sum())):
        return even
    everywhere = np.ones_like(outer)
    solution, kept, scatter = fit(2, kept, everywhere)
    if scatter > _NEGLIGIBLE / 10:
        finer, _, finer_scatter = fit(4, kept | outer, everywhere)
        if finer_scatter < 0.7 * scatter:
            solution = finer
    coefficients = solution.T.reshape(-1, 5, 5) * overview.span
    coefficients[:, 0, 0] += level
    return replace(even, coefficients=coefficients)


def _outermost(marked: Booleans) -> Booleans:
    """The first and last marked entry of each row and column."""
    outer = np.zeros_like(marked)
    for way in (np.s_[:], np.s_[::-1]):
        outer[way][marked[way].argmax(axis=0), np.arange(marked.shape[1])] = True
        outer[:, way][np.arange(len(marked)), marked[:, way].argmax(axis=1)] = True
    return outer & marked


def _trimmed_fit(
    terms: Floats, samples: Floats, kept: Booleans, among: Booleans
) -> tuple[Floats, Booleans, float]:
    """Least squares on the samples `among` that agree with it: (solution, those, their scatter)."""
    for _ in range(8):
        used = terms[kept]
        normal = used.T @ used + 1e-6 * np.eye(terms.shape[1])
        solution: Any = np.linalg.solve(normal, used.T @ samples[kept])
        misfit = np.abs(samples - terms @ solution).max(axis=1)
        scatter = robust_noise(misfit[kept])
        previous, kept = kept, among & (misfit <= 3 * scatter + _NEGLIGIBLE / 2)
        if np.array_equal(previous, kept):
            break
    return solution, kept, scatter


def _polynomials(rows: Floats, columns: Floats, shape: Shape, degree: int) -> tuple[Any, Any]:
    return (
        legvander((2 * rows + 1) / shape[0] - 1, degree),
        legvander((2 * columns + 1) / shape[1] - 1, degree),
    )
