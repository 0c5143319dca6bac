"""What a fit can be asked for: a penalty against noise, and a symmetry."""

from dataclasses import dataclass

from zwidgets.checks import check_choice, check_integer, check_number
from zwidgets.symmetry.axis import Axis

_LARGEST = 1e100  # past this, squares overflow and the fit is flat anyway


@dataclass(frozen=True)
class Graded:
    """The penalty alpha (p + 1)^2 on each orthonormal coefficient of degree p > 0.

    Parameters
    ----------
    alpha
        None chooses it from the data, by Stein's unbiased risk estimate.
    """

    alpha: float | None = None

    def __post_init__(self) -> None:
        if self.alpha is not None:
            object.__setattr__(self, "alpha", check_number(self.alpha, "alpha", 0, _LARGEST))


@dataclass(frozen=True)
class Ridge:
    """The 2020 paper's penalty, lambda times the squared norm of the coefficients A and B.

    Parameters
    ----------
    lam
        A number; "rule" for the paper's equation (37); or "cv" for five-fold cross-validation.
    """

    lam: float | str

    def __post_init__(self) -> None:
        if isinstance(self.lam, str):
            check_choice(self.lam, "lam, if it is not a number,", ("rule", "cv"))
        else:
            object.__setattr__(self, "lam", check_number(self.lam, "lam", 0, _LARGEST))


@dataclass(frozen=True)
class Mirror:
    """Pull the fit towards mirror symmetry.

    Parameters
    ----------
    strength
        From 0 to 1: the share of the asymmetric part that is removed, at any size and order.
    axis
        A result of `symmetry_axis` or `find_axes`, which brings its disc; an angle in radians,
        which needs `disc=`; or None to estimate it.
    weight
        The paper's lambda_s, used in place of `strength`. Its effect depends on the size.
    """

    strength: float = 1.0
    axis: Axis | float | None = None
    weight: float | None = None

    def __post_init__(self) -> None:
        check_number(self.strength, "strength", 0, 1)
        if self.axis is not None and not isinstance(self.axis, Axis):
            check_number(self.axis, "axis, if it is not a result of symmetry_axis,")
        if self.weight is not None:
            check_number(self.weight, "weight", 0, _LARGEST)
            if self.strength != 1:
                raise ValueError(f"give strength or weight, not both; got {self}")

    @property
    def angle(self) -> float | None:
        """The direction of the axis in radians, if it is known."""
        return self.axis.angle if isinstance(self.axis, Axis) else self.axis


@dataclass(frozen=True)
class Rotation:
    """Pull the fit towards rotational symmetry. With a `Mirror` too, the symmetry is dihedral.

    Parameters
    ----------
    folds
        A turn by 1 / `folds` of a circle leaves the picture unchanged.
    strength
        From 0 to 1: the share of the asymmetric part that is removed.
    """

    folds: int
    strength: float = 1.0

    def __post_init__(self) -> None:
        check_integer(self.folds, "folds", 1, 10**6)
        check_number(self.strength, "strength", 0, 1)


Symmetry = Mirror | Rotation | tuple[Mirror | Rotation, ...] | list[Mirror | Rotation] | None
