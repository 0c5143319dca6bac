"""Results that are kept between frames, so that a change of setting recomputes only its part."""

from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

import numpy as np

Result = TypeVar("Result")


class StepCache:
    """Keeps the last result of each function. Arrays among the arguments compare by identity."""

    def __init__(self) -> None:
        self._last: dict[Hashable, tuple[tuple[Any, ...], Any]] = {}

    def __call__(self, step: Callable[..., Result], *arguments: Any) -> Result:
        """`step(*arguments)`, computed only if the arguments have changed."""
        if not self.has(step, *arguments):
            self._last[step] = arguments, step(*arguments)
        return self._last[step][1]

    def has(self, step: Hashable, *arguments: Any) -> bool:
        return step in self._last and all(
            old is new or (np.ndarray not in (type(old), type(new)) and old == new)
            for old, new in zip(self._last[step][0], arguments, strict=True)
        )

    def store(self, name: str, *key: Any) -> dict[Any, Any]:
        """A dict to fill over several frames. It starts empty again when `key` changes."""
        if not self.has(name, *key):
            self._last[name] = key, {}
        return self._last[name][1]

    def clear(self) -> None:
        self._last.clear()


class Recent(Generic[Result]):
    """Keeps the values of the `count` keys that were used last."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._values: dict[Hashable, Result] = {}

    def get(self, key: Hashable, compute: Callable[[], Result]) -> Result:
        if key not in self._values and len(self._values) >= self._count:
            del self._values[next(iter(self._values))]  # before computing, to free its memory
        self._values[key] = self._values.pop(key) if key in self._values else compute()
        return self._values[key]
