"""Where things are in a picture."""

from zwidgets.geometry.disc import Disc, check_disc

__all__ = ["Disc", "check_disc"]
