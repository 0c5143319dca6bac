"""The largest differences between `zwidgets.interop` and the libraries that it follows.

    python -m benchmarks.studies.peer_agreement [FOLDER]

Besides drawn objects it uses every mask named *_Mask*.tif* in FOLDER.
"""

import sys
from pathlib import Path

import mahotas
import numpy as np
import pandas as pd
from cp_measure.core.measureobjectintensitydistribution import get_radial_zernikes
from cp_measure.core.measureobjectsizeshape import get_zernike
from scipy import ndimage

import zwidgets as zw
from benchmarks.cells import field
from zwidgets import interop


def gap(ours, theirs):
    """NaN must fall in the same places."""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    same = ours.shape == theirs.shape and (np.isnan(ours) == np.isnan(theirs)).all()
    return np.nanmax(np.abs(ours - theirs)) if same else np.inf


def as_complex(table):
    table = pd.DataFrame(table)
    return table.filter(like="Magnitude").to_numpy() * np.exp(
        1j * table.filter(like="Phase").values
    )


def compare(name, given, labels, intensity):
    shape = gap(interop.cellprofiler_zernike(given), pd.DataFrame(get_zernike(labels, None, 9)))
    radial = gap(
        as_complex(interop.cellprofiler_radial_zernike(given, intensity)),
        as_complex(get_radial_zernikes(labels, intensity, 9)),
    )
    worst = 0.0
    for label, box in enumerate(ndimage.find_objects(labels)[:30], 1):
        mask = labels[box] == label
        radius, middle = max(mask.shape) // 2 + 1, tuple(side // 2 for side in mask.shape)
        for picture, centre in ((mask, None), (mask * (intensity[box] - 0.2), middle)):
            theirs = mahotas.features.zernike_moments(picture, radius, 20, centre)
            worst = max(worst, gap(interop.mahotas_zernike(picture, radius, 20, centre), theirs))
    print(f"| {name} | {labels.max()} | {shape:.0e} | {radial:.0e} | {worst:.0e} |", flush=True)


def main(folder=None):
    random = np.random.default_rng(0)
    print("| Objects | Count | CellProfiler shape | CellProfiler intensity | mahotas, order 20 |")
    labels, intensity = field(10)
    compare("drawn cells", labels, labels, intensity)
    labels = ndimage.label(random.random((200, 200)) > 0.6)[0]
    compare("random specks", labels, labels, random.random(labels.shape))
    for path in sorted(Path(folder).glob("*_Mask*.tif*")) if folder else ():
        mask = zw.read_labels(path)
        labels = ndimage.label(mask, np.ones((3, 3)))[0]
        compare(path.name, mask, labels, random.random(labels.shape))
    ones = np.ones((141, 141))
    worst = max(
        gap(interop.mahotas_zernike(ones, radius), mahotas.features.zernike_moments(ones, radius))
        for radius in range(1, 71)
    )
    print(f"Pixels exactly on the rim, radii 1 to 70, against mahotas: {worst:.0e}")


if __name__ == "__main__":
    main(*sys.argv[1:])
