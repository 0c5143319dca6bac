"""Learning colours from strokes, and finding the objects that have them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from zwidgets.arrays import white_of
from zwidgets.checks import Booleans, Floats, Integers
from zwidgets.kernels.objects.colour_distances import Singles, distances, slopes
from zwidgets.objects.ground import Evidence, contrast_with_ground
from zwidgets.objects.growing import Outlines, grown
from zwidgets.objects.morphology import Parts, narrowed, widened
from zwidgets.objects.overview import Overview, quantile, thinned
from zwidgets.objects.probes import means_inside

Colours = tuple[tuple[float, ...], ...]
Taught = tuple[Colours, Colours]  # of the objects, and of the background

_COLOURS = 10  # kept of each kind
_LEAST_PART, _STALK = 30, 3  # blocks: the area of a part, and the half-width of a stalk
_EDGE = 0.06  # of the object strokes: less of a colour near the background's is a crossed edge
_RARE = 0.02  # of a kind's strokes: less is a slip of the hand
_LIGHT_WEIGHT = 0.35  # of a change in the light, against a change of hue
_STRAY_LIGHT = 0.2  # of the brightest colour
# A colour's distance to the nearest object colour, over that plus the one to the background:
_SURE_OBJECT, _SURE_GROUND = 0.33, 0.6


def full_scale(channels: NDArray[Any]) -> float:
    """The value of full brightness, so that a recipe suits a picture at any depth."""
    if channels.dtype.kind in "iu" and channels.dtype.itemsize <= 2:
        return white_of(channels.dtype)
    return 255.0 if len(channels) == 3 and 2 < np.nanmax(thinned(channels)) <= 256 else 1.0


def learn(overview: Overview, white: float, objects: Integers, ground: Integers) -> Taught:
    """From the flat places of the blocks under each kind of stroke. `ground` may be empty."""
    colours, contrast = _absolute(overview, white), contrast_with_ground(overview)
    flat, unit = colours.reshape(len(colours), -1), float(np.abs(colours).max()) or 1.0
    ours = _typical(flat[:, objects], unit)
    # The ground along the border counts as background too, where the strokes do not say otherwise.
    around = _typical(colours[:, :: contrast.cell, :: contrast.cell][:, contrast.is_ground], unit)
    theirs = _typical(flat[:, ground], unit) if len(ground) else around
    apart = ours.distances_to(theirs)
    separation = ours.shares @ apart.min(axis=1)
    # A stroke that strays marks a colour as both. It goes to the kind that has clearly more of it.
    is_close = apart < np.clip(4 * theirs.scatter, 0.2 * separation, 0.6 * separation)
    is_stray = theirs.shares @ (is_close.T @ is_close > 0) < 0.3 * (ours.shares @ is_close)
    is_object = ~is_close[:, ~is_stray].any(axis=1)
    is_object &= (ours.shares > _EDGE) | (apart.min(axis=1) > 0.6 * separation)
    if separation <= 2 * ours.scatter or is_stray.all() or not is_object.any():
        raise ValueError("the strokes on the objects mark the same colours as the background")
    is_other = ours.distances_to(around)[is_object].min(axis=0) > 4 * ours.scatter + separation / 8
    is_new = around.distances_to(theirs).min(axis=1) > separation / 8
    background = np.vstack([theirs.colours[~is_stray], around.colours[is_other & is_new]])
    return _rounded(ours.colours[is_object]), _rounded(background)


class _Palette(NamedTuple):
    """Typical colours, the share of the samples that each stands for, and their RMS distance."""

    colours: Floats
    features: Singles
    shares: Floats
    scatter: float

    def distances_to(self, other: "_Palette") -> Singles:
        return np.linalg.norm(self.features[:, :, None] - other.features[:, None], axis=0)


def _typical(samples: Floats, unit: float) -> _Palette:
    """The group of samples that varies most is halved until there are enough groups."""
    samples = samples[:, :: max(1, samples.shape[1] // 5000)]
    features = _features(samples, unit)
    groups = [np.arange(samples.shape[1])]
    while len(groups) < _COLOURS:
        spreads = np.array([features[:, group].var(axis=1) * len(group) for group in groups])
        widest, axis = np.unravel_index(spreads.argmax(), spreads.shape)
        values = features[axis, groups[widest]]
        is_low = values < values.mean()
        if is_low.all() or not is_low.any():
            break
        groups[widest : widest + 1] = groups[widest][is_low], groups[widest][~is_low]
    groups = [group for group in groups if len(group) >= _RARE * samples.shape[1]]
    shares = np.array([len(group) for group in groups]) / samples.shape[1]
    colours = np.array([samples[:, group].mean(axis=1) for group in groups])
    scatter = np.sqrt(shares @ [features[:, group].var(axis=1).sum() for group in groups])
    return _Palette(colours, _features(colours.T, unit), shares, float(scatter))


def _rounded(colours: Floats) -> Colours:
    return tuple(tuple(float(f"{value:.5g}") for value in colour) for colour in colours)


def taught_outlines(overview: Overview, white: float, taught: Taught) -> Outlines:
    """The taught colours are the sure pixels, and the steepest edge between them is the outline."""
    if len(taught[0][0]) != len(overview.colours):
        then, now = (
            {1: "grey", 3: "colour"}.get(count, f"{count}-channel")
            for count in (len(taught[0][0]), len(overview.colours))
        )
        raise ValueError(f"the recipe was taught on a {then} picture, and this is a {now} one")
    unit = float(np.abs([*taught[0], *taught[1]]).max()) or 1.0
    features = _features(_absolute(overview, white), unit)
    to_object, to_ground = (
        _nearest(features, _features(np.array(colours).T, unit)) for colours in taught
    )
    both, slope = to_object + to_ground, slopes(features)
    is_object = to_object < _SURE_OBJECT * both
    # A thin stalk may be as pale as the background, so only broad areas are sure ground.
    is_ground = narrowed(to_object > _SURE_GROUND * both, 2)
    mask = grown(is_object, is_ground, slope)
    roughness = quantile(thinned(slope)[thinned(is_ground)], 0.5)
    mask |= _stalks(Parts(mask), narrowed(is_ground & (slope <= 4 * roughness)), overview)
    shows_ground = (to_object > _SURE_GROUND * both) & ~mask
    level = quantile(to_ground[is_object], 0.5) / 2
    # No scatter: the user has said what the background is, however cluttered.
    evidence = Evidence(to_ground, slope, 0.0, roughness, np.eye(len(features), dtype=np.float32))
    return Outlines(mask, shows_ground, np.zeros_like(mask), level, evidence)


def _stalks(parts: Parts, is_ground: Booleans, overview: Overview) -> Booleans:
    """Thin things of any colour that stand out from the ground beside them and join two parts."""
    if np.count_nonzero(parts.forms.area >= _LEAST_PART) < 2 or not is_ground.any():
        return np.zeros_like(is_ground)
    contrast = contrast_with_ground(overview, is_ground, is_known=True)
    stands_out = contrast.distance > 0.5 * quantile(contrast.distance[parts.mask], 0.5)
    stands_out &= ~widened(narrowed(stands_out & ~parts.mask, _STALK), _STALK + 1)
    beside = widened(parts.mask)
    links = Parts(stands_out & ~beside & ~is_ground & ~contrast.dimmed(overview))
    labels, stalks = parts.regions.painted(), np.zeros_like(is_ground)
    is_near = means_inside(links.regions, widened(beside, 3)) > 0
    for index, box, link in links.each(is_near & (links.forms.area > 2), margin=2):
        around = widened(link, 2)
        areas = parts.forms.area[np.unique(labels[box][around & parts.mask[box]]) - 1]
        if np.count_nonzero(areas >= max(_LEAST_PART, links.forms.area[index] / 2)) >= 2:
            stalks[box] |= around & stands_out[box]
    return stalks


def _absolute(overview: Overview, white: float) -> Floats:
    return (overview.colours * np.float64(overview.span) + overview.low) / white


def _features(colours: Floats, unit: float) -> Singles:
    """Colours (channels, ...) on a scale where a change in the light moves them little."""
    scaled = (colours / unit).clip(-1e6, 1e6).astype(np.float32, order="C")
    if len(scaled) == 1:
        return scaled
    # With some stray light added, the hue of what is nearly black does not count.
    scaled += _STRAY_LIGHT
    light = np.maximum(scaled.mean(axis=0), _STRAY_LIGHT)
    return scaled / light + _LIGHT_WEIGHT / len(scaled) ** 0.5 * np.log(light)


def _nearest(features: Singles, colours: Singles) -> Singles:
    least = np.full(features.shape[1:], np.inf, np.float32)
    for colour in colours.T:
        np.minimum(least, distances(features, colour.reshape(-1, 1, 1).copy(), 1), out=least)
    return least
