"""Review in a real page."""

from contextlib import closing

import numpy as np
import pytest
from browser import hosts
from browser.bench_strokes import paint_strokes
from browser.link import Link
from naive_widgets import bench

import zwidgets as zw

pytestmark = [pytest.mark.browser, pytest.mark.process]


def test_paint_apply_drop_and_download(chromium, tmp_path):
    for number in (1, 2):
        zw.write_image(tmp_path / f"bench{number}.png", bench(seed=number), depth=8)
    code = "import zwidgets as zw\nzw.widgets.ReviewExplorer('bench*.png', sort='file')"
    with hosts.voila(tmp_path, code) as server:
        view = hosts.View(chromium, server.url).settle()
        objects = view.canvas.locator(".zw-reading").first
        view.panel("tile0").get_by_text("Picture", exact=True).click()
        view.expect(view.panel("whole"), "bench1.png")
        paint_strokes(view)
        assert view.panel("whole").locator(".zw-paint").count() == 2
        view.button("Apply to all").click()
        view.expect(objects, "4")

        view.button("Drop").click()
        view.expect(view.panel("whole"), "Click a false object")
        view.page.mouse.click(*view.settle().point("whole", 0.74, 0.65))
        view.expect(objects, "3")
        table = zw.batch.read_table(view.download("CSV"))
        assert table.center_column.round().tolist() == [50, 50, 115]

        (tmp_path / "saved.json").write_bytes(view.download("Recipe"))
        view.button("Automatic").click()
        view.expect(objects, "5")
        view.page.locator(".zw-group input[type=file]").set_input_files(tmp_path / "saved.json")
        view.expect(objects, "3")
        assert view.errors == []
        view.close()


def test_uploads_are_refused_told_apart_picked_and_removed(chromium, tmp_path):
    long = "herbarium sheet of the eastern collection, second drawer "
    for number, degrees in [(10, 20), (2, 60), (1, 110)]:
        leaf = zw.samples.leaf(64, angle=np.radians(degrees))
        leaf[: 2 * number, 30:] = 0
        zw.write_image(tmp_path / f"{long}{number}.png", leaf)
    with (tmp_path / "zoo.tif").open("wb") as huge:
        huge.truncate(100_000_001)
    files = [tmp_path / "zoo.tif", *(tmp_path / f"{long}{n}.png" for n in (10, 2, 1))]
    code = "import zwidgets as zw\nzw.widgets.ReviewExplorer(sort='file')"
    with hosts.voila(tmp_path, code) as server, closing(Link(server.url)) as link:
        view = hosts.View(chromium, link.url).settle()
        view.page.locator(".zw input[multiple]").set_input_files(files)
        view.expect(view.panel("tile2"), " 10.png #1")
        view.expect(view.panel("tile3"), "past the limit")
        titles = view.settle().canvas.locator(".zw-title")
        assert titles.evaluate_all("all => all.every(e => e.scrollWidth <= e.clientWidth)")
        assert view.readings()["Failed"] == "1"

        with link.stalled():  # so that the click comes before the sheet is redrawn
            view.choose("Sort by", "Doubt")
            view.page.mouse.click(*view.point("tile0", 0.2, 0.2))
        view.expect(view.canvas, "corrected")
        view.expect(view.panel("tile0"), "zoo.tif")
        view.panel("tile0").get_by_text("Remove").dblclick(delay=200)
        view.expect(view.canvas.locator(".zw-reading").last, "0")

        # As VS Code does, take the download from a click that reaches the body.
        view.page.evaluate(
            "void (document.body.onclick = e => { window.saved ||= e.target.download })"
        )
        table = zw.batch.read_table(view.download("CSV"))
        assert view.page.evaluate("saved") == "review.csv"
        assert len(table) == 3
        assert table.file[table.axis_source != "found"].tolist() == [f"{long}1.png"]
        view.close()
