"""Every explorer, used by mouse, touch and keyboard under Voila and under JupyterLab."""

import base64
import io
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from browser import hosts
from naive_widgets import run_script
from PIL import Image

import zwidgets as zw

pytestmark = [pytest.mark.browser, pytest.mark.process]


def payload(name, data):
    """A file to upload, under a name that Windows may not allow on disk."""
    return {"name": name, "mimeType": "image/png", "buffer": data}


def assert_downloads_match(view):
    """Each file opens, and the script gives the page's numbers to the digits shown."""
    shown = view.settle().readings()
    numbers = run_script(view.download("Python").decode(), plots=False)["numbers"]
    assert list(numbers) == list(shown)
    for label, text in shown.items():
        if numbers[label] is None or text.startswith("<"):
            assert text == "–" if numbers[label] is None else numbers[label] < 0.001
            continue
        whole, decimals = re.search(r"([\d,]+)\.?(\d*)", text).groups()
        number = float(f"{whole.replace(',', '')}.{decimals}")
        assert numbers[label] == pytest.approx(number, abs=0.51 * 10 ** -len(decimals)), label
    assert zw.read_image(view.download("PNG")).std() > 0
    assert len(pd.read_csv(io.BytesIO(view.download("CSV")))) > 10
    assert ElementTree.fromstring(view.download("SVG")).tag.endswith("svg")


def test_reconstruction(view):
    view.type("Order", 30)
    view.expect(view.panel("rebuilt"), "order 30")
    with view.redrawing("rebuilt"):
        view.slider("Order").press("ArrowRight")
    assert view.readings()["Moments"] == "528"
    with view.redrawing("residual"):
        view.slider("Order").hover()
        view.page.mouse.down()
        view.page.mouse.move(*view.point("residual", 0.1, 0), steps=5)
        view.page.mouse.up()
    order = view.page.locator('[aria-label="Order value"]:visible').text_content()
    assert int(order) > 100
    view.expect(view.panel("rebuilt"), f"order {order}")

    view.type("Order", 6)
    view.expect(view.panel("rebuilt"), "order 6")
    view.page.mouse.click(*view.point("pyramid", 0.5, 2.5 / 7))
    view.expect(view.panel("moment"), "Moment (2, 0)")
    with view.redrawing("rebuilt"):
        view.button("Switch off").click()
    assert_downloads_match(view)
    with view.redrawing("rebuilt"):
        view.button("Switch 1 back on").click()


def test_play_steps_the_order(view):
    view.type("Order", 3)
    view.expect(view.panel("rebuilt"), "order 3")
    play = view.page.locator(".widget-play button").first
    with view.redrawing("rebuilt"):
        play.click()
        view.expect(view.panel("rebuilt"), re.compile(r"order ([6-9]|\d\d)"))
        play.click()


def test_disc_follows_mouse_keys_and_touch(view):
    def disc():
        table = pd.read_csv(io.BytesIO(view.download("CSV")))
        return table.loc[0, ["disc_row", "disc_column", "disc_radius"]].to_numpy(float)

    row, column, radius = disc()
    rim = (column + 0.5 + radius) / 256, (row + 0.5) / 256
    with view.redrawing("rebuilt"):
        view.drag("picture", rim, (rim[0] - 0.125, rim[1]))
    with view.redrawing("rebuilt"):
        view.drag("picture", (0.5, 0.5), (0.625, 0.5))
    assert disc() == pytest.approx([row, column + 32, radius - 32], abs=1.5)
    with view.redrawing("rebuilt"):
        view.panel("picture").locator(".zw-stage").press("Shift+ArrowUp")
    assert disc()[0] == pytest.approx(row - 0.1 * (radius - 32), abs=1.5)

    session = view.page.context.new_cdp_session(view.page)
    with view.redrawing("rebuilt"):
        for kind, across in [("touchStart", 0.625), ("touchMove", 0.55), ("touchMove", 0.5)]:
            x, y = view.point("picture", across, 0.5)
            touch = {"type": kind, "touchPoints": [{"x": x, "y": y}]}
            session.send("Input.dispatchTouchEvent", touch)
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    assert disc()[1] == pytest.approx(column, abs=2)


def test_hover_gives_position_and_value(view):
    with view.redrawing("picture"):
        view.choose("Picture", "Spot")
    view.page.mouse.move(*view.point("picture", 10.5 / 21, 8.5 / 21))
    view.expect(view.panel("picture"), "row 8, column 10: 17")


def test_basis(view):
    view.open("Basis")
    with view.redrawing("function"):
        view.slider("p").press("ArrowRight")
    view.expect(view.panel("function"), "Zernike (5, 1)")
    view.page.mouse.click(*view.point("gallery", 0.5, 0.07))
    view.expect(view.panel("function"), "Zernike (0, 0)")
    view.page.mouse.click(*view.point("gallery", 0.5, 0.42))
    view.expect(view.panel("function"), "Zernike (2, 0)")
    with view.redrawing("function"):
        view.slider("q").press("ArrowLeft")
    assert view.readings()["Noll index"] == "5"
    assert_downloads_match(view)
    with view.redrawing("gallery"):
        view.choose("Family", "Legendre")
    with view.redrawing("function"):
        view.slider("l").press("ArrowRight")


def test_order(view):
    view.open("Order")
    before = int(view.readings()["Best order"])
    with view.redrawing("noisy"):
        view.type("Noise", "60%")
    assert int(view.readings()["Best order"]) < before
    with view.redrawing("noisy"):
        view.button("New noise").click()
    with view.redrawing("rebuilt"):
        view.drag("errors", (0.6, 0.4), (0.99, 0.4))
    view.expect(view.panel("rebuilt"), "order 95")
    view.expect(view.panel("errors"), "90% of runs")
    assert_downloads_match(view)

    view.button("More").click()
    view.choose("Pixel rule", "Simpson")
    with view.settle().redrawing("rebuilt"):
        view.choose("Basis", "Zernike")
    rules = view.page.locator('.widget-dropdown:visible:has-text("Pixel rule") option')
    assert len(rules.all()) == 2 and view.canvas.locator(".zw-error").text_content() == ""


def test_symmetry(view):
    view.open("Symmetry")
    assert view.readings()["Axis"] == "90.0°"
    with view.redrawing("rebuilt"):
        view.drag("picture", (0.5, 0.25), (0.75, 0.25))
    assert float(view.readings()["Axis"][:-1]) == pytest.approx(45, abs=2)
    with view.redrawing("rebuilt"):
        view.slider("Strength").press("ArrowLeft")
    view.type("Strength", "100%")
    with view.redrawing("rebuilt"):
        view.panel("search").locator('[data-action="best"] .zw-area').click()
    assert view.readings()["Axis"] == "90.0°"

    whole = zw.read_image(view.download("PNG"))
    view.button("Paint a hole").click()
    view.expect(view.panel("picture"), "Paint a hole.")
    with view.redrawing("picture"):
        view.drag("picture", (0.28, 0.33), (0.38, 0.45))
    scripted = run_script(view.download("Python").decode(), plots=False)["view"]
    hole = np.isnan(scripted.image[..., 0])
    filled = zw.read_image(view.download("PNG"))
    assert hole[100, 84]
    assert np.abs(filled - whole)[hole].mean() < 0.1 * whole[hole].mean()
    assert_downloads_match(view)
    view.button("Paint a hole").click()


def test_candidates_and_snapping(view):
    view.open("Symmetry")
    with view.redrawing("rebuilt"):
        view.drag("picture", (0.3, 0.6), (0.35, 0.63))
    table = pd.read_csv(io.BytesIO(view.download("CSV")))
    assert table.disc_column[0] == pytest.approx(127.5, abs=0.2) and table.disc_row[0] > 130
    assert view.button("Back to the best axis").count() == 0
    view.button("Find axes").click()
    with view.redrawing("rebuilt"):
        view.button("Axis 2").click()
    with view.redrawing("rebuilt"):
        view.button("Axis 1").click()
    assert float(view.readings()["Axis"][:-1]) == pytest.approx(90, abs=2)
    view.button("Find axes").click()


def test_drawing_pad_serves_every_explorer(view):
    with view.redrawing("picture"):
        view.button("Draw").click()
    for tab, down in [("Reconstruction", 0.3), ("Order", 0.5), ("Symmetry", 0.7)]:
        with view.open(tab).redrawing("rebuilt"):
            view.drag("picture", (0.3, down), (0.7, down))
    drawing = run_script(view.download("Python").decode(), plots=False)["image"]
    assert drawing[[58, 96, 134], 96].tolist() == [1, 1, 1]
    assert drawing[77].max() == 0


SLOW_PAD = """
import time
import zwidgets as zw

class SlowPad(zw.widgets.ReconstructionExplorer):
    def _receive(self, event):
        time.sleep(1)
        super()._receive(event)

pad = SlowPad(order=4)
pad.source.drawing = True
pad
"""


def test_a_download_does_not_overtake_a_stroke(chromium, tmp_path):
    with hosts.voila(tmp_path, SLOW_PAD) as server:
        view = hosts.View(chromium, server.url).settle()
        view.drag("picture", (0.3, 0.5), (0.7, 0.5))
        drawing = run_script(view.download("Python").decode(), plots=False)["image"]
        assert drawing[96, 58:135].min() == 1 and view.errors == []
        view.close()


def test_uploads(view, tmp_path):
    note, error = (view.page.locator(f".zw-toolbar .zw-{part}") for part in ("note", "error"))
    large, broken = tmp_path / "large.bmp", "<img src=x onerror=alert(1)>.png"
    pixels = np.random.default_rng(0).integers(0, 128, (2000, 2600, 3), dtype=np.uint8)
    pixels[500:1500, 800:1800] += 100
    Image.fromarray(pixels).save(large)
    assert large.stat().st_size > 15e6

    view.upload(payload(broken, b"\x89PNG\r\n\x1a\n not a picture"))
    view.expect(error, broken)
    assert view.page.locator(".zw img").count() == 0
    with view.redrawing("rebuilt"):
        view.upload(large)
    assert note.text_content() == (
        "large.bmp, 2600 × 2000 pixels; working on a copy reduced to 512 × 394"
    )
    assert error.text_content() == ""
    for tab in ("Order", "Symmetry"):
        # A tab keeps its earlier picture until the kernel has drawn the new one.
        canvas = view.open(tab).panel("picture").locator("canvas")
        hosts.wait_until(lambda canvas=canvas: canvas.evaluate("c => c.width > c.height"))
        assert view.settle().canvas.locator(".zw-error").text_content() == ""


def test_dropped_stack_gets_a_page_slider(view):
    pages = [Image.fromarray(np.uint8(255 * zw.samples.letter(name, 48))) for name in "AFZ"]
    pages[0].save(stack := io.BytesIO(), "TIFF", save_all=True, append_images=pages[1:])
    dropped = view.page.evaluate_handle(
        """text => {
          const transfer = new DataTransfer();
          const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
          transfer.items.add(new File([bytes], "stack.tif"));
          return transfer;
        }""",
        base64.b64encode(stack.getvalue()).decode(),
    )
    with view.redrawing("picture"):
        view.panel("picture").dispatch_event("drop", {"dataTransfer": dropped})
    with view.redrawing("picture"):
        view.slider("Page").press("ArrowRight")
    assert "page=1" in view.download("Python").decode()


def test_review(view, tmp_path):
    for degrees in (20, 60, 110):
        leaf = zw.samples.leaf(128, angle=np.radians(degrees))
        zw.write_image(tmp_path / f"leaf{degrees}.png", leaf)
    files = [payload(path.name, path.read_bytes()) for path in sorted(tmp_path.iterdir())]
    view.open("Review").choose("Sort by", "File")
    torn = payload("<b>torn.png", b"not a picture")
    view.page.locator(".zw input[multiple]").set_input_files([torn, *files])
    view.expect(view.panel("tile2"), "leaf60.png")
    view.expect(view.panel("tile0"), "<b>torn.png")

    view.page.mouse.click(*view.settle().point("tile1", 0.5, 0.5))
    view.expect(view.panel("tile1"), "corrected")
    line = view.panel("tile2").locator('circle[data-grip="turn"]').last
    line.hover()
    view.page.mouse.down()
    view.page.mouse.move(*view.point("tile2", 0.05, 0.05), steps=3)
    view.page.mouse.up()
    view.expect(view.panel("tile2"), "corrected")
    table = zw.batch.read_table(view.download("CSV")).set_index("file")
    assert table.axis_degrees["leaf110.png"] == pytest.approx(110, abs=1)
    assert table.runner_up_degrees["leaf20.png"] == pytest.approx(20, abs=1)
    assert table.axis_degrees["leaf60.png"] == pytest.approx(135, abs=4)
    view.panel("tile2").locator(".zw-stage").press("Enter")
    view.expect(view.panel("tile2"), "60.0°")
    assert view.readings() == {"Objects": "3", "Doubtful": "0", "Corrected": "1", "Failed": "1"}
