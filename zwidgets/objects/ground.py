"""The ground that objects lie on, and each pixel's contrast with it.

The picture is cut into small cells. Plain cells that adjoin form zones, so a zone follows uneven
light and soft shade but stops at every edge. The ground is the zone that shows most near the
border, with the others of its colour.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import ndimage

from zwidgets.checks import Booleans
from zwidgets.kernels.objects.colour_distances import Singles, distances, like_shade, slopes
from zwidgets.objects.overview import Overview, quantile
from zwidgets.resample import binned

_CELLS = 80  # along the side of a square picture
_MOST_CELLS = 512  # along the side of a very long one
_MARGIN = 0.06  # of a side: "near the border", wider than a scanner's edge
_SHADE_WEIGHT = 0.3  # of a change in the light alone, against a change of hue
_SOFT_EDGE = 2.5  # times the slope of plain ground
_SHADE_WIDTH = 0.25  # of a side: light takes at least this far to go from darkest to brightest
_SAME_COLOUR, _EXACT = 0.05, 1e-4  # of the picture's range
_CROSS = ndimage.generate_binary_structure(2, 1)  # the default, which is slow to make
_FLAT_SHARE = 0.75  # of the margin: this much of one exact colour is a drawn or clipped ground


@dataclass(frozen=True, eq=False)
class Evidence:
    """Maps over an overview, of colours compared under the linear map `metric`."""

    distance: Singles  # from the colour of the ground at the same place
    slope: Singles  # the size of the gradient
    scatter: float  # the usual distance on the ground itself
    roughness: float  # the usual slope there
    metric: Singles


@dataclass(frozen=True, eq=False)
class Contrast(Evidence):
    """With the ground that was found. Its metric makes a change in the light count little."""

    cell: int  # blocks along the side of a cell
    is_ground: Booleans  # for each cell
    ground_colours: Singles  # for each cell

    @property
    def noise_limit(self) -> float:
        """The distance that noise hardly ever reaches. In colour it varies less."""
        return (5.5 if len(self.metric) == 1 else 3.8) * self.scatter

    def dimmed(self, overview: Overview) -> Booleans:
        """True where the colour is that of the ground in less light."""
        light = np.ascontiguousarray(self.ground_colours - np.float32(overview.black))
        return like_shade(overview.colours, overview.black, light, self.cell, 2 * self.scatter)


def contrast_with_ground(
    overview: Overview, within: Booleans | None = None, *, is_known: bool = False
) -> Contrast:
    """`within` marks where to look for the ground, by default near the border; or, if `is_known`,
    where it is."""
    shape = overview.shape
    cell = min(round(math.sqrt(math.prod(shape)) / _CELLS), min(shape) // 16)
    cell = max(cell, math.ceil(max(shape) / _MOST_CELLS))
    means = _cell_means(overview.colours, cell)
    near = _margin(means.shape[1:]) if within is None else _whole_cells(within, cell)
    usual = np.array([[[quantile(channel[near], 0.5)]] for channel in means], np.float32)
    metric = _metric(usual.ravel() - overview.black)
    colours = _in_metric(metric, overview.colours)
    slope = slopes(colours)
    rough = np.sqrt(_cell_means(np.square(slope)[None], cell)[0])

    is_ground, ground = np.asarray((np.abs(means - usual) < _EXACT).all(axis=0)), usual
    if is_known:
        is_ground, ground = near, _spread(means, near)
    elif np.count_nonzero(is_ground & near) < _FLAT_SHARE * np.count_nonzero(near):
        gentle = math.hypot(*metric.sum(axis=1)) / (_SHADE_WIDTH * math.sqrt(math.prod(shape)))
        cell_colours = _in_metric(metric, means)
        unevenness = _unevenness(rough, slopes(cell_colours) / np.float32(cell), near, gentle)
        is_ground = _ground_cells(unevenness, cell_colours, near)
        ground = _spread(means, is_ground) if is_ground.any() else usual
        is_ground = is_ground if is_ground.any() else near

    distance = distances(colours, _in_metric(metric, ground), cell)
    # The ground's colour follows smoothed noise a little, and so hides some of it.
    hidden = overview.noise / (2 * math.sqrt(math.pi) * overview.blur) if overview.blur else 0.0
    scatter = max(quantile(distance[::cell, ::cell][is_ground], 0.6), hidden * len(metric) ** 0.3)
    roughness = quantile(rough[is_ground], 0.5)
    ground = np.broadcast_to(ground, means.shape)
    return Contrast(distance, slope, scatter, roughness, metric, cell, is_ground, ground)


def _cell_means(pixels: Singles, cell: int) -> Singles:
    return pixels if cell == 1 else binned(pixels, None, cell).astype(np.float32)


def _unevenness(rough: Singles, trend: Singles, near: Booleans, gentle: float) -> Singles:
    """The slope within each cell or between cells, where 1 is the most that plain ground has.

    That is twice its usual slope, or `gentle`. Between cells, texture and noise average out, and
    fainter edges show.
    """
    within = max(2 * quantile(rough[near], 0.4), min(gentle, 0.25 * float(rough.max())), 1e-20)
    return np.maximum(rough / within, trend / max(2.5 * quantile(trend[near], 0.4), gentle))


def _whole_cells(mask: Booleans, cell: int) -> Booleans:
    """The cells that the mask covers most fully."""
    cover = binned(mask[None].view(np.uint8), None, cell)[0]
    return cover == cover.max()


def _margin(shape: tuple[int, ...]) -> Booleans:
    near = np.ones(shape, bool)
    rows, columns = (max(1, round(_MARGIN * side)) for side in shape)
    near[rows:-rows, columns:-columns] = False
    return near


def _metric(light: np.ndarray) -> Singles:
    """The linear map that shrinks colours along the ground's own, as shade and glare move them."""
    if len(light) == 1:
        return np.ones((1, 1), np.float32)
    way = light + 0.1  # black has no hue, so it counts as grey
    along = np.outer(way, way) / (way @ way)
    return (np.eye(len(light)) - (1 - _SHADE_WEIGHT) * along).astype(np.float32)


def _in_metric(metric: Singles, colours: Singles) -> Singles:
    if len(metric) == 1:
        return colours
    return (metric @ colours.reshape(len(colours), -1)).reshape(colours.shape)


def _ground_cells(unevenness: Singles, means: Singles, near: Booleans) -> Booleans:
    zones, count = ndimage.label(unevenness <= 1, _CROSS)
    flat = zones.ravel()
    sizes = np.maximum(np.bincount(flat, minlength=count + 1), 1)
    votes = np.bincount(zones[near], minlength=count + 1)
    votes[0] = 0
    if count < 2 or not votes.any():
        return (votes > 0)[zones]
    # Objects that reach the border cut up the ground, so zones of one colour vote together.
    leaders = np.argsort(-votes)[: min(32, np.count_nonzero(votes))]
    colours = np.array(
        [np.bincount(flat, mean.ravel())[leaders] / sizes[leaders] for mean in means]
    )
    alike = np.linalg.norm(colours[:, :, None] - colours[:, None], axis=0) < _SAME_COLOUR
    chosen = np.zeros(count + 1, bool)
    chosen[leaders[alike[(alike @ votes[leaders]).argmax()]]] = True
    # The soft edge of a shadow may part two areas of ground that both show on much of the border.
    if (is_rival := ~chosen & (votes > 0.1 * votes.sum())).any():
        areas = ndimage.label(unevenness <= _SOFT_EDGE, _CROSS)[0]
        is_joined = np.bincount(areas[chosen.take(zones)], minlength=areas.max() + 1) > 0
        beyond = zones[is_joined.take(areas)]
        chosen[beyond] |= is_rival[beyond]
    for _ in range(3):
        gaps = distances(means, _spread(means, chosen.take(zones)), 1)
        matches = np.bincount(flat, gaps.ravel() < _SAME_COLOUR) > 0.5 * sizes
        matches[0] = False
        if not (matches & ~chosen).any():
            break
        chosen |= matches
    return chosen.take(zones)


def _spread(means: Singles, known: Booleans) -> Singles:
    """The colours of the `known` cells carried to all cells; the nearest count most."""
    down, across = _falloff(known.shape[0]), _falloff(known.shape[1])
    weights = known.astype(np.float32)
    return np.divide(down @ (means * weights) @ across, down @ weights @ across)


@lru_cache(maxsize=8)
def _falloff(count: int) -> Singles:
    steps = np.arange(count)
    return ((1 + np.subtract.outer(steps, steps) ** 2) ** -1.5).astype(np.float32)
