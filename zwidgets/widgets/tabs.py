"""Every explorer in tabs, over one picture and one disc."""

from collections.abc import Iterator
from typing import Any

import ipywidgets as ipw

from zwidgets.checks import check_choice
from zwidgets.geometry import Disc
from zwidgets.widgets.core import controls
from zwidgets.widgets.core.explorer import Explorer
from zwidgets.widgets.core.picture import ImageLike
from zwidgets.widgets.core.source import Source
from zwidgets.widgets.explorers.basis_explorer import BasisExplorer
from zwidgets.widgets.explorers.order_explorer import OrderExplorer
from zwidgets.widgets.explorers.reconstruction_explorer import ReconstructionExplorer
from zwidgets.widgets.explorers.review.review_explorer import ReviewExplorer
from zwidgets.widgets.explorers.symmetry_explorer import SymmetryExplorer

EXPLORERS: list[type[Explorer]] = [
    ReconstructionExplorer,
    BasisExplorer,
    OrderExplorer,
    SymmetryExplorer,
    ReviewExplorer,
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

    def __init__(self, image: ImageLike | None = None, *, disc: Disc | None = None) -> None:
        source = Source(image)
        try:
            source.disc = source.disc if disc is None else disc
        except (TypeError, ValueError):
            source.close()
            raise
        self.source = source
        self._explorers = {
            kind.title.lower(): kind(source, toolbar=False, active=kind is EXPLORERS[0])
            for kind in EXPLORERS
        }
        self.tabs = ipw.Tab(list(self), titles=[explorer.title for explorer in self])
        self.tabs.observe(self._opened, "selected_index")
        super().__init__([source.toolbar, self.tabs], _dom_classes=["zw", "zw-drop"])

    def __getitem__(self, name: str) -> Explorer:
        """An explorer by its tab's name, in lower case."""
        return self._explorers[check_choice(name, "name", self._explorers)]

    def __iter__(self) -> Iterator[Explorer]:
        return iter(self._explorers.values())

    @property
    def result(self) -> Any:
        """The result of the explorer that is open."""
        return self.tabs.children[self.tabs.selected_index].result

    def load(self, image: ImageLike) -> None:
        """Study another picture."""
        self.source.load(image)

    def close(self) -> None:
        """Close every explorer."""
        if getattr(self, "comm", None) is not None:
            self.source.close()
            controls.close_tree(self.tabs)
            self.layout.close()
            super().close()

    def __repr__(self) -> str:
        return f"Dashboard({self.source.picture.note!r})"

    def _opened(self, change: Any) -> None:
        for index, explorer in enumerate(self):
            explorer.active = index == change.new


def explore(image: ImageLike | None = None, *, disc: Disc | None = None) -> Dashboard:
    """Open every explorer, in tabs. Make it the last line of a notebook's cell to see it.

    Parameters
    ----------
    image
        An array, a path, a file's bytes or the name of a sample. An array whose last axis has up
        to 4 entries is colour, and its leading axes are pages. Default: the butterfly.
    disc
        In pixels of `image`. Default: around the object.

    Examples
    --------
    >>> dashboard = explore("leaf")
    >>> dashboard["reconstruction"].order = 8
    >>> dashboard.result.order
    8
    >>> dashboard.close()
    """
    return Dashboard(image, disc=disc)
