"""Work outlasts the connection, the page, the kernel and the server, and stays its maker's."""

import os
from contextlib import closing
from urllib.parse import urlsplit

import numpy as np
import pytest
from browser import hosts
from browser.bench_strokes import paint_strokes
from browser.link import Link
from naive_widgets import bench, run_script

import zwidgets as zw

pytestmark = [pytest.mark.browser, pytest.mark.process]
CUT_SECONDS = float(os.environ.get("ZWIDGETS_TEST_CUT", 4))


def show(view, picture):
    view.choose("Picture", picture)
    view.expect(view.page.locator(".zw-toolbar .zw-note"), picture)
    return view.settle()


def do_work_of_each_kind(view, folder):
    zw.write_image(folder / "wings.png", zw.samples.butterfly(64))
    benches = [folder / f"bench{number}.png" for number in (1, 2)]
    for seed, path in enumerate(benches, 1):
        zw.write_image(path, bench(seed), depth=8)
    with view.redrawing("picture"):
        view.upload(folder / "wings.png")
    with view.redrawing("picture"):
        view.button("Draw").click()
    with view.redrawing("picture"):
        view.drag("picture", (0.3, 0.3), (0.7, 0.6))
    with show(view, "wings.png").redrawing("rebuilt"):
        view.type("Order", 12)

    with view.open("Symmetry").redrawing("rebuilt"):
        view.type("Order", 10)
    view.button("Paint a hole").click()
    view.expect(view.panel("picture"), "Paint a hole.")
    with view.redrawing("picture"):
        view.drag("picture", (0.3, 0.35), (0.35, 0.45))

    view.open("Review").choose("Sort by", "File")
    view.page.locator(".zw input[multiple]").set_input_files(benches)
    view.expect(view.panel("tile5"), "bench2.png")
    view.page.mouse.click(*view.settle().point("tile1", 0.3, 0.3))
    view.expect(view.panel("tile1"), "corrected")
    for tile in ("tile3", "tile5"):  # the recipe will not find the first, a card
        view.panel(tile).get_by_text("Drop").click()
        view.expect(view.panel(tile), "dropped")
    view.button("Whole picture").click()
    paint_strokes(view)
    view.button("Apply to all").click()
    view.expect(view.canvas, "Measured with a recipe")


def all_of_it(view):
    """What the page shows and gives. It starts and ends on Review."""
    view.expect(view.canvas, "Measured with a recipe")
    table = zw.batch.read_table(view.settle().download("CSV"))
    found = {
        "table": table.drop(columns=["fingerprint", "working_folder"]).to_csv(),
        "recipe": view.download("Recipe"),
        "strokes": view.canvas.locator(".zw-paint").count(),
        "remark": view.canvas.locator(".zw-remark").text_content(),
        "Review": view.readings(),
    }
    for tab in ("Symmetry", "Reconstruction"):
        found[f"{tab}'s script"] = view.open(tab).download("Python")
        found[tab] = view.settle().readings()
    found["moments"] = view.download("CSV")
    found["drawing"] = show(view, "Drawing").download("Python")
    show(view, "wings.png").open("Review")
    view.page.wait_for_timeout(500)  # the last change is saved within a fraction of this
    return found


def test_work_outlasts_a_cut_a_reload_a_dead_kernel_and_a_restart(chromium, tmp_path):
    with (
        hosts.dashboard(tmp_path, "--work", "my work") as server,
        closing(Link(server.url)) as link,
    ):
        view = hosts.View(chromium, link.url).settle()
        alert = view.page.locator(".zw-work-alert")
        do_work_of_each_kind(view, tmp_path)
        made = all_of_it(view)
        counts = {"Objects": "3", "Corrected": "1", "Dropped": "1"}
        assert made["Review"].items() >= counts.items() and "found again: 1." in made["remark"]
        assert made["strokes"] == 2 and made["Reconstruction"]["Moments"] == "91"
        assert b"hole=np.load" in made["Symmetry's script"]
        assert run_script(made["drawing"].decode(), plots=False)["image"][86, 96] == 1

        with link.cut():
            view.expect(alert, "connection to the kernel is lost")
            assert view.canvas.evaluate("canvas => Boolean(canvas.closest('[inert]'))")
            view.page.wait_for_timeout(1000 * CUT_SECONDS)
        alert.wait_for(state="hidden")
        assert all_of_it(view) == made

        view.page.reload()
        assert all_of_it(view.settle()) == made and view.errors == []

        for kernel in server.kernels():  # the one that is kept ready, too
            kernel.kill()
        view.expect(alert, "The kernel has stopped. Your work so far is saved.")
        with view.page.expect_navigation():
            view.button("Go on").click()
        assert all_of_it(view.settle()) == made

        server.process.terminate()
        server.process.wait(60)
        view.button("Go on").click()
        view.expect(alert, "start it again")
        with hosts.dashboard(tmp_path, "--work", "my work", port=urlsplit(server.url).port):
            with view.page.expect_navigation():
                view.button("Go on").click()
            assert all_of_it(view.settle()) == made
            view.close()
    (record,) = tmp_path.glob("my work/*/*/work.json")
    assert len(list(record.parent.glob("?" * 64))) == 5  # three uploads, a drawing and a hole


CAMERA = "import zwidgets as zw\nzw.widgets.ReconstructionExplorer(zw.samples.camera(32), order=3)"


def set_order(view, order):
    view.type("Order", order)
    view.expect(view.panel("rebuilt"), f"order {order}")
    view.expect(view.page.locator(".zw-work-status"), "Saved")
    view.page.wait_for_timeout(500)


def order_of(view):
    return int(view.settle().page.locator('[aria-label="Order value"]').text_content())


def test_on_a_shared_server_pages_and_visitors_keep_apart(chromium, tmp_path):
    with hosts.voila(tmp_path, CAMERA) as server:
        first = hosts.View(chromium, server.url).settle()
        assert not (tmp_path / "zwidgets_work").exists()  # looking saves nothing
        set_order(first, 7)
        second = hosts.View(first.page.context, server.url)
        assert order_of(second) == 3
        set_order(second, 9)
        first.page.reload()
        assert order_of(first) == 7
        second.page.goto("about:blank")

        stranger = hosts.View(chromium, server.url)
        assert order_of(stranger) == 3
        set_order(stranger, 5)
        stranger.button("Saved work").click()
        stranger.button("Delete all").dblclick()
        stranger.page.wait_for_timeout(300)
        assert stranger.button("Delete").count() == 1
        stranger.button("Really delete?").click()
        stranger.expect(stranger.panel("rebuilt"), "order 3")
        stranger.close()

        assert len(list(tmp_path.glob("zwidgets_work/*/*/work.json"))) == 2
        assert order_of(hosts.View(first.page.context, server.url)) == 9
        first.close()


def test_a_notebook_only_offers_earlier_work(chromium, tmp_path):
    with hosts.lab(tmp_path, CAMERA) as server:
        view = hosts.View(chromium, server.url).settle()
        set_order(view, 7)
        for kernel in server.kernels():
            kernel.kill()
        view.expect(view.page.locator(".zw-work-alert"), "Run the cell again")
        view.page.get_by_role("button", name="Ok").click()
        view.run_cells()
        offer = view.page.get_by_text("Bring back the work of")
        offer.wait_for()
        assert order_of(view) == 3
        offer.click()
        view.expect(view.panel("rebuilt"), "order 7")
        view.close()


def test_leaving_asks_while_a_change_is_on_its_way(chromium, tmp_path):
    with hosts.voila(tmp_path, CAMERA) as server, closing(Link(server.url)) as link:
        view, questions = hosts.View(chromium, link.url).settle(), []
        view.page.on("dialog", lambda dialog: (questions.append(dialog.type), dialog.dismiss()))
        with link.stalled():
            view.slider("Order").press("ArrowRight")
            view.page.evaluate("setTimeout(() => location.reload(), 700)")
            hosts.wait_until(lambda: view.page.wait_for_timeout(50) or questions, 10)
        view.expect(view.panel("rebuilt"), "order 4")
        view.close()


def test_leaving_despite_the_question_goes_on_in_the_same_record(chromium, tmp_path, monkeypatch):
    monkeypatch.setenv("ZWIDGETS_WORK_MB", "1")
    np.save(tmp_path / "large.npy", np.eye(400))
    with hosts.voila(tmp_path, CAMERA) as server:
        view, questions = hosts.View(chromium, server.url).settle(), []
        view.page.on("dialog", lambda dialog: (questions.append(dialog.type), dialog.accept()))
        set_order(view, 7)
        view.upload(tmp_path / "large.npy")
        view.expect(view.page.locator(".zw-work-problem"), "reached its limit")
        view.page.reload()
        assert order_of(view) == 7 and questions == ["beforeunload"]
        set_order(view, 8)
        assert len(list(tmp_path.glob("zwidgets_work/*/*/work.json"))) == 1
        view.close()


def test_a_bad_line_is_named_and_an_upload_goes_on(chromium, tmp_path):
    np.save(tmp_path / "large.npy", np.eye(900))
    with hosts.voila(tmp_path, CAMERA) as server, closing(Link(server.url)) as link:
        view = hosts.View(chromium, link.url).settle()
        alert, questions = view.page.locator(".zw-work-alert"), []
        view.page.on("dialog", lambda dialog: (questions.append(dialog.type), dialog.dismiss()))
        with link.stalled():
            view.slider("Order").press("ArrowRight")
            view.upload(tmp_path / "large.npy")
            view.expect(alert, "does not answer")
            view.page.evaluate("setTimeout(() => location.reload())")
            hosts.wait_until(lambda: view.page.wait_for_timeout(50) or questions)
            with link.cut():
                view.expect(alert, "is lost")
        view.expect(alert, "did not reach the kernel")
        view.expect(view.page.locator(".zw-toolbar .zw-note"), "large.npy, 900 × 900")
        view.page.wait_for_timeout(500)
        with view.page.expect_navigation():
            view.button("Go on").click()
        view.expect(view.page.locator(".zw-toolbar .zw-note"), "large.npy")
        assert questions == ["beforeunload"]
        view.close()
