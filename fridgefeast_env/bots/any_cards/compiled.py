"""The network as compiled code, for one card set and player count."""

import copy
import math
import os
from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from ...core.abilities import require_ability
from ...core.card_inputs import HasCardInputs
from ...core.contract import Ruleset
from ...engine.arrays import Floats, Masks
from ...engine.threads import cores, share
from . import machine
from .forward import Forward, Sizes, layer_shapes
from .program import Program, aligned_floats, whole_vectors
from .schedule import schedule
from .vectors import LANES, Marks

ROWS_A_THREAD = 64  # With fewer, a helper that a busy machine holds up would cost more than it saves.
GROUP = 16  # observations that go through a large product together


class Room(NamedTuple):
    """Working memory for one call, with a row for each thread."""

    own: Floats
    shared: Floats
    marks: Marks


class CompiledNetwork:
    """It never changes, so any number of threads may share it."""

    def __init__(self, weights: Mapping[str, Floats], sizes: Sizes, rules: Ruleset, threads: int | None = None) -> None:
        inputs = require_ability(rules, HasCardInputs).card_inputs()
        self._actions = rules.num_actions
        self._size = rules.layout.size
        self._values = len(np.atleast_1d(weights.get("values.bias", 0)))
        _check_shapes(weights, layer_shapes(inputs, sizes, self._values))

        program = Program(weights, self._size)
        network = Forward(program, inputs, sizes)
        encoded = network.encode(program.observation)
        values = network.values(encoded)
        for_values = len(program.operations)
        logits = network.logits(encoded)
        self._schedule = schedule(program, [logits.addresses[0, 0], values.addresses[0, 0]])
        operations = self._schedule.operations
        self._stages = self._schedule.stages(len(operations))
        self._value_stages = self._schedule.stages(for_values)
        self._indices = np.array(program.indices, np.int32)
        self.constants = program.constants()
        self._weight_addresses = program.weight_addresses
        products = operations[operations[:, machine.CODE] == machine.PRODUCT]
        most_rows = max(int(products[:, machine.ROWS].max()), GROUP)
        self._most_marks = whole_vectors(most_rows) * whole_vectors(int(products[:, machine.INNER].max())) // LANES
        self._most_threads = default_threads() if threads is None else threads
        self._rooms: list[Room] = []  # those that no call is using

    def with_weights(self, weights: Mapping[str, Floats]) -> Self:
        """A copy with other weights of the same shapes, at much less cost than making it anew."""
        other = copy.copy(self)
        other.constants = _aligned(self.constants.shape)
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
        threads = max(1, min(self._most_threads, rows // ROWS_A_THREAD)) if rows > ROWS_A_THREAD else 1
        room = self._room(threads)
        status = np.zeros(2, np.int64)
        program = self._schedule.operations, stages, self._indices, self.constants, self._schedule.outputs
        share(
            machine.run, threads, *program, self._schedule.own_size, *room, status, observations, masks, logits, values
        )
        self._rooms.append(room)
        return logits, values, not status[1]

    def _room(self, threads: int) -> Room:
        try:
            room = self._rooms.pop()
        except IndexError:
            return self._new_room(threads)
        return room if len(room.own) >= threads else self._new_room(threads)

    def _new_room(self, threads: int) -> Room:
        own, shared = (threads, GROUP * self._schedule.own_size), (threads, self._schedule.shared_size)
        return Room(_aligned(own), _aligned(shared), np.empty((threads, self._most_marks), np.uint32))


def _aligned(shape: tuple[int, ...]) -> Floats:
    return aligned_floats(math.prod(shape))[: math.prod(shape)].reshape(shape)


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
