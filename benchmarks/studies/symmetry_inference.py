"""How often the 95% interval covers the axis, and how often the test rejects at the 5% level."""

import argparse

import numpy as np
from scipy.ndimage import gaussian_filter

import zwidgets as zw
from benchmarks.studies.symmetric_pictures import blobs, degrees_apart, hole, mirrored

ANGLE = 0.6
INSCRIBED = {"disc": zw.Disc.inscribed((64, 64))}


def cases():
    """(name, picture, noise, the noise's blur in pixels, options, whether the axis is ANGLE)."""
    for noise in (0.05, 0.2, 0.5, 1.0):
        yield "Blobs", blobs(), noise, 0, {}, True
    for noise in (0.05, 0.2, 0.5, 1.0):
        yield "Blobs, disc given", blobs(), noise, 0, INSCRIBED, True
    for noise in (0.05, 0.2):
        yield "Half a pixel off", blobs(offset=0.5), noise, 0, {}, True
        yield "Half a pixel off, disc given", blobs(offset=0.5), noise, 0, INSCRIBED, True
    mask = hole((64, 64), INSCRIBED["disc"], 0.3, np.random.default_rng(3))
    yield "Blobs with a hole", blobs(), 0.1, 0, {"mask": mask}, True
    for name in ("astronaut", "camera"):
        picture = mirrored(zw.samples.load(name, 512), ANGLE, 64)
        for noise in (0.05, 0.2):
            yield f"Mirrored {name}", picture, noise, 0, {}, True
    for blur in (0.5, 0.7, 2):
        yield f"Noise blurred by {blur} px", blobs(), 0.1, blur, {}, True
    for extra in (0.1, 0.2):
        yield f"An odd blob of {extra}", blobs(extra=extra), 0.2, 0, {}, False
    yield "Camera, not mirrored", zw.samples.camera(64), 0.05, 0, {}, False


def shares(outcomes):
    """The share of runs with an answer, and the share of those answers that are true."""
    given = [outcome for outcome in outcomes if outcome is not None]
    true = f"{np.mean(given):.1%}" if len(given) >= 50 else "-"
    return f"{len(given) / len(outcomes):.0%} | {true}" if outcomes else "- | -"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    rng = np.random.default_rng(arguments.seed)
    print("| Picture | Noise | Interval given | Covers | p-value given | Rejects |")
    print("|---|---|---|---|---|---|")
    for name, picture, level, blur, options, has_axis in cases():
        covers, rejects = [], []
        for _ in range(arguments.runs):
            noise = gaussian_filter(rng.normal(size=picture.shape), blur, mode="wrap")
            image = picture + noise * (level / noise.std() if blur else level)
            p_value = zw.symmetry_test(image, **options).p_value
            rejects.append(None if p_value is None else p_value < 0.05)
            if has_axis:
                axis = zw.symmetry_axis(image, **options)
                reach = axis.interval and np.degrees(axis.interval[1] - axis.angle)
                covers.append(reach and degrees_apart(axis.angle, ANGLE) <= reach)
        print(f"| {name} | {level} | {shares(covers)} | {shares(rejects)} |", flush=True)


if __name__ == "__main__":
    main()
