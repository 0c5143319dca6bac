"""Pictures made ready for a penalised fit."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats
from zwidgets.geometry import Disc
from zwidgets.noise import Noise, estimate_noise
from zwidgets.solver.blur import Blur, stray_light
from zwidgets.solver.model import Model
from zwidgets.solver.system import System


class Problem:
    """The data of a fit, cropped to the disc and scaled to about 1, and its model.

    `pictures` is (n, rows, columns), with NaN for missing pixels. `weights` is (rows, columns);
    a mask is weights of 0 and 1. `centered` takes each picture's mean out, which is right when
    the mean is not penalised, and keeps a large offset from costing digits.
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
        data = np.array(pictures[:, *self.window], dtype=np.float64)
        shape = data.shape[1], data.shape[2]
        inside, known = inner.mask(shape), np.asarray(~np.isnan(data).any(axis=0))
        if weights is not None:
            weights = weights[self.window]
            known &= weights > 0
        self.usable = known & inside
        self.pixels = int(np.count_nonzero(self.usable))
        if not self.pixels:
            raise ValueError(f"{disc} holds no usable pixel: all are masked out or NaN")
        known &= np.isfinite(data).all(axis=0)
        if not known[self.usable].all():
            raise ValueError("image has infinite pixels in the disc; set them to NaN or mask them")

        # Under a blur, pixels beyond the disc count too, since their light falls into it.
        np.copyto(data, 0.0, where=~(self.usable if psf is None else known))
        self.scale = float(max(data.max(), -data.min())) or 1.0
        if self.scale > 1e280:  # an ill-determined fit can be far larger than its data
            raise ValueError(f"image has values up to {self.scale:g}, near overflow; scale it down")
        data /= self.scale
        self.means = data[:, self.usable].mean(axis=1) * centered
        data -= self.means[:, None, None]
        if psf is not None:
            data -= stray_light(data, known, inside, psf)
        self.data = np.multiply(data, self.usable, out=data)

        self.weights = np.multiply(self.usable, 1 if weights is None else weights, dtype=np.float64)
        self.level = float(self.weights.sum()) / self.pixels
        # A few very heavy pixels must not raise the least penalty for all the others.
        self.typical_level, self.relative_weights = self.level, None
        if weights is not None and weights.dtype != bool and np.ptp(used := weights[self.usable]):
            trimmed = float(np.minimum(used, np.quantile(used, 0.99)).mean())
            self.typical_level = max(trimmed, 1e-6 * self.level)  # keeps the system solvable
            self.relative_weights = self.weights / self.level
        plain = np.array_equal(self.weights, inside)
        self.is_complete = plain and inner.fits(shape, slack=0.499) and psf is None
        blur = None if psf is None else Blur(psf, shape)
        self.model = Model(inner, shape, order, None if plain else self.weights, blur, angle)
        self.right = self.model.correlate(self.data)

    def system(self, penalty: Floats) -> System:
        return System(self.model, penalty, self.level)

    def channels(self) -> Floats:
        """For noise estimates: NaN where unused, and scaled to go with `relative_weights`."""
        return self.data * np.where(self.usable, np.sqrt(self.level), np.nan)

    def noise(self) -> Noise:
        """The noise in a pixel of weight 1."""
        return estimate_noise(self.channels(), self.relative_weights)

    def residual(self, solution: Floats) -> Floats:
        return (self.data - self.model.predict(solution)) * self.usable

    def to_moments(self, solution: Floats) -> Floats:
        """The orthonormal moments (n, count) of the original pictures."""
        values = self.model.from_frame(solution).copy()
        values[:, 0] += self.means * np.sqrt(np.pi)
        return values * self.scale

    def from_moments(self, values: Floats) -> Floats:
        solution = self.model.to_frame(values / self.scale)
        solution[:, 0] -= self.means * np.sqrt(np.pi)
        return solution
