"""Chance for the generators of card sets, whose results must be the same in every release and on every machine."""

import random
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from ..io.checks import whole_number

T = TypeVar("T")

# Training draws its card sets from here on, so no shipped network has seen a set with a smaller seed.
FIRST_TRAINING_SEED = 1 << 32


class StableRandom:
    """Everything comes from `random.random`, the one method whose stream Python promises to keep."""

    def __init__(self, seed: int) -> None:
        self.fraction = random.Random(whole_number(seed, "seed", 0)).random

    def chance(self, probability: float) -> bool:
        return self.fraction() < probability

    def between(self, lowest: int, highest: int) -> int:
        """Both ends are included."""
        return lowest + int(self.fraction() * (highest - lowest + 1))

    def mostly(self, usual: tuple[int, int], possible: tuple[int, int]) -> int:
        """From the usual range four times in five, and else from all that is possible."""
        return self.between(*(usual if self.chance(0.8) else possible))

    def one_of(self, choices: Sequence[T]) -> T:
        return choices[self.between(0, len(choices) - 1)]

    def weighted(self, weights: Sequence[int]) -> int:
        """An index, in proportion to its weight."""
        left = self.between(0, sum(weights) - 1)
        for index, weight in enumerate(weights):
            left -= weight
            if left < 0:
                return index
        raise ValueError("no weight is above 0")

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return sorted(items, key=lambda _: self.fraction())


def training_seed(generator: np.random.Generator) -> int:
    """The seed of a random card set that no test deals."""
    return int(generator.integers(FIRST_TRAINING_SEED, 1 << 62))
