"""Decoded samples and what they mean, turned into brightness a band of rows at a time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from zwidgets.arrays import backdrop, to_grey, white_of
from zwidgets.checks import Floats, Shape
from zwidgets.io.layout import Place

Samples = NDArray[Any]

TRANSPOSING = (5, 6, 7, 8)  # the EXIF orientations that exchange rows and columns

_BAND = 1 << 16  # pixels converted at once: few enough to stay in the cache
_WHOLE = 10_000
_SHARES = np.rint(_WHOLE * to_grey(np.eye(3, 4))).astype(np.float32)  # of red, green, blue, alpha
# These types hold the weighted sums exactly, so only the last division rounds.
_EXACT = {np.dtype(np.uint8): np.float32, np.dtype(np.uint16): np.float64}
# How each EXIF orientation is undone: (transpose, then the step down rows, and along columns).
_UPRIGHT = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


@dataclass(frozen=True)
class Raster:
    """One page as the file stores it."""

    shape: Shape
    rows: Callable[[slice], Samples]  # (rows, columns, channels), with alpha last
    white: float  # the sample value of full brightness
    model: Literal["grey", "inverted", "rgb", "cmyk", "palette"]
    alpha: Literal["straight", "premultiplied"] | None = None
    palette: Floats | None = None  # (entries, 3), or (entries, 4) with alpha
    orientation: int = 1
    lossy: str = ""  # the codec, if it has altered the samples
    maybe_lossy: str = ""  # the codec, if it may have, and does not record that
    shrink: int = 1  # how many of the original's pixels, each way, the decoder put into one
    original_shape: Shape | None = None
    decoded: Samples | None = None  # all rows, if they are in one array that nothing else holds

    @classmethod
    def of(cls, samples: Samples, white: float | None = None, **meaning: Any) -> "Raster":
        """Wrap an array. Unless told, 1 to 4 channels are grey or RGB, with or without alpha."""
        samples = np.atleast_3d(samples)
        if samples.dtype.kind not in "biuf":
            raise ValueError(f"its pixels are {samples.dtype}, not real numbers")
        if white is None:
            white = white_of(samples.dtype)
        if "model" not in meaning:
            meaning["model"] = "rgb" if samples.shape[2] > 2 else "grey"
            meaning["alpha"] = "straight" if samples.shape[2] in (2, 4) else None
        return cls((samples.shape[0], samples.shape[1]), samples.__getitem__, white, **meaning)

    @property
    def is_color(self) -> bool:
        if self.palette is not None:
            return bool(np.ptp(self.palette[:, :3], axis=1).any())
        return self.model in ("rgb", "cmyk")

    @property
    def upright_shape(self) -> Shape:
        return self._turned(self.original_shape or self.shape)

    def image(self, color: bool) -> Floats:
        """The upright picture. Nothing else of its size is made."""
        picture = np.empty(self._turned(self.shape) + (3,) * color)
        stored = self._as_stored(picture)
        is_direct = self.decoded is not None and self.model == "grey" and not self.alpha
        for band in [slice(None)] if is_direct else self._bands():
            self._brightness(self.rows(band), color, stored[band])
        return picture

    def samples(self) -> Samples:
        """Upright grey or RGB with straight alpha, in the smallest type that fits."""
        first = self.rows(slice(0, 1))
        dtype = self._compact_type(first.dtype)
        white = white_of(dtype)
        is_plain = self.model in ("grey", "rgb") and self.alpha != "premultiplied"
        is_plain &= self.white == white and first.dtype.kind == dtype.kind
        table = None
        if self.palette is not None:
            kept = [0, 1, 2][: 3 if self.is_color else 1] + [3] * bool(self.alpha)
            table = np.rint(self.palette[:, kept] * white).astype(dtype)
        count = (3 if self.is_color else 1) + bool(self.alpha)
        picture = np.empty((*self._turned(self.shape), count), dtype)
        stored = self._as_stored(picture)
        for band in self._bands():
            if table is not None:
                stored[band] = table.take(self.rows(band)[..., 0], axis=0, mode="clip")
            elif is_plain:
                stored[band] = self.rows(band)
            else:
                values = self._straight(band)
                stored[band] = values if dtype.kind == "f" else np.rint(values.clip(0, 1) * white)
        return picture

    def reduced(self, max_side: int, color: bool) -> Floats:
        """The upright picture averaged over larger pixels, at most `max_side` of them a side."""
        original = self.original_shape or self.shape
        if max(original) <= max_side:
            return self.image(color)
        rows, columns = (max(1, round(side * max_side / max(original))) for side in original)
        down, down_weights = _area_taps(original[0] / self.shrink, rows)
        across, across_weights = _area_taps(original[1] / self.shrink, columns)
        picture = np.empty(self._turned((rows, columns)) + (3,) * color)
        stored = self._as_stored(picture)
        # With a row's colours taken as columns, every inner loop is a long one.
        count = 3 if color else 1
        across = (count * across.T[..., None] + np.arange(count)).reshape(across.shape[1], -1)
        across_weights = across_weights.T.repeat(count, axis=1)
        step = max(1, _BAND // (self.shape[1] * down.shape[1]))
        for top in range(0, rows, step):
            part = slice(top, top + step)
            first, last = down[part].min(), down[part].max()
            samples = self.rows(slice(first, last + 1))
            band = np.empty(samples.shape[:2] + (3,) * color)
            self._brightness(samples, color, band)
            taps = band.reshape(len(band), -1).take(down[part] - first, axis=0)
            taps = np.einsum("it,itj->ij", down_weights[part], taps).take(across, axis=1)
            means = np.einsum("tj,itj->ij", across_weights, taps)
            stored[part] = means.reshape(stored[part].shape)
        return picture

    def stored(self) -> Samples:
        """The upright samples as the file holds them, (rows, columns, channels).

        They may be `decoded` itself, so drop the raster before a user can change them.
        """
        if self.decoded is not None and self.orientation not in _UPRIGHT:
            return np.require(self.decoded, self.decoded.dtype.newbyteorder("="), ["C", "W"])
        first = self.rows(slice(0, 1))
        dtype = first.dtype.newbyteorder("=")
        samples = np.empty((*self._turned(self.shape), first.shape[2]), dtype)
        stored = self._as_stored(samples)
        for band in self._bands():
            stored[band] = self.rows(band)
        return samples

    def _compact_type(self, stored: np.dtype[Any]) -> np.dtype[Any]:
        if self.palette is not None:
            return np.dtype(np.uint8)
        if stored.kind in "bu" and self.white < 2**16:
            return np.dtype(np.uint8 if self.white < 2**8 else np.uint16)
        # Counts fill little of a 32-bit range, so scaling them to 16 bits would erase them.
        return np.dtype(np.float64 if stored.itemsize == 8 else np.float32)

    def _straight(self, band: slice) -> Floats:
        planes, opacity = self._layers(self.rows(band))
        if opacity is not None:
            planes = [*(plane / np.where(opacity > 0, opacity, 1) for plane in planes), opacity]
        return np.stack(planes, axis=-1)

    def _bands(self) -> Iterator[slice]:
        step = max(1, _BAND // self.shape[1])
        return (slice(top, top + step) for top in range(0, self.shape[0], step))

    def _turned(self, shape: Shape) -> Shape:
        return (shape[1], shape[0]) if self.orientation in TRANSPOSING else shape

    def _as_stored(self, upright: Samples) -> Samples:
        transpose, down, along = _UPRIGHT.get(self.orientation, (False, 1, 1))
        view = upright[::down, ::along]
        return view.swapaxes(0, 1) if transpose else view

    def _layers(self, samples: Samples) -> tuple[list[Floats], Floats | None]:
        """(the one or three colour planes, multiplied by the opacity; the opacity)."""
        white = self.white
        if self.palette is not None:
            samples, white = self.palette.take(samples[..., 0], axis=0, mode="clip"), 1
        planes = [np.divide(plane, white, dtype=float) for plane in np.moveaxis(samples, 2, 0)]
        opacity = planes.pop().clip(0, 1) if self.alpha else None
        if self.model == "inverted":
            planes = [1 - planes[0]]
        elif self.model == "cmyk":
            planes = [(1 - ink) * (1 - planes[3]) for ink in planes[:3]]
        if opacity is not None and self.alpha == "straight":
            planes = [np.where(opacity > 0, plane, 0) * opacity for plane in planes]
        return planes, opacity

    @cached_property
    def _ground(self) -> float:
        return backdrop(cast(Any, (self._layers(self.rows(band)) for band in self._bands())))

    @cached_property
    def _palette_shades(self) -> tuple[Floats, Floats]:
        """Each entry's grey, and its colour."""
        assert self.palette is not None
        planes = self._on_ground(np.arange(len(self.palette))[None, :, None])
        return to_grey(planes)[0], np.stack(planes, axis=-1)[0]

    def _on_ground(self, samples: Samples) -> list[Floats]:
        planes, opacity = self._layers(samples)
        if opacity is not None and self._ground:
            return [plane + (1 - opacity) for plane in planes]
        return planes

    def _brightness(self, samples: Samples, color: bool, out: Floats) -> None:
        white, is_opaque = self.white, not self.alpha
        if self.palette is not None:
            self._palette_shades[color].take(samples[..., 0], axis=0, out=out, mode="clip")
        elif self.model in ("inverted", "cmyk") or not (
            is_opaque or samples[..., -1].min() >= white
        ):
            _divide(self._on_ground(samples), 1, out)
        elif self.model == "rgb" and color and is_opaque:
            np.divide(samples, white, out=out, dtype=float)
        elif self.model == "rgb" and not color and samples.dtype in _EXACT:
            sums = samples.astype(_EXACT[samples.dtype]) @ _SHARES[: samples.shape[2]]
            _divide([sums], _WHOLE * white, out)
        else:
            _divide([*samples.transpose(2, 0, 1)[: None if is_opaque else -1]], white, out)


def _divide(planes: list[Samples], white: float, out: Floats) -> None:
    """Scale one or three planes into a grey or a colour picture."""
    if out.ndim == 2:
        np.divide(to_grey(planes), white, out=out, dtype=float)
        return
    for channel, plane in enumerate(planes * (3 // len(planes))):
        np.divide(plane, white, out=out[..., channel], dtype=float)


class Decoder(Protocol):
    """An open file. `max_side` allows a decoder that can do so cheaply to shrink the page."""

    count: int

    def page(self, index: int, max_side: int | None) -> Raster: ...

    def places(self) -> list[Place]:
        """One for each page. Unless a format has channels, each page is a field of its own."""
        return [Place(index) for index in range(self.count)]


def _area_taps(extent: float, count: int) -> tuple[NDArray[np.intp], Floats]:
    """The pixels under each of `count` equal parts of [0, extent], and their shares of it."""
    edges = np.linspace(0, extent, count + 1)[:, None]
    first, last = np.floor(edges[:-1]), np.ceil(edges[1:]) - 1
    pixels = first + np.arange((last - first).max() + 1)
    overlap = (np.minimum(pixels + 1, edges[1:]) - np.maximum(pixels, edges[:-1])).clip(0)
    # Spare taps repeat the last pixel, so that a NaN spoils only the parts that it lies in.
    return np.minimum(pixels, last).astype(np.intp), overlap / overlap.sum(axis=1, keepdims=True)
