"""The moment pyramid as a panel to click, and the panel of one moment alone."""

import numpy as np

from zwidgets.moments.base import Moments
from zwidgets.moments.families import Family
from zwidgets.plot.charts import Dot, Panel
from zwidgets.plot.moment_plots import Pyramid, entries_of
from zwidgets.plot.style import VERMILION
from zwidgets.widgets.core.panels import ImagePanel
from zwidgets.widgets.core.picture_panel import pixel_namer
from zwidgets.widgets.core.state import State
from zwidgets.widgets.explorers.rebuilt import grey

Index = tuple[int, int]

_STEPS = {"ArrowLeft": (-1, 0), "ArrowRight": (1, 0), "ArrowUp": (0, -1), "ArrowDown": (0, 1)}


class PyramidView(Pyramid):
    """A `Pyramid` whose methods show and search only its part up to a given order."""

    def __init__(self, moments: Moments, family: Family) -> None:
        super().__init__(moments)
        self._family = family

    def panels(self, order: int, state: State) -> dict[str, Panel]:
        """The pyramid, and beside it the selected moment, if that is within the order."""
        chosen = self._entry(state.selected, order)
        off = [
            entry
            for index in state.muted
            for entry in np.flatnonzero(entries_of(self.moments, index)).tolist()
            if self.moments.degrees[entry] <= order
        ]
        marks = [Dot(*self.center(entry, order), VERMILION) for entry in off]
        if chosen is not None:
            marks.append(Dot(*self.center(chosen, order), "#ffffff"))
        clickable = self._family.orthogonal
        pyramid = ImagePanel(
            "Moment magnitudes" + ": click one" * (clickable and chosen is None),
            self.levels[self.window(order)],
            self.limits,
            "sizes",
            bar=tuple(f"{10**end:.2g}" for end in self.limits),
            place=lambda row, column: self._describe(order, column, row),
            span=6 if chosen is None else 5,
            marks=marks,
            tool="pick" if clickable else None,
            actions={"restore": f"Switch {len(state.muted)} back on"} if state.muted else {},
        )
        if chosen is None:
            return {"pyramid": pyramid}
        return {"pyramid": pyramid, "moment": self._moment_panel(state, chosen in off)}

    def index_at(self, order: int, x: float, y: float) -> Index | None:
        """The moment under a point of the panel."""
        entry = self._entry_at(order, x, y)
        return None if entry is None else self._index(entry)

    def beside(self, index: Index | None, order: int, key: str) -> Index | None:
        """The moment that an arrow key selects. With none selected, it is (0, 0)."""
        entry = self._entry(index, order)
        if entry is None:
            return 0, 0
        (x, y), (across, down) = self.center(entry, order), _STEPS[key]
        x, y = x + across * self.brick, y + down
        # A step can land between two bricks. Take the one nearer the middle, which always exists.
        inwards = 0.5 if x < order else -0.5
        found = self.index_at(order, x + inwards * (self.brick - 1), y)
        return found or index

    def _moment_panel(self, state: State, is_off: bool) -> ImagePanel:
        moments, index = self.moments, state.selected
        alone = moments.with_values(moments.values * entries_of(moments, index))
        degree = int(moments.degrees[entries_of(moments, index)][0])
        values = grey(alone.reconstruct(degree))
        limit = float(np.abs(values).max()) or 1.0
        return ImagePanel(
            f"Moment ({index[0]}, {index[1]})".replace("-", "−"),
            np.where(moments.support, values, np.nan),
            (-limit, limit),
            "signed",
            place=pixel_namer(state, values),
            span=2,
            actions={"switch": "Switch on" if is_off else "Switch off", "close": "Close"},
        )

    def _entry(self, index: Index | None, order: int) -> int | None:
        if index is None:
            return None
        first, second = self.moments.indices
        here = (first == index[0]) & (second == index[1]) & (self.moments.degrees <= order)
        return int(here.argmax()) if here.any() else None

    def _entry_at(self, order: int, x: float, y: float) -> int | None:
        entries, row, column = self.entries[self.window(order)], round(y), round(x)
        inside = 0 <= row < entries.shape[0] and 0 <= column < entries.shape[1]
        return int(entries[row, column]) if inside and entries[row, column] >= 0 else None

    def _index(self, entry: int) -> Index:
        first, second = self.moments.indices
        return int(first[entry]), int(second[entry])

    def _describe(self, order: int, x: float, y: float) -> str:
        entry = self._entry_at(order, x, y)
        if entry is None:
            return ""
        pair = zip(self._family.index_names, self._index(entry), strict=True)
        return f"{', '.join(f'{name} = {value}' for name, value in pair)}: {self.sizes[entry]:.4g}"
