"""Small, smooth copies of a volume, with cubes for voxels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats
from zwidgets.threads import thread_map
from zwidgets.voxels import Spacing, refuse_non_finite_voxels

_SLAB_VOXELS = 2**19
_BAND = 8  # rows of a matrix that are multiplied at once
_TAIL = 4.5  # standard deviations


def blur_width(pitch: float, spacing: Spacing) -> float:
    """A blur that hides the voxels and suits a grid of `pitch`. Being round, it tilts nothing."""
    return max(0.9 * pitch, 0.6 * max(spacing))


def smoothed(
    volume: NDArray[Any], spacing: Spacing, places: Sequence[Floats], width: float
) -> Floats:
    """The volume under a Gaussian of `width`, on the grid of three axes' `places`, in voxels.

    Only voxels of the volume are averaged. Places outside it give NaN.
    """
    shape, box, weights = volume.shape, [], []
    for size, step, wanted in zip(shape, spacing, places, strict=True):
        gaps = (np.clip(wanted, 0, size - 1)[:, None] - np.arange(size)) * (step / width)
        matrix = np.where(np.abs(gaps) < _TAIL, np.exp(-np.minimum(gaps**2, _TAIL**2) / 2), 0)
        used = np.flatnonzero(matrix.any(axis=0))
        box.append(slice(used[0], used[-1] + 1))
        weights.append(matrix[:, box[-1]] / matrix.sum(axis=1, keepdims=True))
    volume = volume[*box]
    step = max(1, _SLAB_VOXELS // volume[0].size)

    @np.errstate(invalid="ignore", over="ignore")
    def smooth_slab(first: int) -> Floats:
        slab = np.ascontiguousarray(volume[first : first + step], np.float64)
        return _banded(weights[1], slab) @ weights[2].T

    planes = np.concatenate(thread_map(smooth_slab, range(0, len(volume), step)))
    if not np.isfinite(planes).all():
        refuse_non_finite_voxels(volume)
    out = _banded(weights[0], planes.reshape(len(planes), -1)).reshape(-1, *planes.shape[1:])
    for axis, (size, wanted) in enumerate(zip(shape, places, strict=True)):
        out.swapaxes(0, axis)[np.abs(wanted - (size - 1) / 2) > size / 2] = np.nan
    return out


def _banded(matrix: Floats, stack: Floats) -> Floats:
    """matrix @ stack, without the zeros beside the matrix's band."""
    out = np.empty((*stack.shape[:-2], len(matrix), stack.shape[-1]))
    for first in range(0, len(matrix), _BAND):
        rows = slice(first, first + _BAND)
        used = np.flatnonzero(matrix[rows].any(axis=0))
        band = slice(used[0], used[-1] + 1)
        np.matmul(matrix[rows, band], stack[..., band, :], out=out[..., rows, :])
    return out
