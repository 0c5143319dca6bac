"""The bar that shows how much has been compiled."""

import pytest
from browser import hosts
from playwright.sync_api import expect

pytestmark = [pytest.mark.browser, pytest.mark.process]

PAGE = """
from pathlib import Path
import zwidgets as zw
from zwidgets.warmup.background import warmup

def progress():
    with open("asked", "a") as log:
        log.write(".")
    return float(Path("share").read_text()) or None

warmup().progress, warmup().hurry = progress, lambda tab: None
zw.explore("spot")
"""


def test_the_bar_follows_the_compiler_and_goes_with_it(chromium, tmp_path):
    def report(share):
        (tmp_path / "next").write_text(str(share))
        (tmp_path / "next").replace(tmp_path / "share")

    report(0.25)
    with hosts.voila(tmp_path, PAGE) as server:
        view = hosts.View(chromium, server.url).settle()
        bar = view.page.get_by_role("progressbar", name="Code compiled")
        expect(bar).to_have_attribute("value", "0.25", timeout=hosts.PATIENCE)
        report(0.5)
        expect(bar).to_have_attribute("value", "0.5", timeout=hosts.PATIENCE)
        shares = view.page.locator(".zw-compiling progress")
        assert set(shares.evaluate_all("bars => bars.map((bar) => bar.value)")) == {0.5}
        view.open("Basis")
        expect(bar).to_have_attribute("value", "0.5", timeout=hosts.PATIENCE)
        report(0)
        bar.wait_for(state="hidden")
        asked = (tmp_path / "asked").read_text()
        view.page.wait_for_timeout(1600)
        assert (tmp_path / "asked").read_text() == asked and view.errors == []
        view.close()
