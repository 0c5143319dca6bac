"""Kernels are compiled in the background: once, the visible tab first, and only for explorers."""

import importlib.util
import os
import subprocess
import sys
import threading
import time
from contextlib import ExitStack

import numba
import psutil
import pytest
from filelock import FileLock

import zwidgets as zw
from zwidgets.io import encode_image
from zwidgets.kernels.numba_private import is_on_disk
from zwidgets.warmup import background, compiler, first_calls, inventory
from zwidgets.widgets.core import scheduler
from zwidgets.widgets.core.picture import Picture
from zwidgets.widgets.tabs import EXPLORERS

TOYS = "from zwidgets.kernels.jit import kernel\n" + "".join(
    f"@kernel\ndef {name}():\n    return {name!r} == 'a'\n" for name in "abc"
)
PAGE = """
import sys
from zwidgets.warmup.background import warmup
for _ in sys.stdin:
    print(warmup().progress(), flush=True)
"""


@pytest.fixture
def toys(tmp_path, monkeypatch):
    """A function that imports the kernels a, b and c anew, and has them stand for all kernels."""
    (tmp_path / "toys.py").write_text(TOYS)
    monkeypatch.delenv(background.VARIABLE)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def load():
        spec = importlib.util.spec_from_file_location("toys", tmp_path / "toys.py")
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "toys", module)
        spec.loader.exec_module(module)
        kernels = {name: getattr(module, name) for name in "abc"}
        for user in inventory, background:
            monkeypatch.setattr(user, "all_kernels", lambda: kernels)
        return module

    return load


@pytest.fixture
def started(monkeypatch):
    """Processes that stand in for the compiler, and do nothing."""
    processes = []

    def start(folder):
        command = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
        processes.append(subprocess.Popen(command, stdout=subprocess.PIPE))
        return processes[-1]

    monkeypatch.setattr(background, "_start_compiler", start)
    yield processes
    for process in processes:
        background._stop(process)


def eventually(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_kernel_is_on_disk_only_for_its_processor_and_with_its_code(toys, tmp_path, monkeypatch):
    kernel = toys().a
    assert not is_on_disk(kernel)
    kernel()
    assert is_on_disk(toys().a)
    with monkeypatch.context() as patch:
        patch.setattr(type(kernel.targetctx.codegen()), "magic_tuple", lambda _: ("another",))
        assert not is_on_disk(kernel)
    next(tmp_path.rglob("*.nbc")).unlink()
    assert not is_on_disk(kernel)


def test_pages_share_one_compiler_and_a_full_cache_needs_none(toys, started):
    kernels, pages = toys(), [background.Warmup()]
    toys()
    pages.append(background.Warmup())
    assert [page.progress() for page in pages] == [0, 0] and len(started) == 1
    kernels.a()
    assert [page.progress() for page in pages] == pytest.approx([1 / 3] * 2)

    started[0].kill()
    eventually(lambda: pages[0].progress() is None)
    eventually(lambda: pages[1].progress() and len(started) == 2)
    kernels.b(), kernels.c()
    assert pages[1].progress() is None

    kernel = toys().a
    assert background.Warmup().progress() is None and len(started) == 2
    assert "compile" not in vars(kernel)  # so it takes no lock either


@pytest.mark.parametrize("reason", ["refused", "no folder", "no locks", "no process"])
def test_without_a_compiler_the_kernels_still_work(reason, toys, started, monkeypatch):
    def refuse(*_, **__):
        raise PermissionError

    if reason == "refused":
        monkeypatch.setenv(background.VARIABLE, "0")
    elif reason == "no folder":
        monkeypatch.setattr("numba.core.caching._CacheLocator.ensure_cache_path", refuse)
    elif reason == "no locks":
        monkeypatch.setattr(FileLock, "acquire", refuse)
    else:
        monkeypatch.setattr(background, "_start_compiler", refuse)
    kernels, page = toys(), background.Warmup()
    page.hurry("Order")
    assert page.progress() is None and not started and kernels.a()


def test_a_page_waits_for_a_kernel_that_is_being_compiled_and_says_so(toys, monkeypatch):
    monkeypatch.setattr(scheduler, "PATIENCE", 0.002)
    monkeypatch.setattr(background, "PATIENCE", 600)
    theirs, ours, page, heard = toys().a, toys().a, background.Warmup(), []
    jobs = scheduler.Scheduler(heard.append, heard.append)
    with FileLock(page._folder / "a.lock"):
        jobs.submit(ours)
        eventually(lambda: scheduler.COMPILING in heard)
        assert (page._folder / "a.awaited").exists()
        theirs()
    jobs.wait()
    jobs.close()
    assert not (page._folder / "a.awaited").exists()
    assert ours.stats.cache_hits and not ours.stats.cache_misses


def test_a_page_does_not_wait_for_a_compiler_that_hangs(toys, monkeypatch):
    monkeypatch.setattr(background, "PATIENCE", 0.01)
    kernel, page = toys().a, background.Warmup()
    with FileLock(page._folder / "a.lock"):
        assert kernel()


@pytest.mark.parametrize(
    ("event", "expected"),
    [("none", "abc"), ("failure", "bc"), ("tab", "cab"), ("held", "bac"), ("awaited", "acb")],
)
def test_the_order_of_compiling(event, expected, toys, tmp_path, monkeypatch):
    kernels, done, lock, events = toys(), [], FileLock(tmp_path / "a.lock"), iter([event])
    happenings = {
        "failure": lambda: 1 / 0,
        "tab": lambda: (tmp_path / inventory.VISIBLE).write_text("Third"),
        "held": lock.acquire,
        "awaited": (tmp_path / "a.awaited").touch,
    }

    def group(name):
        def calls():
            happenings.get(next(events, None), lambda: None)()
            getattr(kernels, name)()
            done.append(name)
            lock.release()

        return calls

    monkeypatch.setattr(first_calls, "GROUPS", [group(name) for name in "abc"])
    monkeypatch.setattr(first_calls, "BY_TAB", {"Third": first_calls.GROUPS[2:]})
    compiler.Compiler(tmp_path).run()
    assert "".join(done) == expected


def test_every_tab_names_its_groups():
    assert set(first_calls.BY_TAB) == {kind.title for kind in EXPLORERS}
    assert set().union(*first_calls.BY_TAB.values()) == set(first_calls.GROUPS)


def test_a_page_comes_before_its_object_is_found_and_names_its_tab(make, monkeypatch):
    found, tabs, object_disc = threading.Event(), [], Picture.object_disc
    monkeypatch.setattr(Picture, "object_disc", lambda self: found.wait(60) and object_disc(self))
    monkeypatch.setattr(background.warmup(), "hurry", tabs.append)
    dashboard = make(zw.explore, zw.samples.butterfly(48))
    assert list(dashboard["reconstruction"]._glimpse(0).panels) == ["picture"]
    dashboard.tabs.selected_index = 1
    assert tabs == ["Reconstruction", "Basis"] and dashboard.source.subject[1] is None
    found.set()
    assert dashboard["reconstruction"].result.disc == zw.Disc.around(zw.samples.butterfly(48))


def test_an_upload_and_a_disc_do_not_wait_for_the_search_for_an_object(make, monkeypatch):
    def slowly(picture):
        sought.set()
        assert found.wait(20)
        return object_disc(picture)

    sought, found, object_disc = threading.Event(), threading.Event(), Picture.object_disc
    monkeypatch.setattr(Picture, "object_disc", slowly)
    dashboard = make(zw.explore, zw.samples.butterfly(48))
    source, placed = dashboard.source, zw.Disc((20, 20), 15)
    assert sought.wait(20)
    source.disc = placed
    upload = encode_image(zw.samples.load("leaf", 64), ".png", clip=True)
    source._uploaded("leaf.png", upload)
    source.wait()
    work = source._work()
    assert work["own"] == (("leaf.png", upload, 0, None),) and work["shown"] == 0
    for name in "source", "symmetry":  # as after a reload
        part = source.keeper._parts[name]
        assert part.resume(part.work()) == []
    found.set()
    assert dashboard.result.disc == object_disc(source.picture) and source.placed_disc is None
    source._choose(source._first_entry())
    assert dashboard.result.disc == placed


@pytest.mark.parametrize("is_first", [True, False])
def test_a_picture_whose_object_cannot_be_sought_says_why(make, is_first):
    huge = zw.samples.butterfly(32) * 1e307
    explorer = make(zw.widgets.ReconstructionExplorer, huge if is_first else "leaf")
    if not is_first:
        assert explorer.result
        explorer.load(huge)
    with pytest.raises(ValueError, match="scale it down"):
        explorer.result  # noqa: B018
    assert "scale it down" in explorer.canvas.error
    header = explorer.canvas.header
    assert header["stale"] == header["panels"] and not header["readings"]
    explorer.load("spot")
    assert explorer.result.order == 30 and explorer.canvas.error == ""


@pytest.mark.process
def test_the_compiler_ends_with_its_page_and_another_page_takes_over(tmp_path):
    def progress(page):
        print(file=page.stdin, flush=True)
        return float(page.stdout.readline())

    def has_ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    def compilers(page):
        return [p for p in page.children(recursive=True) if compiler.__name__ in p.cmdline()]

    variables = {"NUMBA_CACHE_DIR": str(tmp_path), background.VARIABLE: "1"}
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "env": os.environ | variables}
    with ExitStack() as stack:
        first, second = (
            stack.enter_context(psutil.Popen([sys.executable, "-c", PAGE], text=True, **options))
            for _ in range(2)
        )
        assert progress(first) == 0 <= progress(second) and not compilers(second)
        child = compilers(first)[0]
        assert os.name != "posix" or child.nice() == min(first.nice() + 10, 19)
        eventually(lambda: progress(second) > 0)
        first.kill()
        eventually(lambda: has_ended(child))
        assert progress(second) < 0.5
        child = compilers(second)[0]
    eventually(lambda: has_ended(child))


@pytest.mark.process
@pytest.mark.parametrize("code", ["zw.Disc((1, 1), 1), zw.symmetry_axis", "zw.explore().close()"])
def test_no_process_starts_without_an_explorer_or_without_numba(code, tmp_path):
    variables = {"NUMBA_CACHE_DIR": str(tmp_path), background.VARIABLE: "1"}
    variables["NUMBA_DISABLE_JIT"] = str(int("explore" in code))
    script = (
        f"import os, psutil, zwidgets as zw; {code}; os._exit(len(psutil.Process().children()))"
    )
    subprocess.run([sys.executable, "-c", script], env=os.environ | variables, check=True)
