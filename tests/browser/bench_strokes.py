"""Painting on `naive_widgets.bench` in Review's whole picture."""


def paint_strokes(view):
    """One stroke across the background and one across an object. It waits for their outlines."""
    for tool, caption, start, end in [
        ("Paint background", "Paint across", (0.12, 0.18), (0.55, 0.18)),
        ("Paint object", "object", (0.25, 0.58), (0.38, 0.58)),
    ]:
        view.button(tool).click()
        view.expect(view.panel("whole"), caption)
        view.settle().drag("whole", start, end)
    view.expect(view.panel("whole"), "follow your strokes")
