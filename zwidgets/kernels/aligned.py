"""Arrays of doubles that start on a cache line. In Numba's own, a vector can straddle two.

They are intrinsics, because slicing and reshaping a longer array takes seconds to compile.
"""

from typing import Any

from numba import types

from zwidgets.kernels.numba_private import cgutils
from zwidgets.kernels.simd import CACHE_LINE, intrinsic

_BYTES = 8


@intrinsic
def aligned_empty(_: Any, shape: Any) -> Any:
    """`np.empty` for a tuple of sizes, none of them negative."""
    return _allocation(len(shape), is_cleared=False)


@intrinsic
def aligned_zeros(_: Any, shape: Any) -> Any:
    """The same for `np.zeros`."""
    return _allocation(len(shape), is_cleared=True)


def _allocation(dimensions: int, is_cleared: bool) -> Any:
    kind = types.Array(types.float64, dimensions, "C")

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        shape = cgutils.unpack_tuple(builder, values[0])
        strides = [context.get_constant(types.intp, _BYTES)]
        for side in reversed(shape):
            strides.insert(0, builder.mul(strides[0], side))
        size = strides.pop(0)
        memory = context.nrt.meminfo_alloc_aligned(builder, size, _BYTES * CACHE_LINE)
        start = context.nrt.meminfo_data(builder, memory)
        if is_cleared:
            cgutils.memset(builder, start, size, 0)
        array = context.make_array(kind)(context, builder)
        start = builder.bitcast(start, array.data.type)
        context.populate_array(
            array, data=start, shape=shape, strides=strides, itemsize=_BYTES, meminfo=memory
        )
        return array._getvalue()

    return kind(types.UniTuple(types.intp, dimensions)), emit
