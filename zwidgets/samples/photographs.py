"""Photographs that scikit-image's wheel carries, so nothing is downloaded."""

import numpy as np

from zwidgets.arrays import to_grey
from zwidgets.checks import Floats
from zwidgets.samples.paint import check_size


def camera(size: int | None = None, *, color: bool = False) -> Floats:
    """A man with a camera, 512 x 512, grey. By Lav Varshney; CC0.

    Parameters
    ----------
    size
        Pixels a side of the middle square, resampled with antialiasing. None keeps the whole
        photograph as it is.
    color
        Return shape (rows, columns, 3) in place of (rows, columns).

    Examples
    --------
    >>> camera(100).shape
    (100, 100)
    """
    return _photograph("camera", size, color)


def astronaut(size: int | None = None, *, color: bool = False) -> Floats:
    """The astronaut Eileen Collins, 512 x 512. By NASA; public domain."""
    return _photograph("astronaut", size, color)


def cat(size: int | None = None, *, color: bool = False) -> Floats:
    """Chelsea the cat, 300 x 451. By Stefan van der Walt; CC0."""
    return _photograph("chelsea", size, color)


def coffee(size: int | None = None, *, color: bool = False) -> Floats:
    """A cup of coffee, 400 x 600. By Rachel Michetti, courtesy of Pikolo Espresso Bar; CC0."""
    return _photograph("coffee", size, color)


def coins(size: int | None = None, *, color: bool = False) -> Floats:
    """Greek coins from Pompeii, 303 x 384, grey. Brooklyn Museum; no known restrictions."""
    return _photograph("coins", size, color)


def retina(size: int | None = None, *, color: bool = False) -> Floats:
    """A human retina, 1411 x 1411, which fills a disc. By Mikael Häggström; CC0."""
    return _photograph("retina", size, color)


def _photograph(name: str, size: int | None, color: bool) -> Floats:
    from skimage import data

    picture = getattr(data, name)() / 255
    if picture.ndim == 3 and not color:
        picture = to_grey(np.moveaxis(picture, -1, 0))
    if size is not None:
        from skimage.transform import resize

        side = min(picture.shape[:2])
        top, left = ((length - side) // 2 for length in picture.shape[:2])
        picture = resize(picture[top : top + side, left : left + side], (check_size(size),) * 2)
    return np.stack([picture] * 3, axis=-1) if color and picture.ndim == 2 else picture
