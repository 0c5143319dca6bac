"""A vector of `LANES` doubles for kernels, with +, - and * lane by lane.

The hot loops are a few vectors long and keep many sums in registers. LLVM's own vectoriser spends
most of such a loop in scalar tails and run-time checks, and takes longer to compile it.

An index is a tuple of integers into a C-ordered float64 array; lanes run along the last axis.
Negative indices do not wrap. `NUMBA_BOUNDSCHECK=1` checks every lane that is touched.
"""

import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.extending import lower_builtin, models, register_model, type_callable

from zwidgets.kernels.jit import subroutine
from zwidgets.kernels.numba_private import CPU_FEATURES, cgutils

# Numba's cache is keyed by the same features, so cached code always has the matching width.
LANES = 8 if "+avx512f" in CPU_FEATURES else 4
CACHE_LINE = 8  # doubles

_DOUBLES = ir.VectorType(ir.DoubleType(), LANES)
_INT32 = ir.IntType(32)
_NAME = f"v{LANES}f64"


# In a kernel, an intrinsic is called without its first parameter, the typing context.
intrinsic: Callable[[Any], Callable[..., Any]] = extending.intrinsic


class _Vector(types.Type):
    pass


_vector = _Vector(_NAME)


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, front_type: Any) -> None:
        super().__init__(manager, front_type, _DOUBLES)


def _define_operator(operation: Callable[..., Any], instruction: str) -> None:
    type_callable(operation)(lambda _: lambda a, b: _vector if a == b == _vector else None)
    lower_builtin(operation, _Vector, _Vector)(
        lambda _, builder, __, pair: getattr(builder, instruction)(*pair, flags=("contract",))
    )


for _operation, _instruction in (
    (operator.add, "fadd"),
    (operator.iadd, "fadd"),
    (operator.sub, "fsub"),
    (operator.mul, "fmul"),
):
    _define_operator(_operation, _instruction)


def _shuffle(builder: Any, vector: Any, lanes: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, LANES)(lanes))


def _repeat(builder: Any, scalar: Any) -> Any:
    blank = ir.VectorType(scalar.type, LANES)(ir.Undefined)
    return _shuffle(builder, builder.insert_element(blank, scalar, _INT32(0)), [0] * LANES)


def _lanes_between(builder: Any, first: Any, stop: Any) -> Any:
    lanes = ir.VectorType(first.type, LANES)(list(range(LANES)))
    return builder.and_(
        builder.icmp_signed(">=", lanes, _repeat(builder, first)),
        builder.icmp_signed("<", lanes, _repeat(builder, stop)),
    )


def _address(context: Any, builder: Any, signature: Any, values: Any, used: Any = None) -> Any:
    """The address of `array[index]`, the first two arguments, with the `used` lanes checked."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    index = cgutils.unpack_tuple(builder, values[1])
    if context.enable_boundscheck:
        sizes = cgutils.unpack_tuple(builder, array.shape)
        for lane in range(LANES):
            is_used = (
                cgutils.true_bit if used is None else builder.extract_element(used, _INT32(lane))
            )
            with builder.if_then(is_used):
                place = [*index[:-1], builder.add(index[-1], index[-1].type(lane))]
                for axis, (at, size) in enumerate(zip(place, sizes, strict=True)):
                    cgutils.do_boundscheck(context, builder, at, size, axis)
    pointer = cgutils.get_item_pointer(context, builder, signature.args[0], array, index)
    return builder.bitcast(pointer, _DOUBLES.as_pointer())


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _place(array: Any) -> tuple[Any, Any]:
    if array.dtype != types.float64 or array.layout != "C":
        raise TypeError(f"vectors need a C-ordered float64 array, got {array}")
    return array, types.UniTuple(types.intp, array.ndim)


@intrinsic
def as_written(_: Any) -> Any:
    """Stop LLVM from unrolling the calling function's loops, which are short or vectorised."""

    def emit(_: Any, builder: Any, *__: Any) -> None:
        builder.function.attributes.add("optsize")

    return types.void(), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    """`value` in every lane."""
    return _vector(types.float64), lambda _, builder, __, values: _repeat(builder, values[0])


def _scalar_address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    first_lane = ir.VectorType(ir.IntType(1), LANES)([1] + [0] * (LANES - 1))
    address = _address(context, builder, signature, values, first_lane)
    return builder.bitcast(address, ir.DoubleType().as_pointer())


@intrinsic
def splat_from(_: Any, array: Any, index: Any) -> Any:
    """`array[index]` in every lane."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _repeat(builder, builder.load(_scalar_address(context, builder, signature, values)))

    return _vector(*_place(array)), emit


@intrinsic
def put(_: Any, array: Any, index: Any, value: Any) -> Any:
    """`array[index] = value`, without the test for a negative index."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _scalar_address(context, builder, signature, values))

    return types.void(*_place(array), types.float64), emit


@intrinsic
def ramp(_: Any) -> Any:
    """The vector 0, 1, 2, ..."""
    return _vector(), lambda *_: _DOUBLES([float(lane) for lane in range(LANES)])


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The lanes that start at `array[index]`."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=8)

    return _vector(*_place(array)), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write the lanes from `array[index]` on."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=8)

    return types.void(*_place(array), _vector), emit


def _pairs_across(context: Any, builder: Any, signature: Any, values: Any) -> Iterator[Any]:
    """For each lane, the address of two entries: at `array[index]`, and on along the first axis."""
    two_lanes = ir.VectorType(ir.IntType(1), LANES)([1, 1] + [0] * (LANES - 2))
    first = builder.extract_value(values[1], 0)
    last = builder.insert_value(values[1], builder.add(first, first.type(LANES - 1)), 0)
    _address(context, builder, signature, (values[0], last), two_lanes)  # for its check of bounds
    start = builder.ptrtoint(_address(context, builder, signature, values, two_lanes), first.type)
    # Hidden from LLVM, which would step a pointer for each lane and run out of registers.
    start = builder.asm(ir.FunctionType(start.type, [start.type]), "", "=r,0", [start], False)
    strides = context.make_array(signature.args[0])(context, builder, values[0]).strides
    for lane in range(LANES):
        offset = builder.mul(builder.extract_value(strides, 0), first.type(lane))
        pair = ir.VectorType(ir.DoubleType(), 2)
        yield builder.inttoptr(builder.add(start, offset), pair.as_pointer())


def _pick(builder: Any, a: Any, b: Any, lanes: Iterable[int]) -> Any:
    """These lanes of `a` followed by `b`."""
    lanes = list(lanes)
    return builder.shuffle_vector(a, b, ir.VectorType(_INT32, len(lanes))(lanes))


def _interleave(builder: Any, a: Any, b: Any, step: int) -> list[Any]:
    """Transpose the 2 x 2 blocks that `a` and `b` form, of runs of `step` lanes."""
    lows = [i + (LANES - step if i & step else 0) for i in range(LANES)]
    return [_pick(builder, a, b, (i + shift for i in lows)) for shift in (0, step)]


@intrinsic
def load_across(_: Any, array: Any, index: Any) -> Any:
    """Two vectors with lanes along the first axis: from `array[index]` and the entry after it."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = [
            builder.load(at, align=8) for at in _pairs_across(context, builder, signature, values)
        ]
        parts = parts[::2] + parts[1::2]
        while len(parts) > 2:
            lanes = range(2 * parts[0].type.count)
            parts = [_pick(builder, parts[i], parts[i + 1], lanes) for i in range(0, len(parts), 2)]
        vectors = _interleave(builder, parts[0], parts[1], 1)
        return context.make_tuple(builder, signature.return_type, vectors)

    return types.UniTuple(_vector, 2)(*_place(array)), emit


@intrinsic
def store_across(_: Any, array: Any, index: Any, first: Any, second: Any) -> Any:
    """Write two vectors to where `load_across` reads them."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        for lane, at in enumerate(_pairs_across(context, builder, signature, values)):
            builder.store(_pick(builder, values[2], values[3], (lane, LANES + lane)), at, align=8)

    return types.void(*_place(array), _vector, _vector), emit


@intrinsic
def prefetch(_: Any, array: Any, offset: Any) -> Any:
    """Start to fetch the cache line of `array.flat[offset]`, which may lie outside the array."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        start = context.make_array(signature.args[0])(context, builder, values[0]).data
        to_read, second_level, is_data = _INT32(0), _INT32(2), _INT32(1)
        address = builder.gep(start, [values[1]])
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, to_read, second_level, is_data)

    return types.void(_place(array)[0], types.intp), emit


@intrinsic
def load_between(_: Any, array: Any, index: Any, first: Any, stop: Any) -> Any:
    """As `load` for lanes `first` to `stop - 1`. The others are zero and are not read."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        used = _lanes_between(builder, *values[2:])
        address = _address(context, builder, signature, values, used)
        lanes = cgutils.alloca_once(builder, _DOUBLES)
        with builder.if_else(_covers_all(builder, *values[2:]), likely=True) as (whole, part):
            with whole:
                builder.store(builder.load(address, align=8), lanes)
            with part:
                name, zeros = f"llvm.masked.load.{_NAME}.p0", _DOUBLES(None)
                builder.store(
                    _call(builder, name, _DOUBLES, address, _INT32(8), used, zeros), lanes
                )
        return builder.load(lanes)

    return _vector(*_place(array), types.intp, types.intp), emit


@intrinsic
def store_between(_: Any, array: Any, index: Any, first: Any, stop: Any, vector: Any) -> Any:
    """As `store` for lanes `first` to `stop - 1`. The others are not written."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        used = _lanes_between(builder, *values[2:4])
        address = _address(context, builder, signature, values, used)
        with builder.if_else(_covers_all(builder, *values[2:4]), likely=True) as (whole, part):
            with whole:  # a masked store is many times slower on some processors
                builder.store(values[4], address, align=8)
            with part:
                name = f"llvm.masked.store.{_NAME}.p0"
                _call(builder, name, ir.VoidType(), values[4], address, _INT32(8), used)

    return types.void(*_place(array), types.intp, types.intp, _vector), emit


def _covers_all(builder: Any, first: Any, stop: Any) -> Any:
    return builder.and_(
        builder.icmp_signed("<=", first, first.type(0)),
        builder.icmp_signed(">=", stop, stop.type(LANES)),
    )


@intrinsic
def keep_first(_: Any, vector: Any, count: Any) -> Any:
    """`vector` with zeros after its first `count` lanes."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        used = _lanes_between(builder, values[1].type(0), values[1])
        return builder.select(used, values[0], _DOUBLES(None))

    return _vector(_vector, types.intp), emit


@intrinsic
def reverse(_: Any, vector: Any) -> Any:
    """The lanes in the opposite order."""
    backwards = list(reversed(range(LANES)))
    return _vector(_vector), lambda _, builder, __, values: _shuffle(builder, values[0], backwards)


@intrinsic
def shift_in(_: Any, before: Any, vector: Any) -> Any:
    """The last lane of `before`, then all but the last lane of `vector`."""
    lanes = ir.VectorType(_INT32, LANES)(list(range(LANES - 1, 2 * LANES - 1)))
    return _vector(_vector, _vector), lambda _, builder, __, pair: builder.shuffle_vector(
        *pair, lanes
    )


@intrinsic
def clip_to_unit(_: Any, vector: Any) -> Any:
    """Each lane limited to [-1, 1]."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        clipped = values[0]
        for comparison, bound in ((">", _DOUBLES([-1.0] * LANES)), ("<", _DOUBLES([1.0] * LANES))):
            clipped = builder.select(
                builder.fcmp_ordered(comparison, clipped, bound), clipped, bound
            )
        return clipped

    return _vector(_vector), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of the lanes."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        sums, step = values[0], LANES // 2
        while step:
            sums = builder.fadd(sums, _shuffle(builder, sums, [i ^ step for i in range(LANES)]))
            step //= 2
        return builder.extract_element(sums, _INT32(0))

    return types.float64(_vector), emit


@intrinsic
def four_totals(_: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """The `total` of each, in the first four lanes, for little more than the cost of one."""

    def emit(_: Any, builder: Any, __: Any, values: Any) -> Any:
        def add_pairs(a: Any, b: Any, step: int) -> Any:
            return builder.fadd(*_interleave(builder, a, b, step))

        sums = add_pairs(add_pairs(values[0], values[1], 1), add_pairs(values[2], values[3], 1), 2)
        return sums if LANES == 4 else add_pairs(sums, sums, 4)

    return _vector(_vector, _vector, _vector, _vector), emit


@subroutine
def round_up(count: int, step: int) -> int:
    """The least multiple of `step` that is at least `count`."""
    return (count + step - 1) // step * step
