"""Which samples of a TIFF directory make a picture together, and which stand alone."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from tifffile import EXTRASAMPLE, PHOTOMETRIC, PLANARCONFIG

from zwidgets.arrays import is_opacity
from zwidgets.io.raster import Samples

MODELS = {
    PHOTOMETRIC.MINISBLACK: ("grey", 1),
    PHOTOMETRIC.MINISWHITE: ("inverted", 1),
    PHOTOMETRIC.PALETTE: ("palette", 1),
    PHOTOMETRIC.RGB: ("rgb", 3),
    PHOTOMETRIC.YCBCR: ("rgb", 3),  # the JPEG decoder converts it
    PHOTOMETRIC.SEPARATED: ("cmyk", 4),
}
_ALPHAS = {EXTRASAMPLE.UNASSALPHA: "straight", EXTRASAMPLE.ASSOCALPHA: "premultiplied"}


class Part(NamedTuple):
    """Samples that make one picture, with alpha last."""

    samples: tuple[int, ...]
    model: str = "grey"
    alpha: str | None = None


class Plane(NamedTuple):
    """One of our pages. `repeat` counts pictures that follow `page` without directories."""

    page: Any
    repeat: int
    depth: int
    samples: tuple[int, ...]
    model: str
    alpha: str | None

    @property
    def orientation(self) -> int:
        return int(self.page.tags.valueof("Orientation", 1))


def parts_of(page: Any, is_channels: bool, last_sample: Callable[[], Samples]) -> list[Part]:
    """The pictures in a directory. `last_sample` decodes it, where its tags leave a doubt."""
    count = page.samplesperpixel
    if page.photometric not in MODELS:
        return [Part(tuple(range(count)))]
    model, colours = MODELS[page.photometric]
    apart = [Part((sample,)) for sample in range(count)]
    if count > 1 and (is_channels or _is_stack_tagged_as_colour(page)):
        return apart
    if count < colours:
        raise ValueError(f"it has {count} channels, too few for {model}")
    extras = dict(zip(range(colours, count), page.extrasamples, strict=False))
    if (model, count) == ("rgb", 4):
        # tifffile tags any array with an axis of 4 as RGBA, and OpenCV leaves alpha untagged.
        is_guess = extras.get(3) == EXTRASAMPLE.UNASSALPHA and page.software == "tifffile.py"
        if is_guess and page.planarconfig == PLANARCONFIG.SEPARATE:
            return apart
        if is_guess or not extras:
            return [Part((0, 1, 2, 3), model, "straight")] if is_opacity(last_sample()) else apart
        if extras[3] not in _ALPHAS and (last := last_sample()).min() == last.max():  # padding
            return [Part((0, 1, 2), model)]
    alphas = [sample for sample, kind in extras.items() if kind in _ALPHAS and model != "palette"]
    first = Part(
        (*range(colours), *alphas[:1]), model, _ALPHAS[extras[alphas[0]]] if alphas else None
    )
    return [first, *(part for part in apart if part.samples[0] not in first.samples)]


def array_axes(page: Any) -> list[tuple[str, int]]:
    """The name and length of each axis of the array that tifffile began to write in this page."""
    try:
        description = json.loads(page.shaped_description or "")
    except ValueError:  # none, or the older form, which names no axes
        return []
    shape = description.get("shape", ())
    axes = str(description.get("axes", "")).upper()
    return list(zip(axes if len(axes) == len(shape) else "Q" * len(shape), shape, strict=True))


def _is_stack_tagged_as_colour(page: Any) -> bool:
    """Its samples lie along an axis that the writer named as channels, depth or time."""
    names = [name for name, _ in array_axes(page)]
    is_apart = page.planarconfig == PLANARCONFIG.SEPARATE
    return is_apart and "".join(names).endswith(("CYX", "ZYX", "TYX"))
