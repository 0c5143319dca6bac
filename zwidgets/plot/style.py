"""What all plots share."""

from matplotlib.axes import Axes

# Okabe and Ito's colour-blind-safe palette; each reads on light and dark backgrounds.
BLUE, ORANGE, GREEN, VERMILION, PINK, SKY = COLORS = (
    "#0072b2",
    "#e69f00",
    "#009e73",
    "#d55e00",
    "#cc79a7",
    "#56b4e9",
)
GREY = "#888888"
SIGNED = "RdBu_r"


def next_color(ax: Axes) -> str:
    """A colour for one more curve on `ax`."""
    return COLORS[len(ax.lines) % len(COLORS)]


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (5.5, 3.4)) -> Axes:
    """`ax`, or the axes of a new pyplot figure of `size` inches."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=size, layout="constrained")[1]
