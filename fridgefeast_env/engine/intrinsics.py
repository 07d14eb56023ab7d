"""Processor instructions that Numba has no words for: bit counts, wide loads and stores, and atomics.

They are written in LLVM's portable IR, so they compile for any processor.
"""

from collections.abc import Callable, Sequence
from typing import Generic, ParamSpec, TypeVar

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.core.typing.templates import Signature
from numba.extending import intrinsic

from . import arrays
from .arrays import Ints
from .fields import Row

LANES = 16
WORD_LANES = 8  # the 32-bit numbers in one of AVX2's registers

P = ParamSpec("P")
R = TypeVar("R")
Values = Sequence[ir.Value]
# What Numba asks of an intrinsic: its signature, and a function that writes its instructions.
Definition = tuple[Signature, Callable[[BaseContext, ir.IRBuilder, Signature, Values], ir.Value | None]]


class Intrinsic(Generic[P, R]):
    """`@Intrinsic[[int], int].define` is Numba's `@intrinsic`, with the types that callers see.

    The definition itself is given Numba's typing context, and the Numba type of each argument.
    """

    @classmethod
    def define(cls, definition: Callable[..., Definition]) -> Callable[P, R]:
        return intrinsic(definition)


def _address(
    context: BaseContext, builder: ir.IRBuilder, kind: types.Array, array: ir.Value, at: ir.Value, lanes: int
) -> ir.Value:
    """A pointer to `lanes` elements of a one-dimensional array, checked when Numba's bounds checks are on."""
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(lanes - 1))):
            cgutils.do_boundscheck(context, builder, index, view.nitems)
    pointer = builder.gep(view.data, [at])
    if lanes == 1:
        return pointer
    return builder.bitcast(pointer, ir.VectorType(context.get_data_type(kind.dtype), lanes).as_pointer())


def _spread(builder: ir.IRBuilder, value: ir.Value, lanes: int) -> ir.Value:
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes)(None))


def _as_bits(builder: ir.IRBuilder, flags: ir.Value) -> ir.Value:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), ir.IntType(64))


def _joined(builder: ir.IRBuilder, low: ir.Value, high: ir.Value) -> ir.Value:
    """Two vectors of flags as one bit set. One vector of twice the length would take longer to narrow."""
    return builder.or_(_as_bits(builder, low), builder.shl(_as_bits(builder, high), ir.IntType(64)(WORD_LANES)))


@Intrinsic[[], None].define
def promise_no_overlap(typing: object) -> Definition:
    """Tell the compiler that what this function writes through one argument, it reads through no other.

    Otherwise each value that it writes might have changed the state or the tables, which must then be read again.
    """

    def build(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> None:
        for argument in builder.function.args:
            if isinstance(argument.type, ir.PointerType):
                argument.add_attribute("noalias")

    return types.void(), build


@Intrinsic[[Row, int], int].define
def sharing_bits(typing: object, values: types.Array, bits: types.Type) -> Definition:
    """The set of indices, among an array's first 32, whose value has any of these bits."""

    def build(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        loaded = builder.load(_address(context, builder, values, args[0], args[1].type(0), 32), align=1)
        shared = builder.and_(loaded, _spread(builder, builder.trunc(args[1], loaded.type.element), 32))
        return _as_bits(builder, builder.icmp_signed("!=", shared, shared.type(None)))

    return types.int64(values, types.int64), build


@Intrinsic[[Row, int], int].define
def naming_members(typing: object, values: types.Array, members: types.Type) -> Definition:
    """The set of indices, among an int8 array's first 16, whose value modulo 32 is in a 32-bit set."""

    def build(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        words = ir.VectorType(ir.IntType(32), WORD_LANES)
        spread = _spread(builder, builder.trunc(args[1], words.element), WORD_LANES)
        halves = []
        for start in (0, WORD_LANES):
            loaded = builder.load(_address(context, builder, values, args[0], args[1].type(start), WORD_LANES), align=1)
            to_sign = builder.and_(builder.not_(builder.zext(loaded, words)), words([31] * WORD_LANES))
            halves.append(builder.icmp_signed("<", builder.shl(spread, to_sign), words(None)))
        return _joined(builder, *halves)

    return types.int64(values, types.int64), build


@Intrinsic[[Row, int, int], tuple[int, int, int]].define
def nearly_within(typing: object, sets: types.Array, start: types.Type, members: types.Type) -> Definition:
    """Of the 32-bit sets `sets[start : start + 8]`, those with at most 0, 1 and 2 bits outside `members`."""

    def build(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        outside = builder.load(_address(context, builder, sets, args[0], args[1], WORD_LANES), align=1)
        others = builder.not_(builder.trunc(args[2], ir.IntType(32)))
        outside = builder.and_(outside, _spread(builder, others, WORD_LANES))
        found = []
        for _ in range(3):
            found.append(_as_bits(builder, builder.icmp_signed("==", outside, outside.type(None))))
            outside = builder.and_(outside, builder.sub(outside, outside.type([1] * WORD_LANES)))
        return context.make_tuple(builder, signature.return_type, found)

    return types.UniTuple(types.int64, 3)(sets, types.int64, types.int64), build


@Intrinsic[[int], int].define
def count_bits(typing: object, bits: types.Type) -> Definition:
    """How many bits are set."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@Intrinsic[[int], int].define
def lowest_bit(typing: object, bits: types.Type) -> Definition:
    """The position of the lowest bit that is set."""

    def build(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), build


@Intrinsic[[arrays.Values], bool].define
def is_compact(typing: object, out: types.Array) -> Definition:
    """Whether an observation is of bytes. It is known when compiling, so a branch on it costs nothing."""
    answer = cgutils.true_bit if out.dtype == types.uint8 else cgutils.false_bit
    return types.boolean(out), lambda context, builder, signature, args: answer


@Intrinsic[[arrays.Values, int, int], None].define
def store_bits(typing: object, out: types.Array, at: types.Type, bits: types.Type) -> Definition:
    """Write the low 16 bits as ones and zeros to `out[at : at + 16]`, a contiguous observation."""

    def build(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> None:
        flags = builder.bitcast(builder.trunc(args[2], ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES))
        lanes = ir.VectorType(context.get_data_type(out.dtype), LANES)
        values = builder.zext(flags, lanes) if out.dtype == types.uint8 else builder.uitofp(flags, lanes)
        builder.store(values, _address(context, builder, out, args[0], args[1], LANES), align=1)

    return types.void(out, types.int64, types.int64), build


@Intrinsic[[arrays.Values, int, Row, int, np.float32], None].define
def store_counts(
    typing: object, out: types.Array, at: types.Type, counts: types.Array, start: types.Type, scale: types.Type
) -> Definition:
    """`out[at : at + 16] = counts[start : start + 16] * scale`, from int8 to float32. Bytes are not scaled."""

    def build(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> None:
        floats = ir.VectorType(ir.FloatType(), LANES)
        values = builder.load(_address(context, builder, counts, args[2], args[3], LANES), align=1)
        if out.dtype != types.uint8:
            values = builder.fmul(builder.sitofp(values, floats), _spread(builder, args[4], LANES))
        builder.store(values, _address(context, builder, out, args[0], args[1], LANES), align=1)

    return types.void(out, types.int64, counts, types.int64, types.float32), build


@Intrinsic[[Ints, int, int], int].define
def fetch_add(typing: object, counters: types.Array, at: types.Type, amount: types.Type) -> Definition:
    """Add to an int64 that threads share, and return what it was."""

    def build(context: BaseContext, builder: ir.IRBuilder, signature: Signature, args: Values) -> ir.Value:
        return builder.atomic_rmw("add", _address(context, builder, counters, args[0], args[1], 1), args[2], "seq_cst")

    return types.int64(counters, types.int64, types.int64), build
