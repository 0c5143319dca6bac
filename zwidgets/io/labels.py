"""A page as labels or a mask: its stored numbers, provided that they can be trusted."""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.io.raster import Raster, Samples

_FULL_RANGE = 240  # from black to white, after quantising
_SPECK = 3  # pixels
_MOST_SLOPES = 0.3  # of the pixels at edges; in labels, only those where three objects meet
_OVERSHOOT = 0.25  # of a mask that was resized with a cubic filter


def labels_of(raster: Raster) -> Samples:
    """The upright stored values: a palette's indices, and 0 where it is transparent."""
    if raster.lossy:
        raise ValueError(_altered(raster.lossy))
    samples = raster.stored()
    if raster.alpha and raster.palette is None:
        samples = _visible(samples[..., :-1], samples[..., -1], raster.alpha == "premultiplied")
    if raster.maybe_lossy and _has_ringing(samples[..., 0]):
        raise ValueError(_altered(raster.maybe_lossy))
    if raster.model == "cmyk" or (samples[..., 1:] != samples[..., :1]).any():
        raise ValueError("it is in colour; save labels as grey or with a palette")
    values = np.ascontiguousarray(samples[..., 0])
    if raster.palette is not None:
        values = _indices_or_shades(values, raster.palette)
    if values.dtype.kind != "f":
        return values.astype(np.uint8) if values.dtype == bool else values
    if np.all((np.abs(values) <= np.float64(2**53)) & (values == np.rint(values))):
        return values.astype(np.int64)
    white = 255 if abs(values.max() / 255 - 1) <= _OVERSHOOT else 1
    if not (values.min() >= -_OVERSHOOT * white and values.max() <= (1 + _OVERSHOOT) * white):
        raise ValueError(
            "labels must be whole numbers, or a mask from 0 to 1 or 255; it holds other fractions "
            "or NaN"
        )
    return values


def _indices_or_shades(indices: Samples, palette: Floats) -> Samples:
    """GIF and PNG optimisers renumber the greys of a soft mask, so its indices mean nothing."""
    entries = np.rint(255 * palette).astype(np.uint8)
    used = entries.take(np.flatnonzero(np.bincount(indices.ravel())), axis=0, mode="clip")
    is_grey = (used[:, :3] == used[:, :1]).all() and (used[:, 3:] == 255).all()
    if not is_grey or np.ptp(used[:, 0]) < _FULL_RANGE:
        return indices
    shades = entries[:, 0].take(indices, mode="clip")
    return shades if _has_ringing(shades) else indices


def _altered(codec: str) -> str:
    return f"its lossy {codec} compression alters labels; save them as PNG or uncompressed TIFF"


def _visible(colours: Samples, opacity: Samples, is_premultiplied: bool) -> Samples:
    """Clear parts become 0. The rim of a soft brush ends where it is half as opaque as its core."""
    visible = opacity > opacity.max() / 2
    if visible.all() or not visible.any():
        return colours * visible[..., None]
    core = colours[opacity == opacity.max()]
    paint = core[0]
    is_grey = paint[0] != 0 and (paint == paint[0]).all()
    is_one_paint = (core == paint).all() and (is_premultiplied or (colours[visible] == paint).all())
    if is_one_paint:
        return visible[..., None] * (paint[0] if is_grey else np.uint8(1))
    return np.where(visible[..., None], colours, colours.dtype.type(0))


def _has_ringing(values: Samples) -> bool:
    """Whether edges have specks or slopes, as lossy codecs leave. True labels meet in steps."""
    from scipy.ndimage import maximum_filter, minimum_filter
    from skimage.measure import label

    distinct, ranks = np.unique(values, return_inverse=True)
    if len(distinct) <= 2:
        return False
    areas = np.bincount(label(ranks + 1, connectivity=1).ravel())[1:]
    has_lower, has_higher = minimum_filter(ranks, 3) < ranks, maximum_filter(ranks, 3) > ranks
    slopes = np.mean((has_lower & has_higher)[has_lower | has_higher])
    return bool(np.mean(areas <= _SPECK) > 0.5 or slopes > _MOST_SLOPES)
