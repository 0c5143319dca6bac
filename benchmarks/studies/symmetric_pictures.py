"""Pictures with a known axis, for the studies of symmetry."""

import numpy as np
from scipy import ndimage
from skimage.transform import rotate

import zwidgets as zw


def blobs(size=64, angle=0.6, extra=0.0, offset=0.0):
    """Five Gaussians, symmetric about a line `offset` pixels from the centre, and an odd one."""
    x, y = zw.Disc.inscribed((size, size)).coordinates((size, size))
    along = x * np.cos(angle) + y * np.sin(angle)
    across = y * np.cos(angle) - x * np.sin(angle) - 2 * offset / size

    def blob(a, b, width):
        return np.exp(-((along - a) ** 2 + (across - b) ** 2) / (2 * width**2))

    pairs = sum(blob(0.35, s * 0.3, 0.15) + 0.5 * blob(-0.1, s * 0.55, 0.12) for s in (1, -1))
    return pairs + 0.8 * blob(-0.4, 0, 0.2) + extra * blob(0.1, -0.35, 0.15)


def silhouette(size, angle, offset=0.0, extra=0.0):
    """A body and two pairs of wings in 0 and 1, with one wing larger by the share `extra`."""
    x, y = zw.Disc.inscribed((size, size)).coordinates((size, size))
    along = x * np.cos(angle) + y * np.sin(angle)
    across = y * np.cos(angle) - x * np.sin(angle) - 2 * offset / size
    front = np.hypot((along - 0.25) / 0.22, (np.abs(across) - 0.33) / 0.32)
    hind = np.hypot((along + 0.25) / 0.25, (np.abs(across) - 0.22) / 0.17)
    body = np.hypot(along / 0.7, across / 0.1)
    return 1.0 * ((body < 1) | (hind < 1) | (front < 1 + extra * (across > 0)))


def mirrored(picture, angle, size=None, offset=0.0):
    """The upper half of a square picture and its mirror image, turned to `angle` and reduced.

    The corners are black. `offset` moves the line across itself, in pixels of the result.
    """
    half = picture[: len(picture) // 2]
    whole = np.concatenate([half, half[::-1]])
    factor = len(whole) // (size or len(whole))
    if offset:
        whole = ndimage.shift(whole, (offset * factor, 0), order=3, mode="nearest")
    turned = rotate(whole, np.degrees(angle), order=3)
    side = len(whole) // factor
    return turned.reshape(side, factor, side, factor, *turned.shape[2:]).mean(axis=(1, 3))


def hole(shape, disc, share, rng):
    """A mask with a round hole of `share` of the disc's radius, somewhere within the disc."""
    distance, direction = (1 - share) * np.sqrt(rng.random()), rng.uniform(0, 2 * np.pi)
    x, y = disc.coordinates(shape)
    return np.hypot(x - distance * np.cos(direction), y - distance * np.sin(direction)) > share


def degrees_apart(a, b):
    """The angle between two axes, given in radians."""
    return np.abs((np.degrees(a - b) + 90) % 180 - 90)
