"""95% intervals. A sample is a whole deal, since the games of one deal share their luck.

`tests/arena/test_intervals.py` checks by simulation how often each kind covers the truth.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..engine.arrays import Doubles

TAIL = 0.025


class Estimate(NamedTuple):
    """A figure, and the ends of its interval. An end is infinite where the games set no bound."""

    value: float
    low: float
    high: float

    @classmethod
    def from_json(cls, value: float, ends: Sequence[float | None]) -> Self:
        low, high = ends
        return cls(value, -math.inf if low is None else low, math.inf if high is None else high)

    def ends(self) -> list[float | None]:
        """For JSON, which has no infinity."""
        return [end if math.isfinite(end) else None for end in (self.low, self.high)]

    def within(self, least: float, most: float) -> Self:
        """With the ends cut to what is possible."""
        return self._replace(low=max(self.low, least), high=min(self.high, most))

    def as_percent(self) -> str:
        return self.as_number(".1%")

    def as_number(self, form: str = ".1f") -> str:
        value, low, high = (format(number, form) for number in self)
        if math.isinf(self.low):
            return f"{value} (no bounds)" if math.isinf(self.high) else f"{value} ({high} or less)"
        return f"{value} ({low} or more)" if math.isinf(self.high) else f"{value} ({low} to {high})"


class Samples(NamedTuple):
    """All that an interval needs to know of some samples."""

    mean: float
    variance: float
    size: float

    @classmethod
    def of(cls, values: Doubles) -> Self:
        return cls(float(values.mean()), float(values.var()), len(values))


def share(samples: Samples) -> Estimate:
    """For samples from 0 to 1. With only zeros and ones, this is Jeffreys' interval.

    Half a sample is added at 0 and half at 1, and a beta distribution is given the mean and variance that follow.
    """
    from scipy.special import betaincinv

    value, variance, size = samples
    if value in (0, 1):  # Here Jeffreys' interval is too short, and the exact one is known.
        end = TAIL ** (1 / size)
        return Estimate(value, end, 1.0) if value else Estimate(value, 0.0, 1 - end)
    most = value * (1 - value)
    variance = min(variance * size / (size - 1), most) if size > 1 else most
    mean = (size * value + 0.5) / (size + 1)
    squares = size * (variance + (value - mean) ** 2) + (mean**2 + (1 - mean) ** 2) / 2
    weight = mean * (1 - mean) * (size + 1) * (size + 2) / squares - 1
    low, high = betaincinv(mean * weight, (1 - mean) * weight, [TAIL, 1 - TAIL]).tolist()
    return Estimate(value, min(low, value), max(high, value))


def points(samples: Samples) -> Estimate:
    """For samples in points or rounds. Samples that are all alike prove little, so one more is taken to be 1 off."""
    value, variance, size = samples
    return student(value, (variance + 1 / size) / (size - 1) if size > 1 else 0, size - 1)


def student(value: float, variance: float, freedom: float) -> Estimate:
    """Student's t interval, from the variance of `value` itself and its degrees of freedom."""
    from scipy.special import stdtrit

    reach = float(stdtrit(freedom, 1 - TAIL)) * math.sqrt(variance) if freedom > 0 else math.inf
    return Estimate(float(value), float(value) - reach, float(value) + reach)


def p_value(value: float, variance: float, freedom: float) -> float:
    """The chance of a value this far from 0, on either side, if the truth is 0. The arguments are `student`'s."""
    from scipy.special import stdtr

    return 2 * float(stdtr(freedom, -abs(value) / math.sqrt(variance))) if freedom > 0 else 1.0


@dataclass(frozen=True)
class Ratios:
    """Sums over deals, from which come some ratios of two counts, and the difference between two of them."""

    sums: Doubles  # (counts,): each numerator is followed by its denominator
    products: Doubles  # (counts, counts)

    @classmethod
    def of(cls, counts: Doubles) -> Self:
        """From an array (counts, deals)."""
        return cls(counts.sum(axis=1), counts @ counts.T)

    def __add__(self, other: Self) -> Self:
        return type(self)(self.sums + other.sums, self.products + other.products)

    def samples(self, ratio: int) -> Samples | None:
        """One ratio, with each deal weighted by its denominator; or None if those add up to 0."""
        above, below = self.sums[2 * ratio : 2 * ratio + 2].tolist()
        if not below:
            return None
        size = below**2 / float(self.products[2 * ratio + 1, 2 * ratio + 1])
        return Samples(above / below, self._variance(self._gradient(ratio)) * size, size)

    def variance_of_difference(self) -> float:
        """Of the first ratio less the second."""
        return self._variance(self._gradient(0) - self._gradient(1))

    def _gradient(self, ratio: int) -> Doubles:
        above, below = self.sums[2 * ratio : 2 * ratio + 2]
        gradient = np.zeros(len(self.sums))
        gradient[2 * ratio : 2 * ratio + 2] = 1 / below, -above / below**2
        return gradient

    def _variance(self, gradient: Doubles) -> float:
        return max(float(gradient @ self.products @ gradient), 0.0)
