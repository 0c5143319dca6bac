"""What the moments of every family can do."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NoReturn, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from zwidgets.arrays import check_pictures
from zwidgets.checks import Booleans, Floats, Integers, Shape, check_order, check_shape
from zwidgets.display import Result

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Moments(Result):
    """The moments of a picture, or of a stack of pictures, up to some order.

    Attributes
    ----------
    values
        Real coefficients, (..., count), sorted by the order at which they enter. Leading axes are
        those of the stack, then the colour channel. In an orthogonal family they belong to
        orthonormal functions, so their Euclidean distance is the distance between pictures.
    order
        The highest order.
    shape
        (rows, columns) of the picture.
    method
        How the moments were obtained.
    channel_axis
        Where reconstructions put the colour axis; None for grey.
    """

    values: Floats
    order: int
    shape: Shape
    method: str
    channel_axis: int | None

    @property
    def indices(self) -> tuple[Integers, Integers]:
        """The two indices of each entry of `values`."""
        raise NotImplementedError

    @property
    def degrees(self) -> Integers:
        """The order at which each entry of `values` enters."""
        return self.indices[0]

    @property
    def support(self) -> Booleans:
        """True for the pixels that a reconstruction covers."""
        return np.ones(self.shape, dtype=bool)

    def __getitem__(self, index: tuple[int, int]) -> Any:
        """One moment: a number, or an array over the stack and the channels."""
        raise NotImplementedError

    def truncated(self, order: int) -> Self:
        """The same moments up to a lower order."""
        if check_order(order) > self.order:
            raise ValueError(
                f"order {order} is above these moments' order of {self.order}; "
                "compute them again with the higher order"
            )
        count = self.degrees.searchsorted(order, side="right")
        return replace(self, values=self.values[..., :count], order=int(order))

    def with_values(self, values: ArrayLike) -> Self:
        """The same moments with other `values`, for example with some set to zero."""
        changed = np.array(values, dtype=np.float64)
        if changed.shape != self.values.shape or not np.isfinite(changed).all():
            raise ValueError(
                f"values must be finite and of shape {self.values.shape}, got {changed.shape}"
            )
        return replace(self, values=changed)

    def reconstruct(self, order: int | None = None, shape: Shape | None = None) -> Floats:
        """Evaluate the series at pixel centres.

        Parameters
        ----------
        order
            Use the moments up to this order. Default: all of them.
        shape
            (rows, columns) of a grid over the same extent as the picture. Default: the picture's.

        Returns
        -------
        ndarray
            Laid out as the input was, and zero outside the family's domain.
        """
        moments = self if order is None else self.truncated(order)
        return self.laid_out(moments._evaluate(self.shape if shape is None else check_shape(shape)))

    def laid_out(self, pictures: Floats) -> Floats:
        """One picture for each series in `values`, with its axes arranged as the input's were."""
        pictures = pictures.reshape(*self.values.shape[:-1], *pictures.shape[-2:])
        if self.channel_axis is None:
            return pictures
        return np.moveaxis(pictures, -3, self.channel_axis)

    def errors(self, reference: ArrayLike) -> Floats:
        """Mean squared error of the reconstruction at every order from 0 to `order`, in one pass.

        Parameters
        ----------
        reference
            What to compare with, laid out as the input was: the picture itself, or a clean one.

        Returns
        -------
        ndarray
            (..., order + 1): the mean over the pixels of `support` and over colour channels.
        """
        errors = self._mean_squared_errors(self.check_like(reference, "reference"))
        if not np.isfinite(errors).all():
            raise ValueError("reference holds NaN, infinity or values whose squares overflow")
        return errors if self.channel_axis is None else errors.mean(axis=-2)

    def check_like(self, image: ArrayLike, name: str) -> NDArray[Any]:
        """Return `image` with the leading axes of `values`, if it has the input's shape."""
        pictures = check_pictures(image, self.channel_axis, name)
        expected = (*self.values.shape[:-1], *self.shape)
        if pictures.shape != expected:
            raise ValueError(f"{name} has shape {pictures.shape}, expected {expected}")
        return pictures

    def to_frame(self) -> "pd.DataFrame":
        """A table with a row per moment, and per picture and channel where there are several."""
        import pandas as pd

        columns = self._columns()
        layout = np.broadcast_shapes(*(column.shape for column in columns.values()))
        stack_axes = len(layout) - 1 - (self.channel_axis is not None)
        names = ["picture"] if stack_axes == 1 else [f"picture_{i}" for i in range(stack_axes)]
        leading = dict(
            zip([*names, "channel"][: len(layout) - 1], np.indices(layout), strict=False)
        )
        return pd.DataFrame(
            {name: np.broadcast_to(c, layout).ravel() for name, c in (leading | columns).items()}
        )

    def _evaluate(self, shape: Shape) -> Floats:
        """The series on a grid of `shape`, as (..., rows, columns)."""
        raise NotImplementedError

    def _mean_squared_errors(self, pictures: NDArray[Any]) -> Floats:
        """`errors` of each series, (..., order + 1), against `pictures` (..., rows, columns)."""
        raise NotImplementedError

    def _columns(self) -> dict[str, NDArray[Any]]:
        """The table's columns, each with the moments along its last axis."""
        raise NotImplementedError

    def _summary(self) -> dict[str, object]:
        facts = {"order": self.order, "shape": self.shape, "method": self.method}
        return facts | ({"stack": self.values.shape[:-1]} if self.values.ndim > 1 else {})


@dataclass(frozen=True, eq=False, repr=False)
class RectangleMoments(Moments):
    """Real moments of the whole picture, with k the degree in x and l that in y."""

    @property
    def matrix(self) -> Floats:
        """The moments as (..., k, l), with zeros for those beyond the order."""
        matrix = np.zeros((*self.values.shape[:-1], self.order + 1, self.order + 1))
        matrix[..., *self.indices] = self.values
        return matrix

    def _columns(self) -> dict[str, NDArray[Any]]:
        return {"k": self.indices[0], "l": self.indices[1], "moment": self.values}


def sum_to_orders(terms: Floats, degrees: Integers) -> Floats:
    """(..., order + 1): the sum of `terms` (..., count), one per moment, up to each order.

    Every order must have a moment.
    """
    starts = degrees.searchsorted(np.arange(degrees[-1] + 1))
    return np.add.reduceat(terms, starts, axis=-1).cumsum(axis=-1)


def refuse_non_finite(pixels: NDArray[Any]) -> NoReturn:
    """Say why `pixels` gave moments that are not finite."""
    if count := np.count_nonzero(np.isnan(pixels)):
        raise ValueError(
            f"image has {count} missing (NaN or masked) pixels where moments need values; "
            "fill them, or use zwidgets.fit, which treats them as missing"
        )
    if count := np.count_nonzero(np.isinf(pixels)):
        raise ValueError(f"image has {count} infinite pixels; replace them")
    raise ValueError("image has values so large that its moments overflow; scale it down")


def check_pair(index: Any, names: str) -> tuple[int, int]:
    """Return the two indices in `moments[...]`."""
    if not (
        isinstance(index, tuple)
        and len(index) == 2
        and all(isinstance(part, int | np.integer) for part in index)
    ):
        raise TypeError(f"moments take two integer indices, moments[{names}], got {index!r}")
    return int(index[0]), int(index[1])
