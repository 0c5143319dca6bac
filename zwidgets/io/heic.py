"""HEIC, through the optional pillow-heif. Its decoder turns pictures upright."""

from dataclasses import replace
from typing import BinaryIO

import numpy as np

from zwidgets.checks import check_shape
from zwidgets.io.raster import Decoder, Raster


class HeicDecoder(Decoder):
    def __init__(self, file: BinaryIO) -> None:
        try:
            import pillow_heif
        except ImportError:
            raise ValueError("HEIC needs an extra: pip install pillow-heif") from None
        self._pictures = pillow_heif.open_heif(file, convert_hdr_to_8bit=False, hdr_to_16bit=False)
        self.count = len(self._pictures)

    def page(self, index: int, max_side: int | None) -> Raster:
        picture = self._pictures[index]
        rows, columns = check_shape(picture.size[::-1], "it")
        # The array includes the padding at the end of each row.
        samples = np.asarray(picture)[:rows, :columns]
        raster = Raster.of(samples, 2 ** picture.info["bit_depth"] - 1, maybe_lossy="HEIC")
        return replace(raster, alpha="premultiplied") if picture.premultiplied_alpha else raster
