"""Teaching Review in a real page."""

import pytest
from browser import hosts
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
        for tool, start, end in [
            ("Paint background", (0.12, 0.18), (0.55, 0.18)),
            ("Paint object", (0.25, 0.58), (0.38, 0.58)),
        ]:
            view.button(tool).click()
            view.expect(view.panel("whole"), "Paint across" if "back" in tool else "object")
            view.settle().drag("whole", start, end)
        view.expect(view.panel("whole"), "follow your strokes")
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
