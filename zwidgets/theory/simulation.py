"""JD(N) under Gaussian noise: by simulation, and its exact mean."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.arrays import check_grey
from zwidgets.checks import Floats, Integers, check_integer, check_number
from zwidgets.display import Result
from zwidgets.geometry import Disc
from zwidgets.moments.legendre import center_samples, pixel_weights
from zwidgets.order.basis_options import MAX_VALUE, BasisOptions, check_scale
from zwidgets.theory.degrade import generator
from zwidgets.threads import thread_map

_MAX_RUNS = 100_000
_GROUP_PIXELS = 2**15  # small pictures are transformed in stacks of this many


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Result):
    """JD(N) over many draws of the noise.

    Attributes
    ----------
    errors
        (runs, orders).
    """

    errors: Floats

    @property
    def orders(self) -> Integers:
        """From 0 to `max_order`."""
        return np.arange(self.errors.shape[1])

    @property
    def mean(self) -> Floats:
        """The mean over the runs, at each order."""
        return self.errors.mean(axis=0)

    @property
    def std(self) -> Floats:
        """The standard deviation of one run, at each order; 0 if there was only one."""
        unit = self.errors.max() or 1.0  # squaring errors, which are squares, could overflow
        return unit * (self.errors / unit).std(axis=0, ddof=int(len(self.errors) > 1))

    @property
    def best_order(self) -> int:
        """The order with the least mean error."""
        return int(self.mean.argmin())

    @property
    def best_orders(self) -> Integers:
        """The order with the least error in each run."""
        return self.errors.argmin(axis=1)

    def band(self, coverage: float = 0.9) -> tuple[Floats, Floats]:
        """The curves between which the middle share `coverage` of the runs lies."""
        tail = (1 - check_number(coverage, "coverage", 0, 1)) / 2
        low, high = np.quantile(self.errors, [tail, 1 - tail], axis=0)
        return low, high

    def _summary(self) -> dict[str, object]:
        best = self.best_order
        facts: dict[str, object] = {"runs": len(self.errors), "best_order": best}
        return facts | {"mean": float(self.mean[best]), "std": float(self.std[best])}


def simulate(
    truth: ArrayLike,
    sigma: float,
    *,
    runs: int = 20,
    seed: int = 0,
    basis: str = "legendre",
    max_order: int | None = None,
    summation: str = "triangular",
    method: str = "area",
    disc: Disc | None = None,
) -> Simulation:
    """Add Gaussian noise to a picture `runs` times, and measure JD(N) at every order each time.

    Parameters
    ----------
    truth
        One grey picture, without noise.
    sigma
        The noise's standard deviation.
    runs, seed
        The number of draws, and their seed. More runs with the same seed begin with the same ones.
    basis, max_order, summation, method, disc
        As for `select_order`, but `max_order` defaults to the width less one, and at most 100.

    Examples
    --------
    >>> from zwidgets import samples
    >>> simulate(samples.spot(), 2**0.5, runs=400).best_order
    8
    """
    picture, sigma = check_grey(truth, "truth"), check_number(sigma, "sigma", 0, MAX_VALUE)
    streams = generator(seed).spawn(check_integer(runs, "runs", 1, _MAX_RUNS))
    options = BasisOptions.checked(picture.shape, basis, max_order, summation, method, disc)
    inside = picture if options.disc is None else picture[options.disc.mask(picture.shape)]
    check_scale(inside, "truth")

    def run(group: list[np.random.Generator]) -> Floats:
        # A colour axis of one channel keeps a narrow picture's columns from passing for colours.
        noisy = np.array([[stream.normal(0.0, sigma, picture.shape)] for stream in group])
        noisy += picture
        return options.moments(noisy, 1).errors(np.broadcast_to(picture, noisy.shape))

    size = max(_GROUP_PIXELS // picture.size, 1)
    groups = [streams[start : start + size] for start in range(0, len(streams), size)]
    return Simulation(np.concatenate(thread_map(run, groups)) * (inside.size * options.pixel_area))


def expected_error(
    truth: ArrayLike,
    sigma: float,
    *,
    max_order: int | None = None,
    summation: str = "triangular",
    method: str = "area",
) -> Floats:
    """The exact mean of JD(N) for Legendre moments, at the orders 0 to `max_order`.

    Parameters
    ----------
    truth
        One grey picture, without noise.
    sigma
        The standard deviation of the noise, which is uncorrelated and of any distribution.
    max_order, summation, method
        As for `select_order`, but `max_order` defaults to the width less one, and at most 100.

    Examples
    --------
    >>> from zwidgets import samples
    >>> expected_error(samples.spot(), 2**0.5)[[8, 10, 20]].round(3).tolist()
    [2.868, 3.025, 3.724]
    """
    picture, sigma = check_grey(truth, "truth"), check_number(sigma, "sigma", 0, MAX_VALUE)
    options = BasisOptions.checked(picture.shape, "legendre", max_order, summation, method, None)
    check_scale(picture, "truth")
    bias = 4 * options.moments(picture).errors(picture)

    # The variance is the sum of across[k, k'] down[l, l'] over all pairs of kept moments.
    down, across = (_covariances(size, options.order, method) for size in picture.shape)
    down = down.cumsum(axis=0).cumsum(axis=1)
    if summation == "square":
        gains = across.cumsum(axis=0).cumsum(axis=1).diagonal() * down.diagonal()
    else:
        # Along each diagonal that is a convolution. Those at an odd offset are zero in `across`.
        gains = np.zeros(len(down))
        for offset in range(0, len(down), 2):
            sums = np.convolve(across.diagonal(offset), down.diagonal(offset))
            gains[offset:] += (2 if offset else 1) * sums[: len(down) - offset]
    return bias + sigma**2 * options.pixel_area * gains


@lru_cache(maxsize=4)
def _covariances(size: int, order: int, method: str) -> Floats:
    """[k, k']: the covariance of two moments of unit noise, times their functions' overlap."""
    weights, samples = pixel_weights(size, order, method), center_samples(size, order)
    return (weights.T @ weights) * (samples.T @ samples)
