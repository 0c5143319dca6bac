"""From a photograph or a micrograph to its objects, by default or as a user has taught."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import check_pictures, check_real, is_opacity
from zwidgets.batch.recipes import Recipe
from zwidgets.checks import Booleans, check_integer
from zwidgets.objects.overview import overview_of, usual_factor
from zwidgets.objects.regions import Regions
from zwidgets.objects.segmentation import find_objects
from zwidgets.objects.teaching import full_scale, learn

Segment = Recipe | Callable[[Any], ArrayLike]

_BACKGROUND_STROKE, _OBJECT_STROKE = 1, 2


def segment_objects(
    image: ArrayLike,
    *,
    channel_axis: int | None = None,
    min_area: int | None = None,
    largest: bool = False,
    recipe: Recipe | str | os.PathLike[str] | None = None,
) -> NDArray[np.int32]:
    """Label the objects that differ in colour or brightness from the background.

    Shadows, frames, rims and scanner edges are left out, holes are filled, and touching seeds or
    nuclei are cut apart. In a picture with transparent parts, the opaque ones are the objects.

    Parameters
    ----------
    image
        A grey or colour picture. NaN means missing.
    channel_axis
        The axis that holds the colours, usually -1.
    min_area
        Drop objects of fewer pixels. Default: drop what looks like dust.
    largest
        Keep the largest object alone.
    recipe
        From `teach`, or the path of a saved one: find the objects that it describes.

    Returns
    -------
    ndarray
        Labels from 1 in reading order, and 0 for the background.

    Examples
    --------
    >>> from zwidgets import samples
    >>> int(segment_objects(samples.leaf(128, color=True), channel_axis=-1).max())
    1
    """
    samples = np.moveaxis(check_pictures(image, channel_axis, "image", single=True), 0, -1)
    recipe = recipe if recipe is None or isinstance(recipe, Recipe) else Recipe.load(recipe)
    return regions_in(samples, recipe, check_min_area(min_area), largest).painted()


def teach(picture: ArrayLike, strokes: ArrayLike, *, channel_axis: int | None = None) -> Recipe:
    """Learn from strokes on one picture which colours are objects, for others like it.

    Parameters
    ----------
    picture
        Grey or colour.
    strokes
        (rows, columns): 0 where unmarked, 1 on the background, and 2 on objects. Mark the
        background beside the objects, and anything of their colour that is not wanted.
    channel_axis
        The axis that holds the colours, usually -1.

    Examples
    --------
    >>> picture = np.zeros((40, 60, 3))
    >>> picture[10:30, 5:25, 0] = picture[10:30, 35:55, 1] = 1  # a red and a green square
    >>> strokes = np.zeros((40, 60), int)
    >>> strokes[2, :], strokes[20, 40:50] = 1, 2
    >>> recipe = teach(picture, strokes, channel_axis=-1)
    >>> labels = segment_objects(picture, channel_axis=-1, recipe=recipe)
    >>> int(labels[20, 15]), int(labels[20, 45])
    (0, 1)
    """
    channels, opaque = _split_alpha(check_pictures(picture, channel_axis, "picture", single=True))
    marks = check_real(strokes, "strokes")
    if marks.shape != channels.shape[1:]:
        raise ValueError(f"strokes has shape {marks.shape}, but the picture {channels.shape[1:]}")
    rows, columns = np.nonzero(marks)
    kinds = marks[rows, columns]
    if (wrong := (kinds != _BACKGROUND_STROKE) & (kinds != _OBJECT_STROKE)).any():
        raise ValueError(
            f"strokes must hold 0 (unmarked), 1 (background) or 2 (object), got {kinds[wrong][0]}"
        )
    if _OBJECT_STROKE not in kinds:
        raise ValueError("strokes marks no object; paint at least one stroke on an object, as 2")
    overview = overview_of(channels, opaque, usual_factor(marks.shape))
    places = rows // overview.factor * overview.shape[1] + columns // overview.factor
    objects, background = places[kinds == _OBJECT_STROKE], places[kinds == _BACKGROUND_STROKE]
    return Recipe(*learn(overview, full_scale(channels), objects, background))


def regions_in(
    samples: NDArray[Any], recipe: Recipe | None, min_area: int | None, largest: bool
) -> Regions:
    """`segment_objects` as runs, for checked (rows, columns) or (rows, columns, channels)."""
    channels, opaque = _split_alpha(np.moveaxis(np.atleast_3d(samples), -1, 0))
    taught = None if recipe is None else (recipe.objects, recipe.background)
    return keep(find_objects(channels, opaque, taught, min_area), None, largest).renumbered()


def _split_alpha(channels: NDArray[Any]) -> tuple[NDArray[Any], Booleans | None]:
    """(the colours, where they are opaque). That is None if they are so everywhere."""
    if len(channels) not in (2, 4) or not is_opacity(channels[-1]):
        return channels, None
    opaque = channels[-1] > channels[-1].max() / 2
    return channels[:-1], None if opaque.all() else opaque


def check_segment(segment: Any) -> Segment | None:
    """Return None, a recipe or a function. A path is read as a recipe."""
    if isinstance(segment, str | os.PathLike):
        return Recipe.load(segment)
    if segment is None or isinstance(segment, Recipe) or callable(segment):
        return segment
    raise TypeError(
        "segment must be a recipe, its path, or a function from a picture to labels, "
        f"got {type(segment).__name__}"
    )


def check_min_area(min_area: int | None) -> int | None:
    return None if min_area is None else check_integer(min_area, "min_area", 1)


def keep(regions: Regions, min_area: float | None, largest: bool) -> Regions:
    areas = regions.areas()
    kept = areas >= (min_area or 0)
    if largest and len(areas):
        kept &= np.arange(len(areas)) == areas.argmax()
    return regions.chosen(kept)
