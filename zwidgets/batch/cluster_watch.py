"""Dask waits for ever on workers that are gone, or that cannot unpickle a task."""

import pkgutil
import time
from concurrent.futures import Executor

from zwidgets.batch.columns import TABLE_VERSION

_PAUSE = 2.0  # seconds between looks
_PATIENCE = 60.0  # seconds without a worker


class ClusterWatch:
    """Does nothing for other executors, which report such failures themselves."""

    def __init__(self, executor: Executor) -> None:
        is_dask = type(executor).__module__.startswith("distributed.")
        self._client = getattr(executor, "_client", None) if is_dask else None
        self._checked: set[str] = set()
        self._next_look = self._last_seen = time.monotonic()

    def check(self) -> None:
        """Raise if the run cannot end. It is cheap enough to call often."""
        if self._client is None or time.monotonic() < self._next_look:
            return
        if workers := set(self._client.nthreads()):
            self._check_versions(sorted(workers - self._checked))
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > _PATIENCE:
            raise ConnectionError(
                f"the Dask cluster has had no worker for {_PATIENCE:g} seconds; start some, then "
                "resume"
            )
        self._next_look = time.monotonic() + _PAUSE

    def _check_versions(self, workers: list[str]) -> None:
        if self._client is None or not workers:
            return
        name = "zwidgets.batch.jobs:TABLE_VERSION"
        answers = self._client.run(pkgutil.resolve_name, name, workers=workers, on_error="return")
        for worker, answer in answers.items():
            if answer == TABLE_VERSION:
                self._checked.add(worker)
            elif not isinstance(answer, OSError):  # one that just died; its files go to another
                cause = answer if isinstance(answer, Exception) else f"table version {answer}"
                raise ValueError(
                    f"the Dask worker {worker} lacks this version of zwidgets ({cause}); install "
                    "it there"
                )
