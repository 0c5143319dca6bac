"""An approximate inverse of the normal equations under a blur, which preconditions them.

A blur all but removes the series' fine detail at the rim, so plain conjugate gradients need many
steps, each with two convolutions. On a continuous, complete disc the blur has a closed form. The
Fourier transform of a Zernike function is (-j)^p J_p+1(k) / k times its wave in the direction of k.
So in each direction the blur is one small matrix over the degrees, the same for every q.
"""

import math
from itertools import product

import numpy as np
from scipy.linalg import lapack

from zwidgets.checks import Floats
from zwidgets.moments.zernike_functions import zernike_indices

_STEP = 1.5  # between frequencies, in radians per radius; products of two J have a period of pi
_HIGHEST = 3000  # frequency; it bounds the memory for a very large disc
_OVERSAMPLING = 8  # samples of the blur's profile for each frequency
_OVERWHELMING, _LEAST_DIAGONAL = 100, 1e-6  # penalties, where the Gram matrix is about 1
_NEARLY_LEAST = 0.1  # what a penalty may exceed the least of its degree by, and count as that


class BlurModel:
    """The Gram matrix of blurred functions of unit weight, in a frame turned by `angle`."""

    def __init__(self, psf: Floats, radius: float, order: int, angle: float) -> None:
        self.order, size = order, order + 1
        directions = (np.arange(size) + 0.5) * (math.pi / size)
        q = np.arange(-order, size)[:, None]
        waves = np.where(q < 0, np.sin(-q * directions), np.cos(q * directions))
        self.waves = waves * np.sqrt(np.where(q, 2, 1) / size)  # (q, direction), of unit length

        # Frequencies go as far as the pixels, or the functions, resolve.
        k = np.arange(_STEP / 2, min(math.pi * radius, 2 * size**2, _HIGHEST), _STEP)
        degrees = np.arange(2 * size)[:, None]  # the blur moves some light to higher degrees
        signs = 1 - degrees % 4 // 2 * 2
        spectra = _bessels(2 * size, k) * np.sqrt(2 * _STEP * (degrees + 1) / k) * signs
        spectra = spectra.astype(np.float32)
        transfers = _transfers(psf, radius, directions + angle, len(k))
        # blurs[direction, p', p] is the real part of j^(p' - p) times the sum of J J transfer.
        blurs, parts = np.empty((size, 2 * size, size)), (transfers.real, transfers.imag)
        for old, new in product(range(2), repeat=2):
            part = parts[old ^ new] * (-1 if new > old else 1)
            blurs[:, new::2, old::2] = np.tensordot(
                spectra[old:size:2] * part[:, None], spectra[new::2], (2, 1)
            ).transpose(0, 2, 1)
        # What lies past those frequencies is dimmed as the finest of them are.
        finest = np.mean(np.abs(transfers[:, len(k) // 2 :]) ** 2, axis=1)
        is_alike = (degrees + degrees.T)[:size, :size] % 2 == 0
        within = spectra[:size] @ spectra[:size].T * is_alike
        shares, modes = np.linalg.eigh(np.eye(size) - within)
        beyond = modes * np.maximum(shares, 0) @ modes.T
        self.by_direction = blurs.transpose(0, 2, 1) @ blurs + finest[:, None, None] * beyond

        # The mean over the directions, (|q|, p, p). A repetition has no degrees below itself.
        by_degree = blurs.transpose(1, 2, 0) @ blurs.transpose(1, 0, 2) / size
        from_degree = by_degree[::-1].cumsum(axis=0)[::-1][:size]
        self.by_repetition = (from_degree + finest.mean() * beyond) * is_alike


class BlurInverse:
    """About (level G + P)^-1 for the G of a `BlurModel`, as a positive definite map.

    It inverts the mean over the directions for each q, and then what each direction adds to that.
    Coefficients whose penalty overwhelms G, or exceeds that of their degree, are only scaled.
    """

    def __init__(self, model: BlurModel, penalty: Floats, level: float) -> None:
        (p, q), size = zernike_indices(model.order), model.order + 1
        least = np.minimum.reduceat(penalty, np.flatnonzero(p == -q))
        is_least = penalty <= np.minimum(least[p] + _NEARLY_LEAST * level, _OVERWHELMING * level)
        self.scales, self.waves = ~is_least / (level + penalty), model.waves
        self.places, self.slots = np.flatnonzero(is_least), (q[is_least] + model.order, p[is_least])
        diagonal = np.diag(np.minimum(least / level, _OVERWHELMING) + _LEAST_DIAGONAL)

        self.roots = np.zeros((2 * size - 1, size, size))  # (q, p, p)
        for repetition, mean in enumerate(model.by_repetition + diagonal):
            degrees = slice(repetition, None, 2)
            root = lapack.dtrtri(_upper_root(mean[degrees, degrees]))[0] / math.sqrt(level)
            for wave in model.order - repetition, model.order + repetition:
                self.roots[wave, degrees, degrees] = root
        mean_root = _upper_root(model.by_repetition[0] + diagonal)
        self.corrections = model.by_direction + diagonal
        for matrix in self.corrections:
            half = lapack.dtrtri(_upper_root(matrix))[0] @ mean_root
            matrix[:] = half.T @ half

    def __call__(self, values: Floats) -> Floats:
        boxes = np.zeros((*self.roots.shape[:2], len(values)))
        boxes[self.slots] = values[:, self.places].T
        boxes = self.corrections @ np.tensordot(self.waves.T, self.roots @ boxes, 1)
        boxes = self.roots.transpose(0, 2, 1) @ np.tensordot(self.waves, boxes, 1)
        result = values * self.scales
        result[:, self.places] = boxes[self.slots].T
        return result


def _upper_root(matrix: Floats) -> Floats:
    """R with R R' = matrix, upper triangular, so that it also serves the higher degrees alone."""
    return lapack.dpotrf(matrix[::-1, ::-1], lower=True)[0][::-1, ::-1]


def _bessels(count: int, k: Floats) -> Floats:
    """J_1 to J_count at `k`, to about four digits: the recurrence stops before it grows."""
    from scipy import special

    rows, last = [special.j0(k), special.j1(k)], k + 4 * np.cbrt(k) + 1
    for n in range(1, count):
        rows.append((2 * n / k * rows[-1] - rows[-2]) * (n < last))
    return np.array(rows[1:])


def _transfers(psf: Floats, radius: float, directions: Floats, count: int) -> np.ndarray:
    """(direction, k): the blur's transform at `count` odd multiples of half a `_STEP`."""
    from scipy import fft

    samples = 1 << (2 * _OVERSAMPLING * count).bit_length()
    rows, columns = np.nonzero(psf)
    places = columns - psf.shape[1] // 2 - 1j * (rows - len(psf) // 2)
    places *= _STEP * samples / (4 * math.pi * radius)
    weights, profiles = psf[rows, columns], np.empty((len(directions), samples), np.float32)
    for profile, turn in zip(profiles, np.exp(-1j * directions), strict=True):
        bins = np.rint((places * turn).real).astype(int) % samples
        profile[:] = np.bincount(bins, weights, samples)
    return fft.rfft(profiles)[:, 1 : 2 * count : 2]
