"""The error theory of Pawlak and Liao (1992) as tools, and seeded degradations to try it on."""

from zwidgets.order.true_error import ErrorParts
from zwidgets.theory.bounds import OptimalOrder, error_bound, optimal_order
from zwidgets.theory.decay import Smoothness, smoothness
from zwidgets.theory.degrade import add_gaussian_noise, add_poisson_noise, blur, gaussian_psf
from zwidgets.theory.simulation import Simulation, expected_error, simulate

__all__ = [
    "ErrorParts",
    "OptimalOrder",
    "Simulation",
    "Smoothness",
    "add_gaussian_noise",
    "add_poisson_noise",
    "blur",
    "error_bound",
    "expected_error",
    "gaussian_psf",
    "optimal_order",
    "simulate",
    "smoothness",
]
