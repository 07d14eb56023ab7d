"""Compiled code that runs a network as a short list of operations on matrices, one observation at a time.

One observation's matrices stay in the processor's nearest cache, and its result does not depend on the batch or the
thread that it came in. Rows are worked through in whole vectors, so an operation may read and write past a row's end;
`program.py` leaves room for that.

The trunk's matrices are too large for that cache, and reading them would take longer than the arithmetic. So a group
of observations, each in a scratch of its own, goes through each of those products together.
"""

import numpy as np

from ...engine.arrays import Floats, Ints, Masks
from ...engine.compiled import inline, kernel, rule
from ...engine.intrinsics import fetch_add
from ...engine.threads import finish_run, join_call, leave_call, next_run, take_ticket
from ..policy_format import MASKED_LOGIT
from .vectors import LANES, at_least, at_most, load, multiply_add, spread, store

# `out = left * right + addend` lane by lane; or `out = left @ right + addend`. Both are then kept within two bounds.
LANEWISE, PRODUCT, GATHER = range(3)

# An operation is a row of whole numbers: these, and then for each of three matrices, where it is.
CODE, ROWS, COLUMNS, INNER, BOUNDS, OUT, OUT_STRIDE = range(7)
IS_CONSTANT, START, ROW_STRIDE, COLUMN_STRIDE = range(4)
LEFT, RIGHT, ADDEND, OPERATION_SIZE = 7, 11, 15, 19

ROWS_AT_ONCE = 3  # Their sums fill twelve of AVX2's sixteen registers.
GROUP = 12  # observations


@inline
def gather(operation: Ints, source: Floats, indices: Ints, scratch: Floats) -> None:
    """`INNER` is where the operation's addresses start in `indices`."""
    columns = operation[COLUMNS]
    for row in range(operation[ROWS]):
        out = operation[OUT] + row * operation[OUT_STRIDE]
        first = operation[INNER] + row * columns
        for column in range(columns):
            scratch[np.uint64(out + column)] = source[np.uint64(indices[np.uint64(first + column)])]


@inline
def lanewise(operation: Ints, left: Floats, right: Floats, addend: Floats, bounds: Floats, scratch: Floats) -> None:
    """A matrix with a stride of 0 repeats one row, or one vector."""
    lowest, highest = spread(bounds[operation[BOUNDS]]), spread(bounds[operation[BOUNDS] + 1])
    rows, out_stride = operation[ROWS], operation[OUT_STRIDE]
    left_stride = operation[LEFT + ROW_STRIDE]
    right_stride = operation[RIGHT + ROW_STRIDE]
    addend_stride = operation[ADDEND + ROW_STRIDE]
    for column in range(0, operation[COLUMNS], LANES):
        out = operation[OUT] + column
        left_at = operation[LEFT + START] + column * operation[LEFT + COLUMN_STRIDE]
        right_at = operation[RIGHT + START] + column * operation[RIGHT + COLUMN_STRIDE]
        addend_at = operation[ADDEND + START] + column * operation[ADDEND + COLUMN_STRIDE]
        for row in range(rows):
            lanes = multiply_add(
                load(left, left_at + row * left_stride),
                load(right, right_at + row * right_stride),
                load(addend, addend_at + row * addend_stride),
            )
            store(scratch, out + row * out_stride, at_most(at_least(lanes, lowest), highest))


@inline
def product(
    operation: Ints, rows: int, left: Floats, right: Floats, addend: Floats, bounds: Floats, scratch: Floats
) -> None:
    """Three rows at a time. A last group that is short repeats its last row."""
    inner, out_stride = operation[INNER], operation[OUT_STRIDE]
    left_stride, left_step = operation[LEFT + ROW_STRIDE], operation[LEFT + COLUMN_STRIDE]
    right_stride = operation[RIGHT + ROW_STRIDE]
    addend_stride = operation[ADDEND + ROW_STRIDE]
    for column in range(0, operation[COLUMNS], LANES):
        addend_at = operation[ADDEND + START] + column * operation[ADDEND + COLUMN_STRIDE]
        for row in range(0, rows, ROWS_AT_ONCE):
            second_row = min(row + 1, rows - 1)
            third_row = min(row + 2, rows - 1)
            first = load(addend, addend_at + row * addend_stride)
            second = load(addend, addend_at + second_row * addend_stride)
            third = load(addend, addend_at + third_row * addend_stride)
            left_at = operation[LEFT + START]
            right_at = operation[RIGHT + START] + column
            for _ in range(inner):
                lanes = load(right, right_at)
                first = multiply_add(spread(left[np.uint64(left_at + row * left_stride)]), lanes, first)
                second = multiply_add(spread(left[np.uint64(left_at + second_row * left_stride)]), lanes, second)
                third = multiply_add(spread(left[np.uint64(left_at + third_row * left_stride)]), lanes, third)
                left_at += left_step
                right_at += right_stride
            lowest, highest = spread(bounds[operation[BOUNDS]]), spread(bounds[operation[BOUNDS] + 1])
            out = operation[OUT] + column
            store(scratch, out + row * out_stride, at_most(at_least(first, lowest), highest))
            store(scratch, out + second_row * out_stride, at_most(at_least(second, lowest), highest))
            store(scratch, out + third_row * out_stride, at_most(at_least(third, lowest), highest))


@inline
def row_product(
    operation: Ints, left: Floats, right: Floats, addend: Floats, bounds: Floats, scratch: Floats, terms: Ints
) -> None:
    """The product for one row, most of whose values are 0 and are passed over. `terms` is room to list the rest."""
    start, step = operation[LEFT + START], operation[LEFT + COLUMN_STRIDE]
    right_start, right_stride = operation[RIGHT + START], operation[RIGHT + ROW_STRIDE]
    addend_start, addend_step = operation[ADDEND + START], operation[ADDEND + COLUMN_STRIDE]
    last = (operation[COLUMNS] - 1) // LANES * LANES
    count = 0
    for index in range(operation[INNER]):
        terms[np.uint64(count)] = index
        count += left[np.uint64(start + index * step)] != 0
    # Three vectors at once keep the processor busy. A last group that is short repeats its last vector.
    for column in range(0, last + 1, ROWS_AT_ONCE * LANES):
        second_column = min(column + LANES, last)
        third_column = min(column + 2 * LANES, last)
        first = load(addend, addend_start + column * addend_step)
        second = load(addend, addend_start + second_column * addend_step)
        third = load(addend, addend_start + third_column * addend_step)
        for term in range(count):
            index = terms[np.uint64(term)]
            factor = spread(left[np.uint64(start + index * step)])
            right_at = right_start + index * right_stride
            first = multiply_add(factor, load(right, right_at + column), first)
            if second_column > column:
                second = multiply_add(factor, load(right, right_at + second_column), second)
            if third_column > second_column:
                third = multiply_add(factor, load(right, right_at + third_column), third)
        lowest, highest = spread(bounds[operation[BOUNDS]]), spread(bounds[operation[BOUNDS] + 1])
        store(scratch, operation[OUT] + third_column, at_most(at_least(third, lowest), highest))
        store(scratch, operation[OUT] + second_column, at_most(at_least(second, lowest), highest))
        store(scratch, operation[OUT] + column, at_most(at_least(first, lowest), highest))


@rule
def run_operations(operations: Ints, indices: Ints, constants: Floats, scratch: Floats, terms: Ints) -> None:
    for number in range(len(operations)):
        operation = operations[number]
        left = constants if operation[LEFT + IS_CONSTANT] else scratch
        right = constants if operation[RIGHT + IS_CONSTANT] else scratch
        addend = constants if operation[ADDEND + IS_CONSTANT] else scratch
        if operation[CODE] == GATHER:
            gather(operation, left, indices, scratch)
        elif operation[CODE] == LANEWISE:
            lanewise(operation, left, right, addend, constants, scratch)
        elif operation[ROWS] == 1:
            row_product(operation, left, right, addend, constants, scratch, terms)
        else:
            product(operation, operation[ROWS], left, right, addend, constants, scratch)


@rule
def run_group(
    operations: Ints, stages: Ints, indices: Ints, constants: Floats, room: Floats, count: int, terms: Ints
) -> None:
    """Each stage but the first begins with a large product, whose row strides lead from one scratch to the next."""
    size = len(room) // GROUP
    for stage in range(len(stages)):
        first = stages[stage, 0]
        if stage > 0 and count > 1:
            addend = constants if operations[first, ADDEND + IS_CONSTANT] else room
            product(operations[first], count, room, constants, addend, constants, room)
            first += 1
        for member in range(count):
            run_operations(operations[first : stages[stage, 1]], indices, constants, room[member * size :], terms)


@inline
def copy_outputs(scratch: Floats, outputs: Ints, mask: Masks, logits: Floats, values: Floats) -> bool:
    """`outputs` has where the logits start in `scratch`, and where the values do. Return whether all are finite."""
    total = 0.0
    for action in range(len(logits)):
        logit = scratch[outputs[0] + action]
        logits[action] = max(logit, MASKED_LOGIT / 2) if mask[action] else MASKED_LOGIT
        total += logit
    for index in range(len(values)):
        values[index] = scratch[outputs[1] + index]
        total += values[index]
    return np.isfinite(total)


@inline
def copy_inputs(observation: Floats, scratch: Floats) -> None:
    for index in range(len(observation)):
        scratch[index] = observation[index]


@kernel
def run(
    tickets: Ints,
    calls: Ints,
    leads: bool,
    operations: Ints,
    stages: Ints,
    indices: Ints,
    constants: Floats,
    outputs: Ints,
    scratches: Floats,
    terms: Ints,
    status: Ints,
    observations: Floats,
    masks: Masks,
    logits: Floats,
    values: Floats,
) -> None:
    """Fill `logits`, masked, and `values`. Threads may share a call, each with a row of `scratches` and of `terms`.

    `stages` has each stage's first operation and its end. A row of `scratches` has room for a group.
    `status` counts the threads that have begun work, and then the rows with outputs that are not finite.
    """
    call = join_call(calls, leads)
    runs = 0
    thread = 0
    size = scratches.shape[1] // GROUP
    while take_ticket(tickets, len(observations)):
        if runs == 0:
            thread = fetch_add(status, 0, 1)
        room = scratches[thread]
        first, end = next_run(tickets, len(observations), leads, runs)
        for start in range(first, end, GROUP):
            count = min(GROUP, end - start)
            for row in range(start, start + count):
                copy_inputs(observations[row], room[(row - start) * size :])
            run_group(operations, stages, indices, constants, room, count, terms[thread])
            for row in range(start, start + count):
                if not copy_outputs(room[(row - start) * size :], outputs, masks[row], logits[row], values[row]):
                    fetch_add(status, 1, 1)
        runs += 1
        finish_run(tickets)
    leave_call(tickets, len(observations), leads, calls, call)
