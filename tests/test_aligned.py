import tracemalloc

import numba
import numpy as np
import pytest

from zwidgets.kernels.aligned import aligned_empty, aligned_zeros


@numba.njit
def both(rows, columns):
    used = aligned_empty((rows, 3, columns))
    used.fill(7.0)
    return used, aligned_zeros((rows, 3, columns))


@pytest.mark.parametrize("rows", [0, 1, 2, 5, 300])
def test_arrays_start_on_a_cache_line(rows):
    for columns in range(1, 12):
        shape = rows, 3, columns
        for array, value in zip(both(rows, columns), (7.0, 0.0), strict=True):
            np.testing.assert_array_equal(array, np.full(shape, value), strict=True)
            assert array.flags.c_contiguous and array.ctypes.data % 64 == 0


def test_arrays_are_freed():
    both(1, 1)
    tracemalloc.start()
    for _ in range(20):
        both(100, 100)
    held, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 1e5 < most < 1e6


def test_too_large_an_array_is_refused():
    with pytest.raises(MemoryError):
        both(2**25, 2**25)
