"""The cosine transforms of small square patches, and their power in bands of frequency."""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.kernels.jit import inlined, kernel
from zwidgets.kernels.simd import LANES, load, splat, splat_from, store, total

SIDE = 8  # of a patch
BANDS = 5


@inlined
def _multiply(left: Floats, right: Floats, out: Floats) -> None:
    for i in range(SIDE):
        for j in range(0, SIDE, LANES):
            sums = splat(0.0)
            for k in range(SIDE):
                sums += splat_from(left, (i, k)) * load(right, (k, j))
            store(out, (i, j), sums)


@kernel
def patch_spectra(
    channels: tuple[Floats, Floats, Floats],
    mixing: Floats,
    step: int,
    cosines: Floats,
    shares: Floats,
) -> tuple[Floats, Floats]:
    """The transforms (components, patches, SIDE, SIDE), and powers (components, BANDS, patches).

    Patches lie `step` apart, and those that are constant or hold NaN are left out. The square
    matrix `mixing` makes as many components from the first channels. `cosines` is (frequency,
    pixel), and `shares` (BANDS, SIDE, SIDE) weighs the squares of a transform.
    """
    components, (rows, columns) = len(mixing), channels[0].shape
    most = ((rows - SIDE) // step + 1) * ((columns - SIDE) // step + 1)
    spectra, powers = np.empty((components, most, SIDE, SIDE)), np.empty((components, BANDS, most))
    across, half = np.empty((SIDE, SIDE)), np.empty((SIDE, SIDE))
    mixed = np.empty((components, SIDE, SIDE))
    for i in range(SIDE):
        for j in range(SIDE):
            across[i, j] = cosines[j, i]
    count = 0
    for top in range(0, rows - SIDE + 1, step):
        for left in range(0, columns - SIDE + 1, step):
            changes = splat(0.0)
            for channel in range(components):
                picture = channels[channel]
                corner = splat_from(picture, (top, left))
                for i in range(SIDE):
                    for j in range(0, SIDE, LANES):
                        values = load(picture, (top + i, left + j))
                        changes += (values - corner) * (values - corner)
                        for part in range(components):
                            sums = load(mixed, (part, i, j)) if channel else splat(0.0)
                            sums += splat_from(mixing, (part, channel)) * values
                            store(mixed, (part, i, j), sums)
            if not total(changes) > 0:
                continue
            for part in range(components):
                spectrum = spectra[part, count]
                _multiply(cosines, mixed[part], half)
                _multiply(half, across, spectrum)
                for band in range(BANDS):
                    sums = splat(0.0)
                    for i in range(SIDE):
                        for j in range(0, SIDE, LANES):
                            values = load(spectrum, (i, j))
                            sums += values * values * load(shares, (band, i, j))
                    powers[part, band, count] = total(sums)
            count += 1
    return spectra[:, :count], powers[:, :, :count]


@kernel
def halved(picture: Floats) -> Floats:
    """The means over whole blocks of 2 x 2 pixels; NaN where one of them is."""
    out = np.empty((picture.shape[0] // 2, picture.shape[1] // 2))
    for i in range(len(out)):
        upper, lower = picture[2 * i], picture[2 * i + 1]
        for j in range(out.shape[1]):
            out[i, j] = (upper[2 * j] + lower[2 * j] + upper[2 * j + 1] + lower[2 * j + 1]) / 4
    return out
