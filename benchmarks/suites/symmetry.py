"""Symmetry: the axis, its test, rotational symmetry and matching.

Polar registration is scikit-image's. The faster baseline is OpenCV's `warpPolar` with an FFT along
the angle alone. Both assume a centred object of known size, so they find no object, shift or scale,
and pass over no damage. The faster one therefore stands beside our call with a given disc too.
"""

from functools import partial

import cv2
import numpy as np
from scipy import fft
from scipy.ndimage import rotate
from skimage.filters import threshold_otsu
from skimage.measure import label, regionprops
from skimage.registration import phase_cross_correlation
from skimage.transform import warp_polar

import zwidgets as zw
from benchmarks.harness import Row, costs, faster, peak_megabytes, seconds

BUDGET = 0.3
ANGLES = 360
AXIS_TARGETS, MATCH_TARGETS = {64: 2, 256: 3}, {64: 2, 256: 2}


def butterfly(size):
    return zw.samples.butterfly(size, angle=1.0) + np.random.default_rng(0).normal(
        0, 0.02, (size,) * 2
    )


def turn_and_flip(image):
    """The axis to the nearest degree, the obvious way."""
    turned = (rotate(image, -degrees, reshape=False, order=1) for degrees in range(180))
    return np.argmin([np.sum((picture - picture[::-1]) ** 2) for picture in turned])


def register_polar(a, b):
    """The turn between two centred pictures, by scikit-image."""
    radius = min(a.shape) // 2
    polar = [warp_polar(image, radius=radius) for image in (a, b)]
    return phase_cross_correlation(*polar, upsample_factor=10, normalization=None)


def register_both_hands(a, b):
    """Register `b` and its mirror image with `a`, and keep the one with the lower error."""
    radius = min(a.shape) // 2
    fixed, moving = (warp_polar(image, radius=radius) for image in (a, b))
    # Mirroring a picture reverses its angles, so one polar transform serves both hands.
    fits = (
        phase_cross_correlation(fixed, hand, upsample_factor=10, normalization=None)
        for hand in (moving, moving[::-1])
    )
    return min(fits, key=lambda fit: fit[1])


def ring_spectra(image):
    """(angular frequencies, rings) about the middle, each ring weighted by the root of its area."""
    radius, center = min(image.shape) // 2, (np.array(image.shape[::-1]) - 1) / 2
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    polar = cv2.warpPolar(image.astype(np.float32), (radius, ANGLES), center, radius, flags)
    return fft.rfft(polar, axis=0) * np.sqrt(np.arange(radius, dtype=np.float32))


def peak(products):
    """(height, angle) of the correlation's peak, by a parabola through three samples."""
    curve = fft.irfft(products.sum(axis=1))
    at = int(curve.argmax())
    before, top, after = curve[at - 1], curve[at], curve[at + 1 - ANGLES]
    return top, (at + (before - after) / (2 * (before + after - 2 * top))) * 2 * np.pi / ANGLES


def ring_axis(image):
    return -peak(ring_spectra(image) ** 2)[1] / 2 % np.pi


def ring_match(a, b):
    fixed, moving = ring_spectra(a), ring_spectra(b)
    return max(peak(fixed * hand) for hand in (moving.conj(), moving))


def largest_region(image):
    regions = regionprops(label(image > threshold_otsu(image)))
    return max(regions, key=lambda region: region.area).centroid


def given_disc(name, image, disc, **options):
    times = seconds(
        lambda: zw.symmetry_axis(image, disc=disc, **options),
        lambda: zw.zernike_moments(image, 20, disc=disc, **options),
        budget=BUDGET,
    )
    return costs(f"`symmetry_axis`, given disc, {name}", times[0], "its moments", times[1], 3)


def matches(image, name, target):
    size, disc, turned = len(image), zw.Disc.inscribed(image.shape), np.rot90(image).copy()
    letter = zw.samples.letter("F", size, angle=0.3)
    smaller = zw.samples.letter("F", size * 7 // 8, angle=2.3)[::-1]
    moved = np.pad(smaller, [(1, size // 8 - 1), (size // 8, 0)])
    for work, pair in {
        "": (image, turned),
        ", mirrored, resized and moved": (letter, moved),
    }.items():
        calls = partial(zw.match, *pair), partial(register_both_hands, *pair)
        ours, theirs = seconds(*calls, budget=BUDGET)
        yield faster(
            f"`match`{work}, {name}", ours, "polar registration, both hands", theirs, target
        )
    for work, discs in {"": {}, ", centred discs": {"disc_a": disc, "disc_b": disc}}.items():
        calls = partial(zw.match, image, turned, **discs), partial(ring_match, image, turned)
        ours, theirs = seconds(*calls, budget=BUDGET)
        yield faster(f"`match`{work}, {name}", ours, "warpPolar and an FFT", theirs)


def defaults(size):
    image = butterfly(size)
    mask = zw.samples.damage_mask(size, angle=1.0)
    torn = zw.samples.damaged_butterfly(size, angle=1.0, color=True)
    name = f"{size} x {size}"
    axis = partial(zw.symmetry_axis, image)
    disc = zw.Disc.inscribed(image.shape)
    peers = {
        "polar registration": (partial(register_polar, image, image[::-1]), AXIS_TARGETS.get(size)),
        "warpPolar and an FFT": (partial(ring_axis, image), None),
    }
    if size <= 256:
        peers["turning by each degree"] = partial(turn_and_flip, image), None
    for peer, (call, target) in peers.items():
        ours, theirs = seconds(axis, call, budget=BUDGET)
        yield faster(f"`symmetry_axis`, defaults, {name}", ours, peer, theirs, target)
    ours, theirs = seconds(partial(axis, disc=disc), partial(ring_axis, image), budget=BUDGET)
    yield faster(f"`symmetry_axis`, centred disc, {name}", ours, "warpPolar and an FFT", theirs)
    for work, call in {
        "With its interval and asymmetry": lambda: repr(zw.symmetry_axis(image)),
        "With a hole": lambda: zw.symmetry_axis(image, mask=mask),
        "With a hole and a given disc": lambda: zw.symmetry_axis(image, mask=mask, disc=disc),
        "Torn, in colour": lambda: zw.symmetry_axis(torn, channel_axis=-1),
        "`symmetry_test`": lambda: zw.symmetry_test(image),
        "`rotational_symmetry`": lambda: zw.rotational_symmetry(image),
    }.items():
        ours, plain = seconds(call, axis, budget=BUDGET)
        yield costs(f"{work}, {name}", ours, "`symmetry_axis`", plain)
    yield from matches(image, name, MATCH_TARGETS.get(size))
    times = seconds(lambda: zw.Disc.around(image), lambda: largest_region(image), budget=BUDGET)
    yield faster(f"`Disc.around`, {name}", times[0], "Otsu and regionprops", times[1])


def harder_pictures(size):
    """Here zwidgets does more to find the object or the axis. The peer's work stays the same."""
    pictures = {
        "a torn object": zw.samples.damaged_butterfly(size, angle=1.0),
        "uneven light": butterfly(size) + np.linspace(0, 0.3, size),
        "a photograph": zw.samples.astronaut(size),
    }
    for kind, image in pictures.items():
        turned, name = np.rot90(image).copy(), f"{kind}, {size} x {size}"
        calls = partial(zw.symmetry_axis, image), partial(register_polar, image, image[::-1])
        ours, theirs = seconds(*calls, budget=BUDGET)
        yield faster(f"`symmetry_axis`, {name}", ours, "polar registration", theirs)
        calls = partial(zw.match, image, turned), partial(register_both_hands, image, turned)
        ours, theirs = seconds(*calls, budget=BUDGET)
        yield faster(f"`match`, {name}", ours, "polar registration, both hands", theirs)


def run():
    cv2.setNumThreads(1)
    for size in (64, 128, 256, 380, 512, 2048):
        image = np.random.default_rng(size).random((size, size))
        yield given_disc(f"{size} x {size}", image, zw.Disc.inscribed(image.shape))
    photograph = (255 * zw.samples.astronaut(color=True)).astype(np.uint8)[:451, :397]
    disc = zw.Disc((210.3, 190.8), 150.5)
    yield given_disc("off-centre, uint8", photograph[..., 1], disc)
    yield given_disc("off-centre, colour", photograph, disc, channel_axis=-1)
    for size in (64, 256, 1024):
        yield from defaults(size)
        yield from harder_pictures(size)
    large = np.kron(zw.samples.butterfly(500), np.ones((8, 8))).astype(np.float32)
    mask = np.kron(zw.samples.damage_mask(500), np.ones((8, 8), dtype=bool))
    megabytes = peak_megabytes(lambda: zw.symmetry_test(large, mask=mask))
    yield Row(
        "`symmetry_test` with a hole, 4000 x 4000", f"{megabytes:.0f} MB", "the picture: 64 MB"
    )
