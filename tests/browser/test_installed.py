"""The package as users get it: away from the checkout, with an empty kernel cache."""

import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from browser import hosts

import zwidgets as zw

ROOT = Path(__file__).parents[2]
pytestmark = [pytest.mark.browser, pytest.mark.process]


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


def test_a_wheel_runs_the_command_and_the_dashboard(chromium, tmp_path, monkeypatch):
    python("-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    installed = tmp_path / "installed"
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed)
    monkeypatch.setenv("PYTHONPATH", str(installed))
    monkeypatch.chdir(tmp_path)
    where = python("-c", "import zwidgets; print(zwidgets.__file__)")
    assert Path(where.strip()).is_relative_to(installed)
    assert (installed / "zwidgets/py.typed").exists()
    lessons = {path.name for path in (installed / "zwidgets/notebooks").iterdir()}
    assert lessons >= {path.name for path in ROOT.glob("notebooks/*.ipynb")}

    image = zw.samples.camera(64)
    np.save("in.npy", image)
    python("-m", "zwidgets", "reconstruct", "in.npy", "--order", 20, "-o", "out.npy")
    np.testing.assert_allclose(np.load("out.npy"), zw.zernike_moments(image, 20).reconstruct())

    with hosts.dashboard(tmp_path, "in.npy") as server:
        view = hosts.View(chromium, server.url).settle()
        with view.redrawing("rebuilt"):
            view.type("Order", 7)
        view.close()
