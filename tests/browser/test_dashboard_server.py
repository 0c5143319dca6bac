"""What `zwidgets dashboard` serves, to whom, and what it leaves behind."""

import http.client
import signal
from urllib.parse import urlsplit

import psutil
import pytest
from browser import hosts

import zwidgets as zw

pytestmark = [pytest.mark.browser, pytest.mark.process]


@pytest.fixture(scope="module")
def server(chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    zw.write_image(folder / "mine.png", zw.samples.letter("F", 64))
    with hosts.dashboard(folder, "mine.png") as running:
        yield running


def status(server, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc)
    try:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_it_is_private(server):
    listening = psutil.Process(server.process.pid).net_connections()
    assert {c.laddr.ip for c in listening if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    assert status(server, "/voila/files/mine.png") in (403, 404)
    assert status(server, "/voila/files/dashboard.ipynb") in (403, 404)
    assert status(server, "/", Host="elsewhere.example") == 403


def test_a_dark_phone_shows_everything_and_asks_nothing_of_the_internet(chromium, server):
    phone = {"viewport": {"width": 375, "height": 700}, "device_scale_factor": 3}
    view = hosts.View(chromium, server.url + "?theme=dark", **phone).settle()
    view.expect(view.page.locator(".zw-toolbar .zw-note"), "mine.png")
    for tab in ("Reconstruction", "Basis", "Order", "Symmetry"):
        view.open(tab).button("More").click()
        view.page.locator(".zw-more:visible").wait_for()
        assert "zw-dark" in view.canvas.get_attribute("class")
        parts = view.page.locator(".zw :is(.zw-stage, button, select, .noUi-target):visible")
        edges = parts.evaluate_all("all => all.map(e => e.getBoundingClientRect().toJSON())")
        assert all(box["left"] >= 0 and box["right"] <= 375 for box in edges), tab
    fetched = view.page.evaluate("performance.getEntriesByType('resource').map(e => e.name)")
    assert all(name.startswith(server.url) for name in fetched)
    assert view.errors == []
    view.close()


def test_kernels_of_closed_tabs_end_and_ctrl_c_stops_the_rest(chromium, server):
    hosts.View(chromium, server.url).settle().page.goto("about:blank")
    # One tab said goodbye, and any other vanished. Only the preheated kernel should stay.
    hosts.wait_until(lambda: len(server.kernels()) == 1, seconds=45)
    view = hosts.View(chromium, server.url).settle()
    kernels = server.kernels()
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(60) == 0
    assert psutil.wait_procs(kernels, timeout=10)[1] == []
    assert "Traceback" not in server.log.read_text()
    view.close()
