"""Plain ipywidgets, each tied to a trait of an explorer."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import ipywidgets as ipw
import traitlets

from zwidgets.moments.families import FAMILIES


def row(*children: ipw.Widget, classes: Iterable[str] = ()) -> ipw.Box:
    """A line of controls that wraps on a narrow page."""
    return ipw.Box(children, _dom_classes=["zw-row", *classes])


def slider(
    owner: traitlets.HasTraits, name: str, label: str, low: float, high: float, **options: Any
) -> Any:
    """A slider for an integer or float trait. Its range widens for a value set from Python."""
    whole = isinstance(getattr(owner, name), int)
    kind = ipw.FloatLogSlider if "base" in options else ipw.IntSlider if whole else ipw.FloatSlider
    control = kind(description=label, min=low, max=high, **options)

    def widen(value: float) -> None:
        if kind is not ipw.FloatLogSlider:
            control.min, control.max = min(control.min, value), max(control.max, value)

    return bind(owner, name, control, widen)


def player(control: ipw.IntSlider) -> Any:
    """A play button that steps a slider to its end, or from its start if it is there already."""
    # The button is only a timer. Linking it to the slider would double the messages of a drag.
    play = ipw.Play(max=2**30, interval=120, show_repeat=False)
    running = False

    def tick(_: object) -> None:
        nonlocal running
        at_end = control.value == control.max
        if at_end and running:
            play.playing = False
        elif play.playing:
            control.value, running = control.min if at_end else control.value + 1, True

    def pressed(_: object) -> None:
        nonlocal running
        running = False

    play.observe(tick, "value")
    play.observe(pressed, "playing")
    return play


def menu(owner: traitlets.HasTraits, name: str, label: str, options: Mapping[Any, str]) -> Any:
    """A drop-down list; `options` maps each value to its label."""
    choices = [(text, value) for value, text in options.items()]
    return bind(owner, name, ipw.Dropdown(description=label, options=choices))


def family_menu(owner: traitlets.HasTraits, name: str, label: str) -> Any:
    """A drop-down list of `FAMILIES`, which is read again whenever the trait is set from Python."""
    control = ipw.Dropdown(description=label)

    def list_families(_: object) -> None:
        control.options = [(family.label, key) for key, family in FAMILIES.items()]

    return bind(owner, name, control, list_families)


def choice(owner: traitlets.HasTraits, name: str, options: Mapping[Any, str]) -> Any:
    """Buttons side by side, of which one is pressed; `options` maps each value to its label."""
    choices = [(text, value) for value, text in options.items()]
    return bind(owner, name, ipw.ToggleButtons(options=choices))


def checkbox(owner: traitlets.HasTraits, name: str, label: str) -> Any:
    return bind(owner, name, ipw.Checkbox(description=label, indent=False))


def toggle(owner: traitlets.HasTraits, name: str, label: str, tooltip: str) -> Any:
    return bind(owner, name, ipw.ToggleButton(description=label, tooltip=tooltip))


def button(label: str, tooltip: str, action: Callable[[], None]) -> Any:
    control = ipw.Button(description=label, tooltip=tooltip)
    control.on_click(lambda _: action())
    return control


def bind(
    owner: traitlets.HasTraits,
    name: str,
    control: Any,
    prepare: Callable[[Any], None] = lambda value: None,
) -> Any:
    """Keep `control.value` and a trait equal. If the control clips a value, the trait keeps it."""
    showing = False

    def show(_: object = None) -> None:
        nonlocal showing
        value = getattr(owner, name)
        if control.value != value:
            showing = True
            try:
                prepare(value)
                control.value = value
            finally:
                showing = False

    def store(change: Any) -> None:
        if not showing:
            setattr(owner, name, change.new)

    show()
    owner.observe(show, name)
    control.observe(store, "value")
    return control


def set_shown(widget: ipw.DOMWidget, shown: bool) -> None:
    widget.layout.display = None if shown else "none"


def close_tree(widget: ipw.Widget) -> None:
    """Close a widget and all that it holds; ipywidgets keeps each alive until it is closed."""
    for child in getattr(widget, "children", ()):
        close_tree(child)
    widget.close()
    for part in ("layout", "style"):
        if isinstance(held := getattr(widget, part, None), ipw.Widget):
            held.close()
