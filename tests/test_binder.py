"""The build step in binder/ reaches every kernel. `python -m binder.check` tries the rest."""

import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from zwidgets.kernels.jit import kernel
from zwidgets.kernels.pixels import block_means

BINDER = Path(__file__).parents[1] / "binder"


@pytest.mark.process
def test_the_build_compiles_every_kernel():
    # A new process, since in this one other tests have called kernels.
    run = subprocess.run(
        [sys.executable, BINDER / "compile_kernels.py"], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr


def test_a_new_kernel_is_noticed(monkeypatch):
    def added():
        return 0

    uncompiled = runpy.run_path(BINDER / "compile_kernels.py")["uncompiled"]
    monkeypatch.setattr(block_means, "added", kernel(added), raising=False)
    assert f"{__name__}.added" in uncompiled()


@pytest.mark.skipif(os.name != "posix", reason="Binder runs on Linux")
def test_start_runs_its_command_with_the_variables():
    run = subprocess.run([BINDER / "start", "env"], capture_output=True, text=True, check=True)
    assert {"NUMBA_CPU_FEATURES=", "ZWIDGETS_NUM_THREADS=1"} <= set(run.stdout.splitlines())
