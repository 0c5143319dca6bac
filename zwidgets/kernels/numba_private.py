"""All that the kernels take from Numba beyond its public interface, checked on import."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from operator import attrgetter
from pathlib import Path
from typing import Any

import numba

__all__ = ["CPU_FEATURES", "cgutils", "check_cache_name", "is_on_disk"]

TRIED = "numba>=0.61.2,<0.69"  # as in pyproject.toml


@contextmanager
def _naming_the_cause() -> Iterator[None]:
    try:
        yield
    except (ImportError, AttributeError, KeyError, TypeError) as error:
        raise ImportError(
            f"zwidgets cannot run on Numba {numba.__version__}, which has changed a part that it "
            f'uses ({type(error).__name__}: {error}). Install one that fits: pip install "{TRIED}"'
        ) from error


with _naming_the_cause():
    from numba.core import cgutils, config
    from numba.core.base import BaseContext
    from numba.core.codegen import get_host_cpu_features
    from numba.core.cpu import CPUTargetOptions
    from numba.core.runtime.context import NRTContext

    # These are needed only while compiling, where a missing one gives pages of traceback.
    attrgetter("alloca_once", "do_boundscheck", "get_item_pointer")(cgutils)
    attrgetter("get_or_insert_function", "memset", "true_bit", "unpack_tuple")(cgutils)
    attrgetter("enable_boundscheck", "make_array", "nrt", "populate_array")(BaseContext)
    attrgetter("meminfo_alloc_aligned", "meminfo_data")(NRTContext)
    attrgetter("_nrt", "forceinline", "no_cfunc_wrapper", "no_cpython_wrapper")(CPUTargetOptions)

    _chosen = vars(config)["CPU_FEATURES"]
    CPU_FEATURES: list[str] = (get_host_cpu_features() if _chosen is None else _chosen).split(",")


def check_cache_name(compiled: Any, digest: str) -> None:
    """Refuse a Numba that leaves `digest`, a part of `__qualname__`, out of its cache's name."""
    with _naming_the_cause():
        if digest not in compiled._cache._impl.filename_base:
            raise KeyError("cache files are no longer named by __qualname__")


def is_on_disk(compiled: Any) -> bool:
    """Whether Numba's cache holds code of this kernel that this Numba and processor can use."""
    with _naming_the_cause(), suppress(OSError):  # Windows refuses a file that is being replaced
        processor = compiled.targetctx.codegen().magic_tuple()
        return any(
            key[1] == processor and Path(compiled.stats.cache_path, name).exists()
            for key, name in compiled._cache._cache_file._load_index().items()
        )
    return False
