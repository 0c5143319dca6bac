"""The drawn samples' artwork. Symmetric figures are painted in |x|, which makes them exact."""

import numpy as np

from zwidgets.checks import Floats
from zwidgets.samples.paint import Canvas, Colour, grain, oval, stroke

_CREAM = (1.0, 0.97, 0.88)
_UMBER = (0.34, 0.2, 0.14)


def butterfly(canvas: Canvas) -> None:
    x, y = np.abs(canvas.x), canvas.y
    # Each wing's reach from the thorax, by direction in degrees.
    hind = {-92: 0, -80: 0.5, -66: 0.72, -50: 0.76, -32: 0.7, -14: 0.6, 2: 0.5, 16: 0}
    fore = {-16: 0, -5: 0.6, 8: 0.7, 22: 0.81, 35: 0.95, 44: 0.93, 53: 0.6, 62: 0}
    _wing(canvas, x, y - 0.02, hind, (0.98, 0.68, 0.16), eye=(0.3, -0.33))
    _wing(canvas, x, y - 0.04, fore, (0.96, 0.5, 0.1), eye=(0.47, 0.3))
    feeler = stroke(x, y, (0.01, 0.28), (0.04, 0.43), (0.09, 0.56), (0.16, 0.66)) - 0.005
    club = np.hypot(x - 0.16, y - 0.66) - 0.016
    canvas.paint(canvas.inside(np.minimum(feeler, club)), (0.8, 0.7, 0.55))
    rounded = 1 - 90 * np.minimum(x, 0.07) ** 2
    rings = 0.85 + 0.15 * np.sin(95 * y)
    canvas.paint(canvas.inside(oval(x, y + 0.2, 0.045, 0.27)), (0.66, 0.5, 0.33), rounded * rings)
    canvas.paint(canvas.inside(oval(x, y - 0.09, 0.062, 0.15)), (0.55, 0.4, 0.27), rounded)
    canvas.paint(canvas.inside(oval(x, y - 0.26, 0.048, 0.046)), (0.62, 0.48, 0.33), rounded)


def _wing(
    canvas: Canvas,
    x: Floats,
    y: Floats,
    outline: dict[int, float],
    colour: Colour,
    eye: tuple[float, float],
) -> None:
    radius, direction = np.hypot(x, y), np.degrees(np.arctan2(y, x))
    degrees = np.arange(-120, 120, 0.25)
    window = np.hanning(49)
    reaches = np.interp(degrees, list(outline), list(outline.values()))
    reaches = np.convolve(reaches, window / window.sum(), "same")
    reach = np.interp(direction, degrees, reaches)
    slope = np.interp(direction, degrees, np.gradient(reaches, np.radians(0.25)))
    cell = np.abs((direction / 9) % 1 - 0.5)  # 0 midway between two veins, 0.5 on a vein
    edge = (radius - reach + 0.05 * cell**2) / np.hypot(1, slope / np.maximum(radius, 0.05))
    wing = canvas.inside(edge)
    canvas.paint(wing, _UMBER)
    field = wing * canvas.inside(np.maximum(radius - 0.82 * reach + 0.1 * cell**2, edge + 0.015))
    scales = 0.62 + 0.55 * radius + 0.04 * grain(x, y, 70)
    canvas.paint(field, colour, scales)
    canvas.paint(field * canvas.inside(np.abs(radius - 0.3) - 0.02, 0.12) * 0.6, _CREAM)
    across = np.radians(9) * radius
    canvas.paint(field * canvas.inside((0.5 - cell) * across - 0.004), _UMBER)
    dots = np.hypot(cell * across, radius - 0.9 * reach) - 0.017
    canvas.paint(
        canvas.inside(np.maximum(dots, edge + 0.012)) * (np.abs(slope) < 1.5 * reach), _CREAM
    )
    from_eye = np.hypot(x - eye[0], y - eye[1])
    for size, ring in ((0.1, _CREAM), (0.078, _UMBER), (0.052, (0.25, 0.5, 0.95)), (0.018, _CREAM)):
        canvas.paint(canvas.inside(from_eye - size), ring)


def leaf(canvas: Canvas) -> None:
    x, y = np.abs(canvas.x), canvas.y
    along = np.clip((y + 0.66) / 1.56, 0, 1)
    width = 0.47 * np.sin(np.pi * along**0.72) * (1 - 0.25 * along**3)
    width *= 1 + 0.045 * (0.5 - np.abs((22 * along) % 1 - 0.7))
    blade = canvas.inside(np.maximum(0.75 * (x - width), np.abs(y - 0.12) - 0.78))
    rib = (y - 1.0 * x - 0.7 * x**2) / 0.19  # whole numbers lie on the side veins
    from_rib = np.abs(rib - np.round(rib))
    shade = 0.72 + 0.2 * np.sin(np.pi * from_rib) + 0.12 * y - 0.25 * x + 0.04 * grain(x, y, 23)
    canvas.paint(blade, (0.3, 0.72, 0.22), shade)
    pale = (0.8, 0.93, 0.55)
    canvas.paint(0.22 * blade * canvas.inside(np.abs(grain(x, y, 55)) / 40 - 0.001), pale)
    canvas.paint(0.85 * blade * canvas.inside(0.12 * from_rib - 0.006 + 0.009 * x), pale)
    midrib = np.maximum(x - 0.01 + 0.01 * y, np.abs(y + 0.01) - 0.88)
    canvas.paint(canvas.inside(midrib), pale)


def ellipse(canvas: Canvas) -> None:
    x, y = canvas.x - 0.25, canvas.y - 0.15
    cosine, sine = np.cos(np.pi / 6), np.sin(np.pi / 6)
    u, v = cosine * x + sine * y, cosine * y - sine * x
    dome = 1 - 0.4 * ((u / 0.5) ** 2 + (v / 0.25) ** 2)
    canvas.paint(canvas.inside(oval(u, v, 0.5, 0.25)), (0.75, 0.92, 1.0), dome)


def damaged_butterfly(canvas: Canvas) -> None:
    butterfly(canvas)
    canvas.paint(canvas.inside(_tear(canvas)), (0.0, 0.0, 0.0))


def intact_part(canvas: Canvas) -> None:
    canvas.paint(canvas.inside(-_tear(canvas)), (1.0, 1.0, 1.0))


def _tear(canvas: Canvas) -> Floats:
    x, y = canvas.x - 0.62, canvas.y - 0.42
    direction = np.arctan2(y, x)
    return np.hypot(x, y) - 0.29 - 0.02 * np.sin(7 * direction) - 0.01 * np.sin(17 * direction + 1)


def virus(canvas: Canvas) -> None:
    radius = np.hypot(canvas.x, canvas.y)
    # Fold the plane into a sector of 36 degrees, so that the figure has five mirror axes.
    fifth = 2 * np.pi / 5
    folded = np.abs((np.arctan2(canvas.x, canvas.y) + fifth / 2) % fifth - fifth / 2)
    x, y = radius * np.sin(folded), radius * np.cos(folded)
    spike = np.minimum(stroke(x, y, (0, 0.6), (0, 0.84)) - 0.014, oval(x, y - 0.86, 0.06, 0.045))
    canvas.paint(canvas.inside(spike, 0.01), (1.0, 0.72, 0.5))
    shell = canvas.inside(radius - 0.66 - 0.02 * np.cos(5 * folded), 0.02)
    canvas.paint(shell, (0.2, 0.36, 0.5), 1 - 0.5 * radius**2 + 0.1 * grain(x, y, 45))
    capsomers = [(0.62, 0.5, 0.06), (0.6, 1, 0.055), (0.63, 0, 0.075), (0.45, 0.3, 0.075)]
    capsomers += [(0.44, 1, 0.085), (0.24, 0, 0.1), (0.0, 0, 0.115)]
    for distance, turn, size in capsomers:
        centre = distance * np.sin(turn * fifth / 2), distance * np.cos(turn * fifth / 2)
        level = np.hypot(x - centre[0], y - centre[1]) / size
        shade = (1.05 - 0.35 * level**2 - 0.6 * np.exp(-14 * level**2)) * (1 - 0.3 * distance**2)
        colour = (1.0, 0.8, 0.55) if turn == 0 else (0.55, 0.85, 0.95)
        canvas.paint(canvas.inside((level - 1) * size, 0.01), colour, shade)


_BOWL = [(0.1 + 0.26 * np.sin(t), 0.29 + 0.26 * np.cos(t)) for t in np.linspace(0, np.pi, 13)]
_RING = [(0.42 * np.sin(t), 0.55 * np.cos(t)) for t in np.linspace(0, 2 * np.pi, 49)]
_STEM = [(-0.32, -0.55), (-0.32, 0.55)]
LETTERS: dict[str, list[list[tuple[float, float]]]] = {
    "A": [[(-0.44, -0.55), (0, 0.55), (0.44, -0.55)], [(-0.28, -0.2), (0.28, -0.2)]],
    "E": [[(0.34, -0.55), *_STEM, (0.34, 0.55)], [(-0.32, 0), (0.22, 0)]],
    "F": [[*_STEM, (0.34, 0.55)], [(-0.32, 0.03), (0.22, 0.03)]],
    "H": [[(-0.36, -0.55), (-0.36, 0.55)], [(0.36, -0.55), (0.36, 0.55)], [(-0.36, 0), (0.36, 0)]],
    "L": [[(0.34, -0.55), *_STEM]],
    "N": [[*_STEM, (0.32, -0.55), (0.32, 0.55)]],
    "O": [_RING],
    "P": [[*_STEM, *_BOWL, (-0.32, 0.03)]],
    "R": [[*_STEM, *_BOWL, (-0.32, 0.03)], [(0.05, 0.03), (0.38, -0.55)]],
    "T": [[(-0.42, 0.55), (0.42, 0.55)], [(0, 0.55), (0, -0.55)]],
    "X": [[(-0.4, -0.55), (0.4, 0.55)], [(-0.4, 0.55), (0.4, -0.55)]],
    "Z": [[(-0.38, 0.55), (0.38, 0.55), (-0.38, -0.55), (0.38, -0.55)]],
}


def letter(character: str, canvas: Canvas, x: float = 0, y: float = 0, scale: float = 1) -> None:
    u, v = (canvas.x - x) / scale, (canvas.y - y) / scale
    distance = np.min([stroke(u, v, *line) for line in LETTERS[character]], axis=0)
    canvas.paint(canvas.inside((distance - 0.095) * scale), (1.0, 1.0, 1.0))


def letters(canvas: Canvas) -> None:
    for line, y, scale in (("E", 0.52, 0.52), ("FPZ", -0.1, 0.32), ("HTRAN", -0.52, 0.19)):
        for place, character in enumerate(line):
            letter(character, canvas, (place - (len(line) - 1) / 2) * 1.35 * scale, y, scale)
