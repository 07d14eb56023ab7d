"""A vector of floats as one value in compiled code, so that a loop can keep its sums in the processor's registers.

It is written in LLVM's portable IR, which splits a vector over as many registers as the processor needs.
"""

from typing import NewType

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.base import BaseContext
from numba.extending import models, register_model
from numpy.typing import NDArray

from ...engine.arrays import Floats
from ...engine.intrinsics import Definition, Intrinsic, Values

LANES = 32
_VECTOR = ir.VectorType(ir.FloatType(), LANES)
_WORDS = ir.VectorType(ir.IntType(32), LANES)

Marks = NDArray[np.uint32]  # bit sets, as wide as a vector's lanes


class VectorType(types.Type):
    def __init__(self) -> None:
        super().__init__(f"float32x{LANES}")


@register_model(VectorType)
class VectorModel(models.PrimitiveModel):
    def __init__(self, manager: object, kind: VectorType) -> None:
        super().__init__(manager, kind, _VECTOR)


vector = VectorType()
Vector = NewType("Vector", object)  # the same, for the type checker


def _pointer(context: BaseContext, builder: ir.IRBuilder, kind: types.Array, array: ir.Value, at: ir.Value) -> ir.Value:
    view = context.make_array(kind)(context, builder, array)
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(LANES - 1))):
            cgutils.do_boundscheck(context, builder, index, view.nitems)
    return builder.bitcast(builder.gep(view.data, [at]), _VECTOR.as_pointer())


@Intrinsic[[Floats, int], Vector].define
def load(typing: object, values: types.Array, at: types.Type) -> Definition:
    """`values[at : at + LANES]`."""
    return vector(values, types.int64), lambda context, builder, _, args: builder.load(
        _pointer(context, builder, values, *args), align=4
    )


@Intrinsic[[Floats | Marks, int, Vector], None].define
def store(typing: object, values: types.Array, at: types.Type, lanes: VectorType) -> Definition:
    """`values[at : at + LANES] = lanes`."""

    def build(context: BaseContext, builder: ir.IRBuilder, signature: object, args: Values) -> None:
        builder.store(args[2], _pointer(context, builder, values, args[0], args[1]), align=4)

    return types.void(values, types.int64, vector), build


@Intrinsic[[float], Vector].define
def spread(typing: object, value: types.Type) -> Definition:
    """One number in every lane."""

    def build(context: BaseContext, builder: ir.IRBuilder, signature: object, args: Values) -> ir.Value:
        first = builder.insert_element(_VECTOR(None), args[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))

    return vector(types.float32), build


@Intrinsic[[Vector, Vector, Vector], Vector].define
def multiply_add(typing: object, left: VectorType, right: VectorType, addend: VectorType) -> Definition:
    """`left * right + addend`, as one instruction where the processor has one."""

    def build(context: BaseContext, builder: ir.IRBuilder, signature: object, args: Values) -> ir.Value:
        return builder.fadd(builder.fmul(args[0], args[1], flags=["contract"]), args[2], flags=["contract"])

    return vector(vector, vector, vector), build


@Intrinsic[[Vector, Vector], Vector].define
def at_least(typing: object, lanes: VectorType, bound: VectorType) -> Definition:
    """The greater of the two. NaN stays NaN, so that it is noticed."""
    return vector(vector, vector), lambda context, builder, _, args: builder.select(
        builder.fcmp_ordered("<", *args), args[1], args[0]
    )


@Intrinsic[[Vector, Vector], Vector].define
def at_most(typing: object, lanes: VectorType, bound: VectorType) -> Definition:
    """The lesser of the two, likewise."""
    return vector(vector, vector), lambda context, builder, _, args: builder.select(
        builder.fcmp_ordered(">", *args), args[1], args[0]
    )


@Intrinsic[[Vector], int].define
def nonzero_lanes(typing: object, lanes: VectorType) -> Definition:
    """The lanes that are not 0, as a bit set. NaN is among them."""
    return types.uint32(vector), lambda context, builder, _, args: builder.bitcast(
        builder.fcmp_unordered("!=", args[0], _VECTOR(None)), ir.IntType(LANES)
    )


@Intrinsic[[Vector, Vector], Vector].define
def push_nonzero(typing: object, sets: VectorType, lanes: VectorType) -> Definition:
    """Each lane of `sets` is a bit set. Shift it up, and set its lowest bit if that lane of `lanes` is not 0."""

    def build(context: BaseContext, builder: ir.IRBuilder, signature: object, args: Values) -> ir.Value:
        words = builder.bitcast(args[0], _WORDS)
        is_nonzero = builder.zext(builder.fcmp_unordered("!=", args[1], _VECTOR(None)), _WORDS)
        return builder.bitcast(builder.add(builder.add(words, words), is_nonzero), _VECTOR)

    return vector(vector, vector), build
