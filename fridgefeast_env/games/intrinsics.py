"""Processor instructions that Numba has no words for: bit counts, 16-wide stores and atomics.

They are written in LLVM's portable IR, so they compile for any processor.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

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
    """`out[at : at + 16] = counts[start : start + 16] * scale`, for contiguous arrays of float32 and signed integers."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> None:
        floats = ir.VectorType(ir.FloatType(), LANES)
        loaded = builder.load(_address(context, builder, counts, args[2], args[3], LANES), align=1)
        first = builder.insert_element(floats(None), args[4], ir.IntType(32)(0))
        scales = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        values = builder.fmul(builder.sitofp(loaded, floats), scales)
        builder.store(values, _address(context, builder, out, args[0], args[1], LANES), align=4)

    return types.void(out, types.int64, counts, types.int64, types.float32), build


@intrinsic
def fetch_add(typing: Any, counters: Any, at: Any, amount: Any) -> Any:
    """Add to an int64 that threads share, and return what it was."""

    def build(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw("add", _address(context, builder, counters, args[0], args[1], 1), args[2], "seq_cst")

    return types.int64(counters, types.int64, types.int64), build
