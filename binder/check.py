"""Follow binder/ in a new venv, as Binder would, and use the result in Chromium.

    python -m binder.check [PYTHON]

It takes the last commit, and needs the `test` extra, Chromium and the Python of runtime.txt.
"""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import nbformat
from playwright.sync_api import Browser, sync_playwright

from tests.browser import hosts
from tests.browser.lesson_pages import TROUBLE, count_explorers, rendered

ROOT = Path(__file__).parents[1]
# What repo2docker 2026.4 puts in its image for Python 3.12, before it reads requirements.txt.
BASE_IMAGE = [
    "ipykernel==7.0.1",
    "ipython==9.6.0",
    "ipywidgets==8.1.7",
    "jupyter_client==8.6.3",
    "jupyter_server==2.17.0",
    "jupyterlab==4.4.9",
    "notebook==7.4.7",
    "tornado==6.5.2",
]


def build(python: str, scratch: Path) -> tuple[Path, dict[str, str]]:
    """Return the built clone, and the environment in which it runs."""
    clone, venv = scratch / "repository", scratch / "venv"
    subprocess.run(["git", "clone", "-q", ROOT, clone], check=True)
    subprocess.run([python, "-m", "venv", venv], check=True)
    install = [venv / "bin/python", "-m", "pip", "install", "-q"]
    subprocess.run([*install, *BASE_IMAGE], check=True)
    subprocess.run([*install, "-r", "binder/requirements.txt"], cwd=clone, check=True)

    environment = {"HOME": str(clone), "PATH": f"{venv / 'bin'}:{os.defpath}"}
    started = time.monotonic()
    subprocess.run(["./binder/postBuild"], cwd=clone, env=environment, check=True)
    print(f"postBuild took {time.monotonic() - started:.0f} s")
    for source in clone.glob("zwidgets/**/*.py"):  # an image keeps only whole seconds
        os.utime(source, (int(source.stat().st_mtime),) * 2)
    return clone, environment


@contextmanager
def started(clone: Path, environment: dict[str, str]) -> Iterator[tuple[hosts.Server, str]]:
    """JupyterLab under binder/start, below a prefix as on a hub. Yields it and its token."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    token, log = secrets.token_hex(16), clone.parent / "server.log"
    command = [
        *("./binder/start", "jupyter-lab", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", f"--port={port}", "--ServerApp.base_url=/user/student/"),
        *(f"--IdentityProvider.token={token}", "--expose-app-in-browser"),
        *("--LabApp.news_url=None", "--LabApp.extension_manager=readonly"),
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    with log.open("w") as output:
        server = subprocess.Popen(command, cwd=clone, env=environment, stdout=output, stderr=output)
    try:
        hosts.wait_until(lambda: server.poll() is not None or "is running at" in log.read_text())
        assert server.poll() is None, log.read_text()
        yield hosts.Server(f"http://127.0.0.1:{port}/user/student", server, log), f"?token={token}"
    finally:
        server.terminate()
        server.wait(60)


def use_dashboard(browser: Browser, url: str) -> None:
    began = time.monotonic()
    view = hosts.View(browser, url).settle()
    print(f"The dashboard drew its first frame after {time.monotonic() - began:.1f} s")
    with view.redrawing("rebuilt"):
        view.type("Order", 12)
    assert view.readings()["Moments"] == "91"
    assert view.download("PNG").startswith(b"\x89PNG")
    for tab in view.page.locator(".zw").get_by_role("tab").all_inner_texts():
        view.open(tab)
        assert view.page.locator(TROUBLE).all_inner_texts() == []
        print(f"  {tab}: {view.readings()}")
    assert view.errors == []
    view.page.goto("about:blank")
    view.close()


def use_lessons(browser: Browser, clone: Path, server: hosts.Server, token: str) -> None:
    for path in sorted(clone.glob("notebooks/*-*.ipynb")):
        url = f"{server.url}/voila/render/notebooks/{path.name}{token}"
        with rendered(browser, url, count_explorers(nbformat.read(path, 4))):
            print(f"{path.name} renders")
    view = hosts.View(browser, f"{server.url}/doc/tree/notebooks/01-moments.ipynb{token}")
    view.page.locator(".jp-Notebook h2", has_text="From numbers back").scroll_into_view_if_needed()
    with view.settle().redrawing("rebuilt"):
        view.type("Order", 40)
    assert view.readings()["Moments"] == "861"
    print("The first lesson works in JupyterLab")
    view.page.evaluate("jupyterapp.commands.execute('docmanager:save')")
    view.page.evaluate("jupyterapp.shell.currentWidget.close()")
    hosts.wait_until(lambda: not server.kernels(), 60)
    print("Closing the pages and the notebook ended their kernels")
    view.close()


def main() -> None:
    runtime = (ROOT / "binder/runtime.txt").read_text().strip().replace("-", "")
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        scratch = Path(name)
        clone, environment = build(sys.argv[1] if sys.argv[1:] else runtime, scratch)
        versions = ["jupyter-lab", "--version"]
        version = subprocess.check_output(versions, env=environment, text=True).strip()
        assert f"jupyterlab=={version}" in BASE_IMAGE, f"the install moved JupyterLab to {version}"

        def cache() -> dict[Path, int]:
            return {path: path.stat().st_mtime_ns for path in scratch.rglob("*.nb[ic]")}

        compiled = cache()
        assert compiled, "postBuild cached no kernel"
        browser = playwright.chromium.launch(
            executable_path=hosts.find_chromium(),
            args=["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],  # stay offline
        )
        with started(clone, environment) as (server, token):
            use_dashboard(browser, f"{server.url}/voila/render/notebooks/dashboard.ipynb{token}")
            use_lessons(browser, clone, server, token)
        changed = sorted(path.name for path, _ in cache().items() - compiled.items())
        assert not changed, f"compiled after the build: {changed}"
        print(f"All works under JupyterLab {version}, and nothing was compiled after the build.")


if __name__ == "__main__":
    main()
