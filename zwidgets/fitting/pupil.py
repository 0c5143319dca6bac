"""Finding a round or annular pupil among the known pixels of a map."""

import math
from typing import NamedTuple

import numpy as np

from zwidgets.checks import Booleans, Floats
from zwidgets.geometry import Disc

_SMALLEST_RADIUS = 4  # pixels
_SKETCH_SIDE = 192  # samples along the copy on which the rim is first found
_SMOOTHING = 5  # samples; it closes dropouts and removes stray pixels
_TRIALS = 64  # circles through three points of the rim
_SLACK, _ROUNDNESS = 0.6, 0.04  # how far from its circle a rim may lie: samples, plus radii
_MOST_OUTSIDE = 0.05  # of the rim's points
_LEAST_SEEN = 0.55, 0.8  # of the circle within the frame, for a clean rim and for a ragged one
_CLEAN_SCATTER = 0.45  # samples
_LEAST_ARC, _SURE_ARC = 1 / 8, 0.36  # of the whole circle; between them the rim must be exact
_LEAST_OBSCURATION = 0.08  # spiders leave a smaller hole where they cross
_WIDEST_GAP = 2 / 3  # of the whole circle
_RIM_PIXELS = 8000  # enough to place a circle
_RINGS, _SPOKES = 96, 64  # on which an obscuration is first found


class Pupil(NamedTuple):
    """`obscuration` is the radius of a central hole over the disc's, or 0."""

    disc: Disc
    obscuration: float
    has_rim: bool  # False if only the central hole is marked


def find_pupil(known: Booleans, disc: Disc | None) -> Pupil | None:
    """The pupil that `known` marks, on `disc` if that is given; None for any other gaps."""
    rim = _outer_rim(known)
    if disc is None:
        disc = rim or Disc.inscribed(known.shape)
    has_rim = rim is not None and (
        math.dist(rim.center, disc.center) + disc.radius - rim.radius < 1 + _ROUNDNESS * rim.radius
    )
    obscuration = _obscuration(known, disc, has_rim)
    return Pupil(disc, obscuration, has_rim) if has_rim or obscuration else None


def _outer_rim(known: Booleans) -> Disc | None:
    """The circle that encloses the known pixels, if their outline follows it."""
    if known[[0, 0, -1, -1], [0, -1, 0, -1]].all():
        return None
    # Stray pixels would widen the search, so blocks of 2 x 2 bound it, unless dropouts thin them.
    blocks = known[1:, 1:] & known[1:, :-1] & known[:-1, 1:] & known[:-1, :-1]
    for bounds in blocks, known:
        rows, columns = np.flatnonzero(bounds.any(axis=1)), np.flatnonzero(bounds.any(axis=0))
        if np.count_nonzero(bounds) > len(rows) * len(columns) / 3:
            break
    if min(len(rows), len(columns)) < _SMALLEST_RADIUS:
        return None
    step = 1 + int(max(np.ptp(rows), np.ptp(columns))) // _SKETCH_SIDE
    points = _outline(known, (rows[0], columns[0]), (rows[-1], columns[-1]), step)
    if len(points) < 2 * _SMALLEST_RADIUS:
        return None
    center, radius = _best_circle(points, step)
    if not _SMALLEST_RADIUS <= radius < math.hypot(*known.shape):
        return None
    errors, slack = abs(points - center) - radius, _slack(radius, step)
    is_near = abs(errors) <= slack
    if np.mean(errors > slack) > _MOST_OUTSIDE or not is_near.any():
        return None
    scatter = float(errors[is_near].std())
    arc, visible = _traced_arc(points[is_near] - center, center, radius, known.shape, step)
    if arc < max(_LEAST_ARC, _LEAST_SEEN[scatter > _CLEAN_SCATTER * step] * visible):
        return None
    width = 2 + step + 3 * scatter
    disc, is_exact = _refined(known, Disc((center.real, center.imag), radius), width)
    within = known[disc.mask(known.shape)]
    # A round gap at the frame has the same rim, with the known pixels on the other side.
    is_filled = np.count_nonzero(within) * known.size > np.count_nonzero(known) * within.size
    return disc if is_filled and (is_exact or arc >= _SURE_ARC) else None


def _outline(
    known: Booleans, first: tuple[int, int], last: tuple[int, int], step: int
) -> np.ndarray:
    """Where each row and column enters and leaves the known area, as row + j column.

    That area reaches from about `first` to `last`. Ends on the picture's frame are left out.
    """
    from scipy import ndimage

    margin = _SMOOTHING * step
    top, left = (max(start - margin, 0) for start in first)
    sketch = known[top : last[0] + margin : step, left : last[1] + margin : step]
    density = ndimage.uniform_filter(sketch, _SMOOTHING, np.float32)
    level = np.quantile(density[sketch], 0.6) if sketch.any() else 1
    if level > 0.99 and min(sketch.shape) <= 8 * _SMOOTHING:  # or small corners would look round
        density = ndimage.uniform_filter(sketch, 3, np.float32)
    solid = density > level / 2
    points = []
    for lines, along, across in (solid, 1j, 1), (solid.T, 1, 1j):
        used, length = np.flatnonzero(lines.any(axis=1)), lines.shape[1]
        enters, leaves = lines[used].argmax(axis=1), length - lines[used, ::-1].argmax(axis=1)
        for ends in enters, leaves:
            points.append((used * across + (ends - 0.5) * along)[(ends > 0) & (ends < length)])
    return top + 1j * left + step * np.concatenate(points)


def _slack(radius: Floats | float, step: int) -> Floats | float:
    return _SLACK * step + _ROUNDNESS * radius


def _best_circle(points: np.ndarray, step: int) -> tuple[complex, float]:
    """The circle that most points lie near. Spiders and clamps put the others inside it."""
    a, b, c = np.random.default_rng(0).choice(points, (3, _TRIALS))
    slack = _slack(float(abs(points - points.mean()).mean()), step)
    with np.errstate(all="ignore"):  # three points in a line give NaN
        ratio = (c - a) / (b - a)
        centers = a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * ratio.imag)
        errors = abs(abs(points - centers[:, None]) - abs(a - centers)[:, None])
    best = errors[np.fmin(errors, slack).sum(axis=1).argmin()]
    for _ in range(2):
        if len(near := points[best <= slack]) < 3:
            return 0j, 0.0
        offsets = near - near.mean()
        terms = np.c_[2 * offsets.real, 2 * offsets.imag, np.ones(len(near))]
        center = near.mean() + complex(*np.linalg.lstsq(terms, abs(offsets) ** 2)[0][:2])
        radius = float(abs(near - center).mean())
        best = abs(abs(points - center) - radius)
    return center, radius


def _traced_arc(
    offsets: np.ndarray, center: complex, radius: float, shape: tuple[int, ...], step: int
) -> tuple[float, float]:
    """The shares of the circle that points at `offsets` from its centre trace, and in the frame.

    The first is 0 if the points lie all to one side.
    """
    count = int(np.clip(2 * radius / step, 8, 72))
    sectors = np.unique(np.rint(np.angle(offsets) / math.tau * count).astype(int) % count)
    ends = center + (radius + step) * np.exp(1j * math.tau * np.arange(count) / count)
    in_frame = (abs(2 * ends.real + 1 - shape[0]) < shape[0]) & (
        abs(2 * ends.imag + 1 - shape[1]) < shape[1]
    )
    gap = np.diff(sectors, append=sectors[0] + count).max()
    return len(sectors) / count if gap <= _WIDEST_GAP * count else 0.0, float(in_frame.mean())


def _obscuration(known: Booleans, disc: Disc, has_rim: bool) -> float:
    """The relative radius of a round hole about the disc's centre; 0 if there is none.

    Without an outer rim to vouch for a pupil, the hole must be an exact circle.
    """
    row, column = np.clip(np.rint(disc.center), 0, np.subtract(known.shape, 1)).astype(int)
    if known[row : row + 2, column : column + 2].all():
        return 0.0
    from scipy import ndimage

    radii = np.linspace(0, disc.radius, _RINGS, endpoint=False)
    turns = np.exp(1j * math.tau * (np.arange(_SPOKES) + 0.5) / _SPOKES)
    points = complex(*disc.center) + radii[:, None] * turns
    samples = ndimage.map_coordinates(known, [points.real, points.imag], np.float32, 0, cval=np.nan)
    lit, seen = np.nansum(samples, axis=1), np.isfinite(samples).sum(axis=1)
    if not lit.any():
        return 0.0
    shares = lit / np.maximum(seen, 1)
    # Half of a ring is lit a little beyond where any of it is, unless the hole is not round.
    first, half = (radii[np.argmax(shares > share * shares.max())] for share in (0.1, 0.5))
    width = 2 + disc.radius / _RINGS + (half - first)
    if half < 2 or half - first > min(4 + half / 8, 0.5 + half / 4):
        return 0.0
    hole, is_exact = _refined(known, Disc(disc.center, half), width, is_hole=True)
    is_central = math.dist(hole.center, disc.center) < 1 + _ROUNDNESS * disc.radius
    is_round = is_central and (has_rim or is_exact)
    ratio = hole.radius / disc.radius
    return ratio if is_round and _LEAST_OBSCURATION < ratio < 0.99 else 0.0


def _refined(
    known: Booleans, rough: Disc, width: float, is_hole: bool = False
) -> tuple[Disc, bool]:
    """The circle that best divides known from unknown pixels within `width` of a rough one.

    A pixel is known with a chance that falls across the rim as a logistic curve. Its two levels
    allow for dropouts, spiders and stray pixels, and its slope for a ragged rim. Also returned:
    whether the circle divides them with hardly an exception.
    """
    from scipy import special

    window, inner = rough.crop(known.shape, width)
    part = known[window]
    band = Disc(inner.center, rough.radius + width).mask(part.shape)
    band &= ~Disc(inner.center, max(rough.radius - width, 0.5)).mask(part.shape)
    places = np.flatnonzero(band)
    places = places[:: 1 + len(places) // _RIM_PIXELS]
    is_known, (rows, columns) = part.ravel()[places], np.divmod(places, part.shape[1])
    rows, columns, side = rows + window[0].start, columns + window[1].start, 1 - 2 * is_hole

    def misplaced(circle: Floats) -> int:
        is_within = np.hypot(rows - circle[0], columns - circle[1]) <= circle[2]
        return int(np.count_nonzero(is_within ^ is_hole ^ is_known))

    def cost(guess: Floats) -> tuple[float, Floats]:
        down, across, (radius, log_slope, *levels) = rows - guess[0], columns - guess[1], guess[2:]
        slope, (low, high) = side * math.exp(log_slope), special.expit(levels)
        distance = np.sqrt(down * down + across * across + 1e-12)
        depth = slope * (radius - distance)
        curve = special.expit(depth)
        chance = low + (high - low) * curve
        likelihood = np.where(is_known, chance, 1 - chance)
        pull = np.where(is_known, -1, 1) / likelihood
        rim = pull * curve * (1 - curve) * (high - low)
        outward = slope * rim / distance
        gradient = [outward @ down, outward @ across, slope * rim.sum(), rim @ depth]
        gradient += [pull @ (1 - curve) * low * (1 - low), pull @ curve * high * (1 - high)]
        return -float(np.log(likelihood).sum()), np.array(gradient)

    # A pupil is often drawn on whole or half pixels. If that explains them as well, it is exact.
    circle = np.array([*rough.center, rough.radius])
    if misplaced(np.rint(2 * circle) / 2):
        from scipy import optimize

        bounds = [(value - width, value + width) for value in circle]
        bounds += [(-math.log(width), 5), (-12, -3), (-2.5, 12)]
        lit = special.logit(np.clip(2 * is_known.mean(), 0.1, 0.95))  # half of the band is dark
        start = [*circle, 0, -6, lit]
        circle = optimize.minimize(
            cost, start, jac=True, method="L-BFGS-B", tol=1e-4, bounds=bounds
        ).x[:3]
    plain = np.rint(2 * circle) / 2
    shift, wrong = abs(plain - circle).max(), misplaced(plain)
    is_plain = not wrong or shift < (0.1 if wrong <= misplaced(circle) else 0.02)
    row, column, radius = circle = plain if is_plain else circle
    return Disc((row, column), max(radius, 0.5)), misplaced(circle) <= len(places) // 1000
