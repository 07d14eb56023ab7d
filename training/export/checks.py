"""Checking a policy file against the model that it came from."""

import functools

import numpy as np
import torch
from torch import Tensor

from fridgefeast_env.bots.policy_file import PolicyFile
from fridgefeast_env.bots.policy_format import MASKED_LOGIT
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.core.game import new_game
from fridgefeast_env.core.states import Observation
from fridgefeast_env.engine.arrays import Floats

from .graph import Misfit, PolicyGraph, summary

POSITIONS = 61
MOVES_BETWEEN_POSITIONS = 5
MEMORY_STEPS = 4
TOLERANCE = 1e-3  # as a share of the largest output in a position, or of 1


@functools.lru_cache(maxsize=8)
def sample_positions(rules: Ruleset) -> Observation:
    """What the mover sees at moments from the start to the end of random games, as one batch."""
    generator = np.random.default_rng(0)
    game = new_game(rules, 0)
    found = []
    for move in range(POSITIONS * MOVES_BETWEEN_POSITIONS):
        if game.is_over:
            game = new_game(rules, move)
        if move % MOVES_BETWEEN_POSITIONS == 0:
            found.append(game.observe(game.player))
        game.step(generator.choice(game.legal_actions()))
    return {key: np.stack([seen[key] for seen in found]) for key in found[0]}


class Reference:
    """A model's outputs on sample positions. One with memory takes several steps, so that its memory is not empty."""

    def __init__(self, graph: PolicyGraph, rules: Ruleset) -> None:
        self._steps: list[tuple[dict[str, Tensor], dict[str, Tensor]]] = []
        inputs = {key: torch.tensor(values) for key, values in sample_positions(rules).items()}
        if graph.memory_size:
            inputs["memory"] = torch.zeros(POSITIONS, graph.memory_size)
        self.example = inputs

        for _ in range(MEMORY_STEPS if graph.memory_size else 1):
            outputs = outputs_of(graph, inputs, rules)
            self._steps.append((inputs, outputs))
            inputs = {key: values.roll(-1, dims=0) for key, values in inputs.items()}
            if graph.memory_size:
                inputs["memory"] = outputs["next_memory"]

        again = outputs_of(graph, self.example, rules)
        if not all(_agree(again[name].numpy(), first.numpy()) for name, first in self._steps[0][1].items()):
            raise ValueError(
                "the model gives other outputs when it is asked again: it draws random numbers even in eval mode, "
                "or it keeps a state, which it must take as an argument and declare as memory_size"
            )

    def difference(self, file: PolicyFile) -> str | None:
        """How the file's outputs differ from the model's, for a whole batch or a batch of one. None if they do not."""
        for inputs, outputs in self._steps:
            for rows in (slice(None), slice(-1, None)):
                given = {key: values[rows].numpy() for key, values in inputs.items()}
                results = file.run(given["observation"], given["action_mask"], *outputs, memory=given.get("memory"))
                for (name, expected), result in zip(outputs.items(), results, strict=True):
                    if _agree(result, expected[rows].numpy()):
                        continue
                    if len(result) == 1:
                        return f"the model's {name} for one position must not depend on the rest of the batch"
                    return f"the exported file's {name} output differs from the model's"
        return None


def outputs_of(graph: PolicyGraph, inputs: dict[str, Tensor], rules: Ruleset) -> dict[str, Tensor]:
    """Run the model, and refuse one that fails, or that has diverged."""
    try:
        outputs = graph.run(inputs)
    except Misfit:
        raise
    except Exception as error:  # The model's own code can raise anything.
        if isinstance(error, TypeError) and "positional argument" in str(error):
            raise ValueError(
                "a module's forward takes observations alone, or, if it has the attribute memory_size, "
                f"observations and a memory ({summary(error)})"
            ) from None
        raise ValueError(
            f"the model must turn {rules.layout.size} inputs into {rules.num_actions} logits, for "
            f"{rules.seats}-player {rules.title}; check the game and its options ({summary(error)})"
        ) from None
    for name, values in outputs.items():
        if not values.isfinite().all():
            raise ValueError(f"the network gave {name} with NaN or infinite values")
    return outputs


def _agree(found: Floats, expected: Floats) -> bool:
    found = _unmasked_rows(found)
    expected = _unmasked_rows(expected)
    scale = np.abs(expected).max(axis=1, keepdims=True).clip(min=1)
    return bool((np.abs(found - expected) <= TOLERANCE * scale).all())


def _unmasked_rows(values: Floats) -> Floats:
    """A row for each position, with 0 for masked logits, which would otherwise set the scale."""
    rows = values.reshape(len(values), -1)
    return np.where(rows <= MASKED_LOGIT / 2, np.float32(0), rows)
