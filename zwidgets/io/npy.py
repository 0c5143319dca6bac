"""NumPy's own files. Leading axes are pages, and a short last axis is colour or channels."""

import math
import os
from typing import BinaryIO

import numpy as np
from numpy.lib import format as npy

from zwidgets.checks import check_shape
from zwidgets.io.channels import has_channels_last, is_opacity
from zwidgets.io.layout import Place
from zwidgets.io.raster import Decoder, Raster, Samples


class NpyDecoder(Decoder):
    def __init__(self, file: BinaryIO) -> None:
        is_old = npy.read_magic(file) == (1, 0)
        header = npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0
        self._shape, self._is_fortran, self._dtype = header(file)
        if self._dtype.kind not in "biuf":
            raise ValueError(f"it holds {self._dtype} values (or a pickle), not real numbers")
        if len(self._shape) < 2 or 0 in self._shape:
            raise ValueError(f"it holds an array of shape {self._shape}, not a picture")
        split = -3 if has_channels_last(self._shape) else -2
        self._leading, self._page_shape = self._shape[:split], self._shape[split:]
        check_shape(self._page_shape[:2], "it")
        self._file, self._start = file, file.tell()
        size = math.prod(self._shape) * self._dtype.itemsize
        if file.seek(0, os.SEEK_END) < self._start + size:
            raise ValueError("it is truncated")
        depth = math.prod(self._page_shape[2:])
        is_one_picture = depth in (1, 3) or (depth in (2, 4) and is_opacity(self._read(0)[..., -1]))
        self._channels = 1 if is_one_picture else depth
        self.count = math.prod(self._leading) * self._channels

    def page(self, index: int, max_side: int | None) -> Raster:
        field, channel = divmod(index, self._channels)
        samples = self._read(field)
        return Raster.of(samples if self._channels == 1 else samples[..., channel])

    def places(self) -> list[Place]:
        return [Place(*divmod(index, self._channels)) for index in range(self.count)]

    def _read(self, field: int) -> Samples:
        if self._is_fortran:  # a page's samples are spread over the whole file
            self._file.seek(0)
            whole = np.load(self._file, allow_pickle=False)
            return whole[np.unravel_index(field, self._leading) if self._leading else ()]
        size = math.prod(self._page_shape) * self._dtype.itemsize
        self._file.seek(self._start + field * size)
        return np.frombuffer(self._file.read(size), self._dtype).reshape(self._page_shape)
