"""PNG, JPEG, WebP, AVIF, GIF, BMP and PNM. Pillow opens them all, and decodes those of 8 bits."""

import re
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, BinaryIO

import imagecodecs
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from zwidgets.checks import check_shape
from zwidgets.io.codecs import webp_is_lossy
from zwidgets.io.palettes import is_lookup_table
from zwidgets.io.raster import Decoder, Raster, Samples
from zwidgets.limits import MAX_PIXELS

_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "PPM", "WEBP", "AVIF")
_PNG_DEPTH, _PNG_GREY = 24, 0  # where the bit depth and colour type stand; the type of grey
_WARNING_FILTERS = threading.Lock()  # they belong to the process, not to a thread


@contextmanager
def _quietly() -> Iterator[None]:
    """Pillow warns of odd metadata, and of sizes that are within our own limit."""
    with _WARNING_FILTERS, warnings.catch_warnings(action="ignore"):
        try:
            yield
        except Image.DecompressionBombError:
            limit = MAX_PIXELS // 10**6
            raise ValueError(f"it is past the limit of {limit} megapixels; reduce it") from None


class PillowDecoder(Decoder):
    def __init__(self, file: BinaryIO, formats: tuple[str, ...] = _FORMATS) -> None:
        self._file = file
        with _quietly():
            try:
                self._image: Any = Image.open(file, formats=formats)
            except UnidentifiedImageError:
                raise ValueError(
                    "it is not a PNG, JPEG, TIFF, WebP, AVIF, HEIC, GIF, BMP, PNM or .npy "
                    "picture, or its header is damaged"
                ) from None
            self._shape = check_shape(self._image.size[::-1], "it")
            # A phone's JPEG carries previews and gain maps as further frames.
            self.count = 1 if self._image.format == "MPO" else getattr(self._image, "n_frames", 1)
        self._tile: Any = self._image.tile[0] if self._image.tile else None  # gone once loaded

    def page(self, index: int, max_side: int | None) -> Raster:
        image = self._image
        with _quietly():
            image.seek(index)
        check_shape(image.size[::-1], "it")
        if image.format in ("JPEG", "MPO"):
            raster = self._jpeg(max_side)
        elif image.format == "PPM" and image.mode in ("L", "I", "RGB"):
            raster = self._pnm()
        elif image.format == "PNG":
            raster = self._png(index)
        elif image.format == "AVIF" and self.count == 1:
            raster = self._avif()
        elif image.format == "WEBP" and self.count == 1:  # Pillow would hold four copies
            data = self._bytes()
            # Opacity is stored without loss, so it can still be a mask.
            is_lossy = webp_is_lossy(data) and not image.has_transparency_data
            doubt = "" if webp_is_lossy(data) is False else "WebP"
            raster = Raster.of(imagecodecs.webp_decode(data))
            raster = replace(raster, lossy="WebP" if is_lossy else "", maybe_lossy=doubt)
        else:
            raster = _loaded(image)
        if image.format == "AVIF" or (image.format == "WEBP" and self.count > 1):
            raster = replace(raster, maybe_lossy="WebP" if image.format == "WEBP" else "AVIF")
        # Asking a PNG for metadata that it lacks would decode a deep one a second time.
        if image.format == "PNG" and "exif" not in image.info and b"eXIf" not in self._bytes():
            return raster
        with _quietly():
            try:
                orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
            except SyntaxError:  # unreadable metadata leaves the pixels sound
                orientation = 1
        return replace(raster, orientation=orientation)

    def _bytes(self, start: int = 0, count: int = -1) -> bytes:
        position = self._file.tell()
        self._file.seek(start)
        data = self._file.read(count)
        self._file.seek(position)
        return data

    def _jpeg(self, max_side: int | None) -> Raster:
        rows, columns = self._shape
        shrink = 1
        if max_side is not None:
            wanted = [-(-side * max_side // max(rows, columns)) for side in (columns, rows)]
            if drafted := self._image.draft(None, tuple(wanted)):
                shrink = round(columns / drafted[1][2])
        return replace(
            _loaded(self._image), lossy="JPEG", shrink=shrink, original_shape=self._shape
        )

    def _pnm(self) -> Raster:
        """Pillow rescales samples, and colour ones to 8 bits, so only its header is used."""
        codec, _, offset, arguments = self._tile
        white = {"L": 255, "RGB": 255, "I;16B": 65535}.get(arguments) or arguments[1]
        shape = (*self._shape, len(self._image.getbands()))
        count, dtype = int(np.prod(shape)), np.dtype(">u2" if white > 255 else "u1")
        data = self._bytes(offset)
        if codec == "ppm_plain":
            samples = np.array(re.sub(rb"#[^\r\n]*", b"", data).split()[:count]).astype(dtype)
        else:
            samples = np.frombuffer(data, dtype, min(count, len(data) // dtype.itemsize))
        if samples.size < count:
            raise ValueError("it is truncated")
        return Raster.of(samples.reshape(shape), white)

    def _png(self, index: int) -> Raster:
        """Pillow cuts 16-bit colour to 8 bits, and stretches 2- and 4-bit grey."""
        depth, colour_type = self._bytes(_PNG_DEPTH, 2)
        is_grey = colour_type == _PNG_GREY
        if depth == 16 and (not is_grey or self._image.has_transparency_data or self.count > 1):
            if self.count > 1:
                return Raster.of(imagecodecs.apng_decode(self._bytes(), index))
            return Raster.of(imagecodecs.png_decode(self._bytes()))
        if depth in (2, 4) and is_grey:
            white = 2**depth - 1
            return Raster.of(imagecodecs.png_decode(self._bytes()) // (255 // white), white)
        return _loaded(self._image)

    def _avif(self) -> Raster:
        samples = imagecodecs.avif_decode(self._bytes())
        if samples.dtype == np.uint8:
            return Raster.of(samples)
        # Neither library tells 10 bits from 12, but Pillow's 8-bit picture gives the scale.
        shallow = np.asarray(self._image).max() / 255
        white = min((1023, 4095), key=lambda white: abs(samples.max() / white - shallow))
        return Raster.of(samples, white)


def _loaded(image: Any) -> Raster:
    """Leave the pixels with Pillow and take out bands, which spares two copies of the whole."""
    image.load()
    palette = None
    if image.mode == "P":
        colours = image.crop((0, 0, 256, 1))
        colours.putdata(range(256))
        mode = "RGBA" if image.has_transparency_data else "RGB"
        palette = np.asarray(colours.convert(mode))[0] / 255
        mode = "P"
    elif image.has_transparency_data:
        mode = "LA" if image.mode in ("1", "L", "LA") else "RGBA"
    else:
        mode = image.mode if image.mode in ("1", "L", "F", "I", "I;16", "I;16B") else "RGB"

    def rows(band: slice) -> Samples:
        top, bottom, _ = band.indices(image.height)
        part = image.crop((0, top, image.width, bottom))
        samples = np.atleast_3d(part if part.mode == mode else part.convert(mode))
        return samples.view(np.uint8) != 0 if mode == "1" else samples  # Pillow's True is 255

    raster = replace(Raster.of(rows(slice(0, 1))), shape=image.size[::-1], rows=rows)
    if palette is None or is_lookup_table(palette, from_instrument=False):
        return raster
    alpha: Any = "straight" if palette.shape[1] == 4 else None
    return replace(raster, model="palette", palette=palette, alpha=alpha)
