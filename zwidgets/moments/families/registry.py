"""Every family behind one interface, for the explorers and the command line."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from numpy.typing import NDArray

from zwidgets.checks import Integers, Shape, check_order
from zwidgets.limits import MAX_ORDER
from zwidgets.moments import legendre, zernike
from zwidgets.moments.base import Moments
from zwidgets.moments.families import geometric
from zwidgets.moments.families.complex import complex_basis, complex_moments
from zwidgets.moments.families.fourier_mellin import FourierMellinMoments
from zwidgets.moments.families.polar_moments import PolarMoments
from zwidgets.moments.families.power_moments import power_indices
from zwidgets.moments.families.pseudo_zernike import PseudoZernikeMoments
from zwidgets.moments.transforms import radial_tables
from zwidgets.moments.zernike_functions import zernike_basis, zernike_indices


@dataclass(frozen=True)
class Family:
    """A family of moments.

    Attributes
    ----------
    name, label
        For programs and for people.
    moments
        `moments(image, order, **options)`.
    basis
        `basis(i, j, shape)`: one function at pixel centres; complex on a disc, else real.
    pairs
        What `indices` returns, for an order that is already checked.
    index_names
        The letters of the two indices.
    on_disc
        Whether `moments` takes `disc=`. The others cover the whole picture.
    methods
        What `moments` takes as `method=`; empty if it has no such choice.
    orthogonal
        If not, its results have a `condition_number`.
    max_order
        The highest order from which a picture can be rebuilt.
    """

    name: str
    label: str
    moments: Callable[..., Moments]
    basis: Callable[[int, int, Shape], NDArray[Any]]
    pairs: Callable[[int], tuple[Integers, Integers]]
    index_names: tuple[str, str] = ("p", "q")
    on_disc: bool = True
    methods: tuple[str, ...] = ()
    orthogonal: bool = True
    max_order: int = MAX_ORDER

    def indices(self, order: int) -> tuple[Integers, Integers]:
        """Every (i, j) for which moments of `order` have a `moments[i, j]`."""
        return self.pairs(check_order(order))

    @staticmethod
    def radial(name: str, label: str, kind: type[PolarMoments]) -> "Family":
        """The entry of a family that the polar transform computes."""
        return Family(name, label, kind.of, kind.function, partial(_radial_indices, kind))


def _radial_indices(kind: type[PolarMoments], order: int) -> tuple[Integers, Integers]:
    layout = radial_tables.layout(kind.basis, order)
    return layout.p, layout.q


FAMILIES = {
    family.name: family
    for family in (
        Family(
            "zernike",
            "Zernike",
            zernike.zernike_moments,
            zernike_basis,
            zernike_indices,
            methods=zernike.METHODS,
        ),
        Family(
            "legendre",
            "Legendre",
            legendre.legendre_moments,
            legendre.legendre_basis,
            lambda order: power_indices(order)[::-1],
            index_names=("k", "l"),
            on_disc=False,
            methods=legendre.METHODS,
        ),
        Family.radial("pseudo-zernike", "Pseudo-Zernike", PseudoZernikeMoments),
        Family.radial("fourier-mellin", "Fourier-Mellin", FourierMellinMoments),
        Family(
            "geometric",
            "Geometric",
            geometric.geometric_moments,
            geometric.geometric_basis,
            power_indices,
            index_names=("k", "l"),
            on_disc=False,
            methods=geometric.METHODS,
            orthogonal=False,
            max_order=37,
        ),
        Family(
            "complex",
            "Complex",
            complex_moments,
            complex_basis,
            power_indices,
            methods=zernike.METHODS,
            orthogonal=False,
            max_order=37,
        ),
    )
}
