"""Pictures to files. Nothing is clipped or wrapped unasked."""

import os
from io import BufferedWriter, BytesIO, FileIO, UnsupportedOperation
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import MAX_CHANNELS, check_real
from zwidgets.checks import check_shape
from zwidgets.conversion import as_array
from zwidgets.io.atomic import atomic_output

WRITE_SUFFIXES = {
    ".png": "PNG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".npy": "npy",
}
_DEPTHS = {"PNG": (8, 16), "JPEG": (8,), "TIFF": (8, 16, 32, 64), "npy": (8, 16, 32, 64)}
_BAND = 2**16  # samples converted at once


class _CheckedFile(BufferedWriter):
    """Given a file's descriptor, Pillow and NumPy can overlook a write that was cut short."""

    def fileno(self) -> int:
        raise UnsupportedOperation("fileno")


def write_image(
    path: str | os.PathLike[str], image: ArrayLike, *, depth: int | None = None, clip: bool = False
) -> None:
    """Write a picture in the format that the suffix names. The file appears whole or not at all.

    Parameters
    ----------
    path
        Ends in .png, .tif, .tiff, .jpg, .jpeg or .npy, in any letter case.
    image
        Shape (rows, columns), or (rows, columns, channels) with at most 4 channels. TIFF and
        .npy also take leading axes as pages. Integers are stored unscaled.
    depth
        Bits per sample. At 8 and 16, floats from 0 to 1 span the integers; 32 and 64 store
        floats. By default TIFF and .npy keep the array's type, PNG has 16 bits unless the array
        has 8, and JPEG has 8.
    clip
        Clip values that the depth cannot hold, and write NaN as 0, in place of refusing them.

    Examples
    --------
    >>> import tempfile
    >>> from zwidgets.io import read_image
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_image(Path(folder, "ramp.png"), [[0.0, 0.2, 1.0]])
    ...     read_image(Path(folder, "ramp.png"))
    array([[0. , 0.2, 1. ]])
    """
    kind = file_format(path, depth)
    samples = _samples(image, kind, depth, clip)
    with atomic_output(path) as temporary, _CheckedFile(FileIO(temporary, "w")) as file:
        _encode(samples, kind, file)


def encode_image(
    image: ArrayLike, suffix: str = ".png", *, depth: int | None = None, clip: bool = False
) -> bytes:
    """The bytes that `write_image` would write to a file with this suffix or name.

    Examples
    --------
    >>> encode_image([[0.5]])[1:4]
    b'PNG'
    """
    kind = file_format(suffix if "." in suffix else f".{suffix}", depth)
    file = BytesIO()
    _encode(_samples(image, kind, depth, clip), kind, file)
    return file.getvalue()


def file_format(path: str | os.PathLike[str], depth: int | None = None) -> str:
    """The format that a name's suffix asks for, if it can be written at this depth."""
    kind = WRITE_SUFFIXES.get(Path(f"_{Path(path).name}").suffix.lower())
    if kind is None:
        raise ValueError(f"cannot write {path}: end the name in {', '.join(WRITE_SUFFIXES)}")
    if depth is not None and depth not in _DEPTHS[kind]:
        allowed = " or ".join(map(str, _DEPTHS[kind]))
        raise ValueError(f"depth must be {allowed} for {kind}, got {depth!r}")
    return kind


def holds_floats(kind: str, depth: int | None) -> bool:
    """Whether floats are stored as floats, so that any range survives."""
    return (depth or max(_DEPTHS[kind])) > 16


def _has_channels(samples: NDArray[Any]) -> bool:
    return samples.ndim > 2 and samples.shape[-1] <= MAX_CHANNELS


def _samples(image: ArrayLike, kind: str, depth: int | None, clip: bool) -> NDArray[Any]:
    """The array in the type that the file will store."""
    given = as_array(image, "image", "shown")
    samples = check_real(given if given.ndim else image, "image")  # floats, if any are masked
    if _has_channels(samples) and samples.shape[-1] == 1:
        samples = samples[..., 0]
    plane = samples.shape[:-1] if _has_channels(samples) else samples.shape
    if len(plane) < 2 or samples.size == 0:
        raise ValueError(f"image needs rows and columns, got shape {samples.shape}")
    check_shape(plane[-2:], "image")
    if kind in ("PNG", "JPEG"):
        if len(plane) > 2:
            raise ValueError(f"{kind} holds one picture, got shape {samples.shape}; use .tif")
        if kind == "JPEG" and samples.shape[2:] in ((2,), (4,)):
            raise ValueError(f"JPEG has no transparency, got shape {samples.shape}; use .png")
        depth = depth or (8 if kind == "JPEG" or given.itemsize == 1 else 16)
    if depth is None:
        return (
            samples.astype(np.uint8) * 255 if kind == "TIFF" and samples.dtype == bool else samples
        )
    dtype = np.dtype(f"{'f' if depth > 16 else 'u'}{int(depth) // 8}")
    if depth > 16:
        return _as_floats(samples, dtype, clip)
    white = int(np.iinfo(dtype).max)
    top = white if given.dtype.kind in "iu" else 1
    low, high = float(samples.min()), float(samples.max())
    slack = 0.5 * top / white  # rounds to a value that fits
    if not (clip or (-slack < low and high < top + slack)):
        found = "holds NaN" if np.isnan(low) else f"runs from {low:g} to {high:g}"
        raise ValueError(
            f"image {found}, but {depth}-bit {kind} holds 0 to {top}; rescale it, pass clip=True, "
            "or write floats to .tif or .npy"
        )
    stored = np.empty(samples.shape, dtype)
    step = max(1, _BAND // samples[0].size)
    for start in range(0, len(samples), step):
        scaled = np.fmax(samples[start : start + step], 0, dtype=float)
        np.minimum(scaled, top, out=scaled)
        scaled *= white / top
        stored[start : start + step] = np.rint(scaled, out=scaled)
    return stored


def _as_floats(samples: NDArray[Any], dtype: np.dtype[Any], clip: bool) -> NDArray[Any]:
    with np.errstate(over="ignore"):
        stored = samples.astype(dtype, order="C", copy=False)
    overflowed = np.isinf(stored)
    if overflowed.any() and np.logical_and(overflowed, np.isfinite(samples), out=overflowed).any():
        top = np.finfo(dtype).max
        if not clip:
            depth = 8 * dtype.itemsize
            raise ValueError(f"image has values past {top:g}, too large for depth={depth}; use 64")
        stored[overflowed] = np.copysign(top, stored[overflowed])
    return stored


def _encode(samples: NDArray[Any], kind: str, file: BinaryIO) -> None:
    if kind == "npy":
        np.save(file, samples, allow_pickle=False)
    elif kind == "PNG":
        import imagecodecs

        # Twice as fast as choosing a filter for each row at level 3, and about as small.
        up = imagecodecs.PNG.FILTER.UP
        file.write(imagecodecs.png_encode(np.ascontiguousarray(samples), level=1, filter=up))
    elif kind == "JPEG":
        from PIL import Image

        Image.fromarray(samples).save(file, "JPEG", quality=95, subsampling=0)
    else:
        import tifffile

        channels = samples.shape[-1] if _has_channels(samples) else 1
        tifffile.imwrite(
            file,
            samples,
            photometric="rgb" if channels > 2 else "minisblack",
            planarconfig="contig" if channels > 1 else None,
            extrasamples=["unassalpha"] if channels in (2, 4) else None,
            software="zwidgets",  # tifffile's own name would mark the alpha tag as a guess
        )
