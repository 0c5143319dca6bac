"""The input from which a frame is computed."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from zwidgets.checks import Floats
from zwidgets.geometry import Disc
from zwidgets.widgets.core.picture import Picture


@dataclass(frozen=True, eq=False)
class State:
    """An explorer's input at one moment. Settings read as attributes, as in `state.order`."""

    settings: Mapping[str, Any]
    picture: Picture
    original_disc: Disc  # in the original's pixels
    disc_is_automatic: bool
    drawing: bool

    def __getattr__(self, name: str) -> Any:
        if name not in self.settings:
            raise AttributeError(name)
        return self.settings[name]

    @property
    def image(self) -> Floats:
        """The working copy."""
        return self.picture.values

    @property
    def disc(self) -> Disc:
        """The disc in the working copy's pixels."""
        return self.original_disc.rescaled(self.picture.shape, self.image.shape)
