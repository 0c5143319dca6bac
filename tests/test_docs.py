import importlib
import re
from pathlib import Path

import pytest

import zwidgets as zw

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MAX_LINES = 180


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda page: page.name
)
def test_the_code_on_a_page_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text, names = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        padding = "\n" * text.count("\n", 0, block.start(1))  # so that errors name the page's line
        exec(compile(padding + block[1], page, "exec"), names)


def test_the_api_page_lists_every_public_name():
    listed = re.findall(r"^::: zwidgets\.(\w+)$", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
    assert sorted(listed) == sorted(zw.__all__)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_is_short(page):
    assert len(page.read_text("utf-8").splitlines()) <= MAX_LINES


@pytest.fixture
def benchmarks(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    for module in "harness", "publish", "results":
        importlib.import_module(f"benchmarks.{module}")
    return importlib.import_module("benchmarks")


def test_the_published_timings_are_those_of_the_results(benchmarks):
    for page, text in benchmarks.publish.pages().items():
        assert page.read_text("utf-8") == text, "run python -m benchmarks.publish"


@pytest.mark.parametrize(
    ("ours", "theirs", "words"),
    [
        (4.7, 1, "4.7x slower"),
        (1, 2.3, "2.3x faster"),
        (1, 2959, "2,959x faster"),
        (1.02, 1, "about the same"),
    ],
)
def test_a_ratio_says_which_side_won(benchmarks, ours, theirs, words):
    assert benchmarks.harness.faster("work", ours, "peer", theirs).outcome == words


def test_a_run_replaces_only_its_own_section(benchmarks, tmp_path, monkeypatch):
    results = benchmarks.results
    monkeypatch.setattr(results, "PATH", tmp_path / "results.md")
    for suite, time in ("fit", "1 s"), ("moments", "2 s"), ("fit", "3 s"):
        row = results.line(benchmarks.harness.Row("work", time))
        results.replace_section(suite, f"{results.heading(suite, 'A title')}\n{row}")
    assert {suite: results.rows(text) for suite, text in results.read_sections().items()} == {
        "fit": [["work", "3 s", "", "", ""]],
        "moments": [["work", "2 s", "", "", ""]],
    }
