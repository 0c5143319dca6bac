"""Drawn fields of cells for the benchmarks."""

import numpy as np


def field(across, pitch=36, seed=0):
    """Labels of across x across lobed cells about 0.85 `pitch` wide, and an intensity picture."""
    random = np.random.default_rng(seed)
    labels = np.zeros((across * pitch,) * 2, np.int32)
    y, x = np.mgrid[:pitch, :pitch] - (pitch - 1) / 2
    radius, angle = np.hypot(x, y) / pitch, np.arctan2(y, x)
    shapes = []
    for _ in range(97):
        lobes = sum(
            random.uniform(0, 0.03) * np.cos(k * angle + random.uniform(0, 7)) for k in (2, 3, 4)
        )
        shapes.append(radius < 0.415 + lobes)
    for index in range(across * across):
        top, left = (pitch * part for part in divmod(index, across))
        labels[top : top + pitch, left : left + pitch] = shapes[index % 97] * (index + 1)
    return labels, random.random(labels.shape)
