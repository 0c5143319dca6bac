"""Every explorer in tabs, over one picture and one disc."""

from collections.abc import Iterator
from typing import Any

import ipywidgets as ipw

from zwidgets.checks import check_choice
from zwidgets.geometry import Disc
from zwidgets.widgets.core import controls, showing
from zwidgets.widgets.core.explorer import Explorer
from zwidgets.widgets.core.keeper import Work
from zwidgets.widgets.core.picture import ImageLike
from zwidgets.widgets.core.source import Source
from zwidgets.widgets.explorers.basis_explorer import BasisExplorer
from zwidgets.widgets.explorers.order_explorer import OrderExplorer
from zwidgets.widgets.explorers.reconstruction_explorer import ReconstructionExplorer
from zwidgets.widgets.explorers.review.review_explorer import ReviewExplorer
from zwidgets.widgets.explorers.shapes.shapes_explorer import ShapesExplorer
from zwidgets.widgets.explorers.symmetry_explorer import SymmetryExplorer
from zwidgets.widgets.explorers.volume_explorer import VolumeExplorer

EXPLORERS: list[type[Explorer]] = [
    ReconstructionExplorer,
    BasisExplorer,
    OrderExplorer,
    SymmetryExplorer,
    ReviewExplorer,
    ShapesExplorer,
    VolumeExplorer,
]


class Dashboard(ipw.VBox):
    """The widget that `explore` returns. Only the tab that is open computes.

    Attributes
    ----------
    source
        The picture and the disc.
    tabs
        The `ipywidgets.Tab`.
    """

    def __init__(
        self, image: ImageLike | None = None, *, disc: Disc | None = None, **settings: Any
    ) -> None:
        self.source = source = Source(image)
        source.keeper.has_frame = True
        self._explorers: dict[str, Any] = {
            kind.title.lower(): kind(source, toolbar=False, active=False) for kind in EXPLORERS
        }
        self._explorers["shapes"].follow(self._explorers["review"])
        self.tabs = ipw.Tab(list(self), titles=[explorer.title for explorer in self])
        head = controls.row(source.toolbar, source.keeper.bar, classes=["zw-head"])
        super().__init__([head, self.tabs], _dom_classes=["zw", "zw-drop"])
        try:
            if disc is not None:
                source.disc = disc
            self.tabs.selected_index = self._share_out(settings)
        except (TypeError, ValueError):
            self.close()
            raise
        asked = self._open._asked(settings) | {"disc": disc}
        changed = source.keeper.join(
            "tabs", lambda: {"open": self._open.title}, self._resume, asked
        )
        self.tabs.observe(changed, "selected_index")
        self.tabs.observe(self._opened, "selected_index")
        self._opened()

    def __getitem__(self, name: str) -> Explorer:
        """An explorer by its tab's name, in lower case."""
        return self._explorers[check_choice(name, "name", self._explorers)]

    def __iter__(self) -> Iterator[Explorer]:
        return iter(self._explorers.values())

    @property
    def result(self) -> Any:
        """The result of the explorer that is open."""
        return self._open.result

    def load(self, image: ImageLike) -> None:
        """Study another picture."""
        self.source.load(image)

    def close(self) -> None:
        """Close every explorer."""
        if getattr(self, "comm", None) is not None:
            self.source.close()
            for widget in (*self.children, self.layout):
                controls.close_tree(widget)
            super().close()

    def __repr__(self) -> str:
        return f"Dashboard({self.source.picture.note!r})"

    def _display_(self) -> ipw.Widget:
        """What marimo shows."""
        return showing.PlainControls(root=self)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return showing.with_still(super()._repr_mimebundle_(**options), self._open._glimpse)

    @property
    def _open(self) -> Explorer:
        return self.tabs.children[self.tabs.selected_index]

    def _opened(self, _: object = None) -> None:
        for explorer in self:
            explorer.active = explorer is self._open
        controls.set_shown(self.source.toolbar, self._open.uses_picture)

    def _resume(self, work: Work) -> list[str]:
        titles = self.tabs.titles
        self.tabs.selected_index = titles.index(work["open"]) if work["open"] in titles else 0
        return []

    def _share_out(self, settings: dict[str, Any]) -> int:
        """Give each setting to the explorers that take it. Return the one that took the most."""
        refusals = [explorer._set_all(settings) for explorer in self]
        for name in settings:
            if all(name in refused for refused in refusals):
                errors = [error for refused in refusals if (error := refused[name])]
                known = sorted({name for one in self for name in one.trait_names(setting=True)})
                unknown = f"no explorer has a setting {name}; they have {', '.join(known)}"
                raise errors[0] if errors else TypeError(unknown)
        return refusals.index(min(refusals, key=len))


def explore(
    image: ImageLike | None = None, *, disc: Disc | None = None, **settings: Any
) -> Dashboard:
    """Open every explorer, in tabs. Make it the last line of a notebook's cell to see it.

    Parameters
    ----------
    image
        An array, a path, a file's bytes or the name of a sample. An array whose last axis has up
        to 4 entries is colour, and its leading axes are pages. Default: the butterfly.
    disc
        In pixels of `image`. Default: around the object.
    **settings
        First values for every explorer that takes them. The tab that takes the most is open.

    Examples
    --------
    >>> dashboard = explore("leaf", order=10)
    >>> dashboard.result.order
    10
    >>> dashboard["reconstruction"].order = 8
    >>> dashboard.result.order
    8
    >>> dashboard.close()
    """
    return Dashboard(image, disc=disc, **settings)
