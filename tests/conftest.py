import os
import secrets

import matplotlib
import matplotlib.pyplot as plt
import pytest
from hypothesis import settings

matplotlib.use("agg")
os.environ["ZWIDGETS_COMPILE_AHEAD"] = "0"  # a test compiles only what it calls
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def make():
    """Makes an explorer, and closes it after the test."""
    made = []

    def make(kind, *given, **settings):
        made.append(kind(*given, **settings))
        return made[-1]

    yield make
    for explorer in made:
        explorer.close()


@pytest.fixture(autouse=True)
def work_folder(tmp_path_factory, monkeypatch):
    """Where work would be saved, in place of the user's own folder. It is not created."""
    folder = tmp_path_factory.getbasetemp() / f"work-{secrets.token_hex(8)}"
    monkeypatch.setenv("ZWIDGETS_WORK", str(folder))
    return folder


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except OSError as error:
        if getattr(error, "winerror", None) == 1314:  # ERROR_PRIVILEGE_NOT_HELD
            pytest.skip("Windows makes symbolic links only in Developer Mode")
        raise
