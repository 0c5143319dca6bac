"""Accuracy of the moments and fits: `python -m benchmarks.studies.accuracy`."""

import numpy as np
from skimage import data, transform

import zwidgets as zw
from tests import naive


def camera(size):
    return transform.resize_local_mean(data.camera(), (size, size))


def decibels(found, expected):
    inside = zw.Disc.inscribed(expected.shape).mask(expected.shape)
    return -10 * np.log10(np.mean((found - expected)[inside] ** 2))


def against_direct_sums():
    print("| Moments | Order | Relative error |\n|---|---|---|")
    rng = np.random.default_rng(0)
    for method, size, order, sampled in [
        ("midpoint", 128, 100, 400),
        ("midpoint", 128, 300, 400),
        ("midpoint", 128, 500, 400),
        ("area", 40, 40, 60),
        ("area", 100, 100, 20),
    ]:
        image, disc = (
            rng.normal(size=(size, size)),
            zw.Disc((size / 2 - 0.8, size / 2 + 0.3), size / 2 - 1),
        )
        values = zw.zernike_moments(image, order, disc=disc, method=method).values
        chosen = rng.choice(len(values), sampled, replace=False)
        direct = naive.area_moments if method == "area" else naive.midpoint_moments
        expected = direct(image, disc, np.array(naive.zernike_indices(order))[chosen])
        error = np.linalg.norm(values[chosen] - expected) / np.linalg.norm(expected)
        print(f"| {method}, {size} x {size} | {order} | {error:.0e} |")


def by_order():
    image, orders = camera(100), (20, 40, 60, 100)
    print(f"\n| Order | {' | '.join(map(str, orders))} |\n|---|{'---|' * len(orders)}")
    for name, estimate in {
        "midpoint": lambda order: zw.zernike_moments(image, order, method="midpoint"),
        "area (default)": lambda order: zw.zernike_moments(image, order),
        '`fit`, `Ridge("rule")`': lambda order: zw.fit(image, order, penalty=zw.Ridge("rule")),
        "`fit`, default": lambda order: zw.fit(image, order),
    }.items():
        cells = (f"{decibels(estimate(order).reconstruct(), image):.1f}" for order in orders)
        print(f"| {name} | {' | '.join(cells)} |")


def by_noise():
    image, finer = camera(100), camera(200)
    print("\n| Noise | At the pixels | On a grid twice as fine |\n|---|---|---|")
    for sigma in 0, 0.05, 0.1, 0.2:
        fitted = zw.fit(zw.theory.add_gaussian_noise(image, sigma), 100)
        at, between = (decibels(fitted.reconstruct(x.shape), x) for x in (image, finer))
        print(f"| {sigma} | {at:.1f} | {between:.1f} |")


if __name__ == "__main__":
    against_direct_sums()
    by_order()
    by_noise()
