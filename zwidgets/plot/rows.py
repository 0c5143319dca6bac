"""Titled pictures side by side."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from zwidgets.plot.pictures import Limits, check_shown, picture, value_limits

_PANEL, _WIDEST = 2.6, 10.0  # inches


def picture_row(
    pictures: Mapping[str, ArrayLike],
    *,
    limits: Limits | None = None,
    axes: Sequence[Axes] | None = None,
) -> list[Axes]:
    """Show pictures side by side on one grey scale, each under its title.

    Parameters
    ----------
    pictures
        By title; each as for `picture`.
    limits
        The values shown as black and white. Default: the first picture's lowest and highest.
    axes
        One for each picture. Default: a new figure.

    Examples
    --------
    >>> import numpy as np
    >>> from matplotlib.figure import Figure
    >>> axes = picture_row({"a": np.eye(4), "b": 2 * np.eye(4)}, axes=Figure().subplots(1, 2))
    >>> axes[1].get_title(), axes[1].images[0].get_clim()
    ('b', (0.0, 1.0))
    """
    if not isinstance(pictures, Mapping):
        raise TypeError(f"pictures is a {type(pictures).__name__}; pass {{title: picture}}")
    if not pictures:
        raise ValueError("pictures is empty; pass at least one {title: picture}")
    shown = [check_shown(image, f"pictures[{title!r}]") for title, image in pictures.items()]
    if axes is None:
        import matplotlib.pyplot as plt

        side = min(_PANEL, _WIDEST / len(shown))
        figure = plt.figure(figsize=(side * len(shown), side + 0.5), layout="constrained")
        axes = list(figure.subplots(1, len(shown), squeeze=False)[0])
    if len(axes) != len(shown):
        raise ValueError(
            f"axes has {len(axes)} entries; pass one for each of {len(shown)} pictures"
        )
    limits = value_limits(shown[0]) if limits is None else limits
    for ax, title, values in zip(axes, pictures, shown, strict=True):
        picture(values, limits=limits, ax=ax).set_title(title, fontsize="medium")
    return list(axes)
