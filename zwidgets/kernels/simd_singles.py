"""A vector of eight single-precision floats for kernels, with +, -, * and / lane by lane.

It is used as that of `simd`, on C-ordered float32 arrays. Its width is the same on every
processor, since square blocks are transposed and the rows that it serves are short.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable
from numpy.typing import NDArray

from zwidgets.kernels.numba_private import cgutils

Singles = NDArray[np.float32]

LANES = 8

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INT32 = ir.IntType(32)
# Three rounds of shuffles transpose a block: the distance of the two rows, and the first's lanes.
_TRANSPOSITION = (
    (1, (0, 8, 2, 10, 4, 12, 6, 14)),
    (2, (0, 1, 8, 9, 4, 5, 12, 13)),
    (4, (0, 1, 2, 3, 8, 9, 10, 11)),
)

intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic


class _Eight(types.Type):
    pass


_vector = _Eight("v8f32")


@register_model(_Eight)
class _EightModel(models.PrimitiveModel):
    def __init__(self, manager: Any, front_type: Any) -> None:
        super().__init__(manager, front_type, _FLOATS)


for _operations, _instruction in (
    ((operator.add, operator.iadd), "fadd"),
    ((operator.sub, operator.isub), "fsub"),
    ((operator.mul,), "fmul"),
    ((operator.truediv,), "fdiv"),
):
    for _operation in _operations:
        type_callable(_operation)(lambda _: lambda a, b: _vector if a == b == _vector else None)
        lower_builtin(_operation, _Eight, _Eight)(
            lambda _, builder, __, pair, name=_instruction: getattr(builder, name)(
                *pair, flags=("contract",)
            )
        )


def _pick(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(first, second, ir.VectorType(_INT32, LANES)(list(lanes)))


def _typed(array: Any) -> tuple[Any, Any]:
    if array.dtype != types.float32 or array.layout != "C":
        raise TypeError(f"these vectors need a C-ordered float32 array, got {array}")
    return array, types.UniTuple(types.intp, array.ndim)


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any, down: int = 0) -> Any:
    """The address of the vector at `array[index]`, or of one `down` rows further."""
    array, index = (
        context.make_array(kind)(context, builder, array),
        [*cgutils.unpack_tuple(builder, index)],
    )
    if down:
        index[-2] = builder.add(index[-2], index[-2].type(down))
    if context.enable_boundscheck:
        sizes = cgutils.unpack_tuple(builder, array.shape)
        for place in index, [*index[:-1], builder.add(index[-1], index[-1].type(LANES - 1))]:
            for axis, (at, size) in enumerate(zip(place, sizes, strict=True)):
                cgutils.do_boundscheck(context, builder, at, size, axis)
    pointer = cgutils.get_item_pointer(context, builder, kind, array, index)
    return builder.bitcast(pointer, _FLOATS.as_pointer())


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """`value` in every lane."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        first = builder.insert_element(_FLOATS(ir.Undefined), values[0], _INT32(0))
        return _pick(builder, first, first, [0] * LANES)

    return _vector(types.float32), emit


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The lanes that start at `array[index]`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, array, *values), align=4)

    return _vector(*_typed(array)), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write the lanes from `array[index]` on."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        builder.store(values[2], _pointer(context, builder, array, *values[:2]), align=4)

    return types.void(*_typed(array), _vector), emit


@intrinsic
def copy_transposed(_: Any, source: Any, corner: Any, target: Any, target_corner: Any) -> Any:
    """Copy the square block that begins at `source[corner]`, with rows and columns exchanged."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        rows = [
            builder.load(_pointer(context, builder, source, values[0], values[1], row), align=4)
            for row in range(LANES)
        ]
        for distance, lanes in _TRANSPOSITION:
            rows = [
                _pick(
                    builder,
                    rows[i & ~distance],
                    rows[i | distance],
                    np.add(lanes, i & distance).tolist(),
                )
                for i in range(LANES)
            ]
        for row, vector in enumerate(rows):
            builder.store(
                vector, _pointer(context, builder, target, values[2], values[3], row), align=4
            )

    return types.void(*_typed(source), *_typed(target)), emit


@intrinsic
def swap_pairs(_: Any, vector: Any) -> Any:
    """Lanes 1, 0, 3, 2, ..."""
    lanes = [lane ^ 1 for lane in range(LANES)]
    return _vector(_vector), lambda _, builder, __, values: _pick(
        builder, values[0], values[0], lanes
    )


@intrinsic
def interleave(_: Any, even: Any, odd: Any) -> Any:
    """Two vectors that hold the lanes of `even` and `odd` in turn."""
    lanes = [lane // 2 + lane % 2 * LANES for lane in range(2 * LANES)]

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        halves = [
            _pick(builder, values[0], values[1], half) for half in (lanes[:LANES], lanes[LANES:])
        ]
        return context.make_tuple(builder, signature.return_type, halves)

    return types.UniTuple(_vector, 2)(_vector, _vector), emit


@intrinsic
def larger(_: Any, first: Any, second: Any) -> Any:
    """The greater of each pair of lanes; that of `second` where either is NaN."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values), *values)

    return _vector(_vector, _vector), emit


@intrinsic
def lanes_at_least(_: Any, first: Any, second: Any) -> Any:
    """An integer with bit i set where lane i of `first` is at least that of `second`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">=", *values), ir.IntType(LANES))
        return builder.zext(bits, context.get_value_type(types.intp))

    return types.intp(_vector, _vector), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        sums = values[0]
        for step in 4, 2, 1:
            sums = builder.fadd(sums, _pick(builder, sums, sums, (i ^ step for i in range(LANES))))
        return builder.extract_element(sums, _INT32(0))

    return types.float32(_vector), emit
