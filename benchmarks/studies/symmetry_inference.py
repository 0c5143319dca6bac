"""How often the 95% interval covers the axis, and how often the test rejects at the 5% level."""

import argparse
from functools import cache

import numpy as np
from PIL.Image import Resampling

import zwidgets as zw
from benchmarks.studies.camera_noise import blurred, demosaiced, jpeg, resized
from benchmarks.studies.symmetric_pictures import blobs, degrees_apart, hole, mirrored, silhouette

ANGLE = 0.6
INSCRIBED = {"disc": zw.Disc.inscribed((64, 64))}
DRAWINGS, PHOTOGRAPHS = ("butterfly", "leaf"), ("astronaut", "cat", "coffee", "retina")
SIZES, ANGLES, LEVELS = (64, 100, 160, 256), (0.3, 1.0, np.pi / 2, 2.3), (0.005, 0.015, 0.04, 0.08)


def with_noise(picture, level, blur=0, angle=ANGLE):
    """A function of a generator that gives (a noisy picture, its axis)."""

    def draw(rng):
        noise = blurred(rng.normal(size=picture.shape), blur)
        return picture + noise * (level / noise.std() if blur else level), angle

    return draw


@cache
def subject(name, size, angle):
    """A symmetric colour picture, with values from 0.2 to 0.8."""
    if name in PHOTOGRAPHS:
        return 0.2 + 0.6 * mirrored(zw.samples.load(name, 2 * size, color=True), angle, size)
    return 0.2 + 0.6 * getattr(zw.samples, name)(size, angle=angle, color=True)


def processed(names, color, process, sizes=SIZES, levels=LEVELS):
    """As `with_noise`, but each run has its own subject, size, angle and level of noise."""

    def draw(rng):
        name, size, angle, level = (rng.choice(each) for each in (names, sizes, ANGLES, levels))
        picture = subject(name, int(size), float(angle))
        picture = picture if color else picture.mean(axis=-1)
        return process(picture + rng.normal(0, level, picture.shape), rng), angle

    return draw


def saved_at(*qualities):
    return lambda picture, rng: jpeg(picture, int(rng.choice(qualities)))


def white_cases():
    """(name, noise, a function as from `with_noise`, options, whether the picture has an axis)."""
    for noise in (0.05, 0.2, 0.5, 1.0):
        yield "Blobs", noise, with_noise(blobs(), noise), {}, True
    for noise in (0.05, 0.2, 0.5, 1.0):
        yield "Blobs, disc given", noise, with_noise(blobs(), noise), INSCRIBED, True
    for noise in (0.05, 0.2):
        draw = with_noise(blobs(offset=0.5), noise)
        yield "Half a pixel off", noise, draw, {}, True
        yield "Half a pixel off, disc given", noise, draw, INSCRIBED, True
    mask = hole((64, 64), INSCRIBED["disc"], 0.3, np.random.default_rng(3))
    yield "Blobs with a hole", 0.1, with_noise(blobs(), 0.1), {"mask": mask}, True
    for name in ("astronaut", "camera"):
        picture = mirrored(zw.samples.load(name, 512), ANGLE, 64)
        for noise in (0.05, 0.2):
            yield f"Mirrored {name}", noise, with_noise(picture, noise), {}, True
    for extra in (0.1, 0.2):
        yield f"An odd blob of {extra}", 0.2, with_noise(blobs(extra=extra), 0.2), {}, False
    yield "Camera, not mirrored", 0.05, with_noise(zw.samples.camera(64), 0.05), {}, False


def correlated_cases():
    everything, good = DRAWINGS + PHOTOGRAPHS, saved_at(80, 85, 90, 95)
    for kind, names in ("Drawings", DRAWINGS), ("Mirrored photographs", PHOTOGRAPHS):
        for tone, color in ("grey", False), ("colour", True):
            yield f"{kind}, {tone}", "JPEG 80 to 95", processed(names, color, good), {}, True
    for tone, color in ("grey", False), ("colour", True):
        draw = processed(everything, color, saved_at(30, 45, 60, 75))
        yield f"Both, {tone}", "JPEG 30 to 75", draw, {}, True
    for noise, color, process, sizes in (
        ("demosaiced", True, lambda picture, _: demosaiced(picture), SIZES),
        ("enlarged twice", False, lambda picture, _: resized(picture, 2), SIZES[:2]),
        ("reduced to 60%", False, lambda picture, _: resized(picture, 0.6), SIZES[2:]),
    ):
        tone = "colour" if color else "grey"
        yield f"Both, {tone}", noise, processed(everything, color, process, sizes), {}, True
    for blur in (0.5, 0.7, 2):
        yield "Blobs", f"0.1, blurred by {blur} px", with_noise(blobs(), 0.1, blur), {}, True
    torn = processed(["damaged_butterfly"], True, good)
    yield "Torn butterfly, colour", "JPEG 80 to 95", torn, {}, False
    yield (
        "An odd blob of 0.2",
        "0.1, blurred by 0.7 px",
        with_noise(blobs(extra=0.2), 0.1, 0.7),
        {},
        False,
    )


def smooth_noise(width, white=0.0, stain=0.0):
    """A process: noise of 0.02 blurred by `width`, white noise, and a stain off the axis."""

    def process(picture, rng):
        size = len(picture)
        noise = blurred(rng.normal(size=(size + 64, size + 64)), width)[32:-32, 32:-32]
        picture = picture + noise * (0.02 / noise.std()) + rng.normal(0, white, picture.shape)
        top, left = size * 60 // 100, size * 58 // 100
        picture[top : top + size // 10, left : left + size // 10] += stain
        return picture

    return process


def enlarged(factor, extra=0.0):
    """As `with_noise`, for a silhouette without noise, by a rule that each run draws."""

    def draw(rng):
        angle = rng.uniform(0, np.pi)
        picture = silhouette(rng.choice(SIZES[:2]), angle, rng.uniform(-0.5, 0.5), extra)
        rule = Resampling[rng.choice(["NEAREST", "BILINEAR", "BICUBIC", "LANCZOS"])]
        return resized(picture, factor, rule), angle

    return draw


def hidden_cases():
    def both(process):
        return processed(DRAWINGS + PHOTOGRAPHS, False, process, levels=(0.0,))

    for width in 3, 5, 8:
        yield "Both, grey", f"blurred by {width} px", both(smooth_noise(width)), {}, True
    yield "Both, grey", "blurred by 3 px, and white", both(smooth_noise(3, 0.02)), {}, True
    draw = processed(DRAWINGS + PHOTOGRAPHS, False, saved_at(10, 15, 20))
    yield "Both, grey", "JPEG 10 to 20", draw, {}, True
    for factor in 2, 4:
        yield "Silhouette", f"none, enlarged {factor} times", enlarged(factor), {}, True
    yield "Both, with a stain of 0.3", "blurred by 3 px", both(smooth_noise(3, 0, 0.3)), {}, False
    yield "Silhouette, a wing 10% larger", "none, enlarged 2 times", enlarged(2, 0.1), {}, False


CASES = {"white": white_cases, "correlated": correlated_cases, "hidden": hidden_cases}


def shares(outcomes):
    """The share of runs with an answer, and the share of those answers that are true."""
    given = [outcome for outcome in outcomes if outcome is not None]
    true = f"{np.mean(given):.1%}" if len(given) >= 50 else "-"
    return f"{len(given) / len(outcomes):.0%} | {true}" if outcomes else "- | -"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("noise", choices=CASES, nargs="?", default="white")
    parser.add_argument("--runs", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    print("| Picture | Noise | Interval given | Covers | p-value given | Rejects |")
    print("|---|---|---|---|---|---|")
    for name, level, draw, options, has_axis in CASES[arguments.noise]():
        covers, rejects = [], []
        for _ in range(arguments.runs):
            image, angle = draw(rng)
            options = options | {"channel_axis": -1 if image.ndim == 3 else None}
            p_value = zw.symmetry_test(image, **options).p_value
            rejects.append(None if p_value is None else p_value < 0.05)
            if has_axis:
                axis = zw.symmetry_axis(image, **options)
                reach = axis.interval and np.degrees(axis.interval[1] - axis.angle)
                covers.append(reach and degrees_apart(axis.angle, angle) <= reach)
        print(f"| {name} | {level} | {shares(covers)} | {shares(rejects)} |", flush=True)


if __name__ == "__main__":
    main()
