"""95% intervals, by resampling whole deals: the games of one deal share their luck."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np

from ..core import seeds
from ..core.seeds import Stream
from ..engine.arrays import Counts, Doubles, Ints

RESAMPLES = 1000
RESAMPLES_AT_ONCE = 50  # Each takes a byte for every deal.


class Estimate(NamedTuple):
    """A figure, and the ends of its interval."""

    value: float
    low: float
    high: float

    def as_percent(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"

    def as_number(self, form: str = ".1f") -> str:
        return f"{self.value:{form}} ({self.low:{form}} to {self.high:{form}})"


class Packed(NamedTuple):
    """An array of few distinct numbers, in about a byte for each entry."""

    values: Doubles
    codes: Counts  # places in `values`

    @classmethod
    def of(cls, array: Doubles) -> Self:
        values, codes = np.unique(array.ravel(), return_inverse=True)
        return cls(values, codes.astype(np.min_scalar_type(len(values))).reshape(array.shape))

    def unpacked(self) -> Doubles:
        return self.values.take(self.codes)


def _resamples(deals: int) -> Iterator[Ints]:
    """How often each deal is drawn, in one draw with replacement after another. They are the same every time."""
    generator = seeds.generator(0, Stream.BOOTSTRAP)
    while True:
        yield np.bincount(generator.integers(deals, size=deals), minlength=deals)


def resampled_sums(by_deal: Doubles, resamples: int = RESAMPLES) -> Doubles:
    """Sums over the first axis, for each of many draws of deals, as (resamples, ...)."""
    draws = _resamples(len(by_deal))
    flat = by_deal.reshape(len(by_deal), -1)
    return np.reshape([next(draws) @ flat for _ in range(resamples)], (resamples, *by_deal.shape[1:]))


def estimate(value: float, draws: Doubles) -> Estimate:
    """A value, with the middle 95% of its resampled values."""
    return Estimate(float(value), *np.nanpercentile(draws, [2.5, 97.5]).tolist())


def means(by_deal: Doubles) -> list[Estimate]:
    """The mean of each column of a (deals, columns) array."""
    deals = len(by_deal)
    return list(map(estimate, by_deal.sum(axis=0) / deals, (resampled_sums(by_deal) / deals).T))


def ratios(blocks: Sequence[Packed]) -> list[Estimate | None]:
    """For each column, the ratio of two sums over all deals; None where the denominators add up to 0.

    Args:
        blocks: Each is (deals, 2, columns), with the numerators first. One at a time is unpacked, to save memory.
    """
    deals = sum(len(block.codes) for block in blocks)
    draws = _resamples(deals)
    totals = np.zeros(blocks[0].codes.shape[1:])
    for block in blocks:
        totals += block.unpacked().sum(axis=0)
    sums = np.zeros((RESAMPLES, totals.size))
    weights = np.empty((RESAMPLES_AT_ONCE, deals), np.uint8)
    for first in range(0, RESAMPLES, RESAMPLES_AT_ONCE):
        for row in weights:
            row[:] = next(draws)
        start = 0
        for block in blocks:
            flat = block.unpacked().reshape(-1, totals.size)
            sums[first : first + RESAMPLES_AT_ONCE] += weights[:, start : start + len(flat)] @ flat
            start += len(flat)
    numerators, denominators = np.split(sums, 2, axis=1)
    drawn = numerators / np.where(denominators == 0, np.nan, denominators)
    return [
        estimate(numerator / denominator, column) if denominator else None
        for numerator, denominator, column in zip(totals[0], totals[1], drawn.T, strict=True)
    ]
