"""Axes in photographs

The baseline is SIFT pair voting with OpenCV, whose time grows with the number of keypoints.
"""

from functools import partial

import cv2
import numpy as np
from PIL import Image
from skimage import data

import zwidgets as zw
from benchmarks.harness import costs, faster, memory, peak_megabytes, seconds
from benchmarks.sift_voting import sift_axes

SIFT = "SIFT voting"


def resized(photo, columns, rows):
    return np.asarray(Image.fromarray(photo).resize((columns, rows)))


def each(method, photos):
    for photo in photos:
        method(photo)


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
    times = seconds(partial(each, zw.find_axes, photos), partial(each, sift_axes, photos), budget=4)
    ours, theirs = (time / len(photos) for time in times)
    yield faster("find_axes, 500 x 400 colour, mean of five", ours, SIFT, theirs, target=2)

    for columns, rows in (128, 96), (2000, 1200):
        photo = resized(scenes[0], columns, rows)
        ours, theirs = seconds(partial(zw.find_axes, photo), partial(sift_axes, photo))
        yield faster(f"find_axes, {columns} x {rows} colour", ours, SIFT, theirs)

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
