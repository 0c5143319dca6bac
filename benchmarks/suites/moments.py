"""Moments and reconstruction"""

from functools import partial

import numpy as np
from cp_measure.core.numba.measureobjectintensitydistribution import get_radial_zernikes
from prysm.polynomials import zernike_nm_sequence

import zwidgets as zw
from benchmarks.harness import costs, faster, memory, peak_megabytes, seconds
from zwidgets.moments.legendre import pixel_weights
from zwidgets.moments.zernike_functions import zernike_indices

METHODS = ("midpoint", "area")
rng = np.random.default_rng(0)


def prysm_basis(size, order):
    """The disc's mask, and prysm's functions on it as (moments, pixels)."""
    disc = zw.Disc.inscribed((size, size))
    inside, (x, y) = disc.mask((size, size)), disc.coordinates((size, size))
    modes = list(zip(*(index.tolist() for index in zernike_indices(order)), strict=True))
    rho, phi = np.hypot(x, y)[inside], np.arctan2(y, x)[inside]
    return inside, np.array(list(zernike_nm_sequence(modes, rho, phi)))


def beside(work, image, order, peer, call, targets):
    ours = [partial(zw.zernike_moments, image, order, method=method) for method in METHODS]
    theirs, *times = seconds(call, *ours)
    for method, time, target in zip(METHODS, times, targets, strict=True):
        yield faster(f"{work}, order {order}, {method}", time, peer, theirs, target)


def beside_cp_measure(size, order, targets):
    image = rng.random((size, size))
    labels = zw.Disc.inscribed(image.shape).mask(image.shape).astype(np.int32)
    call = partial(get_radial_zernikes, labels, image, order, max_workers=1)
    return beside(f"{size} x {size}", image, order, "cp-measure", call, targets)


def beside_prysm(shape, order, targets):
    image, (inside, basis) = rng.random(shape), prysm_basis(shape[-1], order)
    # The peer is spared picking the disc's pixels out of the pictures.
    call = partial(np.matmul, np.ascontiguousarray(image[..., inside]), basis.T)
    work = " x ".join(map(str, shape))
    return beside(work, image, order, "stored prysm basis", call, targets)


def legendre(shape, order, target=None):
    image = rng.random(shape)
    down, across = (np.ascontiguousarray(pixel_weights(size, order, "area")) for size in shape)
    down, moments = down.T.copy(), zw.legendre_moments(image, order)
    ours, down_first, across_first, rebuild = seconds(
        lambda: zw.legendre_moments(image, order),
        lambda: (down @ image) @ across,
        lambda: down @ (image @ across),
        moments.reconstruct,
    )
    work = f"Legendre, {shape[0]} x {shape[1]}, order {order}"
    yield faster(work, ours, "two stored NumPy products", min(down_first, across_first), target)
    yield costs(f"{work}, reconstruction", rebuild, "its moments", ours, 1.5)


def reconstruction(shape, order):
    analyze = partial(zw.zernike_moments, rng.random(shape), order, method="midpoint")
    rebuild, theirs = seconds(analyze().reconstruct, analyze)
    work = f"Reconstruction, {' x '.join(map(str, shape))}, order {order}"
    return costs(work, rebuild, "midpoint moments", theirs, 1.5)


def errors(size, order):
    image = rng.random((size, size))
    moments = zw.zernike_moments(image, order)
    ours, rebuild = seconds(partial(moments.errors, image), moments.reconstruct)
    work = f"Errors at every order, {size} x {size}, order {order}"
    return costs(work, ours, "one reconstruction", rebuild)


def awkward_inputs():
    """Inputs that nothing was tuned on, each beside the plain case of the same disc size."""
    plain, wide = rng.random((601, 601)), rng.random((601, 1777))
    cases = {
        "601 x 1777": (wide, {}),
        "off-centre disc": (wide, {"disc": zw.Disc((300.2, 700.7), 300)}),
        "uint8": ((plain * 255).astype(np.uint8), {}),
        "uint16": ((plain * 65535).astype(np.uint16), {}),
        "float32": (plain.astype(np.float32), {}),
        "strided view": (wide[:, :1202:2], {}),
        "transposed view": (plain.T, {}),
        "colour": (rng.random((601, 601, 3)), {"channel_axis": -1}),
    }
    for name, (image, options) in cases.items():
        ours, base = seconds(
            partial(zw.zernike_moments, image, 37, **options),
            partial(zw.zernike_moments, plain, 37),
            budget=0.2,
        )
        yield costs(f"Order 37, {name}", ours, "601 x 601 float64", base)


def two_threads(shape, order):
    image = rng.random(shape)

    def with_threads(count):
        zw.set_num_threads(count)
        zw.zernike_moments(image, order)

    two, one = seconds(partial(with_threads, 2), partial(with_threads, 1))
    return faster(f"{' x '.join(map(str, shape))}, order {order}, two threads", two, "one", one)


def run():
    yield from beside_cp_measure(512, 100, (800, 150))
    call = partial(zw.zernike_moments, rng.random((512, 512)), 100)
    yield memory("512 x 512, order 100, extra memory", peak_megabytes(call), 100)
    yield from beside_prysm((256, 256), 20, (20, 5))
    yield from beside_cp_measure(64, 8, (10, None))
    yield from beside_prysm((1000, 64, 64), 20, (4, 4))
    yield from beside_prysm((500, 63, 63), 30, (None, None))
    yield from beside_prysm((1000, 48, 48), 12, (None, None))
    yield from legendre((512, 512), 100, 2.5)
    yield from legendre((1201, 1999), 45)
    for shape, order in [((64, 64), 8), ((256, 256), 20), ((512, 512), 100), ((1000, 64, 64), 20)]:
        yield reconstruction(shape, order)
    yield errors(512, 100)
    yield from awkward_inputs()
    yield two_threads((2048, 2048), 100)
    yield two_threads((1000, 64, 64), 20)
