"""NumPy's own files. Leading axes are pages, and a last axis of at most 4 entries is colour."""

import math
import os
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from zwidgets.checks import MAX_CHANNELS, check_shape
from zwidgets.io.raster import Raster


class NpyDecoder:
    def __init__(self, file: BinaryIO) -> None:
        is_old = npy.read_magic(file) == (1, 0)
        header = npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
        self._shape, self._is_fortran, self._dtype = header(file)
        if self._dtype.kind not in "biuf":
            raise ValueError(f"it holds {self._dtype} values (or a pickle), not real numbers")
        if len(self._shape) < 2 or 0 in self._shape:
            raise ValueError(f"it holds an array of shape {self._shape}, not a picture")
        split = -3 if len(self._shape) > 2 and self._shape[-1] <= MAX_CHANNELS else -2
        self._leading, self._page_shape = self._shape[:split], self._shape[split:]
        check_shape(self._page_shape[:2], "it")
        self.count = math.prod(self._leading)
        self._file, self._start = file, file.tell()
        size = math.prod(self._shape) * self._dtype.itemsize
        if file.seek(0, os.SEEK_END) < self._start + size:
            raise ValueError("it is truncated")

    def page(self, index: int, max_side: int | None) -> Raster:
        if self._is_fortran:  # a page's samples are spread over the whole file
            self._file.seek(0)
            whole = np.load(self._file, allow_pickle=False)
            return Raster.of(whole[np.unravel_index(index, self._leading) if self._leading else ()])
        size = math.prod(self._page_shape) * self._dtype.itemsize
        self._file.seek(self._start + index * size)
        return Raster.of(
            np.frombuffer(self._file.read(size), self._dtype).reshape(self._page_shape)
        )
