"""Pictures made ready for a penalised fit."""

from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Booleans, Floats, Integers
from zwidgets.geometry import Disc
from zwidgets.moments.transforms.chunks import row_bands
from zwidgets.noise import Noise, estimate_noise
from zwidgets.solver.blur import Blur, remove_stray_light
from zwidgets.solver.model import Model
from zwidgets.solver.system import Solution, System
from zwidgets.threads import thread_map

_NOISE_PIXELS = 2**19  # enough to estimate the noise from
_NOISE_BAND = 64  # rows; a multiple of JPEG's blocks
_MOST_SKIPPED = 8
_MOST_CANCELLED = 1e-6  # a difference this far below its terms still has eight digits


class Problem:
    """The data of a fit, cropped to the disc and scaled to about 1, and its model.

    `pictures` is (n, rows, columns), with NaN for missing pixels. `weights` is (rows, columns);
    a mask is weights of 0 and 1. `centered` takes each picture's mean out, which is right when
    the mean is not penalised, and keeps a large offset from costing digits.

    `data` is the one float copy of the pictures. Further work on large ones goes in bands.
    """

    def __init__(
        self,
        pictures: NDArray[Any],
        disc: Disc,
        order: int,
        weights: NDArray[Any] | None = None,
        psf: Floats | None = None,
        angle: float = 0.0,
        centered: bool = False,
    ) -> None:
        self.window, inner = disc.crop(pictures.shape[1:], 0 if psf is None else max(psf.shape))
        data = np.array(pictures[:, *self.window], dtype=np.float64, order="C")
        shape = data.shape[1], data.shape[2]
        inside, known = inner.mask(shape), np.ones(shape, bool)
        if pictures.dtype.kind == "f":
            known = ~_in_any_channel(np.isnan, data)
        if weights is not None:
            weights = weights[self.window]
            known &= weights > 0
        self.usable = known & inside
        self.pixels = int(np.count_nonzero(self.usable))
        if not self.pixels:
            raise ValueError(f"{disc} holds no usable pixel: all are masked out or NaN")
        if psf is not None:  # pixels beyond the disc count too, since their light falls into it
            known &= inside | ~_in_any_channel(np.isinf, data)
        np.copyto(data, 0.0, where=~(self.usable if psf is None else known))
        self.scale = float(max(data.max(), -data.min())) or 1.0
        if self.scale == np.inf:
            raise ValueError("image has infinite pixels in the disc; set them to NaN or mask them")
        if self.scale > 1e280:  # an ill-determined fit can be far larger than its data
            raise ValueError(f"image has values up to {self.scale:g}, near overflow; scale it down")
        data /= self.scale
        totals = data.sum(axis=(1, 2), where=True if psf is None else self.usable)
        self.means = totals / self.pixels * centered
        data -= self.means[:, None, None]
        if psf is not None:
            remove_stray_light(data, known, inside, psf)
            near, inner = inner.crop(shape)  # the margin has done its work
            self.window = _within(self.window[0], near[0]), _within(self.window[1], near[1])
            data, inside, self.usable = data[:, *near], inside[near], self.usable[near]
            shape, weights = inside.shape, None if weights is None else weights[near]
        np.copyto(data, 0.0, where=~self.usable)
        self.data = data

        self.weights: NDArray[Any] = self.usable if weights is None else weights * self.usable
        self.has_weights = self.weights.dtype != bool
        self.level = float(self.weights.sum()) / self.pixels if self.has_weights else 1.0
        # A few very heavy pixels must not raise the least penalty for all the others.
        self.typical_level, self.relative_weights = self.level, None
        if self.has_weights and np.ptp(used := self.weights[self.usable]):
            trimmed = float(np.minimum(used, np.quantile(used, 0.99)).mean())
            self.typical_level = max(trimmed, 1e-6 * self.level)  # keeps the system solvable
            self.relative_weights = self.weights[self._noise_rows()] / self.level
            del used
        plain = np.array_equal(self.weights, inside)
        self.is_complete = plain and inner.fits(shape, slack=0.499) and psf is None
        blur = None if psf is None else Blur(psf, shape)
        self.model = Model(inner, shape, order, None if plain else self.weights, blur, angle)

    @cached_property
    def right(self) -> Floats:
        """The normal equations' right side. It waits until the caller's copies are freed."""
        return self.model.correlate(self.data, not self.has_weights and not self.model.blur)

    def system(self, penalty: Floats) -> System:
        return System(self.model, penalty, self.level)

    def channels(self) -> Floats:
        """For noise estimates: NaN where unused, and scaled to go with `relative_weights`.

        Of a large picture they hold evenly spaced bands of rows, which a row of NaN keeps apart.
        """
        rows = self._noise_rows()
        channels, unused = self.data[:, rows] * np.sqrt(self.level), ~self.usable[rows]
        if not isinstance(rows, slice):
            unused[_NOISE_BAND - 1 :: _NOISE_BAND] = True
        np.copyto(channels, np.nan, where=unused)
        return channels

    def _noise_rows(self) -> Integers | slice:
        step = min(self.pixels // _NOISE_PIXELS, _MOST_SKIPPED)
        if step < 2:
            return slice(None)
        bands = np.arange(len(self.usable)) // _NOISE_BAND
        return np.flatnonzero(np.isin(bands, np.unique(bands[self.usable.any(axis=1)])[::step]))

    @cached_property
    def noise(self) -> Noise:
        """The noise in a pixel of weight 1."""
        return estimate_noise(self.channels(), self.relative_weights)

    def residual(self, solution: Floats, group: slice = slice(None)) -> Floats:
        residual = self.model.predict(solution[group])
        np.subtract(self.data[group], residual, out=residual)
        return np.multiply(residual, self.usable, out=residual)

    def squares(self, solution: Solution) -> float:
        """The sum of the squared residuals times the weights. Only a tiny one needs the pixels."""
        (values, products), area = solution, self.model.disc.radius**2
        squares = self._energy - float(np.vdot(values, 2 * self.right - products)) * area
        if squares > _MOST_CANCELLED * (self._energy + np.vdot(values, values) * area * self.level):
            return squares
        return self.weighted_squares(values, self.weights)

    @cached_property
    def _energy(self) -> float:
        if self.has_weights:
            return float(np.einsum("crx,crx,rx->", self.data, self.data, self.weights))
        return float(np.einsum("crx,crx->", self.data, self.data))

    def weighted_squares(self, solution: Floats, weights: NDArray[Any]) -> float:
        """The sum of the squared residuals times any `weights`, pixel by pixel."""
        model = self.model

        def sum_part(part: tuple[slice, slice]) -> float:
            group, band = part
            residual = model.predict(solution[group], band)
            residual -= self.data[group, band]
            residual *= residual
            residual *= weights[band]
            return float(residual.sum())

        bands = [slice(None)] if model.blur else row_bands(*model.shape, model.order)
        parts = [(group, band) for group in model.groups(len(solution)) for band in bands]
        return sum(thread_map(sum_part, parts))

    def to_moments(self, solution: Floats) -> Floats:
        """The orthonormal moments (n, count) of the original pictures."""
        values = self.model.from_frame(solution).copy()
        values[:, 0] += self.means * np.sqrt(np.pi)
        return values * self.scale

    def from_moments(self, values: Floats) -> Floats:
        solution = self.model.to_frame(values / self.scale)
        solution[:, 0] -= self.means * np.sqrt(np.pi)
        return solution


def _within(outer: slice, inner: slice) -> slice:
    return slice(outer.start + inner.start, outer.start + inner.stop)


def _in_any_channel(test: np.ufunc, data: Floats) -> Booleans:
    return reduce(np.logical_or, map(test, data))
