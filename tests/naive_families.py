"""The radial families from their factorial sums, and the polar rule sector by sector."""

import math

import mpmath
import numpy as np


def terms(family, p, q):
    """{power: coefficient} of R_pq, in exact integers."""
    f, q = math.factorial, abs(q)
    if family == "zernike":
        half_sum, half_difference = (p + q) // 2, (p - q) // 2
        return {
            p - 2 * s: (-1) ** s * f(p - s) // (f(s) * f(half_sum - s) * f(half_difference - s))
            for s in range(half_difference + 1)
        }
    if family == "pseudo-zernike":
        return {
            p - s: (-1) ** s * f(2 * p + 1 - s) // (f(s) * f(p + q + 1 - s) * f(p - q - s))
            for s in range(p - q + 1)
        }
    return {s: (-1) ** (p + s) * f(p + s + 1) // (f(p - s) * f(s) * f(s + 1)) for s in range(p + 1)}


def radial(family, p, q, rho, integrated=False):
    """R_pq at each radius, or the integral of R_pq rho from 0 to there."""
    powers = terms(family, p, q)
    with mpmath.workdps(30 + p):
        if integrated:
            powers = {n + 2: mpmath.mpf(c) / (n + 2) for n, c in powers.items()}
        return np.array(
            [float(sum(c * mpmath.mpf(r) ** n for n, c in powers.items())) for r in rho]
        )


def bicubic(image, rows, columns):
    """Keys' interpolation with the border repeated; zero off the picture."""

    def weights(places, size):
        pixels = np.arange(-3, size + 3)
        d = np.abs(places[:, None] - pixels)
        near, far = 1.5 * d**3 - 2.5 * d**2 + 1, -0.5 * d**3 + 2.5 * d**2 - 4 * d + 2
        on_picture = np.abs(places - (size - 1) / 2) <= size / 2
        return np.where(d < 1, near, np.where(d < 2, far, 0)) * on_picture[:, None]

    down, across = weights(rows, image.shape[0]), weights(columns, image.shape[1])
    return np.sum(down @ np.pad(image, 3, mode="edge") * across, axis=1)


def polar_moments(image, disc, rings, family, pairs):
    """Z_pq for each (p, q) of `pairs`."""
    counts = 4 * (2 * np.arange(rings) + 1)
    ring = np.repeat(np.arange(rings), counts)
    width = 2 * np.pi / counts[ring]
    start = np.concatenate([np.arange(count) for count in counts]) * width
    offsets = (ring + 0.5) / rings * disc.radius * np.exp(1j * (start + width / 2))
    samples = bicubic(image, disc.center[0] - offsets.imag, disc.center[1] + offsets.real)
    moments = []
    for p, q in pairs:
        radially = np.diff(radial(family, p, q, np.arange(rings + 1) / rings, integrated=True))
        around = np.exp(-1j * q * start) * (1 - np.exp(-1j * q * width)) / (1j * q) if q else width
        moments.append((p + 1) / np.pi * np.sum(samples * radially[ring] * around))
    return np.array(moments)
