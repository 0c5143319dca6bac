"""The asymmetry at every angle as a Fourier series, and the minima of such a series.

A series s stands for the function Re sum_q s[q] exp(-2j q theta), of period pi.
"""

import math

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats
from zwidgets.kernels.jit import kernel, subroutine

Series = NDArray[np.complex128]

REACH = math.pi / 6  # how far from a preferred angle an axis may lie


@kernel
def mirror_series(values: Floats, order: int) -> Series:
    """The squared index (pictures, order + 1) of moments (pictures, channels, count).

    The mean is left out. With z = a + jb for a cosine and sine pair, the part that a mirror at
    theta negates has the energy (|z|^2 - Re z^2 exp(-2j q theta)) / 2.
    """
    series = np.zeros((len(values), order + 1), dtype=np.complex128)
    for picture in range(len(values)):
        moments, terms = values[picture], series[picture]
        largest = 0.0
        for channel in range(len(moments)):
            for index in range(1, moments.shape[1]):
                largest = max(largest, abs(moments[channel, index]))
        if largest < 1e-300:
            continue
        scale = 1 / largest  # so that squares neither overflow nor vanish
        round_energy = other_energy = 0.0
        for channel in range(len(moments)):
            for p in range(1, order + 1):
                first = p * (p + 1) // 2
                if p % 2 == 0:
                    round_energy += (moments[channel, first + p // 2] * scale) ** 2
                for step in range((p + 1) // 2):
                    a = moments[channel, first + p - step] * scale
                    b = moments[channel, first + step] * scale
                    other_energy += a * a + b * b
                    terms[p - 2 * step] += complex(b * b - a * a, -2 * a * b)
        terms[0] = other_energy
        for q in range(order + 1):
            terms[q] *= 0.5 / (round_energy + other_energy)
    return series


@subroutine
def _derivatives(series: Series, angle: float) -> tuple[float, float, float]:
    """The function, its slope and its curvature."""
    step, turn = complex(math.cos(2 * angle), -math.sin(2 * angle)), 1 + 0j
    value = slope = curvature = 0.0
    for q in range(len(series)):
        term = series[q] * turn
        value += term.real
        slope += 2 * q * term.imag
        curvature -= 4 * q * q * term.real
        turn *= step
    return value, slope, curvature


@subroutine
def _descend(series: Series, angle: float, spacing: float) -> tuple[float, float]:
    """Newton's method, kept within `spacing` of the start: (angle in [0, pi), value)."""
    low, high, value = angle - spacing, angle + spacing, 0.0
    for _ in range(40):
        value, slope, curvature = _derivatives(series, angle)
        low, high = (low, angle) if slope > 0 else (angle, high)
        step = -slope / curvature
        if not (curvature > 0 and low <= angle + step <= high):
            step = (low + high) / 2 - angle
        angle += step
        if abs(step) < 1e-9:
            break
    angle %= math.pi
    return (angle if angle < math.pi - 1e-12 else 0.0), value


@kernel
def nearby_minima(series: Series, angles: Floats, reach: float) -> Floats:
    """(2, pictures): the angle and value of each series' minimum within `reach` of its angle."""
    minima = np.empty((2, len(series)))
    for k in range(len(series)):
        minima[0, k], minima[1, k] = _descend(series[k], angles[k], reach)
    return minima


@subroutine
def _sample(series: Series, cosines: Floats, sines: Floats, real: Floats, imag: Floats) -> None:
    """Horner's rule at all the sampled angles at once; `real` receives the function."""
    for k in range(len(real)):
        real[k] = imag[k] = 0.0
    for q in range(len(series) - 1, -1, -1):
        a, b = series[q].real, series[q].imag
        for k in range(len(real)):
            x, y = real[k], imag[k]
            real[k] = x * cosines[k] + y * sines[k] + a
            imag[k] = y * cosines[k] - x * sines[k] + b


@kernel
def find_minima(series: Series, preferred: Floats) -> Floats:
    """(pictures, terms + 1, 2): the angle and value of each local minimum, lowest first, then NaN.

    Where `preferred` is not NaN, the first is the lowest within `REACH` of it, or failing that the
    lower end of that range. A flat function has its one minimum at 0, or at the preferred angle.
    """
    pictures, terms = series.shape
    count = max(64, 16 * (terms - 1))
    spacing = math.pi / count
    cosines, sines = np.empty(count), np.empty(count)
    samples, work = np.empty(count), np.empty(count)
    step, turn = complex(math.cos(2 * spacing), math.sin(2 * spacing)), 1 + 0j
    for k in range(count):
        cosines[k], sines[k] = turn.real, turn.imag
        turn *= step
    minima = np.empty((pictures, terms + 1, 2))
    for picture in range(pictures):
        found, size = minima[picture], 0
        for index in range(terms + 1):
            found[index, 0] = found[index, 1] = math.nan
        _sample(series[picture], cosines, sines, samples, work)
        for k in range(count):
            if size < terms and samples[k - 1] > samples[k] <= samples[k + 1 - count]:
                angle, value = _descend(series[picture], k * spacing, spacing)
                place = size
                while place and found[place - 1, 1] > value:
                    place -= 1
                _insert(found, place, size, angle, value)
                size += 1
        center = preferred[picture]
        if not size:
            found[0, 0], found[0, 1] = 0.0 if math.isnan(center) else center, samples[0]
        elif not math.isnan(center):
            _promote(found, size, series[picture], center)
    return minima


@subroutine
def _insert(found: Floats, place: int, vacant: int, angle: float, value: float) -> None:
    for index in range(vacant, place, -1):
        found[index, 0], found[index, 1] = found[index - 1, 0], found[index - 1, 1]
    found[place, 0], found[place, 1] = angle, value


@subroutine
def _promote(found: Floats, size: int, series: Series, center: float) -> None:
    """Put the best angle within reach of `center` first."""
    for index in range(size):
        if abs(math.sin(found[index, 0] - center)) <= math.sin(REACH):
            _insert(found, 0, index, found[index, 0], found[index, 1])
            return
    before, after = _derivatives(series, center - REACH)[0], _derivatives(series, center + REACH)[0]
    end = center - REACH if before < after else center + REACH
    _insert(found, 0, size, end % math.pi, min(before, after))
