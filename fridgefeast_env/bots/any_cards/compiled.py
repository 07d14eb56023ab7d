"""The network as compiled code, for one card set and player count."""

import os
from collections.abc import Mapping
from contextlib import suppress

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
        self._value_operations = self._operations[:for_values]
        self._indices = np.array(program.indices, np.int64)
        self._constants = program.constants()
        self._outputs = np.array([logits.addresses[0, 0], values.addresses[0, 0]])
        self._scratch_size = program.scratch_size + LANES
        is_product = self._operations[:, machine.CODE] == machine.PRODUCT
        self._most_terms = int(self._operations[is_product, machine.INNER].max()) + 1
        self._most_threads = default_threads() if threads is None else threads
        self._rooms: list[tuple[Floats, Ints]] = []  # working memory that no call is using

    def run(self, observations: Floats, masks: Masks | None) -> tuple[Floats, Floats, bool]:
        """Masked logits, all the values, and whether they are finite. Without masks there are no logits."""
        rows = len(observations)
        operations = self._operations
        if masks is None:
            operations, masks = self._value_operations, np.empty((rows, 0), np.int8)
        elif masks.shape != (rows, self._actions):
            raise ValueError(f"masks must have the shape {(rows, self._actions)}, not {masks.shape}")
        if observations.shape != (rows, self._size):
            raise ValueError(f"observations must have the shape {(rows, self._size)}, not {observations.shape}")
        logits = np.empty(masks.shape, np.float32)
        values = np.empty((rows, self._values), np.float32)
        threads = max(1, min(self._most_threads, rows // ROWS_A_THREAD))
        room = self._room(threads)
        status = np.zeros(2, np.int64)
        program = operations, self._indices, self._constants, self._outputs
        share(machine.run, threads, *program, *room, status, observations, masks, logits, values)
        self._rooms.append(room)
        return logits, values, not status[1]

    def _room(self, threads: int) -> tuple[Floats, Ints]:
        with suppress(IndexError):
            if len((room := self._rooms.pop())[0]) >= threads:
                return room
        scratches = aligned_floats(threads * self._scratch_size)[: threads * self._scratch_size]
        return scratches.reshape(threads, -1), np.empty((threads, self._most_terms), np.int64)


def default_threads() -> int:
    """One for each core, unless OMP_NUM_THREADS, which numeric libraries go by, asks for fewer."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores(), int(asked)) if asked.isdecimal() else cores()


def _check_shapes(weights: Mapping[str, Floats], layers: Mapping[str, tuple[int, int]]) -> None:
    """Compiled code has no bounds checks, so a file's weights must be exactly those of the network."""
    for layer, (inputs, outputs) in layers.items():
        for name, shape in ((f"{layer}.weight", (outputs, inputs)), (f"{layer}.bias", (outputs,))):
            if name not in weights or weights[name].shape != shape or weights[name].dtype != np.float32 or not outputs:
                raise ValueError(f"the weights {name} are missing, or are not float32 with the shape {shape}")
