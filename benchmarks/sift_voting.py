"""The usual way to find a mirror axis: match SIFT keypoints with mirrored ones and let pairs vote.

It follows the idea of Loy and Eklundh (2006), with OpenCV's SIFT and NumPy for the votes.
"""

import cv2
import numpy as np

import zwidgets as zw

_MATCHES = 3
_ANGLE_BINS = 90
_OFFSET_BINS = 100
_REDUCED_AREA = 208 * 208  # the largest area on which `find_axes` works


def sift_axes(photo, count=5):
    """Axes of a uint8 photograph, best first."""
    grey = _grey(photo)
    keypoints, descriptors = cv2.SIFT_create().detectAndCompute(grey, None)
    if len(keypoints) <= _MATCHES:
        return []
    # A mirrored patch's descriptor is a permutation, which saves a second pass of SIFT.
    mirrored = descriptors.reshape(-1, 4, 4, 8)[:, ::-1][..., -np.arange(8)].reshape(-1, 128)
    pairs = cv2.BFMatcher().knnMatch(descriptors, mirrored, k=_MATCHES)
    a, b, distance = np.array([(m.queryIdx, m.trainIdx, m.distance) for p in pairs for m in p]).T
    a, b = a.astype(int), b.astype(int)
    x, y, size, heading = np.array([(*k.pt, k.size, np.radians(k.angle)) for k in keypoints]).T

    middle = (np.array(grey.shape) - 1) / 2
    points = x - middle[1] + 1j * (y - middle[0])
    gaps, centres = points[b] - points[a], (points[a] + points[b]) / 2
    normals = np.angle(gaps) % np.pi
    weights = np.maximum(-np.cos(heading[a] + heading[b] - 2 * normals), 0) ** 4
    weights *= np.exp(-2 * np.abs(size[a] - size[b]) / (size[a] + size[b]) - (distance / 250) ** 2)
    weights *= np.abs(gaps) > size[a]

    # Every line appears twice on the full circle of normals, so the votes wrap round plainly.
    normals, centres = np.r_[normals, normals + np.pi], np.tile(centres, 2)
    gaps, weights = np.tile(np.abs(gaps), 2), np.tile(weights, 2)
    offsets = (centres * np.exp(-1j * normals)).real / np.hypot(*middle)
    turn = (normals / np.pi * _ANGLE_BINS).astype(int) % (2 * _ANGLE_BINS)
    shift = ((offsets + 1) / 2 * _OFFSET_BINS).astype(int)
    votes = np.zeros((2 * _ANGLE_BINS, _OFFSET_BINS + 1))
    np.add.at(votes, (turn, shift), weights)
    votes = cv2.GaussianBlur(np.pad(votes, ((5, 5), (0, 0)), "wrap"), (0, 0), 1)[5:-5]

    axes = []
    votes = votes[_ANGLE_BINS // 2 : 3 * _ANGLE_BINS // 2]
    for _ in range(count):
        i, j = np.unravel_index(votes.argmax(), votes.shape)
        near = (np.abs(turn - i - _ANGLE_BINS // 2) <= 2) & (np.abs(shift - j) <= 2) & (weights > 0)
        if not near.any():
            break
        centre = np.average(centres[near], weights=weights[near])
        normal = np.average(normals[near], weights=weights[near])
        radius = max(gaps[near].max() / 2, np.abs(centres[near] - centre).max())
        disc = zw.Disc((centre.imag + middle[0], centre.real + middle[1]), radius)
        axes.append(zw.Axis((np.pi / 2 - normal) % np.pi, disc, votes[i, j]))
        votes[max(i - 4, 0) : i + 5, max(j - 3, 0) : j + 4] = 0
    return axes


def reduced_sift_axes(photo, count=5):
    """The same on a copy as small as that of `find_axes`. A smaller photograph is not enlarged."""
    grey = _grey(photo)
    scale = np.sqrt(_REDUCED_AREA / grey.size)
    if scale >= 1:
        return sift_axes(grey, count)
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)

    def in_photo(disc):
        return zw.Disc(tuple((np.array(disc.center) + 0.5) / scale - 0.5), disc.radius / scale)

    return [
        zw.Axis(axis.angle, in_photo(axis.disc), axis.score) for axis in sift_axes(small, count)
    ]


def _grey(photo):
    return cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY) if photo.ndim == 3 else photo
