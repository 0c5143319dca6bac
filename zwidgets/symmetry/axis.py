"""The axis of mirror symmetry of a picture."""

import math
from dataclasses import dataclass

from zwidgets.display import Result
from zwidgets.geometry import Disc


@dataclass(frozen=True, eq=False, repr=False)
class Axis(Result):
    """A mirror line through the centre of a disc.

    Attributes
    ----------
    angle
        Radians in [0, pi), anticlockwise from +x with y up.
    disc
        The region that the line mirrors.
    score
        Higher is better. It compares the axes of one search.
    """

    angle: float
    disc: Disc
    score: float

    def _summary(self) -> dict[str, object]:
        return {"degrees": math.degrees(self.angle), "disc": self.disc, "score": self.score}
