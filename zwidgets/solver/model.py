"""The linear map from Zernike coefficients to observed pixels. No matrix is ever stored."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from zwidgets.checks import Floats, Shape
from zwidgets.geometry import Disc
from zwidgets.moments.transforms.chords import analyze, synthesize
from zwidgets.solver.blur import Blur
from zwidgets.solver.deblurring import BlurModel
from zwidgets.solver.gram import MAX_GRAM_ORDER, Gram, zernike_turn

_GROUP_PIXELS = 2**20
_MODELLED_PIXELS = 2**18  # with more, memory limits the order of a `BlurModel`
_CALL_PIXELS = 3000  # calling a transform takes as long as this many pixels do


class Model:
    """Pictures (n, rows, columns) as a function of orthonormal coefficients (n, count).

    Coefficients are taken in a frame turned by `angle`, where mirroring only flips the sines.
    `weights` is zero for missing pixels and outside the disc; None weighs the whole disc by 1.
    """

    def __init__(
        self,
        disc: Disc,
        shape: Shape,
        order: int,
        weights: NDArray[Any] | None = None,
        blur: Blur | None = None,
        angle: float = 0.0,
    ) -> None:
        self.disc, self.shape, self.order, self.angle = disc, shape, order, angle
        self.weights = disc.mask(shape) if weights is None and blur else weights
        self.blur, self.count = blur, (order + 1) * (order + 2) // 2
        self.turn = zernike_turn(order, angle) if angle else None
        # With this many pixels, steps on the polar grid are faster by enough to repay its making.
        is_large = math.prod(shape) + _CALL_PIXELS > (1.5 + order / 100) * order**2
        self.is_polar = is_large and order <= MAX_GRAM_ORDER and blur is None
        if self.weights is not None and not self.is_polar and self.weights.size <= _GROUP_PIXELS:
            self.weights = np.asarray(self.weights, float)  # floats multiply faster than booleans

    def reweighted(self, weights: NDArray[Any]) -> "Model":
        return Model(self.disc, self.shape, self.order, weights, self.blur, self.angle)

    def from_frame(self, values: Floats) -> Floats:
        return self.turn.apply(values) if self.turn else values

    def to_frame(self, values: Floats) -> Floats:
        return self.turn.undo(values) if self.turn else values

    def groups(self, count: int) -> list[slice]:
        """Which of `count` pictures to work on together; large ones go singly, to save memory."""
        step = max(1, _GROUP_PIXELS // math.prod(self.shape))
        return [slice(start, start + step) for start in range(0, count, step)]

    def predict(self, values: Floats, band: slice = slice(None)) -> Floats:
        """The pictures, or without a blur any `band` of their rows."""
        top, bottom, _ = band.indices(self.shape[0])
        (row, column), shape = self.disc.center, (bottom - top, self.shape[1])
        disc = Disc((row - top, column), self.disc.radius) if top else self.disc
        pictures = synthesize(self.from_frame(values), disc, shape, self.order)
        return self.blur.apply(pictures) if self.blur else pictures

    def correlate(self, pictures: Floats, is_weighted: bool = False) -> Floats:
        """The transpose of `predict` after the weights, scaled so that `gram` is near identity.

        `is_weighted` says that `pictures` have been multiplied by the weights already. A blur then
        overwrites them.
        """
        if len(groups := self.groups(len(pictures))) > 1:
            return np.concatenate([self.correlate(pictures[part], is_weighted) for part in groups])
        if self.weights is not None and not is_weighted:
            pictures = pictures * self.weights
        if self.blur:
            pictures = self.blur.transpose(pictures)
        return self.to_frame(analyze(pictures, self.disc, self.order, "midpoint"))

    def gram(self, values: Floats, sines: bool = True) -> Floats:
        """`correlate` after `predict`. Without `sines`, none are given and none are wanted."""
        if self.is_polar:
            return self.products.apply(values, sines)
        if len(groups := self.groups(len(values))) > 1:
            return np.concatenate([self.gram(values[group]) for group in groups])
        pictures = self.predict(values)
        if self.weights is not None:
            pictures *= self.weights
        return self.correlate(pictures, is_weighted=True)

    @cached_property
    def blur_model(self) -> BlurModel | None:
        """None without a blur, or where it would cost more than the steps that it saves."""
        if self.blur is None or self.order**4 > 1000 * min(math.prod(self.shape), _MODELLED_PIXELS):
            return None
        return BlurModel(self.blur.psf, self.disc.radius, self.order, self.angle)

    @cached_property
    def products(self) -> Gram:
        """The Gram operator without the blur."""
        weights = self.disc.mask(self.shape) if self.weights is None else self.weights
        return Gram(weights, self.disc, self.order, self.angle)
