"""The spectrum of noise that is correlated between pixels.

Resizing, blurring, demosaicing and compression all pass white noise through a low-pass filter. That
leaves a shoulder in the spectrum of the flatter parts: a plateau, then a steep fall. A scene's
spectrum has none; it goes on rising towards the low frequencies. The thresholds here were fitted
to the regret of `select_order`, on photographs with each kind of noise and with none.
"""

import itertools
import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Booleans, Floats
from zwidgets.noise.bands import FREQUENCIES, Patches, patches_by_scale, responses

_WIDTHS = np.geomspace(0.3, 8, 24).repeat(2)  # pixels; a filter passes exp(-(frequency width)^n)
_STEEPNESS = np.tile([2, 4], 24)  # that n, as for blurring and as for compression
_MODEL_ERROR = 0.15  # of a band's logarithm
_MOST_MISFIT = 2.5  # chi-squared per degree of freedom
# The lead in chi-squared that a shoulder needs over the best spectrum without one, by the ratio of
# its plateau to the finest band. A deep fall is itself a sign of a filter.
_FALLS, _LEADS = np.log([30, 60, 4000, 8000]), (3, 0, 0, -2)
_USUAL_WIDTH, _LEAD_PER_OCTAVE = 1.7, 6.0  # scenes often have a wider plateau by chance
_FOOT, _LEAST_FALL = 3.0, 100  # at that many widths; a scene's spectrum falls more gently
_SMOOTHED = 50  # a fall by this factor shows that the picture was filtered
_LEAST_LAYOUT, _LEAST_LAYOUT_IF_SMOOTHED = 5.0, 2.0  # times the plateau
_NEARLY_WHITE = 1.6  # such noise lacks only the finest band, as after JPEG
_MOST_SKEWNESS, _MOST_UNEVEN, _BURIED = 0.12, 1.75, 5.0
_PLATEAU_BIAS, _BAND_BIAS = 1.5, 1.25  # by which choosing flat patches lowers a fit and a band


class _Shapes(NamedTuple):
    """Logarithms of the power in the bands, and the bands in which each filter is judged."""

    shoulders: Floats  # (filter, scene, band), with a plateau of 1
    rivals: Floats  # (spectrum, band)
    is_judged: Booleans  # (filter, band)


def correlated_noise(channels: Sequence[Floats]) -> Floats | None:
    """What correlated noise adds to the finest scale's variance at each of `FREQUENCIES`.

    It is the mean over channels (rows, columns), and None where none shows.
    """
    channels = channels[:: -(-len(channels) // 3)]  # three pictures speak for a stack
    by_scale = patches_by_scale(channels)
    finest = next(by_scale, [])
    is_filtered = [_is_filtered(patches) for patches in finest]
    if not any(is_filtered):
        return None
    components = list(zip(finest, *by_scale, strict=True))
    layout = max(scales[-1].layout for scales in components)
    excesses = [_excess(scales, layout) for scales in itertools.compress(components, is_filtered)]
    found = [each for each in excesses if each is not None]
    return np.sum(found, axis=0) / len(components) if found else None


def _is_filtered(patches: Patches) -> bool:
    """False where white noise rules the finest scale, so that no shoulder could be accepted."""
    finest, _, middle, _, coarsest = patches.powers(0.5)
    return bool(middle > 1.4 * finest or coarsest > 10 * finest)


def _excess(scales: Sequence[Patches], layout: float) -> Floats | None:
    powers = np.concatenate([each.powers(0.5) for each in scales])
    counts = np.concatenate([each.counts for each in scales]) / 2
    if not powers.min() > 0 or (shoulder := _shoulder(powers, counts)) is None:
        return None
    height, width = shoulder
    frequencies = FREQUENCIES[: len(powers)] * width
    ordinary = np.concatenate([each.powers(0.85) for each in scales])
    # Noise is the same everywhere, and the top of its shoulder is not buried under the scene.
    on_fall, on_top = (np.abs(np.log(frequencies / at)).argmin() for at in (1.5, 0.5))
    on_fall = max(on_fall, 1)  # JPEG keeps the finest band in a few blocks only
    if ordinary[on_fall] > _MOST_UNEVEN * powers[on_fall] or powers[on_top] > _BURIED * height:
        return None
    # Gravel has a shoulder too. But it is the whole picture, or its shadows and highlights differ.
    least = _LEAST_LAYOUT_IF_SMOOTHED if height > _SMOOTHED * powers[0] else _LEAST_LAYOUT
    if layout < least * height and height > _NEARLY_WHITE * powers[1]:
        return None
    nearest = scales[min(max(round(math.log2(width / 0.6)), 0), len(scales) - 1)]
    if abs(nearest.skewness) > _MOST_SKEWNESS + 3 / math.sqrt(nearest.pixels):
        return None
    # Beyond the plateau, all that the ordinary patches hold is taken for noise.
    spectrum = np.full(len(FREQUENCIES), min(_PLATEAU_BIAS * height, _BAND_BIAS * powers[on_top]))
    falling = np.flatnonzero(frequencies >= 0.6)
    spectrum[falling] = np.minimum(spectrum[falling], _BAND_BIAS * ordinary[falling])
    return np.maximum(spectrum - spectrum[0], 0)


def _shoulder(powers: Floats, counts: Floats) -> tuple[float, float] | None:
    """(The plateau's height, the filter's width), by weighted least squares on logarithms."""
    shoulders, rivals, is_judged = (table[..., : len(powers)] for table in _shapes())
    logs = np.log(powers / powers[0])
    weights = is_judged / (2 / counts + _MODEL_ERROR**2)
    totals, bands = weights.sum(axis=1, keepdims=True) + 1e-9, is_judged.sum(axis=1, keepdims=True)
    gaps = logs - shoulders
    heights = (gaps @ weights[..., None])[..., 0] / totals
    misfits = (gaps**2 @ weights[..., None])[..., 0] - heights**2 * totals
    feet = np.interp(_FOOT / _WIDTHS, FREQUENCIES[: len(logs)][::-1], logs[::-1], right=-np.inf)
    is_steep = heights - feet[:, None] >= math.log(_LEAST_FALL)
    filters, scenes = np.nonzero(is_steep & (bands >= 5) & (misfits <= _MOST_MISFIT * (bands - 2)))
    if not len(filters):
        return None
    tried = slice(filters[0], filters[-1] + 1)
    gaps, weights = logs - rivals, weights[tried]
    rivalry = (weights @ (gaps**2).T - (weights @ gaps.T) ** 2 / totals[tried]).min(axis=1)
    heights, widths = heights[filters, scenes], _WIDTHS[filters]
    evidence = rivalry[filters - filters[0]] - misfits[filters, scenes]
    evidence -= _LEAD_PER_OCTAVE * np.maximum(np.log2(widths / _USUAL_WIDTH), 0)
    evidence -= np.interp(heights, _FALLS, _LEADS)
    best = evidence.argmax()
    if evidence[best] < 0:
        return None
    return math.exp(heights[best]) * powers[0], float(widths[best])


@cache
def _shapes() -> _Shapes:
    frequencies = np.geomspace(0.01, 4.4, 60)
    to_bands, scaled = responses(frequencies), _WIDTHS[:, None] * frequencies
    passed = np.exp(-(scaled ** _STEEPNESS[:, None])) + 0.3 / (1 + scaled**4)  # with side lobes
    # A scene is a power law, which equals the noise at a knee, in units of 1 / width.
    knees, slopes = np.array([*itertools.product([*np.geomspace(0.1, 1.6, 9), 100], (2, 3))]).T
    scenes = (knees[:, None] / np.maximum(scaled[:, None], 0.03)) ** slopes[:, None]
    filtered = np.log(((1 + scenes) * passed[:, None]) @ to_bands)
    with_white_noise = [
        np.log1p((knee / FREQUENCIES) ** slope)
        for knee, slope in itertools.product(np.geomspace(0.05, 20, 16), (1, 1.5, 2, 3, 4))
    ]
    has_plateau = knees <= 0.8
    rivals = np.concatenate([with_white_noise, *filtered[:, ~has_plateau]])
    is_judged = (passed @ to_bands >= 0.05) & (_WIDTHS[:, None] * FREQUENCIES >= 0.2)
    return _Shapes(filtered[:, has_plateau], rivals, is_judged)
