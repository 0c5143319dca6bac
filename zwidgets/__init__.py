"""Image analysis by orthogonal moments, with Jupyter widgets to explore them.

Public names load on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zwidgets import batch, interop, io, plot, samples, theory, widgets
    from zwidgets.batch import measure_files, measure_regions
    from zwidgets.geometry import Disc
    from zwidgets.io import read_image, read_labels, write_image
    from zwidgets.moments.base import Moments
    from zwidgets.moments.families import (
        complex_moments,
        fourier_mellin_moments,
        geometric_moments,
        pseudo_zernike_moments,
    )
    from zwidgets.moments.legendre import LegendreMoments, legendre_basis, legendre_moments
    from zwidgets.moments.radial import RadialMoments
    from zwidgets.moments.zernike import ZernikeMoments, zernike_moments
    from zwidgets.moments.zernike_functions import zernike_basis, zernike_radial
    from zwidgets.restore.fit import Fit, fit
    from zwidgets.restore.options import Graded, Mirror, Ridge, Rotation
    from zwidgets.restore.order import select_order
    from zwidgets.restore.order_choice import OrderChoice
    from zwidgets.restore.path import PenaltyPath, penalty_path
    from zwidgets.symmetry.axis import Axis, SymmetryAxis, symmetry_axis
    from zwidgets.symmetry.inference import SymmetryTest, symmetry_test
    from zwidgets.symmetry.matching import Match, match
    from zwidgets.symmetry.photographs import find_axes, snap_axis
    from zwidgets.symmetry.rotation import RotationalSymmetry, rotational_symmetry
    from zwidgets.threads import get_num_threads, set_num_threads
    from zwidgets.widgets import explore

_SUBMODULES = ("batch", "interop", "io", "plot", "samples", "theory", "widgets")
_NAMES = {
    "batch": ("measure_files", "measure_regions"),
    "geometry": ("Disc",),
    "io": ("read_image", "read_labels", "write_image"),
    "moments.base": ("Moments",),
    "moments.families": (
        "complex_moments",
        "fourier_mellin_moments",
        "geometric_moments",
        "pseudo_zernike_moments",
    ),
    "moments.legendre": ("LegendreMoments", "legendre_basis", "legendre_moments"),
    "moments.radial": ("RadialMoments",),
    "moments.zernike": ("ZernikeMoments", "zernike_moments"),
    "moments.zernike_functions": ("zernike_basis", "zernike_radial"),
    "restore.fit": ("Fit", "fit"),
    "restore.options": ("Graded", "Mirror", "Ridge", "Rotation"),
    "restore.path": ("PenaltyPath", "penalty_path"),
    "restore.order": ("select_order",),
    "restore.order_choice": ("OrderChoice",),
    "symmetry.axis": ("Axis", "SymmetryAxis", "symmetry_axis"),
    "symmetry.inference": ("SymmetryTest", "symmetry_test"),
    "symmetry.matching": ("Match", "match"),
    "symmetry.photographs": ("find_axes", "snap_axis"),
    "symmetry.rotation": ("RotationalSymmetry", "rotational_symmetry"),
    "threads": ("get_num_threads", "set_num_threads"),
    "widgets": ("explore",),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

__all__ = [
    "Axis",
    "Disc",
    "Fit",
    "Graded",
    "LegendreMoments",
    "Match",
    "Mirror",
    "Moments",
    "OrderChoice",
    "PenaltyPath",
    "RadialMoments",
    "Ridge",
    "Rotation",
    "RotationalSymmetry",
    "SymmetryAxis",
    "SymmetryTest",
    "ZernikeMoments",
    "batch",
    "complex_moments",
    "explore",
    "find_axes",
    "fit",
    "fourier_mellin_moments",
    "geometric_moments",
    "get_num_threads",
    "interop",
    "io",
    "legendre_basis",
    "legendre_moments",
    "match",
    "measure_files",
    "measure_regions",
    "penalty_path",
    "plot",
    "pseudo_zernike_moments",
    "read_image",
    "read_labels",
    "rotational_symmetry",
    "samples",
    "select_order",
    "set_num_threads",
    "snap_axis",
    "symmetry_axis",
    "symmetry_test",
    "theory",
    "widgets",
    "write_image",
    "zernike_basis",
    "zernike_moments",
    "zernike_radial",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in _SUBMODULES:
            return import_module(f"zwidgets.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'zwidgets' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"zwidgets.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
