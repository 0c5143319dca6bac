"""The estimator (42) of Pawlak, Panesar and Korytkowski (2020), for comparison."""

import numpy as np

from zwidgets.kernels.jit import as_input
from zwidgets.kernels.symmetry.mirror_curve import find_minima, mirror_series
from zwidgets.moments.zernike_functions import zernike_indices, zernike_norms
from zwidgets.solver.problem import Problem
from zwidgets.solver.tuning import ridge_moments
from zwidgets.symmetry.curve import Preference, preferred_angle
from zwidgets.symmetry.search import Line, line_at
from zwidgets.symmetry.subject import Subject


def ridge_line(subject: Subject, prefer: Preference) -> Line:
    """The global minimum of the plain distance (41) between ridge coefficients A and B.

    The curve is that distance. The index is still the windowed one, at the angle found.
    """
    disc, order = subject.disc, subject.order
    scene = subject.scene(disc)
    problem = Problem(subject.channels, disc, order, subject.usable)
    values = ridge_moments(problem)
    direction = None if subject.found is None else subject.found.direction
    preferred = float(preferred_angle(prefer, values, direction))
    series = mirror_series(as_input(values[None] / zernike_norms(*zernike_indices(order))), order)
    angle = find_minima(series, np.array([preferred]))[0, 0, 0]
    return line_at(angle, disc, scene, order, series[0], preferred, False)
