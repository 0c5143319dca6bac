"""Axes in photographs

The baseline is SIFT pair voting with OpenCV, whose time grows with the number of keypoints.
`find_axes` works on at most the area of 208 x 208 pixels, so SIFT is also timed on a copy of that
area, the reduction included.
"""

from functools import partial

import cv2
import numpy as np
from PIL import Image
from skimage import data

import zwidgets as zw
from benchmarks.harness import costs, faster, memory, peak_megabytes, seconds
from benchmarks.sift_voting import reduced_sift_axes, sift_axes


def resized(photo, columns, rows):
    return np.asarray(Image.fromarray(photo).resize((columns, rows)))


def each(method, photos):
    for photo in photos:
        method(photo)


def beside_sift(work, photos, targets=(1, 1), budget=1.0):
    methods = zw.find_axes, sift_axes, reduced_sift_axes
    times = seconds(*(partial(each, method, photos) for method in methods), budget=budget)
    ours, full, reduced = (time / len(photos) for time in times)
    yield faster(f"find_axes, {work}", ours, "SIFT voting", full, targets[0])
    yield faster(f"find_axes, {work}", ours, "SIFT on a reduced copy", reduced, targets[1])


def run():
    cv2.setNumThreads(1)
    scenes = (
        data.astronaut(),
        data.chelsea(),
        data.coffee(),
        data.rocket(),
        data.stereo_motorcycle()[0],
    )
    photos = [resized(scene, 500, 400) for scene in scenes]
    yield from beside_sift("500 x 400 colour, mean of five", photos, targets=(2, 1), budget=4)

    # The astronaut below is rich in keypoints. SIFT is faster on a small, smooth picture.
    small = [resized(scene, 128, 96) for scene in scenes]
    yield from beside_sift("128 x 96 colour, mean of five", small, targets=(None, None))

    for columns, rows in (128, 96), (2000, 1200):
        photo = resized(scenes[0], columns, rows)
        yield from beside_sift(f"{columns} x {rows} colour", [photo])

    huge = resized(scenes[0], 6000, 4000)
    large, small = seconds(partial(zw.find_axes, huge), partial(zw.find_axes, photo))
    yield costs("find_axes, 6000 x 4000 colour", large, "a tenth of the pixels", small, limit=12)
    yield memory("find_axes, 6000 x 4000 colour", peak_megabytes(partial(zw.find_axes, huge)), 50)

    for photo in photos[0], huge:
        rows, columns = photo.shape[:2]
        snap = partial(zw.snap_axis, photo, zw.Disc((0.3 * rows, 0.45 * columns), 0.25 * rows))
        free, near, whole = seconds(snap, partial(snap, 1.5), partial(zw.find_axes, photo))
        yield faster(f"snap_axis, {columns} x {rows}", free, "find_axes", whole)
        yield faster(f"snap_axis near an angle, {columns} x {rows}", near, "find_axes", whole)
