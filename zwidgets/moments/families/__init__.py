"""The families besides Zernike's and Legendre's, and a registry of them all."""

from zwidgets.moments.families.complex import ComplexMoments, complex_moments
from zwidgets.moments.families.fourier_mellin import FourierMellinMoments, fourier_mellin_moments
from zwidgets.moments.families.geometric import GeometricMoments, geometric_moments
from zwidgets.moments.families.polar_moments import PolarMoments
from zwidgets.moments.families.pseudo_zernike import PseudoZernikeMoments, pseudo_zernike_moments
from zwidgets.moments.families.registry import FAMILIES, Family
from zwidgets.moments.transforms.radial_tables import RadialBasis, jacobi

__all__ = [
    "FAMILIES",
    "ComplexMoments",
    "Family",
    "FourierMellinMoments",
    "GeometricMoments",
    "PolarMoments",
    "PseudoZernikeMoments",
    "RadialBasis",
    "complex_moments",
    "fourier_mellin_moments",
    "geometric_moments",
    "jacobi",
    "pseudo_zernike_moments",
]
