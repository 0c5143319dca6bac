"""Explorers for Jupyter and Voila. Each works alone; `explore` puts them all in tabs."""

from zwidgets.widgets.basis import BasisExplorer
from zwidgets.widgets.dashboard import Dashboard, explore
from zwidgets.widgets.explorer import Explorer
from zwidgets.widgets.order import OrderExplorer
from zwidgets.widgets.reconstruction import ReconstructionExplorer
from zwidgets.widgets.review import ReviewExplorer
from zwidgets.widgets.source import Source
from zwidgets.widgets.symmetry import SymmetryExplorer

__all__ = [
    "BasisExplorer",
    "Dashboard",
    "Explorer",
    "OrderExplorer",
    "ReconstructionExplorer",
    "ReviewExplorer",
    "Source",
    "SymmetryExplorer",
    "explore",
]
