"""The list of all kernels, and the locks by which processes share the work of compiling them."""

import importlib
import pkgutil
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from filelock import BaseFileLock, FileLock
from numba.extending import is_jitted

import zwidgets.kernels

VISIBLE = "visible"  # a file in the shared folder, with the title of the tab that was opened last


def all_kernels() -> dict[str, Any]:
    """The compiled functions that Python calls, by full name. None under NUMBA_DISABLE_JIT."""
    modules = pkgutil.walk_packages(zwidgets.kernels.__path__, "zwidgets.kernels.")
    return {
        f"{function.__module__}.{function.py_func.__name__}": function
        for module in modules
        for function in vars(importlib.import_module(module.name)).values()
        if is_jitted(function) and not function.targetoptions.get("no_cpython_wrapper")
    }


def waiting_sign(lock: BaseFileLock) -> Path:
    """A file that is there while a page waits for this lock."""
    return Path(lock.lock_file).with_suffix(".awaited")


def lock_kernels(
    folder: Path, holding: Callable[[BaseFileLock], AbstractContextManager[object]]
) -> None:
    """From now on this process loads or compiles each kernel inside `holding(its lock)`.

    Numba does not lock its cache. Two processes would both compile a kernel, and if they did so
    for different types, each could save its code under the name that the other has chosen.
    """

    def guard(kernel: Any, path: Path) -> None:
        load_or_compile = kernel.compile

        def compile_in_turn(signature: Any) -> Any:
            with holding(FileLock(path)):
                return load_or_compile(signature)

        kernel.compile = compile_in_turn

    for name, kernel in all_kernels().items():
        guard(kernel, folder / f"{name.removeprefix('zwidgets.kernels.')}.lock")
