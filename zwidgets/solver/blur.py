"""A known blur, and the light that it carries into the disc from outside."""

import math
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from zwidgets.arrays import check_grey
from zwidgets.checks import Booleans, Floats, Shape
from zwidgets.kernels.fits.convolution import correlate_blocks
from zwidgets.resample import binned

_BAND_PIXELS = 2**18  # Fourier transforms need several copies, so a large picture goes in bands
_BROAD = 5.5  # pixels across which a blur spreads its light, as a Gaussian of sigma 1.5 does
_MOST_TAPS = 60  # along a row; Fourier transforms in both directions beat more


def check_psf(psf: ArrayLike, shape: Shape) -> Floats:
    """Return the point-spread function scaled to sum to 1."""
    kernel = check_grey(psf, "psf")
    if not np.isfinite(kernel).all():
        raise ValueError("psf holds NaN or infinity; replace them")
    kernel = kernel / (np.abs(kernel).max() or 1.0)  # or its sum could overflow
    if not kernel.sum() > 1e-6:
        raise ValueError(
            f"psf must have a positive sum, got {kernel.sum():g} times its largest entry; "
            "pass the picture of a point of light"
        )
    if kernel.shape[0] > 2 * shape[0] + 1 or kernel.shape[1] > 2 * shape[1] + 1:
        raise ValueError(
            f"psf of shape {kernel.shape} is over twice the picture's {shape}; crop it"
        )
    return kernel / kernel.sum()


class Blur:
    """Convolution of (..., *shape) with a kernel centred at `size // 2`, with zeros beyond.

    `apply` and `transpose` may write their result over their argument.
    """

    def __init__(self, psf: Floats, shape: Shape) -> None:
        self.psf = psf
        method = _BlockFilter if psf.shape[1] <= _MOST_TAPS else _FourierFilter
        self.apply = method(psf[::-1, ::-1], ((len(psf) - 1) // 2, (psf.shape[1] - 1) // 2), shape)
        self.transpose = method(psf, (len(psf) // 2, psf.shape[1] // 2), shape)


class _BlockFilter:
    """Correlation with a narrow `kernel` whose entry at `origin` lies on the pixel."""

    def __init__(self, kernel: Floats, origin: tuple[int, int], shape: Shape) -> None:
        self.height, self.origin = len(kernel), origin

        def cost(bits: int) -> int:
            pairs = math.ceil(shape[0] / (2 * (2**bits - self.height + 1)))
            return pairs * 2**bits * (2 * bits + 4 + kernel.shape[1])

        fewest = (5 * self.height // 4).bit_length()
        bits = min(range(fewest, fewest + 4), key=cost)
        reversed_bits = np.arange(2**bits).reshape([2] * bits).T.ravel()
        taps = np.fft.fft(kernel, 2**bits, axis=0, norm="forward")[reversed_bits]
        turns = np.exp(2j * math.pi / 2**bits * np.arange(2**bits))
        self.taps, self.turns = (np.stack([z.real, z.imag], -1).copy() for z in (taps, turns))

    def __call__(self, pictures: Floats) -> Floats:
        pictures = np.ascontiguousarray(pictures)
        for picture in pictures.reshape(-1, *pictures.shape[-2:]):
            correlate_blocks(picture, self.taps, self.turns, self.height, self.origin)
        return pictures


class _FourierFilter:
    """As `_BlockFilter`, for a kernel of any width."""

    def __init__(self, kernel: Floats, origin: tuple[int, int], shape: Shape) -> None:
        from scipy import fft

        self.bands = _bands(shape, len(kernel) // 2)
        height = max(read.stop - read.start for read, _, _ in self.bands)
        self.size = tuple(
            fft.next_fast_len(max(pixels + width // 2, width), real=True)
            for pixels, width in zip((height, shape[1]), kernel.shape, strict=True)
        )
        padded = np.zeros(self.size)
        padded[: len(kernel), : kernel.shape[1]] = kernel
        self.transfer = fft.rfft2(np.roll(padded, np.negative(origin), (0, 1))).conj()

    def __call__(self, pictures: Floats) -> Floats:
        from scipy import fft

        out = np.empty(pictures.shape)
        for read, kept, rows in self.bands:
            spectrum = fft.rfft2(pictures[..., read, :], self.size)
            band = fft.irfft2(spectrum * self.transfer, self.size)
            out[..., rows, :] = band[..., kept, : pictures.shape[-1]]
        return out


def _bands(shape: tuple[int, ...], halo: int) -> list[tuple[slice, slice, slice]]:
    """For each band: the rows to read with their `halo`, and its own among those and in `shape`."""
    count = max(1, shape[0] // max(_BAND_PIXELS // shape[1], 8 * halo, 1))
    bands = []
    for top, bottom in pairwise(shape[0] * index // count for index in range(count + 1)):
        read = slice(max(top - halo, 0), min(bottom + halo, shape[0]))
        bands.append((read, slice(top - read.start, bottom - read.start), slice(top, bottom)))
    return bands


def remove_stray_light(pictures: Floats, known: Booleans, inside: Booleans, psf: Floats) -> None:
    """Subtract `_stray_light` in place, a band at a time."""
    pending_rows, pending = slice(0), pictures[:, :0]
    for read, kept, rows in _bands(known.shape, 2 * len(psf) + 2 * max(psf.shape)):
        if known[rows].any():
            light = _stray_light(pictures[:, read], known[read], inside[read], psf)[:, kept]
            pictures[:, pending_rows] -= pending  # only now, as this band has read those rows
            pending_rows, pending = rows, light
    pictures[:, pending_rows] -= pending


def _stray_light(pictures: Floats, known: Booleans, inside: Booleans, psf: Floats) -> Floats:
    """What the scene outside the disc, and beyond the picture, adds to each blurred pixel.

    Left in the data, deblurring would turn it into rings. The scene outside is taken to be the
    blurred picture there, less the halo of any step in brightness across the rim.
    """
    from scipy import ndimage

    nearest: Any = ...
    if not known.all():
        nearest = tuple(
            ndimage.distance_transform_edt(~known, return_distances=False, return_indices=True)
        )
    margins = [(size // 2, size // 2) for size in psf.shape]

    def filled_in(picture: Floats) -> Floats:
        return np.pad(picture[nearest], margins, mode="edge")

    outside = ~np.pad(inside, margins)
    blur = Blur(psf, outside.shape)
    # The share of each pixel's light that comes from the disc, extended as the pictures are.
    window = tuple(slice(size // 2, -(size // 2) or None) for size in psf.shape)
    share = filled_in(blur.apply(np.where(outside, 0.0, 1.0))[window])

    # A broad blur hides single pixels, so the step is then estimated on blocks of 2 x 2.
    is_broad = any(np.sum(psf.sum(axis) ** 2) < 1 / _BROAD for axis in (0, 1))

    def reduced(values: Floats) -> Floats:
        return binned(values[None], None, 1 + is_broad)[0]

    blocks = reduced(share)
    shape = blocks.shape
    reach = Blur(4 * reduced(np.pad(psf, [(0, 1)] * 2)), shape) if is_broad else blur
    coverage = np.maximum(reach.transpose(reach.apply(np.ones(shape))), 1e-3)

    def local_mean(values: Floats) -> Floats:
        sums = reach.transpose(reach.apply(values))
        return np.divide(sums, coverage, out=sums)

    mean_share = local_mean(blocks)
    spread = np.abs(local_mean(reduced(share**2)) - mean_share**2) + 1e-4
    light = np.empty(pictures.shape)
    for index, picture in enumerate(pictures):
        filled = filled_in(picture)
        step = local_mean(reduced(filled * share))
        step -= local_mean(reduced(filled)) * mean_share
        step /= spread
        if is_broad:
            step = step.repeat(2, axis=0).repeat(2, axis=1)[: len(share), : share.shape[1]]
        filled -= share * step
        filled *= outside
        light[index] = blur.apply(filled)[window]
    return light
