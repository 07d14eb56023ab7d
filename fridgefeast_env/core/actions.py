"""Checking a batch of actions before compiled code plays them."""

import numpy as np

from ..engine.arrays import Ints, Masks
from ..engine.masks import find_illegal


def action_array(actions: object, count: int) -> Ints:
    """A private copy of a batch of actions, which no other thread can change once it is checked."""
    array = np.asarray(actions)
    if (count and array.dtype.kind not in "iu") or array.shape != (count,):
        raise ValueError(f"actions must be {count} whole numbers, not {array.dtype} with the shape {array.shape}")
    return np.array(array, np.int64)


def illegal_rows(actions: Ints, masks: Masks) -> Ints:
    rows = np.empty(len(actions), np.int64)
    return rows[: find_illegal(actions, masks, rows)]


def refusal(actions: Ints, masks: Masks, row: int) -> ValueError:
    """The error for an illegal action in one game of a batch."""
    legal = np.flatnonzero(masks[row]).tolist()
    return ValueError(f"action {actions[row]} is illegal in game {row}; the legal moves are {legal}")
