"""Choosing the order, and the error theory

The curves for all orders are set beside one transform with its reconstruction.
"""

import itertools
from functools import partial

import numpy as np
from scipy import ndimage

import zwidgets as zw
from benchmarks.harness import Row, costs, duration, faster, seconds
from zwidgets import theory

SINGLE = "one transform and reconstruction"
TRANSFORMS = {"legendre": zw.legendre_moments, "zernike": zw.zernike_moments}


def scene(size):
    truth = zw.samples.camera(size)
    return truth, theory.add_gaussian_noise(truth, 0.1)


def rebuild(basis, image, order, **options):
    return TRANSFORMS[basis](image, order, **options).reconstruct()


def beside_one_transform(work, basis, image, order, limit=None, truth=None, **options):
    ours, single = seconds(
        partial(zw.select_order, image, basis=basis, max_order=order, truth=truth, **options),
        partial(rebuild, basis, image, order, **options),
        budget=0.5,
    )
    return costs(f"select_order, {basis}, {work}, to order {order}", ours, SINGLE, single, limit)


def with_default_range(work, basis, image, limit=None, **options):
    choose = partial(zw.select_order, image, basis=basis, **options)
    once = partial(rebuild, basis, image, choose().moments.order, **options)
    ours, single = seconds(choose, once, budget=1)
    return costs(f"select_order, {basis}, {work}, default range", ours, SINGLE, single, limit)


def one_transform_per_order(image, order):
    return [np.sum((rebuild("legendre", image, n) - image) ** 2) for n in range(order + 1)]


def run():
    truth, noisy = scene(256)
    colour = (zw.samples.astronaut(201, color=True)[:, :150] * 255).astype(np.uint8)
    for basis, limit in ("legendre", 10), ("zernike", 25):
        yield beside_one_transform("256 x 256", basis, noisy, 100, limit)
        yield beside_one_transform("256 x 256 with truth", basis, noisy, 100, truth=truth)
        yield beside_one_transform("21 x 21", basis, scene(21)[1], 20)
        yield beside_one_transform("201 x 150 uint8 colour", basis, colour, 60, channel_axis=-1)
        small, large = (np.tile(noisy, (7, 7))[:side, :side].copy() for side in (500, 1581))
        times = seconds(
            *(partial(zw.select_order, g, basis=basis, max_order=100) for g in (large, small))
        )
        yield costs(
            f"select_order, {basis}, ten times the pixels", times[0], "500 x 500", times[1], 12
        )
        yield with_default_range("512 x 512", basis, scene(512)[1], limit=4)
        yield with_default_range("201 x 150 uint8 colour", basis, colour, channel_axis=-1)
        yield with_default_range("256 x 256, enlarged twice", basis, ndimage.zoom(scene(128)[1], 2))

    steps = itertools.count()

    def new_disc():
        return zw.Disc((127.3 + next(steps) * 1e-6, 128.1), 126.4)

    ours, single = seconds(
        lambda: zw.select_order(noisy, basis="zernike", max_order=100, disc=new_disc()),
        lambda: rebuild("zernike", noisy, 100, disc=new_disc()),
    )
    yield costs("select_order, zernike, 256 x 256, a new disc each call", ours, SINGLE, single, 25)

    for size, order in (21, 20), (256, 100):
        truth, noisy = scene(size)
        simulated, exact, loop = seconds(
            partial(theory.simulate, truth, 0.1, runs=20),
            partial(theory.expected_error, truth, 0.1),
            partial(one_transform_per_order, noisy, order),
            budget=0.5,
        )
        work = f"{size} x {size}, to order {order}"
        yield faster(f"simulate, per run, {work}", simulated / 20, "a transform per order", loop)
        yield faster(f"expected_error, {work}", exact, "20 simulated runs", simulated)
        moments = zw.legendre_moments(noisy, order)
        bound, law, single = seconds(
            partial(theory.error_bound, truth, 0.1),
            partial(theory.smoothness, moments, noise=0.1),
            partial(rebuild, "legendre", noisy, order),
            budget=0.3,
        )
        yield costs(f"error_bound, {work}", bound, SINGLE, single)
        yield costs(f"smoothness with noise, {work}", law, SINGLE, single)
    (formula,) = seconds(partial(theory.optimal_order, 1, 1, a=1, pixel_area=1e-4), budget=0.1)
    yield Row("optimal_order", duration(formula))

    image, generator = scene(512)[0], np.random.default_rng(0)
    for name, amount, peer, theirs in (
        ("add_gaussian_noise", 0.1, "NumPy", lambda: image + generator.normal(0, 0.1, image.shape)),
        ("add_poisson_noise", 50, "NumPy", lambda: generator.poisson(image * 50) / 50),
        ("blur", 2, "SciPy", lambda: ndimage.gaussian_filter(image, 2)),
    ):
        ours, other = seconds(partial(getattr(theory, name), image, amount), theirs, budget=0.3)
        yield faster(f"{name}, 512 x 512", ours, peer, other)
