"""Calls that reach every kernel, in groups that follow the dashboard's tabs.

Kernels are compiled for the types they are first called with, so these call the public functions.
A test fails if they leave a kernel out: add a call that reaches it to the group that needs it.
"""

import numpy as np
from numpy.typing import NDArray

import zwidgets as zw
from zwidgets.moments.families import FAMILIES


def _butterfly() -> NDArray[np.float64]:
    return zw.theory.add_gaussian_noise(zw.samples.butterfly(64), 0.02)


def _seeds() -> NDArray[np.uint8]:
    """Two round objects that touch."""
    y, x = np.mgrid[-70:71, -70:71]
    return (np.hypot(np.abs(x) - 20, y) < 21).astype(np.uint8)


def reconstruction() -> None:
    """The first frame, from its end, since the page compiles it from its beginning meanwhile."""
    image = _butterfly()
    blank = zw.ZernikeMoments(np.ones(3), 1, (64, 64), "area", None, zw.Disc.inscribed((64, 64)))
    blank.errors(image)
    blank.reconstruct()
    zw.zernike_moments(image, 8)


def moments() -> None:
    image = _butterfly()
    for family in FAMILIES.values():
        for options in [{"method": method} for method in family.methods] or [{}]:
            result = family.moments(image, 8, **options)
            result.reconstruct()
            result.errors(image)
    zw.legendre_moments(image, 8, summation="square").errors(image)
    zw.legendre_moments(np.ones((512, 512)), 80).reconstruct()  # large enough to be condensed


def objects() -> None:
    """What an upload needs."""
    image = zw.samples.butterfly(96)
    zw.Disc.around(np.kron(image, np.ones((6, 6))))
    with_bar = np.pad(image, 24)
    with_bar[-12:-8, -40:-10] = 1
    zw.Disc.around(with_bar)


def orders() -> None:
    image = _butterfly()
    for basis in "legendre", "zernike":
        zw.select_order(image, basis=basis, truth=image)
    zw.select_order(zw.theory.blur(image, 1))  # its spectrum is read at several scales


def fits() -> None:
    zw.fit(_butterfly(), 12, mask=zw.samples.damage_mask(64), symmetry=zw.Mirror())
    zw.fit(_butterfly(), 4, psf=np.ones((3, 3)))
    zw.fit(_butterfly(), 4).covariance()


def symmetry() -> None:
    image, intact = _butterfly(), zw.samples.damage_mask(64)
    large = np.kron(image, np.ones((16, 16)))
    for picture, mask in (image, None), (image, intact), (large, None):
        zw.symmetry_test(picture, mask=mask)
        zw.rotational_symmetry(picture, mask=mask)
    zw.symmetry_axis(zw.samples.damaged_butterfly(64))
    zw.match(image, np.rot90(image))


def photographs() -> None:
    image = _butterfly()
    zw.snap_axis(image, zw.find_axes(image)[0].disc)


def tables() -> None:
    image, seeds = _butterfly(), _seeds()
    labels = zw.batch.segment_objects(image)
    zw.measure_regions(labels, image)
    y, x = np.mgrid[-70:71, -70:71]
    zw.measure_regions(np.hypot(x / 65, y / np.where(y < 0, 20, 30)) < 1)  # has two likely axes
    zw.measure_regions(zw.samples.damaged_butterfly(64) > 0.1)
    for scan in seeds, np.kron(seeds, np.ones((6, 6), np.uint8)):
        zw.batch.segment_objects(200 - 100 * scan)
    zw.interop.cellprofiler_zernike(labels)


def shapes() -> None:
    zw.shape_space([_seeds(), zw.samples.damaged_butterfly(64) > 0.1]).asymmetry()
    zw.zernike_moments(np.ones((400, 8, 8)), 2).reconstruct()  # a large stack has its own kernels


def volumes() -> None:
    bee = zw.samples.bee(32, damaged=True)
    zw.zernike_moments_3d(bee, 8).errors(bee)
    zw.symmetry_plane(bee)


GROUPS = (
    reconstruction,
    moments,
    objects,
    orders,
    symmetry,
    tables,
    shapes,
    volumes,
    fits,
    photographs,
)
BY_TAB = {
    "Reconstruction": (reconstruction, moments, objects),
    "Basis": (moments,),
    "Order": (orders, reconstruction),
    "Symmetry": (reconstruction, symmetry, fits, photographs),
    "Review": (tables,),
    "Shapes": (shapes, tables),
    "Volume": (volumes,),
}
