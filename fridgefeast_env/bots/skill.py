"""The dial for difficulty: how a network's logits become the chance of each move."""

import numbers

import numpy as np

from ..engine.arrays import Doubles, Floats
from .policy_format import MASKED_LOGIT


def checked_skill(skill: object) -> float:
    if isinstance(skill, bool) or not isinstance(skill, numbers.Real) or not 0 <= float(skill) <= 1:
        raise ValueError(f"skill must be a number from 0 to 1, not {skill!r}")
    return float(skill)


def slip_chances(logits: Floats) -> Doubles:
    """The same chance for each legal move whose logit is at least the mean of the legal ones.

    So a slip is a move that the network itself rates as better than average, whatever the scale of its logits.
    """
    is_legal = logits > MASKED_LOGIT
    behind = np.where(is_legal, logits.max(axis=1, keepdims=True) - logits.astype(np.float64), 0)
    is_plausible = behind * is_legal.sum(axis=1, keepdims=True) <= behind.sum(axis=1, keepdims=True)
    is_plausible &= is_legal | ~is_legal.any(axis=1, keepdims=True)
    return is_plausible / is_plausible.sum(axis=1, keepdims=True)


def move_chances(logits: Floats, skill: float, deterministic: bool) -> Doubles:
    """The network's own choice in the share `skill` of its moves, and a slip in the rest."""
    if deterministic:
        own = np.eye(logits.shape[1])[logits.argmax(axis=1)]
    else:
        own = np.exp(logits - logits.max(axis=1, keepdims=True), dtype=np.float64)
        own /= own.sum(axis=1, keepdims=True)
    return own if skill == 1 else skill * own + (1 - skill) * slip_chances(logits)
