"""Decoders log remarks on odd tags and profiles, which would reach the terminal for sound files."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_IS_READING = ContextVar("is_reading", default=False)

for _name in ("tifffile", "imagecodecs"):
    logging.getLogger(_name).addFilter(lambda record: not _IS_READING.get())


@contextmanager
def quiet_decoders() -> Iterator[None]:
    """Drop their records in this thread only, so that a user's own calls still log."""
    token = _IS_READING.set(True)
    try:
        yield
    finally:
        _IS_READING.reset(token)
