"""The polar transform and the other families

The baseline is a plain NumPy recurrence over the pixels of the disc, one function at a time.
"""

from functools import partial

import numpy as np
from skimage import measure

import zwidgets as zw
from benchmarks.harness import costs, faster, seconds

PLAIN = "NumPy recurrence"


def plain_radial(image, order, pseudo_zernike):
    """Pseudo-Zernike or Fourier-Mellin sums at pixel centres, by the Jacobi recurrence."""
    disc = zw.Disc.inscribed(image.shape)
    (x, y), inside = disc.coordinates(image.shape), disc.mask(image.shape)
    z = (x - 1j * y)[inside]
    t, turn = 2 * np.abs(z) - 1, z if pseudo_zernike else np.exp(1j * np.angle(z))
    weighted, moments = image[inside] / (np.pi * disc.radius**2) + 0j, {}
    for q in range(order + 1):
        first, b = (q, 2 * q + 1) if pseudo_zernike else (0, 1)
        parts = np.array([weighted.real, weighted.imag])
        before, now = 0.0, np.ones_like(t)
        for k, p in enumerate(range(first, order + 1), start=1):
            moments[p, q] = (p + 1) * complex(*(parts @ now))
            s = 2 * k + b
            scale = (s - 1) / (2 * k * (k + b) * (s - 2))
            back = 2 * (k - 1) * (k + b - 1) * s / (s - 1) * scale
            before, now = now, (scale * s * (s - 2) * t - scale * b * b) * now - back * before
        weighted = weighted * turn
    return moments


def plain_complex(image, order):
    disc = zw.Disc.inscribed(image.shape)
    (x, y), inside = disc.coordinates(image.shape), disc.mask(image.shape)
    powers = np.vander((x + 1j * y)[inside], order + 1, increasing=True)
    return (powers.T * image[inside]) @ powers.conj() / disc.radius**2


def run():
    for function, pseudo in (zw.pseudo_zernike_moments, True), (zw.fourier_mellin_moments, False):
        for size, order in (64, 10), (256, 50), (501, 30):
            image = zw.samples.camera(size)
            moments = function(image, order)
            np.testing.assert_allclose(moments[5, 2], plain_radial(image, 5, pseudo)[5, 2], 0.1)
            ours, plain = seconds(
                partial(function, image, order), partial(plain_radial, image, order, pseudo)
            )
            work = f"{function.__name__}, {size} x {size}, order {order}"
            yield faster(work, ours, PLAIN, plain, 50 if pseudo and size == 256 else None)
            if size == 256:
                forth, back, errors = seconds(
                    partial(function, image, order),
                    moments.reconstruct,
                    partial(moments.errors, image),
                )
                yield costs("its reconstruction", back, "the transform", forth)
                yield costs("its errors at every order", errors, "one reconstruction", back)

    image = zw.samples.camera(256)
    view = (np.tile(image, (3, 4)) * 65535).astype(np.uint16)[::2, 1::2]
    for work, pictures, order, disc in (
        ("256 x 256", image, 50, None),
        ("strided uint16, off centre", view, 25, zw.Disc((170.4, 260.9), 183.3)),
        ("500 pictures of 48 x 48", np.random.default_rng(0).random((500, 48, 48)), 12, None),
    ):
        transform = partial(zw.zernike_moments, pictures, order, disc=disc)
        polar, area = seconds(partial(transform, method="polar"), transform, budget=0.5)
        yield costs(f"Zernike, polar, {work}, order {order}", polar, "the area rule", area)

    for size, order in (32, 3), (256, 10), (1024, 10):
        image = zw.samples.camera(size)
        ours, theirs, complex_ours, complex_plain = seconds(
            partial(zw.geometric_moments, image, order, method="midpoint", origin=(0, 0)),
            partial(measure.moments, image, order),
            partial(zw.complex_moments, image, order),
            partial(plain_complex, image, order),
            budget=0.3,
        )
        work = f"{size} x {size}, order {order}"
        yield faster(f"geometric_moments, {work}", ours, "scikit-image", theirs)
        yield faster(f"complex_moments, {work}", complex_ours, "NumPy powers", complex_plain)

    small, large = (np.random.default_rng(0).random((side, side)) for side in (700, 2214))
    for function in zw.pseudo_zernike_moments, zw.geometric_moments, zw.complex_moments:
        times = seconds(partial(function, large, 20), partial(function, small, 20), budget=0.5)
        yield costs(
            f"{function.__name__}, ten times the pixels", times[0], "700 x 700", times[1], 12
        )
