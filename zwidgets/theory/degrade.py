"""Noise and blur for experiments. The same seed gives the same noise."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import check_pictures, check_real
from zwidgets.checks import Floats, check_integer, check_number
from zwidgets.limits import MAX_PIXELS
from zwidgets.resample import blurred, gaussian

_MAX_BLUR = 250.0
_MAX_COUNT = 1e18  # NumPy draws Poisson counts as 64-bit integers


def add_gaussian_noise(image: ArrayLike, sigma: float, *, seed: int = 0) -> Floats:
    """Add independent Gaussian noise to every value. Nothing is clipped, and NaN stays missing.

    Parameters
    ----------
    image
        A picture, in colour or grey, or a stack.
    sigma
        The standard deviation, in the picture's units.
    seed
        Of the random numbers.

    Examples
    --------
    >>> round(float(add_gaussian_noise(np.zeros((200, 200)), 0.5).std()), 2)
    0.5
    """
    values, sigma = _check_values(image), check_number(sigma, "sigma", 0, 1e300)
    noisy = generator(seed).normal(0.0, sigma, values.shape)
    noisy += values
    return noisy


def add_poisson_noise(image: ArrayLike, photons: float, *, seed: int = 0) -> Floats:
    """Count photons at every value, and scale the counts back. NaN stays missing.

    Parameters
    ----------
    image
        A picture, in colour or grey, or a stack. No value may be negative.
    photons
        The mean count where the value is 1. A value v gets the variance v / photons.
    seed
        Of the random numbers.

    Examples
    --------
    >>> round(float(add_poisson_noise(np.ones((200, 200)), 100).std()), 2)
    0.1
    """
    values, photons = _check_values(image), check_number(photons, "photons", 1e-300)
    missing = np.isnan(values)
    means = values.astype(np.float64)
    means[missing] = 0
    if means.min() < 0:
        raise ValueError(f"image has values down to {means.min():g}; counts need values from 0 up")
    if float(means.max()) * photons > _MAX_COUNT:
        raise ValueError(
            f"photons={photons:g} asks for counts above {_MAX_COUNT:g}; lower it or the image"
        )
    means *= photons
    noisy = np.divide(generator(seed).poisson(means), photons, out=means)
    noisy[missing] = np.nan
    return noisy


def blur(image: ArrayLike, sigma: float, *, channel_axis: int | None = None) -> Floats:
    """Blur by `gaussian_psf(sigma)`. The picture is mirrored at its border, so its mean is kept.

    Parameters
    ----------
    image
        (..., rows, columns); leading axes are a stack.
    sigma
        The Gaussian's standard deviation in pixels, up to 250.
    channel_axis
        The colour axis, if there is one.

    Examples
    --------
    >>> blur(np.array([[0.0, 0, 1, 0, 0]]), 0.5).round(2).tolist()
    [[0.0, 0.11, 0.79, 0.11, 0.0]]
    """
    sigma = check_number(sigma, "sigma", 0, _MAX_BLUR)
    out = blurred(check_pictures(image, channel_axis), sigma)
    if not np.isfinite(out).all():
        raise ValueError("image holds NaN, infinity or values near overflow; replace them first")
    return out if channel_axis is None else np.moveaxis(out, -3, channel_axis)


def gaussian_psf(sigma: float) -> Floats:
    """The square kernel of `blur`, for `fit(psf=...)`. It sums to 1 and reaches 4 `sigma` pixels.

    Examples
    --------
    >>> gaussian_psf(1.0).shape
    (9, 9)
    """
    weights = gaussian(check_number(sigma, "sigma", 0, _MAX_BLUR))
    return np.outer(weights, weights)


def generator(seed: int) -> np.random.Generator:
    return np.random.default_rng(check_integer(seed, "seed", 0))


def _check_values(image: ArrayLike) -> NDArray[Any]:
    values = check_real(image, "image", "shown")
    if values.ndim < 2 or not 0 < values.size <= 4 * MAX_PIXELS:
        raise ValueError(
            f"image needs rows, columns and 1 to {4 * MAX_PIXELS:.0e} values, "
            f"got shape {values.shape}"
        )
    if np.isinf(values).any():
        raise ValueError("image has infinite values; replace them")
    return values
