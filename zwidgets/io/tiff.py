"""TIFF of any depth and layout, with ImageJ and OME stacks, through tifffile."""

from dataclasses import replace
from typing import Any, BinaryIO, cast

import numpy as np
import tifffile
from tifffile import COMPRESSION, EXTRASAMPLE, PHOTOMETRIC

from zwidgets.checks import check_shape
from zwidgets.io.pillow import PillowDecoder
from zwidgets.io.raster import Raster, Samples
from zwidgets.limits import MAX_PIXELS

_MODELS = {
    PHOTOMETRIC.MINISBLACK: ("grey", 1),
    PHOTOMETRIC.MINISWHITE: ("inverted", 1),
    PHOTOMETRIC.PALETTE: ("palette", 1),
    PHOTOMETRIC.RGB: ("rgb", 3),
    PHOTOMETRIC.YCBCR: ("rgb", 3),  # the JPEG decoder converts it
    PHOTOMETRIC.SEPARATED: ("cmyk", 4),
}
_ALPHAS = {EXTRASAMPLE.UNASSALPHA: "straight", EXTRASAMPLE.ASSOCALPHA: "premultiplied"}
_FAX = (2, 3, 4)  # the standard's codes; tifffile's names for them vary with its version


class TiffDecoder:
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
        repeats = self._repeats(pictures[0]) if len(directories) == 1 else 1
        self._planes = [
            (page, repeat, depth, channel)
            for page in pictures
            for repeat in range(repeats)
            for depth in range(_checked(page).imagedepth)
            for channel in range(page.samplesperpixel if _is_multichannel(page) else 1)
        ]
        self.count = len(self._planes)

    def page(self, index: int, max_side: int | None) -> Raster:
        page, repeat, depth, channel = self._planes[index]
        ends = np.add(page.dataoffsets, page.databytecounts, dtype=np.int64)
        if ends.max() + repeat * page.nbytes > self._tiff.filehandle.size:
            raise ValueError("it is truncated")
        is_jpeg = page.compression == COMPRESSION.JPEG
        if (
            page.compression in _FAX
            or page.photometric not in _MODELS
            or (page.photometric == PHOTOMETRIC.YCBCR and not is_jpeg)
        ):
            return self._through_pillow(page)
        planes = np.moveaxis(self._samples(page, repeat)[:, depth], 0, -1)
        samples = planes.reshape(page.imagelength, page.imagewidth, -1)
        model, colours = _MODELS[page.photometric]
        alpha = _alpha(page)
        if samples.shape[2] < colours:
            raise ValueError(f"it has {samples.shape[2]} channels, too few for {model}")
        palette = None
        if model == "palette":
            # The standard asks for 16-bit entries, but some programs write 8.
            palette, alpha = page.colormap.T / (65535 if page.colormap.max() > 255 else 255), None
        white: Any = None
        if samples.dtype.kind == "u" and isinstance(page.bitspersample, int):
            white = 2**page.bitspersample - 1
        return Raster.of(
            samples[..., channel : channel + colours + bool(alpha)],
            white,
            model=model,
            alpha=alpha,
            palette=palette,
            orientation=int(page.tags.valueof("Orientation", 1)),
            lossy=is_jpeg,
        )

    def _repeats(self, page: Any) -> int:
        """Large ImageJ stacks describe their first picture alone, and the rest follow it."""
        room = (self._tiff.filehandle.size - page.dataoffsets[0]) // max(page.nbytes, 1)
        if room < 2 or not page.is_final:  # a page saved on its own may keep its stack's metadata
            return 1
        if self._tiff.is_imagej:
            repeats = self._tiff.imagej_metadata.get("images", 1)
        else:
            repeats = self._tiff.series[0].size // page.size if self._tiff.is_shaped else 1
        if repeats > room:
            raise ValueError("it is truncated: some of its pages are missing")
        return repeats

    def _samples(self, page: Any, repeat: int) -> Samples:
        """Shape (separate channels, depth, rows, columns, interleaved channels)."""
        if repeat == 0:
            return page.asarray(squeeze=False, maxworkers=1)
        handle = self._tiff.filehandle
        handle.seek(page.dataoffsets[0] + repeat * page.nbytes)
        flat = handle.read_array(self._tiff.byteorder + page.dtype.char, page.size)
        return flat.reshape(page.shaped)

    def _through_pillow(self, page: Any) -> Raster:
        """Fax compression and rare colour spaces, which tifffile leaves to others."""
        self._file.seek(0)
        raster = PillowDecoder(self._file, ("TIFF",)).page(page.index, None)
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
        found[page.offset] = page.aspage()
    return list(found.values())


def _checked(page: Any) -> Any:
    check_shape((page.imagelength, page.imagewidth), "it")
    if page.size > 4 * MAX_PIXELS:
        raise ValueError(f"it packs {page.shape} samples into one page, past the limit; split it")
    return page


def _alpha(page: Any) -> str | None:
    return _ALPHAS.get(page.extrasamples[0]) if page.extrasamples else None


def _is_multichannel(page: Any) -> bool:
    """Several grey measurements to a pixel, as in fluorescence: each is a page."""
    return page.photometric == PHOTOMETRIC.MINISBLACK and not _alpha(page)
