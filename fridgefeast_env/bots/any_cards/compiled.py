"""The network as compiled code, for one card set and player count."""

import copy
import os
from collections.abc import Mapping
from contextlib import suppress
from typing import Self

import numpy as np

from ...core.abilities import able
from ...core.card_inputs import HasCardInputs
from ...core.contract import Ruleset
from ...engine.arrays import Floats, Ints, Masks
from ...engine.threads import cores, share
from . import machine
from .forward import Forward, Sizes, layer_shapes
from .program import Program, aligned_floats
from .vectors import LANES

ROWS_A_THREAD = 128  # Smaller batches, such as a search's, stay on the caller's thread.
LARGE_MATRIX = 2048  # values


class CompiledNetwork:
    """It never changes, so any number of threads may share it."""

    def __init__(self, weights: Mapping[str, Floats], sizes: Sizes, rules: Ruleset, threads: int | None = None) -> None:
        inputs = able(rules, HasCardInputs).card_inputs()
        self._actions = rules.num_actions
        self._size = rules.layout.size
        self._values = len(np.atleast_1d(weights.get("values.bias", 0)))
        _check_shapes(weights, layer_shapes(inputs, sizes, self._actions, self._values))

        program = Program(weights, self._size)
        network = Forward(program, inputs, sizes, self._actions)
        encoded = network.encode(program.observation)
        values = network.values(encoded)
        for_values = len(program.operations)
        logits = network.logits(encoded)
        self._operations = np.array(program.operations, np.int64)
        self._indices = np.array(program.indices, np.int64)
        self.constants = program.constants()
        self._weight_addresses = program.weight_addresses
        self._outputs = np.array([logits.addresses[0, 0], values.addresses[0, 0]])
        self._scratch_size = program.scratch_size + LANES
        large_products = _share_large_products(self._operations, self._scratch_size)
        self._stages = _stages(large_products, len(self._operations))
        self._value_stages = _stages(large_products, for_values)
        is_product = self._operations[:, machine.CODE] == machine.PRODUCT
        self._most_terms = int(self._operations[is_product, machine.INNER].max()) + 1
        self._most_threads = default_threads() if threads is None else threads
        self._rooms: list[tuple[Floats, Ints]] = []  # working memory that no call is using

    def with_weights(self, weights: Mapping[str, Floats]) -> Self:
        """A copy with other weights of the same shapes, at much less cost than making it anew."""
        other = copy.copy(self)
        other.constants = aligned_floats(len(self.constants))[: len(self.constants)]
        other.constants[:] = self.constants
        for name, addresses in self._weight_addresses.items():
            other.constants[addresses] = weights[name]
        return other

    def run(self, observations: Floats, masks: Masks | None) -> tuple[Floats, Floats, bool]:
        """Masked logits, all the values, and whether they are finite. Without masks there are no logits."""
        rows = len(observations)
        stages = self._stages
        if masks is None:
            stages, masks = self._value_stages, np.empty((rows, 0), np.int8)
        elif masks.shape != (rows, self._actions):
            raise ValueError(f"masks must have the shape {(rows, self._actions)}, not {masks.shape}")
        if observations.shape != (rows, self._size):
            raise ValueError(f"observations must have the shape {(rows, self._size)}, not {observations.shape}")
        logits = np.empty(masks.shape, np.float32)
        values = np.empty((rows, self._values), np.float32)
        threads = max(1, min(self._most_threads, rows // ROWS_A_THREAD))
        room = self._room(threads)
        status = np.zeros(2, np.int64)
        program = self._operations, stages, self._indices, self.constants, self._outputs
        share(machine.run, threads, *program, *room, status, observations, masks, logits, values)
        self._rooms.append(room)
        return logits, values, not status[1]

    def _room(self, threads: int) -> tuple[Floats, Ints]:
        with suppress(IndexError):
            if len((room := self._rooms.pop())[0]) >= threads:
                return room
        size = threads * machine.GROUP * self._scratch_size
        scratches = aligned_floats(size)[:size].reshape(threads, -1)
        return scratches, np.empty((threads, self._most_terms), np.int64)


def default_threads() -> int:
    """One for each core, unless OMP_NUM_THREADS, which numeric libraries go by, asks for fewer."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores(), int(asked)) if asked.isdecimal() else cores()


def _share_large_products(operations: Ints, scratch_size: int) -> Ints:
    """Find the products of one row with a large matrix of weights, and let each take a row from every scratch."""
    is_product = (operations[:, machine.CODE] == machine.PRODUCT) & (operations[:, machine.ROWS] == 1)
    is_layer = operations[:, machine.RIGHT + machine.IS_CONSTANT] > operations[:, machine.LEFT + machine.IS_CONSTANT]
    is_large = operations[:, machine.INNER] * operations[:, machine.COLUMNS] >= LARGE_MATRIX
    found = np.flatnonzero(is_product & is_layer & is_large)
    operations[found, machine.OUT_STRIDE] = scratch_size
    for operand in (machine.LEFT, machine.ADDEND):
        is_constant = operations[found, operand + machine.IS_CONSTANT]
        operations[found, operand + machine.ROW_STRIDE] = np.where(is_constant, 0, scratch_size)
    return found


def _stages(large_products: Ints, end: int) -> Ints:
    """(stages, 2): the first operation of each, and its end."""
    bounds = [0, *large_products[large_products < end], end]
    return np.stack([bounds[:-1], bounds[1:]], axis=1)


def _check_shapes(weights: Mapping[str, Floats], layers: Mapping[str, tuple[int, int]]) -> None:
    """Compiled code has no bounds checks, so a file's weights must be exactly those of the network."""
    for layer, (inputs, outputs) in layers.items():
        for name, shape in ((f"{layer}.weight", (outputs, inputs)), (f"{layer}.bias", (outputs,))):
            if name not in weights or weights[name].shape != shape or weights[name].dtype != np.float32 or not outputs:
                raise ValueError(f"the weights {name} are missing, or are not float32 with the shape {shape}")
