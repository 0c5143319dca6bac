"""The picture under study: a working copy, where it came from, and how to get it again."""

import base64
import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets import samples
from zwidgets.arrays import arrange_pictures, without_alpha
from zwidgets.checks import Floats, Shape, check_integer
from zwidgets.geometry import Disc
from zwidgets.io import read_image, read_reduced, reduce_image
from zwidgets.io.atomic import as_path
from zwidgets.plot.pictures import value_limits

MAX_SIDE = 512  # of a working copy: about as many pixels as a panel has
SAMPLE_SIDE = 256

ImageLike = ArrayLike | str | os.PathLike[str] | bytes


@dataclass(frozen=True, eq=False)
class Picture:
    """A picture of at most `MAX_SIDE` pixels a side.

    Attributes
    ----------
    values
        (rows, columns), or (rows, columns, 3) for colour.
    name
        Shown in the page. It may hold any character.
    shape
        (rows, columns) of the original, in which discs are given.
    expression
        Python that gives `values`; None if a script must embed the values.
    pages, page, turn_to
        For a stack: how many pictures it has, which one this is, and how to get another.
    full
        The original at full size: an array, a file or its bytes. None if that is `values`.
    sample
        Its name in `zwidgets.samples`, if it is one.
    """

    values: Floats
    name: str
    shape: Shape
    expression: str | None = None
    pages: int = 1
    page: int = 0
    turn_to: Callable[[int], "Picture"] | None = None
    full: NDArray[Any] | Path | bytes | None = None
    sample: str | None = None

    @property
    def channel_axis(self) -> int | None:
        return -1 if self.values.ndim == 3 else None

    @cached_property
    def limits(self) -> tuple[float, float]:
        """Black and white: 0 and 1 or 255 if the picture spans most of that, else its own range."""
        low, high = value_limits(self.values)
        for white in (1.0, 255.0):
            if low >= 0 and high <= white and high - low > white / 2:
                return 0.0, white
        return low, high

    @property
    def span(self) -> float:
        return self.limits[1] - self.limits[0]

    @property
    def note(self) -> str:
        """The name and size, and the working copy's size if it is smaller."""
        rows, columns = self.values.shape[:2]
        note = f"{self.name}, {self.shape[1]} × {self.shape[0]} pixels"
        if (rows, columns) == self.shape:
            return note
        return f"{note}; working on a copy reduced to {columns} × {rows}"

    def object_disc(self) -> Disc:
        """`Disc.around` the object, in the original's pixels."""
        known = np.isfinite(np.atleast_3d(self.values)).all(axis=-1, keepdims=True)
        if not known.any():
            return Disc.inscribed(self.shape)
        values = np.where(known, np.atleast_3d(self.values), np.nan).reshape(self.values.shape)
        disc = Disc.around(values, channel_axis=self.channel_axis)
        return disc.rescaled(values.shape, self.shape)

    @property
    def is_whole_file(self) -> bool:
        return isinstance(self.full, Path | bytes) and self.pages == 1

    def original(self) -> NDArray[Any] | bytes:
        """This page at full size: the file's bytes if it has one page, or else an array."""
        if not isinstance(self.full, Path | bytes):
            return self.values if self.full is None else self.full
        if self.pages > 1:
            return read_image(self.full, color=self.values.ndim == 3, page=self.page)
        return self.full if isinstance(self.full, bytes) else self.full.read_bytes()

    def original_code(self) -> list[str]:
        """Lines that set `files` to one file that holds `original()`, temporary if need be."""
        if isinstance(self.full, Path | bytes):
            where = self.name if isinstance(self.full, bytes) else str(self.full)
            if self.pages == 1:
                return [f"files = [{where!r}]"]
            image = f"zw.read_image({where!r}, color={self.values.ndim == 3}, page={self.page})"
        else:
            image = self.expression or literal(self.values if self.full is None else self.full)
        return [
            f"image = {image}",
            "folder = tempfile.TemporaryDirectory()",
            'files = [f"{folder.name}/picture.npy"]',
            "np.save(files[0], image)",
        ]

    def code(self) -> list[str]:
        """Lines of Python that set `image` to the working copy."""
        reduced = self.values.shape[:2] != self.shape
        original = f"# A reduced copy of the {self.shape[0]} x {self.shape[1]} original."
        return [original] * reduced + [f"image = {self.expression or literal(self.values)}"]


def literal(array: NDArray[Any]) -> str:
    """Python that gives `array` exactly."""
    packed = io.BytesIO()
    np.savez_compressed(packed, array)
    text = base64.b64encode(packed.getvalue()).decode()
    return f'np.load(io.BytesIO(base64.b64decode("{text}")))["arr_0"]'


def as_picture(image: "ImageLike | Picture") -> Picture:
    """From a sample's name, a path, a file's bytes, or an array."""
    if isinstance(image, Picture):
        return image
    if isinstance(image, str) and image in samples.names():
        return from_sample(image)
    if isinstance(image, str | os.PathLike):
        path = as_path(image).absolute()
        return from_file(path, path.name)
    if isinstance(image, bytes):
        return from_file(image, "picture")
    return from_array(image)


def from_sample(name: str) -> Picture:
    """A sample, in colour if it has any."""
    values = samples.load(name, color=True)
    size = SAMPLE_SIDE if max(values.shape) > 1.5 * SAMPLE_SIDE else None
    color = bool(np.ptp(values, axis=-1).max() > 1e-9)
    values = samples.load(name, size, color)
    options = (f", size={size}" if size else "") + (", color=True" if color else "")
    expression = f"zw.samples.load({name!r}{options})"
    return Picture(values, sample_title(name), values.shape[:2], expression, sample=name)


def sample_title(name: str) -> str:
    return "Point spread" if name == "psf" else name.replace("_", " ").capitalize()


def from_file(file: Path | bytes, name: str, page: int = 0) -> Picture:
    """One page of a file on disk, or of an upload, which exported code looks for by its name."""
    copy = read_reduced(file, MAX_SIDE, color=True, page=page, name=name)
    pages, grey = copy.page_count, not copy.is_color
    where = name if isinstance(file, bytes) else str(file)
    expression = (
        f"zw.io.read_reduced({where!r}, {MAX_SIDE}, color=True, page={page}).image"
        + "[..., 0]" * grey
    )
    values = np.ascontiguousarray(copy.image[..., 0]) if grey else copy.image
    turn_to = (lambda other: from_file(file, name, other)) if pages > 1 else None
    return Picture(values, name, copy.shape, expression, pages, page, turn_to, file)


def from_array(image: ArrayLike, page: int = 0) -> Picture:
    """One page of an array. A last axis of up to 4 is colour, and leading axes are pages."""
    pictures, channel_axis = arrange_pictures(image, "guess")
    has_channels = channel_axis is not None
    stack = pictures.shape[: pictures.ndim - 2 - has_channels]
    pages = int(np.prod(stack))
    one = pictures[
        np.unravel_index(check_integer(page, "page", 0, pages - 1), stack) if stack else ()
    ]
    if has_channels:
        channels = without_alpha(one)
        one = np.moveaxis(channels, 0, -1) if len(channels) == 3 else channels[0]
    turn_to = (lambda other: from_array(image, other)) if pages > 1 else None
    values = np.array(reduce_image(one, MAX_SIDE))
    # Review measures `full` as a file, and reading a file divides integers by their type's white.
    # Only uint8 and uint16 have a usual white, so the other integers become floats.
    has_white = one.dtype.kind == "f" or (one.dtype.kind == "u" and one.dtype.itemsize <= 2)
    full = one.astype(one.dtype if has_white else np.float32, copy=one.shape == values.shape)
    return Picture(values, "Array", one.shape[:2], None, pages, page, turn_to, full)


def stroke_cover(shape: tuple[int, ...], points: list[list[float]], radius: float) -> Floats:
    """How much of each pixel a round brush covers along a line through (x, y) `points`."""
    path = np.array([complex(x, y) for x, y in points])
    rows, columns, reach = np.arange(shape[0]), np.arange(shape[1]), radius + 0.5
    rows = rows[(path.imag.min() - reach < rows) & (rows < path.imag.max() + reach)]
    columns = columns[(path.real.min() - reach < columns) & (columns < path.real.max() + reach)]
    pixels = columns + 1j * rows[:, None]
    distance = np.abs(pixels - path[0])
    for start, step in zip(path, np.diff(path), strict=False):
        if step:
            along = np.clip(((pixels - start) / step).real, 0, 1)
            distance = np.minimum(distance, np.abs(pixels - start - along * step))
    cover = np.zeros(shape[:2])
    cover[np.ix_(rows, columns)] = np.clip(reach - distance, 0, 1)
    return cover
