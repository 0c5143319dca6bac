"""The widget that draws a frame in the browser and reports what the pointer does."""

import threading
from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import anywidget
import numpy as np
import traitlets
from matplotlib import colormaps
from matplotlib.colors import LinearSegmentedColormap

from zwidgets.plot.charts import ChartPanel, Panel
from zwidgets.plot.style import SIGNED
from zwidgets.warmup.background import warmup
from zwidgets.widgets.core.panels import MISSING, Frame, ImagePanel

Event = dict[str, Any]

# Each signed map has its theme's background colour at zero, so that small residuals fade.
COLOR_MAPS = {
    "grey": colormaps["gray"],
    "signed": colormaps[SIGNED],
    "signed-dark": LinearSegmentedColormap.from_list(
        "signed-dark", ["#b5e2ff", "#2f86c9", "#121212", "#d3552b", "#ffd2b0"]
    ),
    "sizes": colormaps["viridis"],
}


def static(*names: str) -> str:
    """The text of files in `static`, one after another: anywidget takes a module as one string."""
    folder = Path(__file__).with_name("static")
    return "\n".join((folder / name).read_text(encoding="utf-8") for name in names)


@cache
def palettes() -> dict[str, bytes]:
    """Red, green, blue and alpha for each level of each colour map."""
    steps = np.linspace(0, 1, MISSING)
    return {
        name: colors(steps, bytes=True).tobytes() + bytes(4) for name, colors in COLOR_MAPS.items()
    }


class Canvas(anywidget.AnyWidget):
    """Panels, readings, and a line for what is busy or wrong.

    Each panel has a trait for its data and one for its settings. A frame changes them together,
    so it travels as one message that holds only what differs from the last frame.

    Parameters
    ----------
    on_event
        Receives a dict with "kind", "panel", "done" (false while a drag goes on), and the
        fields that `panels` lists for each mark and tool.
    """

    _esm = static("marks.js", "chart.js", "image.js", "panel.js", "progress.js", "canvas.js")
    _css = static("canvas.css", "controls.css")

    palettes = traitlets.Dict().tag(sync=True)
    header = traitlets.Dict().tag(sync=True)
    busy = traitlets.Unicode().tag(sync=True)
    error = traitlets.Unicode().tag(sync=True)

    def __init__(self, on_event: Callable[[Event], None]) -> None:
        super().__init__(palettes=palettes(), _dom_classes=["zw-sheet"])
        self.panels: Mapping[str, Panel] = {}
        self._on_event = on_event
        self._sending = threading.RLock()
        self.on_msg(self._receive)

    def show(self, frame: Frame, error: str = "", fresh: tuple[str, ...] = ()) -> None:
        """Draw `frame`. With an `error`, all panels but the `fresh` ones are greyed as stale."""
        state: dict[str, Any] = {}
        for name, panel in frame.panels.items():
            state[f"panel_{name}"] = panel.settings()
            if not _same_data(panel, self.panels.get(name)):
                state[f"data_{name}"] = _bulk_data(panel)
        for name in self.panels.keys() - frame.panels.keys():
            state[f"data_{name}"] = None
        state["error"] = error
        state["header"] = {
            "serial": self.header.get("serial", 0) + 1,
            "panels": list(frame.panels),
            "stale": [name for name in frame.panels if error and name not in fresh],
            "readings": [(label, str(reading)) for label, reading in frame.readings.items()],
            "remark": frame.remark,
            "actions": list(frame.actions.items()),
            "unfinished": frame.unfinished,
        }
        with self._sending, self.hold_sync():
            if new := [name for name in state if not self.has_trait(name)]:
                self.add_traits(**{name: traitlets.Any().tag(sync=True) for name in new})
            for name, value in state.items():
                self.set_trait(name, value)
            self.panels = frame.panels

    def say(self, **texts: str) -> None:
        """Set `busy` or `error`, from any thread."""
        with self._sending:
            for name, text in texts.items():
                self.set_trait(name, text)

    def close(self) -> None:
        super().close()
        self.panels = {}

    def _send_again(self) -> None:
        """Send the whole frame. A page that is still loading can miss messages."""
        with self._sending:
            changing = "panel_", "data_", "busy", "error"
            self.send_state([key for key in self.keys if key.startswith(changing)])
            if self.header:
                self.header = self.header | {"serial": self.header["serial"] + 1}

    def _receive(self, _: object, event: Event, buffers: object) -> None:
        answer = {"token": event.get("token"), "text": ""}
        try:
            if event["kind"] in ("ready", "progress"):
                if event["kind"] == "ready":
                    self._send_again()
                answer["compiled"] = warmup().progress()
            elif event["kind"] == "hover":
                panel = self.panels.get(event["panel"])
                answer["text"] = panel.describe(event["x"], event["y"]) if panel else ""
            else:
                self._on_event(event)
        finally:
            # During a drag the page sends its next event only after this answer, so none pile up.
            self.send(answer)


def _same_data(panel: Panel, before: Panel | None) -> bool:
    if isinstance(panel, ImagePanel) and isinstance(before, ImagePanel):
        return panel.values is before.values and panel.limits == before.limits
    if isinstance(panel, ChartPanel) and isinstance(before, ChartPanel):
        return panel.series is before.series
    return False


def _bulk_data(panel: Panel) -> Any:
    if isinstance(panel, ChartPanel):
        return [series.data() for series in panel.series]
    assert isinstance(panel, ImagePanel)
    return panel.levels().tobytes()
