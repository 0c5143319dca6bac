"""Other libraries' features"""

import mahotas
import numpy as np
from cp_measure.core.numba.measureobjectintensitydistribution import get_radial_zernikes
from cp_measure.core.numba.measureobjectsizeshape import get_zernike

from benchmarks.cells import field
from benchmarks.harness import faster, seconds
from zwidgets import interop, samples

PEER = "cp-measure (Numba)"


def shapes(work, labels, target=None):
    ours, theirs = seconds(
        lambda: interop.cellprofiler_zernike(labels),
        lambda: get_zernike(labels, None, 9, max_workers=1),
    )
    return faster(f"cellprofiler_zernike, {work}", ours, PEER, theirs, target)


def picture(work, image, radius, degree, target=None):
    ours, theirs = seconds(
        lambda: interop.mahotas_zernike(image, radius, degree),
        lambda: mahotas.features.zernike_moments(image, radius, degree),
    )
    return faster(f"mahotas_zernike, {work}, order {degree}", ours, "mahotas", theirs, target)


def run():
    labels, intensity = field(32)
    labels[labels > 1000] = 0
    yield shapes("1,000 cells of 30 pixels", labels, 3)
    yield shapes("25 cells of 170 pixels, uint16", field(5, 200)[0].astype(np.uint16))
    yield shapes("10,000 cells of 12 pixels", field(100, 14)[0])
    ours, theirs = seconds(
        lambda: interop.cellprofiler_radial_zernike(labels, intensity),
        lambda: get_radial_zernikes(labels, intensity, 9, max_workers=1),
    )
    yield faster("cellprofiler_radial_zernike, 1,000 cells", ours, PEER, theirs)
    yield picture("256 x 256", samples.camera(256), 128, 20, 500)
    yield picture("41 x 41 mask", samples.leaf(41) > 0.1, 20, 8)
