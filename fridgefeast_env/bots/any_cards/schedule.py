"""Turning a recorded program into stages for a group of observations, and deciding where each tensor is kept.

A stage begins at each product of one row with a large matrix of weights, which the whole group goes through together.
The rest of a stage runs for one observation after another. So a tensor that is used within one stage only can be in
memory that the group shares, which stays in the processor's nearest cache.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...engine.arrays import Flags, Ints
from . import machine
from .machine import ADDEND, CONSTANTS, LEFT, OUT, OWN, RIGHT, ROW_STRIDE, SHARED, SPACE, START
from .program import Program
from .vectors import LANES

LARGE_MATRIX = 2048  # values
MATRICES = np.array([OUT, LEFT, RIGHT, ADDEND])


class Schedule(NamedTuple):
    """A program that is ready for `machine.run`.

    Attributes:
        operations: The program's, with their final addresses.
        stage_starts: The first operation of each stage.
        outputs: Where each output starts in an observation's own memory. The observation itself starts at 0.
        own_size: How many floats each observation of a group has to itself.
        shared_size: How many the group shares.
    """

    operations: Ints
    stage_starts: Ints
    outputs: Ints
    own_size: int
    shared_size: int

    def stages(self, end: int) -> Ints:
        """(stages, 2): the first operation of each and its end, for running the operations before `end`."""
        bounds = [*self.stage_starts[self.stage_starts < end], end]
        return np.stack([bounds[:-1], bounds[1:]], axis=1)


def schedule(program: Program, outputs: Sequence[int]) -> Schedule:
    """`outputs` are addresses in the program, of tensors that are read once it has run."""
    operations = np.array(program.operations, np.int64)
    bounds = np.array(program.block_bounds)
    is_large = _is_large_product(operations)
    stage_of = is_large.cumsum()

    # One entry for each time that an operation reads or writes a block.
    users, slots = np.nonzero(operations[:, MATRICES + SPACE] != CONSTANTS)
    matrices = MATRICES[slots]
    blocks = bounds.searchsorted(operations[users, matrices + START], "right") - 1
    output_blocks = bounds.searchsorted(outputs, "right") - 1

    sizes = np.diff(bounds)
    first_use = np.full(len(sizes), len(operations) - 1)
    last_use = np.zeros(len(sizes), np.int64)
    np.minimum.at(first_use, blocks, users)
    np.maximum.at(last_use, blocks, users)
    first_use[0] = 0  # the observation
    last_use[output_blocks] = len(operations) - 1
    is_own = stage_of[first_use] != stage_of[last_use]
    is_own[[0, *output_blocks, *blocks[is_large[users]]]] = True

    starts = np.zeros(len(sizes), np.int64)
    for pool in (is_own, ~is_own):
        starts[pool] = _pack(sizes[pool], first_use[pool], last_use[pool])
    own_size, shared_size = (int((starts + sizes)[pool].max(initial=0)) + LANES for pool in (is_own, ~is_own))

    shifts = starts - bounds[:-1]
    operations[users, matrices + START] += shifts[blocks]
    operations[users, matrices + SPACE] = np.where(is_own[blocks], OWN, SHARED)
    in_large = is_large[users]
    operations[users[in_large], matrices[in_large] + ROW_STRIDE] = own_size  # from one observation's row to the next's
    stage_starts = np.array([0, *np.flatnonzero(is_large)])
    return Schedule(operations, stage_starts, outputs + shifts[output_blocks], own_size, shared_size)


def _is_large_product(operations: Ints) -> Flags:
    is_one_row = (operations[:, machine.CODE] == machine.PRODUCT) & (operations[:, machine.ROWS] == 1)
    is_layer = (operations[:, RIGHT + SPACE] == CONSTANTS) & (operations[:, LEFT + SPACE] != CONSTANTS)
    return is_one_row & is_layer & (operations[:, machine.INNER] * operations[:, machine.COLUMNS] >= LARGE_MATRIX)


def _pack(sizes: Ints, first_use: Ints, last_use: Ints) -> list[int]:
    """Start each block in the first gap that is free for all the time that it is in use."""
    placed: list[tuple[int, int, int, int]] = []
    for size, first, last in zip(sizes.tolist(), first_use.tolist(), last_use.tolist(), strict=True):
        start = 0
        for other_start, other_end, other_first, other_last in sorted(placed):
            if other_first <= last and first <= other_last and other_start < start + size:
                start = max(start, other_end)
        placed.append((start, start + size, first, last))
    return [start for start, *_ in placed]
