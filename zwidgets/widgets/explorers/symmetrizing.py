"""The library's calls behind the symmetry explorer, made once per picture, disc and order."""

from functools import cached_property
from typing import Any

import numpy as np

import zwidgets as zw
from zwidgets.checks import Floats
from zwidgets.geometry import Disc

MAX_FOLDS = 12
STRENGTHS = (0.0, 0.2, 0.4, 0.6, 0.8, 0.9, 1.0)  # at which the index is plotted


class Symmetrizer:
    """Symmetrises by the moments alone where the disc is complete, and by `fit` where it is not.

    Attributes
    ----------
    has_gaps
        Whether the disc holds NaN or reaches past the picture.
    """

    def __init__(self, image: Floats, disc: Disc, order: int, channel_axis: int | None) -> None:
        self.image, self.disc, self.order = image, disc, order
        self._options: dict[str, Any] = {"disc": disc, "channel_axis": channel_axis}
        shape = image.shape[:2]
        room = min(min(c + 1, n - c) for c, n in zip(disc.center, shape, strict=True))
        self.has_gaps = disc.radius > room or bool(np.isnan(image[disc.mask(shape)]).any())
        self._last_fit: Any = None

    @cached_property
    def axis(self) -> Any:
        return zw.symmetry_axis(self.image, order=self.order, **self._options)

    @cached_property
    def minima(self) -> list[Any]:
        return self.axis.candidates

    @cached_property
    def curve(self) -> tuple[Floats, Floats]:
        """Degrees, and C there."""
        return np.degrees(self.axis.curve_angles), self.axis.curve

    @cached_property
    def rotation(self) -> Any:
        return zw.rotational_symmetry(
            self.image, order=self.order, max_folds=min(MAX_FOLDS, self.order), **self._options
        )

    @cached_property
    def plain(self) -> Any:
        """The moments without any symmetry."""
        if self.has_gaps:
            return self._plain_fit.moments
        return zw.zernike_moments(self.image, self.order, **self._options)

    @cached_property
    def _plain_fit(self) -> Any:
        return zw.fit(self.image, self.order, **self._options)

    def at(self, angle: float | None, folds: int, strength: float) -> Any:
        """The moments pulled towards a mirror at `angle`, or without one towards `folds` turns."""
        if not self.has_gaps:
            return self.plain.symmetrized(angle, folds=folds, strength=strength)
        self._last_fit = zw.fit(
            self.image,
            self.order,
            penalty=self._plain_fit.penalty,
            symmetry=zw.Rotation(folds, strength) if angle is None else zw.Mirror(strength, angle),
            start=self._last_fit or self._plain_fit,
            **self._options,
        )
        return self._last_fit.moments

    def test(self, angle: float | None) -> Any:
        """The mirror test about `angle`, or about the best axis."""
        return zw.symmetry_test(self.image, axis=angle, **self._options)
