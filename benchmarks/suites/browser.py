"""Explorers in Chromium under Voila, 256 x 256: median time from an input to its frame."""

import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import TimeoutError as PageTimeout

from benchmarks.harness import Row, costs, faster
from tests.browser import hosts

ROOT = Path(__file__).parents[2]
CLOCK = (ROOT / "benchmarks" / "browser_clock.js").read_text()
NOTEBOOK = f"""
import os, sys
sys.path.append({str(ROOT)!r})
from benchmarks import browser_pages
getattr(browser_pages, os.environ["QUERY_STRING"])()
"""
STEPS = 16


def run():
    if not hosts.find_chromium():
        yield Row("No chromium on PATH", "")
        return
    with (
        tempfile.TemporaryDirectory() as folder,
        hosts.voila(Path(folder), NOTEBOOK) as server,
        hosts.chromium() as browser,
    ):
        views = {name: _open(browser, server, name) for name in ("ours", "idle", "interact")}
        times = {name: [] for name in views}
        # Orders 30 to 100, taking turns so that a busy moment hits all alike.
        for _ in range(7):
            for name, view in views.items():
                times[name] += _keys(view, "Order", 2 if name == "interact" else 10, "ArrowRight")
        step, idle, interact = (median(times[name]) for name in views)
        yield faster("Order slider", step, "interact and pyplot", interact, 6)
        yield costs("Order slider", step, "a canvas that computes nothing", idle, 1.5)
        slider = views.pop("ours")
        for other in views.values():
            other.close()

        yield _volume_row(_open(browser, server, "volume"), slider)

        # Beside each row, the order slider is timed just before and after it, in a page of its own.
        view = _open(browser, server, "ours")
        slider.type("Order", 65)
        before = _keys(slider.settle(), "Order", 8)
        for work, seconds, limit in _other_controls(view):
            view.settle()
            steps = before + _keys(slider, "Order", 8)
            yield costs(work, median(seconds), "the order slider", median(steps), limit)
            before = _keys(slider, "Order", 8)
        view.close()
        slider.close()
        yield from _large_rows(_open(browser, server, "large"))


def _large_rows(view):
    """The largest working copy, beside the order slider on that picture."""
    step = median(_keys(view, "Order"))
    disc = _pull(view, "picture", "resize", (0.9, 0.5), (-0.2, 0))
    view.open("Symmetry").button("Paint a hole").click()
    painting = _pull(view, "picture", None, (0.3, 0.4), (0, 0.2))
    for work, seconds in ("Reconstruction: disc", disc), ("Symmetry: painting", painting):
        yield costs(f"{work}, 512 x 512 in colour", median(seconds), "its order slider", step, 2)


def _volume_row(volume, picture):
    """Orders 20 to 60 of each, in turns."""
    picture.type("Order", 20)
    times = {volume: [], picture: []}
    for _ in range(4):
        for view, found in times.items():
            found += _keys(view.settle(), "Order", 10, "ArrowRight")
    volume.close()
    ours, flat = map(median, times.values())
    return costs("Volume: order, 128³", ours, "the order slider", flat, 2)


def _other_controls(view):
    ends = [(100, 5), (5, 100)] * 3
    view.type("Order", 100)
    waits = [view.settle().page.evaluate("ends => clock.drag(...ends)", end) for end in ends]
    yield "Last value after a one-second drag", waits, 2

    view.type("Order", 40)
    view.button("More").click()
    yield "Reconstruction: noise", _keys(view.settle(), "Noise", STEPS, "ArrowRight"), None
    view.type("Noise", 0)
    yield "Reconstruction: rotation", _keys(view.settle(), "Rotate (°)"), None
    view.type("Rotate (°)", 0)
    yield "Reconstruction: disc", _pull(view, "picture", "resize", (0.9, 0.5), (-0.2, 0)), None
    view.button("Disc on picture").click()
    view.choose("Ridge", "λ by hand")
    yield "Reconstruction: λ, order 40", _keys(view.settle(), "λ", 8), None
    view.choose("Ridge", "Off")

    yield "Basis: p", _keys(view.open("Basis"), "p", STEPS, "ArrowRight"), None
    yield "Order: noise", _keys(view.open("Order"), "Noise"), None
    yield "Order: size", _keys(view.settle(), "Size"), None

    turn = "picture", "turn", (0.5, 0.2), (0.3, 0.1)
    yield "Symmetry: axis, order 40", _pull(view.open("Symmetry"), *turn), 2
    yield "Symmetry: strength, order 40", _keys(view.settle(), "Strength"), 2
    yield "Symmetry: order", _keys(view.settle(), "Order"), None
    view.button("Paint a hole").click()
    strokes, endings = [], []
    for across in 0.3, 0.42, 0.7:
        strokes += _pull(view, "picture", None, (across, 0.4), (0, 0.2), 6)
        endings.append(view.page.evaluate("clock.ending"))
    yield "Symmetry: painting", strokes, 2
    yield "Symmetry: a stroke's end, to the final frame", endings, None
    view.button("Paint a hole").click()
    yield "Symmetry: axis, with a hole", _pull(view, *turn, 8), None
    yield "Symmetry: strength, with a hole", _keys(view.settle(), "Strength", 8), None
    drag = "morphospace", None, (0.3, 0.3), (0.4, 0.4)
    yield "Shapes: a point in the morphospace", _pull(view.open("Shapes"), *drag), 1.5


def _open(browser, server, name):
    """Voila often hangs on a page with an Output widget, which `interact` has."""
    patience = 15_000 if name == "interact" else 60_000
    for _ in range(20):
        view = hosts.View(browser, f"{server.url}?{name}")
        try:
            if name in ("ours", "large"):
                view.settle()
            view.page.wait_for_selector("canvas, .jp-RenderedImage img", timeout=patience)
        except PageTimeout:
            view.close()
        else:
            view.page.evaluate(CLOCK)
            return view
    raise RuntimeError(f"the page {name} never drew")


def _keys(view, label, count=STEPS, key=None):
    return view.page.evaluate("given => clock.keys(...given)", [label, count, key])


def _pull(view, panel, grip, start, travel, count=STEPS):
    given = [panel, grip, count, start, travel]
    return view.settle().page.evaluate("given => clock.pull(...given)", given)
