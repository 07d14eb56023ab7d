"""Drawing moves by their chances."""

import math

import numpy as np

from ..engine.arrays import Doubles, Floats, Ints
from ..engine.compiled import kernel
from .policy_format import MASKED_LOGIT


def sample(logits: Floats, generator: np.random.Generator) -> Ints:
    """Draw one action for each row of masked logits. A row with no legal action gets 0."""
    actions = np.empty(len(logits), np.int64)
    _sample(np.ascontiguousarray(logits, np.float32), generator.random(len(logits)), actions)
    return actions


def draw(weights: Doubles, generator: np.random.Generator) -> Ints:
    """Draw one column for each row, in proportion to its weight."""
    totals = weights.cumsum(axis=1)
    return (totals > generator.random((len(weights), 1)) * totals[:, -1:]).argmax(axis=1)


@kernel
def _sample(logits: Floats, uniforms: Doubles, actions: Ints) -> None:
    for row in range(len(logits)):
        own = logits[row]
        best = own[0]
        for action in range(len(own)):
            best = max(best, own[action])
        total = 0.0
        for action in range(len(own)):
            if own[action] > MASKED_LOGIT:
                total += math.exp(own[action] - best)
        left = uniforms[row] * total
        actions[row] = 0
        for action in range(len(own)):
            if left >= 0 and own[action] > MASKED_LOGIT:
                left -= math.exp(own[action] - best)
                actions[row] = action
