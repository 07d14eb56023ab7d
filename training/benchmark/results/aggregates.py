"""Statistics over the runs of a benchmark, as Agarwal et al. (2021) define them.

Scores come as one array for each task, with an entry for each run. Every interval is 95%, and takes the tasks as
fixed. None is a bootstrap's, since those are far too narrow with the three to ten runs that people can afford.
"""

from collections.abc import Sequence

import numpy as np
from scipy.stats import trim_mean

from fridgefeast_env.engine.arrays import Doubles
from fridgefeast_env.reports import intervals
from fridgefeast_env.reports.intervals import Estimate, Samples

TRIMMED = 0.25


def performance_profile(by_task: Sequence[Doubles], thresholds: Doubles) -> list[Estimate]:
    """For each threshold, the share of runs that score above it. Each task has the same weight."""
    runs = np.array([len(scores) for scores in by_task])
    shares = np.array([(scores[:, None] > thresholds).mean(axis=0) for scores in by_task])
    return [_mean_of_shares(column, runs) for column in shares.T]


def probability_of_improvement(one: Sequence[Doubles], other: Sequence[Doubles]) -> Estimate:
    """The chance that a run of one algorithm beats a run of another, on a task drawn at random. A tie is half."""
    chances = []
    sizes = []
    for first, second in zip(one, other, strict=True):
        chance = (1 + np.sign(first[:, None] - second)).mean() / 2
        # Pairs that share a run are alike, so they count for fewer samples. This is Newcombe's (2006) variance.
        overlap = (1 - chance) / (2 - chance) + chance / (1 + chance)
        chances.append(chance)
        sizes.append(len(first) * len(second) / (1 + ((len(first) + len(second)) / 2 - 1) * overlap))
    return _mean_of_shares(np.array(chances), np.array(sizes))


def mean(scores: Doubles) -> Estimate:
    """The mean of one task's runs, with Student's interval."""
    return _welch(scores.mean(), [_variance_of_mean(scores)], [len(scores) - 1])


def difference_of_means(one: Doubles, other: Doubles) -> Estimate:
    """By how much one set of runs is ahead of another that is independent of it, with Welch's interval."""
    variances = [_variance_of_mean(one), _variance_of_mean(other)]
    return _welch(one.mean() - other.mean(), variances, [len(one) - 1, len(other) - 1])


def interquartile_mean(by_task: Sequence[Doubles]) -> Estimate:
    """The mean of the middle half of all runs. The interval is Yuen's, from the winsorized runs of each task."""
    ordered = np.sort(np.concatenate(by_task))
    cut = int(TRIMMED * len(ordered))
    kept = len(ordered) - 2 * cut
    freedom = [(len(scores) - 1) * (kept - 1) / max(len(ordered) - 1, 1) for scores in by_task]
    winsorized = [scores.clip(ordered[cut], ordered[-1 - cut]) for scores in by_task]
    squares = [scores.var() * len(scores) for scores in winsorized]
    variances = [
        square * len(scores) / (len(ordered) * kept * free) if free else 0.0
        for square, scores, free in zip(squares, by_task, freedom, strict=True)
    ]
    return _welch(trim_mean(ordered, TRIMMED), variances, freedom).within(0, 1)


def _variance_of_mean(scores: Doubles) -> float:
    return float(scores.var()) / max(len(scores) - 1, 1)


def _welch(value: float, variances: Sequence[float], freedom: Sequence[float]) -> Estimate:
    """For a sum of independent parts. A part with a single run tells nothing of its variance, and sets no bound."""
    if not all(freedom):
        return Estimate(float(value), -1.0, 1.0)
    spread = sum(variance**2 / free for variance, free in zip(variances, freedom, strict=True))
    return intervals.student(value, sum(variances), sum(variances) ** 2 / spread if spread else 1).within(-1, 1)


def _mean_of_shares(shares: Doubles, sizes: Doubles) -> Estimate:
    value = float(shares.mean())
    size = len(sizes) ** 2 / float((1 / sizes).sum())
    likely = (shares * sizes + 0.5) / (sizes + 1)  # A task whose few runs agree is not certain.
    variance = size * float((likely * (1 - likely) / sizes).sum()) / len(sizes) ** 2
    return intervals.share(Samples(value, variance, size))
