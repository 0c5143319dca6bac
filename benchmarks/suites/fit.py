"""Fits"""

from functools import partial

import numpy as np
from prysm.polynomials import lstsq
from scipy import linalg, ndimage

import zwidgets as zw
from benchmarks.harness import Row, costs, duration, faster, memory, peak_megabytes, seconds
from benchmarks.suites.moments import prysm_basis
from zwidgets.solver.least_squares import _resolves


def dense_ridge(basis, pixels):
    gram = linalg.blas.dsyrk(1.0, basis.T, trans=1)
    gram[np.diag_indices(len(gram))] += 1.0
    factor = linalg.cho_factor(gram, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, basis @ pixels, check_finite=False)


def beside_dense():
    clean = zw.samples.camera(100)
    noisy = clean + np.random.default_rng(0).normal(0, 0.1, clean.shape)
    inside, basis = prysm_basis(100, 100)
    cases = {
        "Graded(1e-5)": (clean, zw.Graded(1e-5), 20),
        "Ridge(1)": (clean, zw.Ridge(1), 20),
        "automatic penalty, clean": (clean, zw.Graded(), 5),
        "automatic penalty, noisy": (noisy, zw.Graded(), 5),
        'Ridge("rule")': (noisy, zw.Ridge("rule"), 5),
        'Ridge("cv")': (noisy, zw.Ridge("cv"), 5),
    }
    fits = [partial(zw.fit, image, 100, penalty=penalty) for image, penalty, _ in cases.values()]
    dense, *times = seconds(partial(dense_ridge, basis, clean[inside]), *fits)
    for (name, (*_, target)), time in zip(cases.items(), times, strict=True):
        yield faster(f"100 x 100, order 100, {name}", time, "dense normal equations", dense, target)


def beside_prysm():
    image = zw.samples.astronaut(128)
    inside, basis = prysm_basis(128, 30)
    modes = np.zeros((len(basis), *image.shape))
    modes[:, inside] = basis

    def ours():
        _resolves.cache_clear()
        zw.fit(image, 30, penalty=None)

    time, theirs, dense = seconds(
        ours,
        partial(lstsq, modes, np.where(inside, image, np.nan)),
        partial(dense_ridge, basis, image[inside]),
    )
    work = "128 x 128, order 30, penalty=None"
    yield faster(work, time, "prysm lstsq", theirs, 30)
    yield faster(work, time, "dense normal equations", dense, 5)


def wavefronts():
    terms = np.random.default_rng(0).normal(0, 0.1, 66)
    drawn = zw.ZernikeMoments.from_coefficients(terms, obscuration=0.3)
    measured = zw.theory.add_gaussian_noise(
        np.where(drawn.support, drawn.reconstruct(), np.nan), 0.01
    )
    work = "256 x 256, order 10, annular pupil found and fitted"
    yield Row(work, duration(*seconds(partial(zw.fit, measured, 10))))
    photo = np.uint8(255 * zw.samples.butterfly(316, color=True)).repeat(10, 0).repeat(10, 1)
    peak = peak_megabytes(partial(zw.fit, photo, 10, channel_axis=-1))
    yield memory("3160 x 3160, order 10, colour, extra memory", peak, 550)


def beside_moments(work, call, image, order, limit=None):
    time, base = seconds(call, partial(zw.zernike_moments, image, order), budget=0.3)
    size = " x ".join(map(str, image.shape))
    return costs(f"{size}, order {order}, {work}", time, "its moments", base, limit)


def holes():
    image, disc = zw.samples.butterfly(512), zw.Disc.inscribed((512, 512))
    mirror = zw.Mirror(axis=np.pi / 2)
    for work, center, symmetry in [
        ("round hole beside a given axis", (200, 150), mirror),
        ("round hole on a given axis", (200, 256), mirror),
        ("round hole, no symmetry", (200, 150), None),
    ]:
        mask = ~zw.Disc(center, 50).mask(image.shape)
        call = partial(zw.fit, image, 100, disc=disc, mask=mask, symmetry=symmetry)
        yield beside_moments(work, call, image, 100, 250)

    image, intact = zw.samples.damaged_butterfly(512), zw.samples.damage_mask(512)
    filling = partial(zw.fit, image, 100, mask=intact, symmetry=zw.Mirror())
    yield beside_moments("hole and symmetry", filling, image, 100, 700)
    work = "512 x 512, order 100, hole and symmetry, extra memory"
    yield memory(work, peak_megabytes(filling), 300)


def blurs(grey):
    binomial = np.outer(*[[1, 4, 6, 4, 1]] * 2)
    yield beside_moments("blurred", partial(zw.fit, grey, 33, psf=binomial), grey, 33, 200)
    y, x = np.mgrid[-12:13, -12:13]
    for work, psf in {
        "motion over 15 pixels": 1.0 * (np.abs(2 * y - x) <= 1)[8:-8, 5:-5],
        "Gaussian blur of 25 x 25": np.exp(-(x**2 + y**2) / 32),
    }.items():
        image = zw.theory.add_gaussian_noise(ndimage.convolve(grey, psf / psf.sum()), 0.01)
        yield beside_moments(work, partial(zw.fit, image, 33, psf=psf), grey, 33)


def run():
    yield from beside_dense()
    yield from beside_prysm()
    yield from wavefronts()
    yield from holes()
    colour = zw.samples.coffee(color=True)[:, :457]
    grey = colour.mean(axis=2)
    for work, call in {
        "grey": partial(zw.fit, grey, 33),
        "colour": partial(zw.fit, colour, 33, channel_axis=-1),
        "off-centre, cut by the edge": partial(zw.fit, grey, 33, disc=zw.Disc((170.3, 250.6), 200)),
        "penalty_path": partial(zw.penalty_path, zw.fit(grey, 33)),
    }.items():
        yield beside_moments(work, call, grey, 33)
    yield from blurs(grey)
