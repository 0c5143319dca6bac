"""How moments are laid out, and what turns and mirrors do to their spherical harmonics.

Real harmonics run m = -l..l with sines first. Vectors here are (x, y, z), as `Ball.coordinates`.
"""

from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats, Integers

TO_XYZ = np.array([[0.0, 0, 1], [0, -1, 0], [1, 0, 0]])  # from the array's axes, and back


def moment_count(order: int) -> int:
    """The number of moments up to `order`."""
    return (order + 1) * (order + 2) * (order + 3) // 6


def position(n: Any, l: Any, m: Any) -> Any:
    """Where the real coefficient (n, l, m) is stored."""
    return moment_count(n - 1) + l * (l + 1) // 2 + m


def degree_pairs(order: int) -> tuple[Integers, Integers]:
    """n and l of each invariant."""
    n, l = np.tril_indices(order + 1)
    return n[(n - l) % 2 == 0], l[(n - l) % 2 == 0]


def moment_indices(order: int) -> tuple[Integers, Integers, Integers]:
    """n, l and m of each moment."""
    n, l = degree_pairs(order)
    n, l = n.repeat(2 * l + 1), l.repeat(2 * l + 1)
    return n, l, np.arange(len(n)) - position(n, l, 0)


def invariant_norms(values: Floats, order: int) -> Floats:
    """The norm over m, for each of `degree_pairs`."""
    n, l = degree_pairs(order)
    return np.abs(np.hypot.reduceat(values, position(n, l, -l)))


class _Layout(NamedTuple):
    places: list[Integers]  # for each l, (orders n, 2 l + 1): the positions of its moments
    m: Integers
    partners: Integers  # the position of -m
    parities: Floats  # the factor for a reflection in the centre


@lru_cache(maxsize=4)
def _layout(order: int) -> _Layout:
    _, degrees, m = moment_indices(order)
    places = [
        position(np.arange(l, order + 1, 2)[:, None], l, np.arange(-l, l + 1))
        for l in range(order + 1)
    ]
    return _Layout(places, m, np.arange(len(m)) - 2 * m, np.where(degrees % 2, -1.0, 1.0))


@cache
def _quarter_turn(l: int) -> Floats:
    """The matrix for a quarter turn about y, which takes z to x, from its generator's eigenvectors.

    With turns about z, which only shift phases, it gives every rotation.
    """
    m = np.arange(-l, l + 1)
    raising = np.diag(np.sqrt((l - m[:-1]) * (l + m[:-1] + 1)), -1)
    rates, vectors = np.linalg.eigh((raising - raising.T) / 2j)
    wigner = (vectors * np.exp(-0.5j * np.pi * np.rint(rates))) @ vectors.conj().T
    change = _to_complex(l)
    return np.ascontiguousarray((change.conj().T @ wigner @ change).real)


def _to_complex(l: int) -> NDArray[np.complex128]:
    """The unitary matrix from real coefficients to those of SciPy's harmonics."""
    m = np.arange(-l, l + 1)
    matrix = np.zeros((2 * l + 1, 2 * l + 1), complex)
    matrix[l + m, l + abs(m)], matrix[l + m, l - abs(m)] = complex_weights(m)
    matrix[l, l] = 1
    return matrix


def complex_weights(m: Any) -> tuple[Any, Any]:
    """What the cosine and the sine of |m| add to the complex moment m."""
    size = np.where(m == 0, 1, np.sqrt(0.5)) * (-1.0) ** np.minimum(m, 0)
    return size, -1j * np.sign(m) * size


def _spun(block: Floats, angle: Any) -> Floats:
    """Coefficients (..., 2 l + 1) after a turn about z."""
    phases = angle * (np.arange(block.shape[-1]) - block.shape[-1] // 2)
    return block * np.cos(phases) - block[..., ::-1] * np.sin(phases)


def _tilted(block: Floats, angle: Any) -> Floats:
    """Coefficients (..., 2 l + 1) after a turn about y."""
    quarter = _quarter_turn(block.shape[-1] // 2)
    about_x = _spun(_spun(block, -np.pi / 2) @ quarter, angle) @ quarter.T
    return _spun(about_x, np.pi / 2)


def turned(values: Floats, order: int, matrix: Floats) -> Floats:
    """The moments after each point p has gone to `matrix @ p`, for an orthogonal matrix."""
    sign = np.sign(np.linalg.det(matrix))
    turn = sign * matrix
    # Each Euler angle is read from what the ones before leave, so a pole needs no special case.
    last = np.arctan2(turn[1, 2], turn[0, 2])
    tilt = np.arctan2(np.hypot(turn[0, 2], turn[1, 2]), turn[2, 2])
    first = np.arctan2(*(np.cos(last) * turn[1, :2] - np.sin(last) * turn[0, :2]))
    layout = _layout(order)

    def spun(series: Floats, angle: float) -> Floats:
        phases = angle * np.arange(-order, order + 1)
        cosines, sines = np.cos(phases)[layout.m + order], np.sin(phases)[layout.m + order]
        return series * cosines - series[layout.partners] * sines

    def quarter_turned(series: Floats, is_back: bool) -> Floats:
        out = np.empty_like(series)
        for l, places in enumerate(layout.places):
            out[places] = series[places] @ (_quarter_turn(l).T if is_back else _quarter_turn(l))
        return out

    about_x = spun(quarter_turned(spun(values, first - np.pi / 2), False), tilt)
    return spun(quarter_turned(about_x, True), last + np.pi / 2) * (
        layout.parities if sign < 0 else 1
    )


def mirror_correlations(values: Floats, order: int, tilts: Floats, azimuths: Floats) -> Floats:
    """(tilts, azimuths): the inner product of the moments with their mirror image in each normal.

    A mirror is a turn that takes its normal to z, a change of the sign of z, and the turn back.
    Along each tilt the product is a trigonometric polynomial, so few azimuths determine it.
    """
    knots = 2 * np.pi * np.arange(4 * order + 1)[:, None, None] / (4 * order + 1)
    phases = -knots * np.arange(-order, order + 1)
    cosines, sines, products = np.cos(phases), np.sin(phases), np.zeros((len(tilts), len(knots)))
    for l, places in enumerate(_layout(order).places[1:], 1):
        block, used = values[places], slice(order - l, order + l + 1)
        spun = block * cosines[..., used] - block[:, ::-1] * sines[..., used]
        grams = (spun.transpose(0, 2, 1) @ spun).reshape(len(knots), -1)
        products += _tilted_mirrors(l, tuple(tilts)) @ grams.T
    waves = np.exp(1j * np.outer(np.fft.fftfreq(len(knots), 1 / len(knots)), azimuths))
    return (np.fft.fft(products) @ waves).real / len(knots)


@lru_cache(maxsize=32)
def _tilted_mirrors(l: int, tilts: tuple[float, ...]) -> Floats:
    """(tilts, entries): the matrices of the mirrors whose normals are tilted from z towards x."""
    signs = (-1.0) ** np.arange(2 * l + 1)
    return _tilted(np.diag(signs), 2 * np.reshape(tilts, (-1, 1, 1))).reshape(len(tilts), -1)
