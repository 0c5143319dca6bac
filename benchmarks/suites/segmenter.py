"""Finding objects in colour scans"""

from functools import partial

import numpy as np
from PIL import Image
from skimage.color import rgb2gray
from skimage.filters import threshold_otsu
from skimage.measure import label, regionprops

import zwidgets as zw
from benchmarks.harness import Row, duration, faster, peak_megabytes, seconds

SHAPE = 3000, 4000


def scan(kind, shape=SHAPE):
    """Leaves, or seeds of which many touch, on unevenly lit paper with a scanner's noise."""
    random = np.random.default_rng(0)
    if kind == "leaves":
        tiles = [
            zw.samples.leaf(500, angle=angle, color=True) for angle in random.uniform(0, 3, 12)
        ]
        things = np.vstack([np.hstack(tiles[first : first + 4]) for first in (0, 4, 8)])
        cover = (things.max(axis=2, keepdims=True) * 6).clip(0, 1)
    else:
        cover, (y, x) = np.zeros((1500, 2000, 1)), np.ogrid[-25:26, -25:26]
        places = np.argwhere(random.random((32, 43)) < 0.3) * 45 + 20
        for row, column in places + random.integers(-2, 3, places.shape):
            seed = cover[row : row + 51, column : column + 51, 0]
            np.maximum(seed, (22.5 - np.hypot(y, x)).clip(0, 1), out=seed)
        things = cover * [0.5, 0.35, 0.2]
    picture = (things + 0.92 * (1 - cover)) * np.linspace(0.85, 1, 2000)[:, None]
    image = Image.fromarray(np.uint8(255 * picture.clip(0, 1))).resize(shape[::-1])
    return np.uint8((np.asarray(image) + random.normal(0, 2, (*shape, 1))).clip(0, 255))


def otsu(picture, to_grey):
    grey = to_grey(picture)
    return [(part.area, part.centroid) for part in regionprops(label(grey < threshold_otsu(grey)))]


def run():
    find = partial(zw.batch.segment_objects, channel_axis=-1)
    peers = [
        ("Otsu and regionprops on `rgb2gray`", rgb2gray, 1),
        ("Otsu and regionprops on green bytes", lambda picture: picture[..., 1], None),
    ]
    for kind in "leaves", "seeds":
        large, small = scan(kind), scan(kind, (949, 1265))
        work = f"`segment_objects`, 12 megapixels of {kind}"
        yield Row(work, f"{find(large).max()} objects found")
        for peer, to_grey, target in peers:
            ours, theirs = seconds(partial(find, large), partial(otsu, large, to_grey))
            yield faster(work, ours, peer, theirs, target)
        less, more = seconds(partial(find, small), partial(find, large))
        memory = peak_megabytes(partial(find, large)) / peak_megabytes(partial(find, small))
        growth = f"time {more / less:.1f}x, memory {memory:.1f}x"
        beside = f"a tenth of the pixels: {duration(less)}"
        yield Row(work, duration(more), beside, growth, "<= 12x", max(more / less, memory) <= 12)
