"""The dashboard in a narrow window, where lines wrap."""

import pytest
from browser import hosts

pytestmark = [pytest.mark.browser, pytest.mark.process]

PAGE = "import zwidgets as zw\nzw.explore('damaged_butterfly', painting=True)"


@pytest.fixture(scope="module")
def narrow(chromium, tmp_path_factory):
    with hosts.voila(tmp_path_factory.mktemp("narrow"), PAGE) as server:
        view = hosts.View(chromium, server.url, viewport={"width": 375, "height": 900}).settle()
        yield view
        view.close()


def test_no_tab_s_name_is_cut_off(narrow):
    names = narrow.page.locator(".zw .lm-TabBar-tabLabel")
    cut = names.evaluate_all("names => names.map((name) => name.scrollWidth > name.clientWidth)")
    assert cut and not any(cut)


def test_the_picture_stays_under_a_stroke_while_the_remark_goes(narrow):
    mouse, stage = narrow.page.mouse, narrow.panel("picture").locator(".zw-stage")
    narrow.page.evaluate("""() => {
        const canvas = document.querySelector('[data-panel="picture"]').closest(".zw-canvas");
        const stage = canvas.querySelector(".zw-stage");
        window.seen = [];
        new MutationObserver(() => seen.push({
            top: stage.getBoundingClientRect().top,
            remark: canvas.querySelector(".zw-remark").textContent,
        })).observe(canvas, { attributeFilter: ["data-frame"] });
    }""")
    mouse.move(*narrow.point("picture", 0.3, 0.4))
    top = stage.bounding_box()["y"]
    assert narrow.canvas.locator(".zw-remark").text_content()
    mouse.down()
    mouse.move(*narrow.point("picture", 0.4, 0.4), steps=4)
    narrow.page.wait_for_function("seen.some(({ remark }) => !remark)")
    tops = [frame["top"] for frame in narrow.page.evaluate("seen")]
    mouse.up()
    assert tops == pytest.approx([top] * len(tops), abs=0.1)
    assert narrow.canvas.locator(".zw-summary").get_attribute("style") is None
    assert narrow.errors == []
