"""Ten times the pixels, at a fixed order

A volume has as many voxels as the picture has pixels. `zernike_basis` does little arithmetic for
its output, which at the larger size does not fit the processor's cache.
"""

from functools import partial

import numpy as np

import zwidgets as zw
from benchmarks.harness import Row, duration, peak_megabytes, seconds

SIDES = 400, 1265
LIMIT = 12


def entry_points(side):
    clean = zw.samples.butterfly(side, angle=1.2)
    image, intact = (
        zw.theory.add_gaussian_noise(clean, 0.02),
        zw.samples.damage_mask(side, angle=1.2),
    )
    labels, png = (clean > 0.02).astype(np.int32), zw.io.encode_image(clean, ".png")
    scan = np.uint8(240 - 200 * zw.samples.butterfly(side, angle=1.2, color=True))
    moments, volume = zw.zernike_moments(image, 30), zw.samples.bee(round(side ** (2 / 3)))
    return {
        "zernike_moments": partial(zw.zernike_moments, image, 30),
        "zernike_moments, polar": partial(zw.zernike_moments, image, 30, method="polar"),
        "reconstruct": moments.reconstruct,
        "errors": partial(moments.errors, image),
        "legendre_moments": partial(zw.legendre_moments, image, 30),
        "pseudo_zernike_moments": partial(zw.pseudo_zernike_moments, image, 30),
        "fourier_mellin_moments": partial(zw.fourier_mellin_moments, image, 30),
        "geometric_moments": partial(zw.geometric_moments, image, 20),
        "complex_moments": partial(zw.complex_moments, image, 20),
        "zernike_basis": partial(zw.zernike_basis, 30, 4, image.shape),
        "legendre_basis": partial(zw.legendre_basis, 30, 4, image.shape),
        "fit": partial(zw.fit, image, 30),
        "fit, hole and symmetry": partial(zw.fit, image, 30, mask=intact, symmetry=zw.Mirror()),
        "fit, blurred": partial(zw.fit, image, 30, psf=np.outer(*[[1, 4, 6, 4, 1]] * 2)),
        "penalty_path": partial(zw.penalty_path, zw.fit(image, 30)),
        "select_order": partial(zw.select_order, image, max_order=30),
        "select_order, Zernike": partial(zw.select_order, image, basis="zernike", max_order=30),
        "segment_objects": partial(zw.batch.segment_objects, scan, channel_axis=-1),
        "Disc.around": partial(zw.Disc.around, image),
        "symmetry_axis": partial(zw.symmetry_axis, image),
        "symmetry_axis, hole": partial(zw.symmetry_axis, image, mask=intact),
        "symmetry_test": partial(zw.symmetry_test, image),
        "rotational_symmetry": partial(zw.rotational_symmetry, image),
        "match": partial(zw.match, image, image.T),
        "find_axes": partial(zw.find_axes, image),
        "snap_axis": partial(zw.snap_axis, image, zw.Disc.inscribed(image.shape)),
        "shape_space": partial(zw.shape_space, [labels > 0, labels.T > 0, intact & (labels > 0)]),
        "measure_regions": partial(zw.measure_regions, labels, image),
        "mahotas_zernike": partial(zw.interop.mahotas_zernike, image, side / 2),
        "cellprofiler_zernike": partial(zw.interop.cellprofiler_zernike, labels),
        "read_image": partial(zw.read_image, png),
        "read_labels": partial(zw.read_labels, zw.io.encode_image(labels > 0, ".png")),
        "encode_image": partial(zw.io.encode_image, clean, ".png"),
        "zernike_moments_3d": partial(zw.zernike_moments_3d, volume, 20),
        "symmetry_plane": partial(zw.symmetry_plane, volume),
    }


def run():
    small, large = map(entry_points, SIDES)
    for name in small:
        less, more = seconds(small[name], large[name], budget=0.3)
        growth = more / less, peak_megabytes(large[name]) / peak_megabytes(small[name])
        yield Row(
            f"`{name}`",
            f"{SIDES[1]} x {SIDES[1]}: {duration(more)}",
            f"{SIDES[0]} x {SIDES[0]}: {duration(less)}",
            "time {:.1f}x, memory {:.1f}x".format(*growth),
            f"<= {LIMIT}x",
            max(growth) <= LIMIT,
        )
