"""The network as compiled code, for one card set and player count."""

from collections.abc import Mapping

import numpy as np

from ...core.abilities import able
from ...core.card_inputs import HasCardInputs
from ...core.contract import Ruleset
from ...engine.arrays import Floats, Masks
from . import machine
from .forward import Forward, Sizes, layer_shapes
from .program import Program, aligned_floats


class CompiledNetwork:
    """It never changes, so any number of threads may share it."""

    def __init__(self, weights: Mapping[str, Floats], sizes: Sizes, rules: Ruleset) -> None:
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
        self._scratch_size = program.scratch_size
        self._most_terms = int(self._operations[:, machine.INNER].max()) + 1
        self._rooms: list[tuple[Floats, np.ndarray]] = []  # working memory that no thread is using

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
        try:
            room = self._rooms.pop()
        except IndexError:
            room = aligned_floats(self._scratch_size), np.empty(self._most_terms, np.int64)
        program = operations, self._indices, self._constants, *room, self._outputs
        is_finite = machine.run(*program, observations, masks, logits, values)
        self._rooms.append(room)
        return logits, values, is_finite


def _check_shapes(weights: Mapping[str, Floats], layers: Mapping[str, tuple[int, int]]) -> None:
    """Compiled code has no bounds checks, so a file's weights must be exactly those of the network."""
    for layer, (inputs, outputs) in layers.items():
        for name, shape in ((f"{layer}.weight", (outputs, inputs)), (f"{layer}.bias", (outputs,))):
            if name not in weights or weights[name].shape != shape or weights[name].dtype != np.float32 or not outputs:
                raise ValueError(f"the weights {name} are missing, or are not float32 with the shape {shape}")
