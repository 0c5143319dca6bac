"""Gauss's rule on [0, 1]."""

import numpy as np
from numpy.polynomial.legendre import leggauss, legvander

from zwidgets.checks import Floats


def gauss_rule(count: int) -> tuple[Floats, Floats]:
    """Nodes and weights that integrate polynomials of degree below 2 `count` exactly."""
    nodes = leggauss(count)[0]
    # These weights are more accurate than the ones that leggauss gives.
    weights = 1 / (legvander(nodes, count - 1) ** 2 @ (2 * np.arange(count) + 1))
    return (nodes + 1) / 2, weights
