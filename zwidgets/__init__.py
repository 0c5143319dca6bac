"""Image analysis by orthogonal moments, with Jupyter widgets to explore them.

Public names load on first use, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

_SUBMODULES = ("interop", "plot", "samples", "theory", "widgets")
_NAMES = {
    "batch": ("measure_files", "measure_regions"),
    "geometry": ("Disc",),
    "io": ("read_image", "read_labels", "write_image"),
    "moments.families": (
        "complex_moments",
        "fourier_mellin_moments",
        "geometric_moments",
        "pseudo_zernike_moments",
    ),
    "moments.legendre": ("LegendreMoments", "legendre_basis", "legendre_moments"),
    "moments.zernike": ("ZernikeMoments", "zernike_moments"),
    "moments.zernike_functions": ("zernike_basis", "zernike_radial"),
    "restore.fit": ("Fit", "fit"),
    "restore.options": ("Graded", "Mirror", "Ridge", "Rotation"),
    "restore.path": ("PenaltyPath", "penalty_path"),
    "restore.order": ("select_order",),
    "symmetry.axis": ("Axis", "symmetry_axis"),
    "symmetry.inference": ("symmetry_test",),
    "symmetry.matching": ("match",),
    "symmetry.photographs": ("find_axes", "snap_axis"),
    "symmetry.rotation": ("rotational_symmetry",),
    "threads": ("get_num_threads", "set_num_threads"),
    "widgets": ("explore",),
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted([*_HOMES, *_SUBMODULES])

    def __getattr__(name: str) -> Any:
        if name in _SUBMODULES:
            return import_module(f"zwidgets.{name}")
        if name not in _HOMES:
            raise AttributeError(f"module 'zwidgets' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"zwidgets.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
