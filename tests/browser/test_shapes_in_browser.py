"""Shapes in a real page."""

import io

import pandas as pd
import pytest
from browser import hosts

pytestmark = [pytest.mark.browser, pytest.mark.process]


def test_drag_click_and_colour_by_a_file(chromium, tmp_path):
    code = "import zwidgets as zw\nzw.widgets.ShapesExplorer(zw.samples.leaf_masks(4))"
    with hosts.voila(tmp_path, code) as server:
        view = hosts.View(chromium, server.url).settle()
        for end, signs in ((0.95, 0.03), ("PC1 +", "PC2 +")), ((0.12, 0.88), ("PC1 −", "PC2 −")):
            with view.redrawing("shape"):
                view.drag("morphospace", (0.5, 0.5), end)
            for sign in signs:
                view.expect(view.panel("shape"), sign)

        box = view.panel("morphospace").locator(".zw-point").first.bounding_box()
        view.page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        view.expect(view.panel("specimen"), "lobed_01")
        neighbor = view.settle().panel("neighbor0").locator(".zw-title").inner_text()
        view.page.mouse.click(*view.point("neighbor0", 0.5, 0.5))
        view.expect(view.panel("specimen"), neighbor)

        names = pd.read_csv(io.BytesIO(view.download("CSV")))["specimen"]
        sheet = pd.DataFrame({"file": names, "site": ["<b>côte", "mont"] * 6})
        sheet.to_csv(tmp_path / "sites.csv", sep=";", index=False, encoding="cp1252")
        view.page.locator(".zw-upload:has-text('Load groups') input").set_input_files(
            tmp_path / "sites.csv"
        )
        view.expect(view.panel("morphospace").locator(".zw-legend"), "<b>côte")
        assert view.settle().readings()["Groups"] == "2" and view.errors == []
        view.close()
