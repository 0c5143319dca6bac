"""Drawn photographs of specimens, with what a camera and a file do to them."""

from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

SHAPE = (330, 440)
ROWS, COLUMNS = np.indices(SHAPE)
WHITE, BLACK, GREY = (236, 234, 228), (18, 18, 20), (120, 120, 118)
GREEN, BROWN, TAN, BLUE = (60, 115, 45), (105, 68, 42), (205, 170, 95), (85, 160, 220)


def _frame(row, column, degrees):
    turned = ((COLUMNS - column) + 1j * (row - ROWS)) * np.exp(-1j * np.radians(degrees))
    return turned.real, turned.imag


def oval(row, column, long, short=None, degrees=0):
    along, across = _frame(row, column, degrees)
    return np.hypot(along / long, across / (short or long)) <= 1


def slab(row, column, long, short, degrees=0):
    along, across = _frame(row, column, degrees)
    return (np.abs(along) <= long) & (np.abs(across) <= short)


def blade(row, column, long, short, degrees=0):
    along, across = _frame(row, column, degrees)
    return np.abs(across) <= short * (1 - (along / long) ** 2)


def shot(ground, *layers, camera="clean"):
    """Each (mask, colour) painted in turn. A number for a colour dims what is there."""
    picture = np.full((*SHAPE, 3), ground, float)
    for mask, colour in layers:
        picture[mask] = picture[mask] * colour if np.isscalar(colour) else colour
    if camera == "phone":
        lamp = 1 - 0.3 * ((ROWS / SHAPE[0] - 0.3) ** 2 + (COLUMNS / SHAPE[1] - 0.7) ** 2)
        picture = ndimage.gaussian_filter(picture, 0.8, axes=(0, 1)) * lamp[..., None]
    picture += np.random.default_rng(0).normal(0, 3, picture.shape)
    image = Image.fromarray(picture.round().clip(0, 255).astype(np.uint8))
    if camera == "phone":
        image.save(file := BytesIO(), "JPEG", quality=85)
        image = Image.open(file)
    return np.asarray(image)


def assert_found(labels, masks, tolerance=0.06):
    """One label for each mask, with nearly its pixels, and no other."""
    areas = np.bincount(labels.ravel())[1:]
    assert len(areas) == len(masks), areas
    for mask in masks:
        label = np.bincount(labels[mask]).argmax()
        assert label, "an object was missed"
        slack = max(tolerance * mask.sum(), 0.5 * (mask ^ ndimage.binary_erosion(mask)).sum())
        assert areas[label - 1] == pytest.approx(mask.sum(), abs=slack)
        assert (labels[mask] == label).mean() > 0.85
