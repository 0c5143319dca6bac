"""TIFF of any depth and layout, with the stacks of microscopes, through tifffile."""

import math
from dataclasses import replace
from pathlib import Path
from typing import Any, BinaryIO, cast

import numpy as np
import tifffile
from tifffile import COMPRESSION, PHOTOMETRIC, PLANARCONFIG

from zwidgets.checks import check_shape
from zwidgets.io.array_layout import ArrayDecoder, ends_in_bands
from zwidgets.io.codecs import is_irreversible_jpeg2000, webp_is_lossy
from zwidgets.io.layout import Place
from zwidgets.io.palettes import is_lookup_table, is_own_palette
from zwidgets.io.pillow import PillowDecoder
from zwidgets.io.raster import Decoder, Raster, Samples
from zwidgets.io.tiff_places import tiff_places
from zwidgets.io.tiff_planes import MODELS, Part, Plane, array_axes, parts_of
from zwidgets.limits import MAX_PIXELS

_FAX = (2, 3, 4)  # the standard's codes; tifffile's names for them vary with its version
# Lossless compressions: none, fax, LZW, Deflate, PackBits, LZMA, Zstandard and PNG.
_LOSSLESS = (1, *_FAX, 5, 8, 32946, 32773, 34925, 34926, 50000, 34933)
_JPEG2000 = (33003, 33004, 33005, 34712)
_HEADER = 4096  # bytes
_INSTRUMENTS = ("imagej", "ome", "lsm", "stk", "metaseries", "fluoview", "nih")


def tiff_decoder(file: BinaryIO) -> Decoder:
    """tifffile stores an array (rows, columns, channels) as a narrow directory for each row."""
    decoder = TiffDecoder(file)
    axes = array_axes(decoder.first)
    names, shape = "".join(name for name, _ in axes), tuple(size for _, size in axes)
    is_in_rows = decoder.first.shape == shape[-2:] and decoder.count == math.prod(shape[:-2])
    if not (is_in_rows and ends_in_bands(shape) and names.endswith(("YXC", "QQQ"))):
        return decoder

    def read(field: int, field_shape: tuple[int, ...]) -> Samples:
        rows = range(field * field_shape[0], (field + 1) * field_shape[0])
        return np.array([decoder.page(row, None).stored()[..., 0] for row in rows])

    return ArrayDecoder(shape, read)


class TiffDecoder(Decoder):
    """Every plane is a page, in the file's order. Thumbnails and masks are not."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._tiff = cast(Any, tifffile.TiffFile(file, name="picture.tif"))
        directories = _directories(self._tiff)
        # tifffile only logs a broken chain of directories, and would pass for a shorter stack.
        handle = self._tiff.filehandle
        if directories:
            handle.seek(self._tiff.pages.next_page_offset)
        if not directories or any(handle.read(self._tiff.tiff.offsetsize)):
            raise ValueError("it is truncated: some of its pages are missing")
        pictures = [page for page in directories if not (page.is_reduced or page.is_mask)]
        pictures = pictures or directories[:1]
        self.first = pictures[0]
        repeats = self._repeats(self.first) if len(directories) == 1 else 1
        self._parts: dict[int, list[Part]] = {}
        self._planes = [
            Plane(page, repeat, depth, *part)
            for page in pictures
            for repeat in range(repeats)
            for depth in range(_checked(page).imagedepth)
            for part in self._parts_of(page)
        ]
        self.count = len(self._planes)

    def page(self, index: int, max_side: int | None) -> Raster:
        plane = self._planes[index]
        page = plane.page
        is_jpeg = page.compression == COMPRESSION.JPEG
        if (
            page.compression in _FAX
            or page.photometric not in MODELS
            or (page.photometric == PHOTOMETRIC.YCBCR and not is_jpeg)
        ):
            return self._through_pillow(page)
        samples = self._samples(page, plane.repeat, plane.depth)
        if len(plane.samples) < samples.shape[2]:
            samples = samples[..., plane.samples]
        white: Any = None
        if samples.dtype.kind == "u" and isinstance(page.bitspersample, int):
            white = 2**page.bitspersample - 1
        return Raster.of(
            samples,
            white,
            decoded=samples,
            alpha=plane.alpha,
            orientation=plane.orientation,
            lossy="JPEG" if is_jpeg else self._lossy_codec(page),
            maybe_lossy=_doubtful_codec(page),
            **self._colours(plane, samples),
        )

    def places(self) -> list[Place]:
        return tiff_places(
            self._tiff, self._planes, Path(str(getattr(self._file, "name", ""))).name
        )

    def _parts_of(self, page: Any) -> list[Part]:
        """Directories of one layout are split alike, so that a stack's fields match."""
        if page.hash not in self._parts:
            # Zeiss tags its channels as RGB, and so does Bio-Formats when it writes for ImageJ.
            declared = (self._tiff.imagej_metadata or {}).get("channels")
            is_channels = self._tiff.is_lsm or (
                page.planarconfig == PLANARCONFIG.SEPARATE and declared == page.samplesperpixel
            )
            parts = parts_of(page, is_channels, lambda: self._samples(page, 0, 0)[..., -1])
            self._parts[page.hash] = parts
        return self._parts[page.hash]

    def _lossy_codec(self, page: Any) -> str:
        """The codec's name, if a strip or tile says that it alters samples."""
        if page.compression not in (*_JPEG2000, COMPRESSION.WEBP):
            return ""
        handle = self._tiff.filehandle
        handle.seek(max(page.dataoffsets))  # empty tiles have the offset 0
        header = handle.read(_HEADER)
        if page.compression in _JPEG2000:
            return "JPEG 2000" if is_irreversible_jpeg2000(header) else ""
        return "WebP" if webp_is_lossy(header) else ""

    def _colours(self, plane: Plane, samples: Samples) -> dict[str, Any]:
        """The model and palette. A lookup table, also an inverting one, only displays values."""
        tiff, page = self._tiff, plane.page
        if plane.model == "inverted" and (tiff.is_imagej or page.dtype.kind == "f"):
            return {"model": "grey"}
        if plane.model != "palette":
            return {"model": plane.model}
        from_instrument = any(getattr(tiff, f"is_{kind}") for kind in _INSTRUMENTS)
        if page.colormap is None or (from_instrument and page.bitspersample > 8):
            return {"model": "grey"}
        # The standard asks for 16-bit entries, but some programs write 8.
        palette = page.colormap.T / (65535 if page.colormap.max() > 255 else 255)
        if is_lookup_table(palette, from_instrument) or (
            from_instrument and not is_own_palette(palette, samples[..., 0])
        ):
            return {"model": "grey"}
        return {"model": "palette", "palette": palette}

    def _repeats(self, page: Any) -> int:
        """MetaMorph and large ImageJ stacks describe their first picture, and the rest follow."""
        room = (self._tiff.filehandle.size - page.dataoffsets[0]) // max(page.nbytes, 1)
        if self._tiff.is_stk:
            repeats = page.tags["UIC2tag"].count if "UIC2tag" in page.tags else 1
            if repeats > 1 and page.compression != COMPRESSION.NONE:
                raise ValueError("it is a compressed MetaMorph stack; save it without compression")
            if repeats == 1:
                return 1
        elif room < 2 or not page.is_final:  # a page saved alone may keep its stack's metadata
            return 1
        elif self._tiff.is_imagej:
            repeats = self._tiff.imagej_metadata.get("images", 1)
        else:
            repeats = self._tiff.series[0].size // page.size if self._tiff.is_shaped else 1
        if repeats > room:
            raise ValueError("it is truncated: some of its pages are missing")
        return repeats

    def _samples(self, page: Any, repeat: int, depth: int) -> Samples:
        """Shape (rows, columns, samples)."""
        self._check_complete(page, repeat)
        if repeat == 0:
            stored = page.asarray(squeeze=False, maxworkers=1)
        else:
            handle = self._tiff.filehandle
            handle.seek(page.dataoffsets[0] + repeat * page.nbytes)
            stored = handle.read_array(self._tiff.byteorder + page.dtype.char, page.size)
        # tifffile's axes: separate samples, depth, rows, columns, interleaved samples.
        planes = stored.reshape(page.shaped)[:, depth].transpose(1, 2, 3, 0)
        return planes.reshape(page.imagelength, page.imagewidth, -1)

    def _check_complete(self, page: Any, repeat: int) -> None:
        ends = np.add(page.dataoffsets, page.databytecounts, dtype=np.int64)
        if ends.max() + repeat * page.nbytes > self._tiff.filehandle.size:
            raise ValueError("it is truncated")

    def _through_pillow(self, page: Any) -> Raster:
        """Fax compression and rare colour spaces, which tifffile leaves to others."""
        self._check_complete(page, 0)
        self._file.seek(0)
        raster = PillowDecoder(self._file, ("TIFF",)).page(page.index, None)
        raster = replace(raster, maybe_lossy=_doubtful_codec(page))
        if page.photometric != PHOTOMETRIC.MINISWHITE:
            return raster
        # Undo Pillow's inversion, so that labels are the stored values under any compression.
        return replace(raster, rows=lambda band: ~raster.rows(band), model="inverted")


def _directories(tiff: Any) -> list[Any]:
    """Iterating over tifffile's pages never ends if their chain leads back into itself."""
    found = {}
    for page in tiff.pages:
        if page.offset in found:
            raise ValueError("it is damaged: its pages form a loop")
        found[page.offset] = whole = page.aspage()
        if tiff.is_lsm:  # tifffile has corrected these, and reading the tags again undoes that
            whole.dataoffsets, whole.databytecounts = page.dataoffsets, page.databytecounts
    return list(found.values())


def _doubtful_codec(page: Any) -> str:
    return "" if page.compression in _LOSSLESS else getattr(page.compression, "name", "unknown")


def _checked(page: Any) -> Any:
    check_shape((page.imagelength, page.imagewidth), "it")
    if page.size > 4 * MAX_PIXELS:
        raise ValueError(f"it packs {page.shape} samples into one page, past the limit; split it")
    return page
