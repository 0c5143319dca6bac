"""Pictures from paths and uploads: upright, at full depth, and known by content, not by suffix."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from typing import Any, BinaryIO

from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import check_real
from zwidgets.checks import Floats, Shape, check_integer, check_shape
from zwidgets.display import Result
from zwidgets.io.atomic import as_path
from zwidgets.io.labels import labels_of
from zwidgets.io.layout import PixelSize, Place, group_fields
from zwidgets.io.quiet import quiet_decoders
from zwidgets.io.raster import Decoder, Raster
from zwidgets.limits import MAX_UPLOAD_BYTES

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO

READ_SUFFIXES = (
    *(".png", ".apng", ".jpg", ".jpeg", ".jfif", ".mpo", ".tif", ".tiff", ".webp", ".avif"),
    *(".heic", ".heif", ".gif", ".bmp", ".pbm", ".pgm", ".ppm", ".pnm", ".pfm", ".npy"),
    *(".btf", ".tf2", ".tf8", ".stk", ".lsm"),
)
_HEIC_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx")


@dataclass(frozen=True, eq=False, repr=False)
class Reduced(Result):
    """A working copy of a picture, over the same extent.

    Attributes
    ----------
    image
        The copy, float64.
    shape
        Rows and columns of the upright original.
    is_color
        Whether the file stores colour, whichever way the copy was read.
    page_count
        Pages in the file.
    """

    image: Floats
    shape: Shape
    is_color: bool
    page_count: int

    def _summary(self) -> dict[str, object]:
        return {"reduced": self.image.shape, "original": self.shape, "pages": self.page_count}


class ImageFile:
    """An open file of one or more pages; see `open_image`. Its length is the page count."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self.name = name
        self._latest: tuple[int, Raster] | None = None
        with explaining(self.name):
            self._decoder = _decoder(file)

    def __len__(self) -> int:
        return self._decoder.count

    def image(self, page: int | None = None, *, color: bool = False) -> Floats:
        """One page, as `read_image` gives it."""
        index = self._index(page)
        with explaining(self.name):
            return self._raster(index).image(bool(color))

    def labels(self, page: int | None = None) -> NDArray[Any]:
        """One page, as `read_labels` gives it."""
        index = self._index(page)
        with explaining(self.name):
            return labels_of(self._taken(index))

    def samples(self, page: int | None = None) -> NDArray[Any]:
        """One upright page, (rows, columns, k), without converting it to float64.

        k is 1 for grey, 2 for grey and alpha, 3 for RGB and 4 for RGBA, with straight alpha.
        Unsigned integers of up to 8 or 16 bits span uint8 or uint16. Anything else gives floats
        on the scale of `image`.
        """
        index = self._index(page)
        with explaining(self.name):
            return self._raster(index).samples()

    def values(self, page: int | None = None) -> NDArray[Any]:
        """One upright page: a grey one as it is stored, unscaled, and any other as its `image`."""
        index = self._index(page)
        with explaining(self.name):
            raster = self._taken(index)
            is_plain = raster.model == "grey" and not raster.alpha
            return raster.stored()[..., 0] if is_plain else raster.image(False).astype("f4")

    def is_color(self, page: int | None = None) -> bool:
        """Whether a page stores colour. A lookup table for display does not count."""
        index = self._index(page)
        with explaining(self.name):
            return self._raster(index).is_color

    def pixel_size(self, page: int | None = None) -> PixelSize | None:
        """(down, across, unit) of the upright page's pixels, or None if it is not calibrated."""
        return self.places[self._index(page)].pixel_size

    def fields(self) -> list[tuple[int, ...]]:
        """For each field of view, plane and time, the pages that are its channels, in order."""
        return group_fields(self.places)

    def channel_names(self, page: int | None = None) -> tuple[str, ...]:
        """The names of the channels in the field that holds a page; "" where none is stored."""
        return tuple(self.places[other].name for other in self._field_of[self._index(page)])

    @cached_property
    def places(self) -> list[Place]:
        """Where each page belongs."""
        with explaining(self.name):
            return self._decoder.places()

    @cached_property
    def _field_of(self) -> dict[int, tuple[int, ...]]:
        return {page: field for field in self.fields() for page in field}

    def _raster(self, index: int) -> Raster:
        """The latest page is kept, since callers ask for several forms of it."""
        if self._latest is None or self._latest[0] != index:
            self._latest = None  # freed before the next is decoded
            self._latest = index, self._decoder.page(index, None)
        return self._latest[1]

    def _taken(self, index: int) -> Raster:
        """A page whose samples the caller may keep."""
        raster = self._raster(index)
        if raster.decoded is not None:
            self._latest = None
        return raster

    def _reduced(self, max_side: int, page: int | None, color: bool) -> Reduced:
        index = self._index(page)
        with explaining(self.name):
            raster = self._decoder.page(index, max_side)
            image = raster.reduced(max_side, bool(color))
        return Reduced(image, raster.upright_shape, raster.is_color, len(self))

    def _index(self, page: int | None) -> int:
        last = len(self) - 1
        if page is None and last > 0:
            raise ValueError(f"{self.name} has {len(self)} pages; choose one with page=0 to {last}")
        index = 0 if page is None else check_integer(page, "page")
        if not 0 <= index <= last:
            pages = f"{len(self)} pages, 0 to {last}" if last else "only page 0"
            raise ValueError(f"{self.name} has {pages}; got page={page}")
        return index


@contextmanager
def explaining(name: str) -> Iterator[None]:
    """Turn whatever a decoder raises into a ValueError that names the file and the cause."""
    try:
        with quiet_decoders():
            yield
    except MemoryError:
        raise
    except Exception as error:  # on damaged data, decoders raise errors of every type
        reason = str(error) or type(error).__name__
        if not reason.startswith(("it ", "its ", "labels ", "HEIC ")):
            reason = f"it is damaged or truncated ({reason})"
        raise ValueError(f"cannot read {name}: {reason}") from error


def _decoder(file: BinaryIO) -> Decoder:
    start = file.read(32)
    file.seek(0)
    if not start:
        raise ValueError("it is empty")
    if start.startswith(b"\x93NUMPY"):
        from zwidgets.io.npy import npy_decoder

        return npy_decoder(file)
    if start.startswith((b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        from zwidgets.io.tiff import tiff_decoder

        return tiff_decoder(file)
    if start[4:8] == b"ftyp" and any(brand in start for brand in _HEIC_BRANDS):
        from zwidgets.io.heic import HeicDecoder

        return HeicDecoder(file)
    from zwidgets.io.pillow import PillowDecoder

    return PillowDecoder(file)


@contextmanager
def open_image(path_or_bytes: Source, *, name: str | None = None) -> Iterator[ImageFile]:
    """Open a file once to read many of its pages. The arguments are those of `read_image`.

    Examples
    --------
    >>> from zwidgets.io import encode_image
    >>> with open_image(encode_image([[[0.0] * 5] * 5, [[1.0] * 5] * 5], ".tif")) as stack:
    ...     [float(stack.image(page).mean()) for page in range(len(stack))]
    [0.0, 1.0]
    """
    with opened(path_or_bytes, name) as (file, name):
        yield ImageFile(file, name)


@contextmanager
def opened(path_or_bytes: Source, name: str | None) -> Iterator[tuple[BinaryIO, str]]:
    """A file to read from, and what to call it."""
    with ExitStack() as stack:
        file: BinaryIO
        if isinstance(path_or_bytes, str | os.PathLike):
            name = name or os.fspath(path_or_bytes)
            file = stack.enter_context(as_path(path_or_bytes).open("rb"))
        else:
            name = name or str(getattr(path_or_bytes, "name", "the uploaded file"))
            file = BytesIO(_upload(path_or_bytes, name))
        yield file, name


def _upload(source: Any, name: str) -> bytes | bytearray | memoryview:
    data = source.read(MAX_UPLOAD_BYTES + 1) if hasattr(source, "read") else source
    if not isinstance(data, bytes | bytearray | memoryview):
        kind = type(source).__name__
        raise TypeError(f"path_or_bytes must be a path, bytes or a binary file, got {kind}")
    if memoryview(data).nbytes > MAX_UPLOAD_BYTES:
        limit = MAX_UPLOAD_BYTES // 10**6
        raise ValueError(f"{name} is past the limit of {limit} MB for uploads; read it by its path")
    return data


def read_image(
    path_or_bytes: Source, *, color: bool = False, page: int | None = None, name: str | None = None
) -> Floats:
    """Read a PNG, JPEG, TIFF, WebP, AVIF, HEIC, GIF, BMP, PNM or .npy picture.

    The picture is turned upright, and larger values are brighter. Transparent parts become
    black, or white when the visible part is itself nearly black.

    Parameters
    ----------
    path_or_bytes
        A path, the bytes of a file, or a file opened in binary mode.
    color
        Return red, green and blue in place of the luminance.
    page
        The page of a stack or frame of an animation, from 0. Needed when there are several.
    name
        What to call the file in error messages.

    Returns
    -------
    ndarray
        float64, of shape (rows, columns) or (rows, columns, 3). Integers are divided by the
        largest value that the file can hold; floating-point values are kept as they are.

    Raises
    ------
    ValueError
        If the file is damaged, too large or not a picture. The message names file and cause.

    Examples
    --------
    >>> read_image(b"P2 3 1 4  0 1 4")
    array([[0.  , 0.25, 1.  ]])
    """
    with open_image(path_or_bytes, name=name) as file:
        return file.image(page, color=color)


def read_labels(
    path_or_bytes: Source, *, page: int | None = None, name: str | None = None
) -> NDArray[Any]:
    """Read a label image or a mask as the integers that it stores, upright and unscaled.

    A palette picture gives its indices, and a soft mask its greys or floats. Lossy compression,
    true colour and other fractions are refused. The arguments are `read_image`'s.

    Examples
    --------
    >>> read_labels(b"P2 3 1 4  0 1 4")
    array([[0, 1, 4]], dtype=uint8)
    """
    with open_image(path_or_bytes, name=name) as file:
        return file.labels(page)


def read_reduced(
    path_or_bytes: Source,
    max_side: int,
    *,
    color: bool = False,
    page: int | None = None,
    name: str | None = None,
) -> Reduced:
    """Read a copy of at most `max_side` pixels a side, without a full-size float picture.

    Each new pixel is the mean over the area that it covers. A smaller picture is left as it is.
    The other arguments are those of `read_image`.

    Examples
    --------
    >>> copy = read_reduced(b"P2 4 1 4  0 2 4 4", 2)
    >>> copy.image, copy.shape
    (array([[0.25, 1.  ]]), (1, 4))
    """
    max_side = check_integer(max_side, "max_side", 1)
    with open_image(path_or_bytes, name=name) as file:
        return file._reduced(max_side, page, color)


def reduce_image(image: ArrayLike, max_side: int) -> Floats:
    """Average an array (rows, columns) or (rows, columns, 3) as `read_reduced` does a file.

    Values are not rescaled, and a NaN spoils only the new pixels that it lies in.

    Examples
    --------
    >>> reduce_image([[0, 2, 4, 4]], 2)
    array([[1., 4.]])
    """
    samples = check_real(image, "image", "shown")
    if samples.shape[2:] not in ((), (3,)):
        raise ValueError(f"image must be grey or have 3 channels last, got shape {samples.shape}")
    check_shape(samples.shape[:2], "image")
    return Raster.of(samples, 1).reduced(check_integer(max_side, "max_side", 1), samples.ndim == 3)


def page_count(path_or_bytes: Source, *, name: str | None = None) -> int:
    """The number of pages or frames. Thumbnails and a phone's preview frames do not count.

    Examples
    --------
    >>> page_count(b"P2 1 1 1  0")
    1
    """
    with open_image(path_or_bytes, name=name) as file:
        return len(file)
