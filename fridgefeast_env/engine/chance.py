"""The engine's random generator, SplitMix64. Its whole state is the `generator` field of a record."""

from typing import Annotated

import numpy as np

from .compiled import inline, rule
from .fields import Row
from .intrinsics import count_bits, lowest_bit

# Set in the key of every evaluation deal and of no other, so that no policy is judged on a deal that it trained on.
EVALUATION_BIT = np.uint64(1)


class Stream:
    """A record with a generator in it."""

    generator: Annotated[np.uint64, np.uint64]


@inline
def next_random(state: Stream) -> np.uint64:
    state.generator += np.uint64(0x9E3779B97F4A7C15)
    mixed = state.generator
    mixed = (mixed ^ (mixed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> np.uint64(31))


@inline
def random_below(state: Stream, limit: int) -> int:
    """A random whole number from 0 to `limit - 1`, drawn from the state's generator."""
    return int(np.int64(((next_random(state) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)))


@rule
def shuffle(state: Stream, cards: Row, size: int) -> None:
    """Shuffle the first `size` of `cards` in place, with the state's generator."""
    for last in range(size - 1, 0, -1):
        other = random_below(state, last + 1)
        cards[last], cards[other] = cards[other], cards[last]


@rule
def random_member(state: Stream, members: int) -> int:
    """One member of a bit set that is not empty."""
    for _ in range(random_below(state, count_bits(members))):
        members &= members - 1
    return lowest_bit(members)
