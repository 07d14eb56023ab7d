"""Processor instructions that Numba has no words for: bit counts, wide loads and stores, and atomics.

They are written in LLVM's portable IR, so they compile for any processor.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic as typed_intrinsic

# Callers leave out the first parameter, which a type checker cannot know.
intrinsic: Any = typed_intrinsic

LANES = 16


def _address(context: Any, builder: Any, kind: Any, array: Any, at: Any, lanes: int) -> Any:
    """A pointer to `lanes` elements of a one-dimensional array, checked when Numba's bounds checks are on."""
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(lanes - 1))):
            cgutils.do_boundscheck(context, builder, index, view.nitems)
    pointer = builder.gep(view.data, [at])
    if lanes == 1:
        return pointer
    return builder.bitcast(pointer, ir.VectorType(context.get_data_type(kind.dtype), lanes).as_pointer())


def _spread(builder: Any, value: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), lanes)(None))


def _as_bits(builder: Any, flags: Any) -> Any:
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), ir.IntType(64))


@intrinsic
def sharing_bits(typing: Any, values: Any, bits: Any) -> Any:
    """The set of indices, among an array's first 32, whose value has any of these bits."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        loaded = builder.load(_address(context, builder, values, args[0], args[1].type(0), 32), align=1)
        shared = builder.and_(loaded, _spread(builder, builder.trunc(args[1], loaded.type.element), 32))
        return _as_bits(builder, builder.icmp_signed("!=", shared, shared.type(None)))

    return types.int64(values, types.int64), build


@intrinsic
def naming_members(typing: Any, values: Any, members: Any) -> Any:
    """The set of indices, among an int8 array's first 16, whose value modulo 32 is in a 32-bit set."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = ir.VectorType(ir.IntType(32), LANES)
        loaded = builder.load(_address(context, builder, values, args[0], args[1].type(0), LANES), align=1)
        shifts = builder.and_(builder.zext(loaded, words), words([31] * LANES))
        shifted = builder.lshr(_spread(builder, builder.trunc(args[1], words.element), LANES), shifts)
        return _as_bits(builder, builder.trunc(shifted, ir.VectorType(ir.IntType(1), LANES)))

    return types.int64(values, types.int64), build


@intrinsic
def nearly_within(typing: Any, sets: Any, start: Any, members: Any) -> Any:
    """Of the 32-bit sets `sets[start : start + 16]`, those with at most 0, 1 and 2 bits outside `members`."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        outside = builder.load(_address(context, builder, sets, args[0], args[1], LANES), align=1)
        outside = builder.and_(outside, _spread(builder, builder.not_(builder.trunc(args[2], ir.IntType(32))), LANES))
        found = []
        for _ in range(3):
            found.append(_as_bits(builder, builder.icmp_signed("==", outside, outside.type(None))))
            outside = builder.and_(outside, builder.sub(outside, outside.type([1] * LANES)))
        return context.make_tuple(builder, signature.return_type, found)

    return types.UniTuple(types.int64, 3)(sets, types.int64, types.int64), build


@intrinsic
def count_bits(typing: Any, bits: Any) -> Any:
    """How many bits are set."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(args[0])


@intrinsic
def lowest_bit(typing: Any, bits: Any) -> Any:
    """The position of the lowest bit that is set."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.cttz(args[0], cgutils.false_bit)

    return types.int64(types.int64), build


@intrinsic
def store_bits(typing: Any, out: Any, at: Any, bits: Any) -> Any:
    """Write the low 16 bits as ones and zeros to `out[at : at + 16]`, a contiguous float32 array."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        flags = builder.bitcast(builder.trunc(args[2], ir.IntType(LANES)), ir.VectorType(ir.IntType(1), LANES))
        values = builder.uitofp(flags, ir.VectorType(ir.FloatType(), LANES))
        builder.store(values, _address(context, builder, out, args[0], args[1], LANES), align=4)

    return types.void(out, types.int64, types.int64), build


@intrinsic
def store_counts(typing: Any, out: Any, at: Any, counts: Any, start: Any, scale: Any) -> Any:
    """`out[at : at + 16] = counts[start : start + 16] * scale`, from signed integers to float32."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        floats = ir.VectorType(ir.FloatType(), LANES)
        loaded = builder.load(_address(context, builder, counts, args[2], args[3], LANES), align=1)
        values = builder.fmul(builder.sitofp(loaded, floats), _spread(builder, args[4], LANES))
        builder.store(values, _address(context, builder, out, args[0], args[1], LANES), align=4)

    return types.void(out, types.int64, counts, types.int64, types.float32), build


@intrinsic
def fetch_add(typing: Any, counters: Any, at: Any, amount: Any) -> Any:
    """Add to an int64 that threads share, and return what it was."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw("add", _address(context, builder, counters, args[0], args[1], 1), args[2], "seq_cst")

    return types.int64(counters, types.int64, types.int64), build
