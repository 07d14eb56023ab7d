"""Compiled code that runs a network as a short list of operations on matrices, one observation at a time.

One observation's matrices stay in the processor's nearest cache, and its result does not depend on the batch or the
thread that it came in. Rows are worked through in whole vectors, so an operation may read and write past a row's end;
`program.py` leaves room for that.

The trunk's matrices are too large for that cache, and reading them would take longer than the arithmetic. So a group
of observations, each with memory of its own, goes through each of those products together. Weights are stored
`LANES` columns at a time, and their column stride leads from one such panel to the next.

Most values on a product's left are 0, being flags or having passed a ReLU. Leaving their terms out changes no result.
"""

import numpy as np

from ...engine.arrays import Counts, Floats, Ints, Masks
from ...engine.compiled import inline, kernel, rule
from ...engine.intrinsics import fetch_add, lowest_bit
from ...engine.threads import ROWS_A_RUN, finish_run, join_call, leave_call, next_run, take_ticket
from ...engine.values import widen
from ..policy_format import MASKED_LOGIT
from .vectors import LANES, Marks, at_least, at_most, load, multiply_add, nonzero_lanes, push_nonzero, spread, store

# `out = left * right + addend` lane by lane; or `out = left @ right + addend`. Both are then kept within two bounds.
LANEWISE, PRODUCT, GATHER = range(3)

# An operation is a row of whole numbers: these, and then for each of four matrices, where it is.
CODE, ROWS, COLUMNS, INNER, BOUNDS = range(5)
OUT, LEFT, RIGHT, ADDEND = 5, 9, 13, 17
SPACE, START, ROW_STRIDE, COLUMN_STRIDE = range(4)
OWN, SHARED, CONSTANTS = range(3)  # the spaces; `schedule.py` explains the first two


@inline
def gather(operation: Ints, source: Floats, indices: Counts, target: Floats) -> None:
    """`INNER` is where the operation's addresses start in `indices`. They count from the left matrix's start."""
    columns = operation[COLUMNS]
    start = operation[LEFT + START]
    for row in range(operation[ROWS]):
        out = operation[OUT + START] + row * operation[OUT + ROW_STRIDE]
        first = operation[INNER] + row * columns
        for column in range(columns):
            target[np.uint64(out + column)] = source[np.uint64(start + indices[np.uint64(first + column)])]


@inline
def lanewise(operation: Ints, left: Floats, right: Floats, addend: Floats, bounds: Floats, target: Floats) -> None:
    """A matrix with a stride of 0 repeats one row, or one vector."""
    lowest, highest = spread(bounds[operation[BOUNDS]]), spread(bounds[operation[BOUNDS] + 1])
    rows, out_stride = operation[ROWS], operation[OUT + ROW_STRIDE]
    left_stride = operation[LEFT + ROW_STRIDE]
    right_stride = operation[RIGHT + ROW_STRIDE]
    addend_stride = operation[ADDEND + ROW_STRIDE]
    for column in range(0, operation[COLUMNS], LANES):
        out = operation[OUT + START] + column
        left_at = operation[LEFT + START] + column * operation[LEFT + COLUMN_STRIDE]
        right_at = operation[RIGHT + START] + column * operation[RIGHT + COLUMN_STRIDE]
        addend_at = operation[ADDEND + START] + column * operation[ADDEND + COLUMN_STRIDE]
        for row in range(rows):
            lanes = multiply_add(
                load(left, left_at + row * left_stride),
                load(right, right_at + row * right_stride),
                load(addend, addend_at + row * addend_stride),
            )
            store(target, out + row * out_stride, at_most(at_least(lanes, lowest), highest))


@inline
def mark_terms(operation: Ints, rows: int, left: Floats, marks: Marks) -> int:
    """Note where a product's left matrix is not 0, in one bit set for each row and each `LANES` columns.

    A row's sets are evenly spaced in `marks`, and this returns how far apart. One of the matrix's strides is 1.
    """
    inner = operation[INNER]
    row_stride, column_stride = operation[LEFT + ROW_STRIDE], operation[LEFT + COLUMN_STRIDE]
    spacing = (rows + LANES - 1) & -LANES
    at = 0
    for first in range(0, inner, LANES):
        count = min(inner - first, LANES)
        start = operation[LEFT + START] + first * column_stride
        if column_stride == 1:
            within = (1 << count) - 1
            for row in range(rows):
                marks[np.uint64(at + row)] = nonzero_lanes(load(left, start + row * row_stride)) & within
        else:
            for row in range(0, rows, LANES):
                sets = spread(0.0)
                for column in range(count - 1, -1, -1):
                    sets = push_nonzero(sets, load(left, start + row + column * column_stride))
                store(marks, at + row, sets)
        at += spacing
    return spacing


@inline
def product(
    operation: Ints,
    rows: int,
    left: Floats,
    right: Floats,
    addend: Floats,
    bounds: Floats,
    target: Floats,
    marks: Marks,
) -> None:
    """Two rows at a time, without the terms that are 0 in both. A last row that has no partner is its own.

    The sums of two rows keep the processor busy. Those of three would leave too few of AVX2's registers for the rest.
    """
    spacing = mark_terms(operation, rows, left, marks)
    inner, out_stride = operation[INNER], operation[OUT + ROW_STRIDE]
    left_start, left_stride = operation[LEFT + START], operation[LEFT + ROW_STRIDE]
    left_step = operation[LEFT + COLUMN_STRIDE]
    right_stride = operation[RIGHT + ROW_STRIDE]
    addend_stride = operation[ADDEND + ROW_STRIDE]
    for column in range(0, operation[COLUMNS], LANES):
        addend_at = operation[ADDEND + START] + column * operation[ADDEND + COLUMN_STRIDE]
        right_at = operation[RIGHT + START] + column * operation[RIGHT + COLUMN_STRIDE]
        out = operation[OUT + START] + column
        for row in range(0, rows, 2):
            second_row = min(row + 1, rows - 1)
            first = load(addend, addend_at + row * addend_stride)
            second = load(addend, addend_at + second_row * addend_stride)
            at = 0
            for first_term in range(0, inner, LANES):
                terms_left = widen(marks[np.uint64(at + row)] | marks[np.uint64(at + second_row)])
                while terms_left:
                    term = first_term + lowest_bit(terms_left)
                    terms_left &= terms_left - 1
                    lanes = load(right, right_at + term * right_stride)
                    left_at = left_start + term * left_step
                    first = multiply_add(spread(left[np.uint64(left_at + row * left_stride)]), lanes, first)
                    second = multiply_add(spread(left[np.uint64(left_at + second_row * left_stride)]), lanes, second)
                at += spacing
            lowest, highest = spread(bounds[operation[BOUNDS]]), spread(bounds[operation[BOUNDS] + 1])
            store(target, out + row * out_stride, at_most(at_least(first, lowest), highest))
            store(target, out + second_row * out_stride, at_most(at_least(second, lowest), highest))


@inline
def row_product(
    operation: Ints, left: Floats, right: Floats, addend: Floats, bounds: Floats, target: Floats, marks: Marks
) -> None:
    """The product for one row."""
    spacing = mark_terms(operation, 1, left, marks)
    start, step = operation[LEFT + START], operation[LEFT + COLUMN_STRIDE]
    right_start, right_stride = operation[RIGHT + START], operation[RIGHT + ROW_STRIDE]
    right_step = operation[RIGHT + COLUMN_STRIDE]
    addend_start, addend_step = operation[ADDEND + START], operation[ADDEND + COLUMN_STRIDE]
    last = (operation[COLUMNS] - 1) & -LANES
    # Three vectors at once keep the processor busy. A last group that is short repeats its last vector.
    for column in range(0, last + 1, 3 * LANES):
        second_column = min(column + LANES, last)
        third_column = min(column + 2 * LANES, last)
        first = load(addend, addend_start + column * addend_step)
        second = load(addend, addend_start + second_column * addend_step)
        third = load(addend, addend_start + third_column * addend_step)
        at = 0
        for first_term in range(0, operation[INNER], LANES):
            terms_left = widen(marks[np.uint64(at)])
            while terms_left:
                term = first_term + lowest_bit(terms_left)
                terms_left &= terms_left - 1
                factor = spread(left[np.uint64(start + term * step)])
                right_at = right_start + term * right_stride
                first = multiply_add(factor, load(right, right_at + column * right_step), first)
                if second_column > column:
                    second = multiply_add(factor, load(right, right_at + second_column * right_step), second)
                if third_column > second_column:
                    third = multiply_add(factor, load(right, right_at + third_column * right_step), third)
            at += spacing
        lowest, highest = spread(bounds[operation[BOUNDS]]), spread(bounds[operation[BOUNDS] + 1])
        store(target, operation[OUT + START] + third_column, at_most(at_least(third, lowest), highest))
        store(target, operation[OUT + START] + second_column, at_most(at_least(second, lowest), highest))
        store(target, operation[OUT + START] + column, at_most(at_least(first, lowest), highest))


@rule
def run_operations(
    operations: Ints, group: int, indices: Counts, constants: Floats, own: Floats, shared: Floats, marks: Marks
) -> None:
    """`group` is 1 for one observation's operations. For a large product, it is how many go through it together."""
    spaces = own, shared, constants
    for number in range(len(operations)):
        operation = operations[number]
        out = spaces[operation[OUT + SPACE]]
        left = spaces[operation[LEFT + SPACE]]
        right = spaces[operation[RIGHT + SPACE]]
        addend = spaces[operation[ADDEND + SPACE]]
        rows = operation[ROWS] * group
        if operation[CODE] == GATHER:
            gather(operation, left, indices, out)
        elif operation[CODE] == LANEWISE:
            lanewise(operation, left, right, addend, constants, out)
        elif rows == 1:
            row_product(operation, left, right, addend, constants, out, marks)
        else:
            product(operation, rows, left, right, addend, constants, out, marks)


@inline
def run_group(
    operations: Ints,
    stages: Ints,
    indices: Counts,
    constants: Floats,
    observations: Floats,
    own: Floats,
    own_size: int,
    shared: Floats,
    marks: Marks,
) -> None:
    """Each stage but the first begins with a large product, whose rows are in each member's own memory in turn."""
    for stage in range(len(stages)):
        first = stages[stage, 0]
        if stage > 0:
            run_operations(operations[first : first + 1], len(observations), indices, constants, own, shared, marks)
            first += 1
        for member in range(len(observations)):
            memory = own[member * own_size :]
            if stage == 0:
                copy_inputs(observations[member], memory)
            run_operations(operations[first : stages[stage, 1]], widen(1), indices, constants, memory, shared, marks)


@inline
def copy_outputs(own: Floats, outputs: Ints, mask: Masks, logits: Floats, values: Floats) -> bool:
    """`outputs` has where the logits start in `own`, and where the values do. Return whether all are finite."""
    total = 0.0
    for action in range(len(logits)):
        logit = own[outputs[0] + action]
        logits[action] = max(logit, MASKED_LOGIT / 2) if mask[action] else MASKED_LOGIT
        total += logit
    for index in range(len(values)):
        values[index] = own[outputs[1] + index]
        total += values[index]
    return np.isfinite(total)


@inline
def copy_inputs(observation: Floats, own: Floats) -> None:
    for index in range(len(observation)):
        own[index] = observation[index]


@kernel
def run(
    tickets: Ints,
    calls: Ints,
    leads: bool,
    operations: Ints,
    stages: Ints,
    indices: Counts,
    constants: Floats,
    outputs: Ints,
    own_size: int,
    own: Floats,
    shared: Floats,
    marks: Marks,
    status: Ints,
    observations: Floats,
    masks: Masks,
    logits: Floats,
    values: Floats,
) -> None:
    """Fill `logits`, masked, and `values`. Threads may share a call, each with a row of `own`, `shared` and `marks`.

    `stages` has each stage's first operation and its end. `own` has `own_size` floats for each of a group.
    `status` counts the threads that have begun work, and then the rows with outputs that are not finite.
    """
    call = join_call(calls, leads)
    runs = 0
    thread = 0
    group = own.shape[1] // own_size
    # The scheduler hands out runs of rows. A group is much more work than a run of games, so each counts as a run.
    work = (len(observations) + group - 1) // group * ROWS_A_RUN
    while take_ticket(tickets, work):
        if runs == 0:
            thread = fetch_add(status, 0, 1)
        start = next_run(tickets, work, leads, runs)[0] // ROWS_A_RUN * group
        seen = observations[start : start + group]
        run_group(operations, stages, indices, constants, seen, own[thread], own_size, shared[thread], marks[thread])
        for member in range(len(seen)):
            row = start + member
            if not copy_outputs(own[thread][member * own_size :], outputs, masks[row], logits[row], values[row]):
                fetch_add(status, 1, 1)
        runs += 1
        finish_run(tickets)
    leave_call(tickets, work, leads, calls, call)
