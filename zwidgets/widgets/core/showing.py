"""What a notebook gets for an explorer: the live widget, and a still for readers without one."""

import base64
import os
from collections.abc import Callable
from typing import Any

import anywidget
import ipywidgets as ipw
import traitlets
from IPython.core.getipython import get_ipython

from zwidgets.widgets.core import export
from zwidgets.widgets.core.canvas import static
from zwidgets.widgets.core.panels import Frame

PATIENCE = 2.0  # seconds for which a live page is held back, to get the still its frame
_WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class PlainControls(anywidget.AnyWidget):
    """Shows the widgets under `root` in marimo, which draws anywidgets but no other ipywidgets."""

    _esm = static("plain_controls.js")
    _css = static("canvas.css", "controls.css", "work_bar.css", "plain_controls.css")

    root = traitlets.Instance(ipw.Box).tag(sync=True, **ipw.widget_serialization)


def with_still(
    bundle: dict[str, Any], glimpse: Callable[[float | None], Frame | None]
) -> dict[str, Any]:
    """A widget's MIME bundle, with a PNG of the frame that `glimpse` gives within some seconds."""
    if "VOILA_PREHEAT" in os.environ:  # Voila sets it in each kernel, and saves no notebook
        return bundle
    kernel = getattr(get_ipython(), "kernel", None)
    # Only a front end with a user at it takes input. nbconvert's does not.
    request = kernel.get_parent().get("content", {}) if kernel else {}
    is_unattended = request.get("allow_stdin") is False
    frame = glimpse(PATIENCE if kernel and not is_unattended else None)
    if is_unattended:  # its HTML would prefer the widget, which is dead without a kernel
        del bundle[_WIDGET_VIEW]
    if frame is None:
        return bundle
    return bundle | {"image/png": base64.b64encode(export.still(frame)).decode()}
