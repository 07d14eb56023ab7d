"""Independent random streams from one seed."""

from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from ..io.checks import whole_number
from ..io.forks import fork_safe


class Stream(IntEnum):
    """What a stream is for. The numbers are part of what a seed means, so they never change."""

    DEALS = 0
    SEATS = 1
    BOTS = 2
    SECRETS = 3
    EVALUATION = 4
    LATER_DEALS = 5
    TRAINING = 6
    BOOTSTRAP = 7
    CARDS = 8


def spawn(seed: int | None, stream: Stream, *path: int) -> np.random.SeedSequence:
    entropy = None if seed is None else whole_number(seed, "seed", 0)
    return np.random.SeedSequence(entropy, spawn_key=(int(stream), *path))


def generator(seed: int | None, stream: Stream, *path: int) -> np.random.Generator:
    return fork_safe(np.random.default_rng(spawn(seed, stream, *path)))


def keys(seed: int | None, stream: Stream, count: int) -> NDArray[np.uint64]:
    """Starting values for `count` of the engine's generators. A longer list begins with the shorter one."""
    return spawn(seed, stream).generate_state(count, np.uint64).view(np.uint64)


def child_seed(seed: int | None, stream: Stream, *path: int) -> int:
    """A seed to hand to other code. It has 32 bits, which is all that some libraries take."""
    return int(spawn(seed, stream, *path).generate_state(1)[0])
