"""Volumes, one thread"""

import pickle
from importlib.resources import files

import numpy as np
import ZMPY3D

import zwidgets as zw
from benchmarks.harness import Row, costs, duration, faster, memory, peak_megabytes, seconds

ORDER = 20  # ZMPY3D ships tables for orders 6 and 20 only
TARGETS = {32: (None, None), 64: (15, 8), 128: (8, 4), 256: (None, None)}


def peer(volume):
    """ZMPY3D's two steps from voxels to moments, with its tables loaded beforehand."""
    tables = files("ZMPY3D") / "cache_data" / f"LogG_CLMCache_MaxOrder{ORDER}.pkl"
    tables = pickle.loads(tables.read_bytes())
    names = "GCache_complex", "GCache_pqr_linear", "GCache_complex_index", "CLMCache3D"
    edges = {f"{axis}_sample": np.linspace(-1, 1, len(volume) + 1) for axis in "XYZ"}

    def moments():
        powers = ZMPY3D.calculate_bbox_moment(volume, ORDER, edges)[2]
        return ZMPY3D.calculate_bbox_moment_2_zm(ORDER, *(tables[name] for name in names), powers)

    return moments


def side_by_side(size, targets):
    volume = np.random.default_rng(0).random((size,) * 3)
    moments = zw.zernike_moments_3d(volume, ORDER)
    midpoint, area, back, theirs = seconds(
        lambda: zw.zernike_moments_3d(volume, ORDER, method="midpoint"),
        lambda: zw.zernike_moments_3d(volume, ORDER),
        moments.reconstruct,
        peer(volume),
    )
    work = f"{size}³, order {ORDER}"
    yield faster(f"zernike_moments_3d, {work}, midpoint", midpoint, "ZMPY3D", theirs, targets[0])
    yield faster(f"zernike_moments_3d, {work}, default", area, "ZMPY3D", theirs, targets[1])
    yield costs(f"reconstruct, {work}", back, "the default transform", area, 1.5)


def run():
    for size, targets in TARGETS.items():
        yield from side_by_side(size, targets)

    bee = zw.samples.bee(128, normal=(1, 2, 3))
    damaged, moments = zw.samples.bee(128, damaged=True), zw.zernike_moments_3d(bee, ORDER)
    small = zw.samples.bee(24) > 0.1
    many = np.tile(np.pad(small, 1), (3, 3, 3))
    calls = {
        "zernike_moments_3d, 128³, order 100, default": lambda: zw.zernike_moments_3d(bee, 100),
        "errors, 128³, orders 0 to 20": lambda: moments.errors(bee),
        "symmetry_plane, 128³": lambda: zw.symmetry_plane(bee),
        "symmetry_plane, 128³, damaged": lambda: zw.symmetry_plane(damaged),
        "measure_regions, one object in 24³": lambda: zw.measure_regions(small),
        "measure_regions, 27 objects in 24³ each": lambda: zw.measure_regions(many),
    }
    for work, time in zip(calls, seconds(*calls.values()), strict=True):
        yield Row(work, duration(time))

    large = np.pad(np.uint16(1000 * bee).repeat(3, 0).repeat(3, 1).repeat(3, 2), 64)
    for work, call in {
        "zernike_moments_3d, order 20": lambda: zw.zernike_moments_3d(large, ORDER),
        "zernike_moments_3d, order 100": lambda: zw.zernike_moments_3d(large, 100),
        "symmetry_plane": lambda: zw.symmetry_plane(large),
    }.items():
        yield memory(f"{work}, 512³ in 16 bits: beyond the volume", peak_megabytes(call), 200)
