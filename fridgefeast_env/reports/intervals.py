"""95% intervals, by resampling whole deals: the games of one deal share their luck."""

from typing import NamedTuple

import numpy as np

from ..core import seeds
from ..core.seeds import Stream
from ..engine.arrays import Doubles

RESAMPLES = 1000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def as_percent(self) -> str:
        return f"{self.value:.1%} ({self.low:.1%} to {self.high:.1%})"

    def as_number(self, form: str = ".1f") -> str:
        return f"{self.value:{form}} ({self.low:{form}} to {self.high:{form}})"


def resampled_sums(by_deal: Doubles, resamples: int = RESAMPLES) -> Doubles:
    """Sums over the first axis, for many draws of deals with replacement. The same data gives the same draws."""
    generator, deals = seeds.generator(0, Stream.BOOTSTRAP), len(by_deal)
    flat = by_deal.reshape(deals, -1).astype(np.float64)
    sums = [np.bincount(generator.integers(deals, size=deals), minlength=deals) @ flat for _ in range(resamples)]
    return np.reshape(sums, (resamples, *by_deal.shape[1:]))


def estimate(value: float, draws: Doubles) -> Estimate:
    return Estimate(float(value), *np.nanpercentile(draws, [2.5, 97.5]).tolist())


def ratios(numerators: Doubles, denominators: Doubles) -> list[Estimate]:
    """The ratio of two sums over deals, for each column of two (deals, columns) arrays."""
    sums = resampled_sums(np.stack([numerators, denominators], axis=1))
    with np.errstate(invalid="ignore"):
        draws = sums[:, 0] / sums[:, 1]
    return list(map(estimate, numerators.sum(axis=0) / denominators.sum(axis=0), draws.T))


def means(by_deal: Doubles) -> list[Estimate]:
    return ratios(by_deal, np.ones(by_deal.shape))
