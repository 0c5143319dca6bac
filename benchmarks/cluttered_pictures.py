"""Pictures with a known axis. A case is (uint8 RGB, two (x, y) ends of the axis, y down)."""

from functools import cache

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage import color, data, transform


@cache
def _scenes():
    grey = data.camera(), data.brick(), data.gravel()
    return [data.stereo_motorcycle()[0], data.rocket(), data.coffee(), *map(color.gray2rgb, grey)]


def clutter(rng, rows, columns, least=0.6):
    """A random part of one of scikit-image's sample photographs, as floats from 0 to 255."""
    scene = _scenes()[rng.integers(len(_scenes()))]
    scale = min(scene.shape[0] / rows, scene.shape[1] / columns) * rng.uniform(least, 1)
    top = rng.uniform(0, scene.shape[0] - rows * scale)
    left = rng.uniform(0, scene.shape[1] - columns * scale)
    box = left, top, left + columns * scale, top + rows * scale
    return np.asarray(Image.fromarray(scene).resize((columns, rows), box=box), float)


def _lay(picture, cover, ends, move, background):
    """Carry a picture and its axis onto a background by the transform `move`."""
    layers = np.dstack([picture, cover])
    layers = transform.warp(layers, move.inverse, output_shape=background.shape[:2])
    blend = background + layers[..., 3:] * (layers[..., :3] - background)
    return blend.clip(0, 255).astype(np.uint8), move(ends)


def _soft_frame(shape):
    """A cover that fades out, so that the frame adds no edges with axes of their own."""
    down, across = (np.minimum(np.arange(size), np.arange(size)[::-1]) for size in shape[:2])
    return np.minimum(np.minimum.outer(down, across) / (0.06 * min(shape[:2])), 1)


def _about(source, target, angle):
    turn = transform.EuclideanTransform(rotation=angle, translation=target)
    return transform.EuclideanTransform(translation=-source) + turn


def turned(rng, picture, ends):
    """The photograph turned by 20 to 160 degrees about its axis's middle, on a blur of itself."""
    small = Image.fromarray(picture).resize((6, 6))
    background = np.asarray(small.resize(picture.shape[1::-1]), float)
    move = _about(ends.mean(axis=0), ends.mean(axis=0), np.radians(rng.uniform(20, 160)))
    return _lay(picture, _soft_frame(picture.shape), ends, move, background)


def cornered(rng, picture, ends):
    """The photograph in a corner of a cluttered picture that is half as large again each way."""
    size = np.array(picture.shape[1::-1])
    move = transform.EuclideanTransform(translation=rng.integers(2, size=2) * (size // 2))
    background = clutter(rng, *(size[::-1] * 3 // 2))
    return _lay(picture, _soft_frame(picture.shape), ends, move, background)


def pasted(rng, upright):
    """A symmetric object, unevenly lit and in slight perspective, within 500 x 400 clutter."""
    y, x = np.mgrid[-1:1:201j, -1:1:201j]
    if rng.random() < 0.5:
        face = clutter(rng, 201, 201, least=0.2)
        face[:, 101:] = face[:, 99::-1]
    else:
        face = np.full((201, 201, 3), rng.uniform(30, 220, 3))
        for _ in range(rng.integers(2, 7)):
            across = np.abs(np.abs(x) - rng.uniform(0, 0.5)) / rng.uniform(0.05, 0.3)
            along = np.abs(y - rng.uniform(-0.8, 0.8)) / rng.uniform(0.05, 0.3)
            power = rng.choice([2, 10])
            face[across**power + along**power < 1] = rng.uniform(0, 255, 3)
    face *= 1 + rng.uniform(-0.3, 0.3) * x[..., None]
    face += 0.2 * (clutter(rng, 201, 201, least=0.3) - 128)
    outline = np.abs(x) < np.interp(y, np.linspace(-1, 1, 6), rng.uniform(0.35, 0.95, 6))

    radius = rng.uniform(80, 180)
    middle = [250, 200] + 0.9 * rng.uniform(-1, 1, 2) * (np.array([250, 200]) - radius)
    angle = np.radians(rng.normal(0, 4) if upright else rng.uniform(0, 180))
    perspective = np.eye(3) + rng.normal(0, 0.03, (3, 3)) * (1 - np.eye(3))
    move = (
        transform.AffineTransform(scale=0.01, translation=(-1, -1))
        + transform.ProjectiveTransform(perspective)
        + transform.SimilarityTransform(scale=radius, rotation=angle, translation=middle)
    )
    cover = ndimage.uniform_filter(outline.astype(float), 2)
    return _lay(face, cover, np.array([[100, 0], [100, 200]]), move, clutter(rng, 400, 500))
