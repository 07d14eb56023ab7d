"""Compiled code that runs a network as a short list of operations on matrices, one observation at a time.

One observation's matrices stay in the processor's nearest cache, and its result does not depend on the batch that it
came in. Rows are worked through in whole vectors, so an operation may read and write past a row's end; `program.py`
leaves room for that.
"""

import numpy as np

from ...engine.arrays import Floats, Ints, Masks
from ...engine.compiled import inline, kernel, rule
from ..policy_format import MASKED_LOGIT
from .vectors import LANES, add, at_least, at_most, load, multiply, spread, store

GATHER, COPY, ADD, MULTIPLY, AT_LEAST, AT_MOST, PRODUCT = range(7)

# An operation is a row of whole numbers: these, and then for each of three matrices, where it is.
CODE, ROWS, COLUMNS, INNER, OUT, OUT_STRIDE = range(6)
IS_CONSTANT, START, ROW_STRIDE, COLUMN_STRIDE = range(4)
LEFT, RIGHT, BIAS, OPERATION_SIZE = 6, 10, 14, 18

ROWS_AT_ONCE = 3  # Their sums fill twelve of AVX2's sixteen registers.


@inline
def gather(operation: Ints, source: Floats, indices: Ints, scratch: Floats) -> None:
    for row in range(operation[ROWS]):
        out = operation[OUT] + row * operation[OUT_STRIDE]
        first = operation[INNER] + row * operation[COLUMNS]
        for column in range(operation[COLUMNS]):
            scratch[np.uint64(out + column)] = source[np.uint64(indices[np.uint64(first + column)])]


@inline
def combine(operation: Ints, code: int, left: Floats, right: Floats, scratch: Floats) -> None:
    """Lane by lane. A matrix with a stride of 0 repeats one row, or one vector."""
    columns, out_stride = operation[COLUMNS], operation[OUT_STRIDE]
    left_stride, left_step = operation[LEFT + ROW_STRIDE], operation[LEFT + COLUMN_STRIDE]
    right_stride, right_step = operation[RIGHT + ROW_STRIDE], operation[RIGHT + COLUMN_STRIDE]
    out, left_at, right_at = operation[OUT], operation[LEFT + START], operation[RIGHT + START]
    for row in range(operation[ROWS]):
        for column in range(0, columns, LANES):
            lanes = load(left, left_at + row * left_stride + column * left_step)
            other = load(right, right_at + row * right_stride + column * right_step)
            if code == ADD:
                lanes = add(lanes, other)
            elif code == MULTIPLY:
                lanes = multiply(lanes, other)
            elif code == AT_LEAST:
                lanes = at_least(lanes, other)
            elif code == AT_MOST:
                lanes = at_most(lanes, other)
            store(scratch, out + row * out_stride + column, lanes)


@inline
def product(operation: Ints, left: Floats, right: Floats, bias: Floats, scratch: Floats) -> None:
    """`left @ right + bias`, three rows at a time. A last group that is short repeats its last row."""
    rows, inner, out_stride = operation[ROWS], operation[INNER], operation[OUT_STRIDE]
    left_stride, left_step = operation[LEFT + ROW_STRIDE], operation[LEFT + COLUMN_STRIDE]
    right_stride = operation[RIGHT + ROW_STRIDE]
    for column in range(0, operation[COLUMNS], LANES):
        for row in range(0, rows, ROWS_AT_ONCE):
            second_row = min(row + 1, rows - 1)
            third_row = min(row + 2, rows - 1)
            first = second = third = load(bias, operation[BIAS + START] + column)
            left_at = operation[LEFT + START]
            right_at = operation[RIGHT + START] + column
            for _ in range(inner):
                lanes = load(right, right_at)
                first = add(first, multiply(spread(left[np.uint64(left_at + row * left_stride)]), lanes))
                second = add(second, multiply(spread(left[np.uint64(left_at + second_row * left_stride)]), lanes))
                third = add(third, multiply(spread(left[np.uint64(left_at + third_row * left_stride)]), lanes))
                left_at += left_step
                right_at += right_stride
            out = operation[OUT] + column
            store(scratch, out + row * out_stride, first)
            store(scratch, out + second_row * out_stride, second)
            store(scratch, out + third_row * out_stride, third)


@inline
def row_product(operation: Ints, left: Floats, right: Floats, bias: Floats, scratch: Floats, terms: Ints) -> None:
    """The same for one row, most of whose values are 0 and are passed over. `terms` is room to list the rest."""
    start, step = operation[LEFT + START], operation[LEFT + COLUMN_STRIDE]
    right_stride = operation[RIGHT + ROW_STRIDE]
    count = 0
    for index in range(operation[INNER]):
        terms[np.uint64(count)] = index
        count += left[np.uint64(start + index * step)] != 0
    for column in range(0, operation[COLUMNS], 2 * LANES):
        # Two vectors at once keep the processor busy. Where only one is left, both are that one.
        further = column + LANES if column + LANES < operation[COLUMNS] else column
        first = load(bias, operation[BIAS + START] + column)
        second = load(bias, operation[BIAS + START] + further)
        for term in range(count):
            index = terms[np.uint64(term)]
            factor = spread(left[np.uint64(start + index * step)])
            right_at = operation[RIGHT + START] + index * right_stride
            first = add(first, multiply(factor, load(right, right_at + column)))
            second = add(second, multiply(factor, load(right, right_at + further)))
        store(scratch, operation[OUT] + column, first)
        store(scratch, operation[OUT] + further, second)


@rule
def run_operations(operations: Ints, indices: Ints, constants: Floats, scratch: Floats, terms: Ints) -> None:
    for number in range(len(operations)):
        operation = operations[number]
        left = constants if operation[LEFT + IS_CONSTANT] else scratch
        right = constants if operation[RIGHT + IS_CONSTANT] else scratch
        if operation[CODE] == GATHER:
            gather(operation, left, indices, scratch)
        elif operation[CODE] != PRODUCT:
            combine(operation, operation[CODE], left, right, scratch)
        elif operation[ROWS] == 1:
            row_product(operation, left, right, constants, scratch, terms)
        else:
            product(operation, left, right, constants, scratch)


@kernel
def run(
    operations: Ints,
    indices: Ints,
    constants: Floats,
    scratch: Floats,
    terms: Ints,
    outputs: Ints,
    observations: Floats,
    masks: Masks,
    logits: Floats,
    values: Floats,
) -> bool:
    """Fill `logits`, masked, and `values`, and say whether all are finite. `outputs` has where each of the two starts.

    The observation is at the start of `scratch`.
    """
    total = 0.0
    for row in range(len(observations)):
        for index in range(observations.shape[1]):
            scratch[index] = observations[row, index]
        run_operations(operations, indices, constants, scratch, terms)
        for action in range(logits.shape[1]):
            logit = scratch[outputs[0] + action]
            logits[row, action] = max(logit, MASKED_LOGIT / 2) if masks[row, action] else MASKED_LOGIT
            total += logit
        for index in range(values.shape[1]):
            values[row, index] = scratch[outputs[1] + index]
            total += values[row, index]
    return np.isfinite(total)
