"""Pictures with known symmetry, and slow, obvious versions of the symmetry estimators."""

import naive
import numpy as np

import zwidgets as zw


def frame(shape, center, angle):
    """Each pixel's position along and across a line through `center`, in pixels."""
    rows, columns = np.indices(shape)
    x, y = columns - center[1], center[0] - rows
    return x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)


def blobs(angle=0.6, *, size=64, extra=0.0, offset=0.0):
    """Five Gaussians, symmetric about a line `offset` pixels from the centre, and an odd one."""
    along, across = frame((size, size), [(size - 1) / 2] * 2, angle)
    along, across = 2 * along / size, 2 * (across - offset) / size

    def blob(a, b, width):
        return np.exp(-((along - a) ** 2 + (across - b) ** 2) / (2 * width**2))

    pairs = sum(blob(0.35, s * 0.3, 0.15) + 0.5 * blob(-0.1, s * 0.55, 0.12) for s in (1, -1))
    return pairs + 0.8 * blob(-0.4, 0, 0.2) + extra * blob(0.1, -0.35, 0.15)


def texture(angle, size=96, seed=0):
    """A symmetric pattern of waves that fills the frame."""
    along, across = frame((size, size), [(size - 1) / 2] * 2, angle)
    waves = np.random.default_rng(seed).normal(0, [0.25, 0.25, 3], (40, 3))
    return sum(np.cos(a * along + phase) * np.cos(b * across) for a, b, phase in waves) / 8


def outline(reach, shape=(100, 120), center=(47.3, 66.8), angle=0.0):
    """A shape with soft edges whose distance from `center` is `reach(phi)` pixels."""
    along, across = frame(shape, center, angle)
    depth = reach(np.arctan2(across, along)) - np.hypot(along, across)
    return np.clip(depth / 1.5 + 0.5, 0, 1)


def egg(phi):
    return 22 + 7 * np.cos(2 * phi) + 3 * np.cos(3 * phi)


def hook(phi):
    return 22 + 5 * np.cos(2 * phi) + 4 * np.sin(3 * phi + 1) + 4 * np.sin(4 * phi)


def window(shape, disc, width=4):
    x, y = disc.coordinates(shape)
    t = np.clip((1 - x * x - y * y) / (1 - (1 - width / disc.radius) ** 2), 0, 1)
    return t * t * (3 - 2 * t)


def functions(shape, disc, order):
    """(pixels, count), and zero outside the disc."""
    x, y = np.broadcast_arrays(*disc.coordinates(shape))
    inside = disc.mask(shape)
    columns = [
        naive.orthonormal(p, q, x * inside, y * inside) * inside
        for p, q in naive.zernike_indices(order)
    ]
    return np.reshape(columns, (len(columns), -1)).T


def windowed_moments(image, disc, order):
    weights = window(image.shape, disc)
    windowed = weights * (image - np.average(image, weights=weights))
    return zw.zernike_moments(windowed, order, disc=disc, method="midpoint")


def curve(moments, angles):
    """C(theta) over the energy, by mirroring the moments."""
    gaps = [moments.values - moments.mirrored(angle).values for angle in angles]
    return np.sum(np.square(gaps), axis=1) / np.sum(moments.values[1:] ** 2)


def mirror_bases(order, angle):
    """The symmetric and the antisymmetric subspace, as columns."""
    indices = [tuple(pair) for pair in naive.zernike_indices(order)]
    unit = dict(zip(indices, np.eye(len(indices)), strict=True))
    kept, flipped = [], []
    for p, q in indices:
        cos, sin = np.cos(q * angle), np.sin(q * angle)
        if q >= 0:
            kept.append(cos * unit[p, q] + sin * unit[p, -q])
        if q > 0:
            flipped.append(cos * unit[p, -q] - sin * unit[p, q])
    return np.transpose(kept), np.transpose(flipped)


def degrees_apart(a, b, period=180):
    return np.abs((np.degrees(a - b) + period / 2) % period - period / 2)
