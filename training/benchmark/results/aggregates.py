"""Statistics over the runs of a benchmark, as Agarwal et al. (2021) define them, and as their library rliable has them.

Scores come as one array for each task, with an entry for each run. Every interval is 95%, and resamples the runs
within each task.
"""

from collections.abc import Sequence

import numpy as np
from scipy.stats import trim_mean

from fridgefeast_env.core import seeds
from fridgefeast_env.core.seeds import Stream
from fridgefeast_env.engine.arrays import Doubles
from fridgefeast_env.reports.intervals import Estimate, estimate

RESAMPLES = 5000


def performance_profile(by_task: Sequence[Doubles], thresholds: Doubles) -> list[Estimate]:
    """For each threshold, the share of runs that score above it. Each task has the same weight."""
    generator = seeds.generator(0, Stream.BOOTSTRAP)
    shares = np.zeros(len(thresholds))
    draws = np.zeros((RESAMPLES, len(thresholds)))
    for scores in by_task:
        is_above = scores[:, None] > thresholds
        shares += is_above.mean(axis=0)
        draws += _weights(generator, len(scores)) @ is_above
    return list(map(estimate, shares / len(by_task), draws.T / len(by_task)))


def probability_of_improvement(one: Sequence[Doubles], other: Sequence[Doubles]) -> Estimate:
    """The chance that a run of one algorithm beats a run of another, on a task drawn at random. A tie is half."""
    generator = seeds.generator(0, Stream.BOOTSTRAP)
    chances = []
    draws = []
    for first, second in zip(one, other, strict=True):
        wins = (1 + np.sign(first[:, None] - second)) / 2
        chances.append(wins.mean())
        draws.append((_weights(generator, len(first)) @ wins * _weights(generator, len(second))).sum(axis=1))
    return estimate(float(np.mean(chances)), np.mean(draws, axis=0))


def mean(scores: Doubles) -> Estimate:
    """The mean of one task's runs."""
    return estimate(scores.mean(), _weights(seeds.generator(0, Stream.BOOTSTRAP), len(scores)) @ scores)


def difference_of_means(one: Doubles, other: Doubles) -> Estimate:
    """By how much one set of runs is ahead of another that is independent of it."""
    generator = seeds.generator(0, Stream.BOOTSTRAP)
    draws = _weights(generator, len(one)) @ one - _weights(generator, len(other)) @ other
    return estimate(one.mean() - other.mean(), draws)


def interquartile_mean(by_task: Sequence[Doubles]) -> Estimate:
    """The mean of the middle half of all runs."""
    generator = seeds.generator(0, Stream.BOOTSTRAP)
    draws = np.concatenate([generator.choice(scores, (RESAMPLES, len(scores))) for scores in by_task], axis=1)
    return estimate(trim_mean(np.concatenate(by_task), 0.25), trim_mean(draws, 0.25, axis=1))


def _weights(generator: np.random.Generator, runs: int) -> Doubles:
    """Each run's share of each resample, (resamples, runs)."""
    return generator.multinomial(runs, np.full(runs, 1 / runs), RESAMPLES) / runs
