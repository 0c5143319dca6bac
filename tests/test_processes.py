"""Threads, forks, imports, and installs that cannot be written to."""

import ast
import multiprocessing
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import zwidgets as zw

PACKAGE = Path(zw.__file__).parent


def python(code, **options):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def everything(seed):
    """A result from each family of kernels, with a picture large enough for the thread pool."""
    rng = np.random.default_rng(seed)
    large, small = (
        rng.random((1100, 1000)),
        zw.samples.butterfly(48) + rng.normal(0, 0.02, (48, 48)),
    )
    moments = zw.zernike_moments(large, 6)
    return np.r_[
        moments.values,
        moments.reconstruct()[::100, 500],
        zw.legendre_moments(large, 6).values,
        zw.pseudo_zernike_moments(small, 6).values,
        zw.fit(small, 8, symmetry=zw.Mirror()).moments.values,
        zw.select_order(small, max_order=12).curves["sure"],
    ]


@pytest.fixture(scope="module")
def serial():
    zw.set_num_threads(1)
    results = [everything(seed) for seed in range(8)]
    zw.set_num_threads(3)
    yield results
    zw.set_num_threads(None)


def test_eight_threads_give_the_serial_results(serial):
    with ThreadPoolExecutor(8) as pool:
        assert_array_equal(list(pool.map(everything, range(8))), serial)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks safely")
@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded:DeprecationWarning")
def test_forked_children_give_the_serial_results(serial):
    everything(0)  # the children inherit a pool whose threads they do not have
    context = multiprocessing.get_context("fork")
    results = context.Queue()
    for seed in range(2):
        child = context.Process(target=lambda: results.put(everything(seed)), daemon=True)  # noqa: B023
        child.start()
        assert_array_equal(results.get(timeout=60), serial[seed])
        child.join()


@pytest.mark.process
@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import zwidgets", "numpy numba"),
        ("from zwidgets.cli import app; app(['--help'], standalone_mode=False)", "numpy numba"),
        (
            "import zwidgets as zw; zw.zernike_moments([[1, 2], [3, 4]], 4).reconstruct()",
            "matplotlib pandas ipywidgets skimage",
        ),
    ],
)
def test_only_what_is_needed_is_imported(code, unwanted):
    loaded = python(f"{code}; import sys; print(*sys.modules)").split()
    assert not set(unwanted.split()) & set(loaded)


def test_type_checkers_and_completion_see_every_public_name():
    stub = ast.parse((PACKAGE / "__init__.pyi").read_text())
    typed = {alias.asname for node in stub.body for alias in node.names}
    assert typed == set(dir(zw)) == set(zw.__all__)
    assert all(getattr(zw, name).__doc__ for name in typed)


@pytest.mark.process
def test_it_works_where_no_cache_can_be_written(tmp_path):
    shutil.copytree(PACKAGE, tmp_path / "zwidgets", ignore=shutil.ignore_patterns("__pycache__"))
    # Root ignores permissions, so files stand where the cache folders would go.
    for package in (tmp_path / "zwidgets/kernels").rglob("__init__.py"):
        package.with_name("__pycache__").touch()
    (tmp_path / "home").touch()
    kept = {k: v for k, v in os.environ.items() if k not in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME")}
    code = "import zwidgets as zw; print(zw.__file__, zw.legendre_moments([[3]], 1)[0, 0].round(9))"
    output = python(code, cwd=tmp_path, env=kept | {"HOME": str(tmp_path / "home")})
    assert output.split() == [str(tmp_path / "zwidgets/__init__.py"), "6.0"]
    assert not list(tmp_path.rglob("*.nbi"))
