"""Every kind of 95% interval holds the truth about 95 times in 100, in seeded simulations."""

import math

import numpy as np
import pytest
from scipy.stats import binom

from fridgefeast_env import evaluate
from fridgefeast_env.arena.ratings import ELO, ratings
from fridgefeast_env.reports import intervals
from fridgefeast_env.reports.intervals import Ratios, Samples
from fridgefeast_training.benchmark.results import aggregates


def coverage(truth, estimate, trials=1000):
    generator = np.random.default_rng(0)
    found = [estimate(generator) for _ in range(trials)]
    return np.mean([low <= truth <= high for _, low, high in found])


@pytest.mark.parametrize("deals", [1, 3, 10, 50, 500])
def test_a_win_share_is_covered_at_any_count_and_share(deals):
    """A deal has two games, which are independent here."""
    covered = []
    for share in np.linspace(0.003, 0.997, 15):
        covered.append(
            coverage(share, lambda rng, p=share: intervals.share(Samples.of(rng.binomial(2, p, deals) / 2)), 400)
        )
    assert min(covered) > 0.9
    assert 0.94 < np.mean(covered) < (0.97 if deals >= 50 else 1.001)


@pytest.mark.parametrize("deals", [10, 100])
def test_a_share_is_covered_when_the_deal_decides_the_game(deals):
    found = [intervals.share(Samples.of(np.arange(deals) < wins)) for wins in range(deals + 1)]
    covered = [
        sum(binom.pmf(wins, deals, share) for wins, (_, low, high) in enumerate(found) if low <= share <= high)
        for share in np.linspace(0.01, 0.99, 50)
    ]
    assert np.mean(covered) == pytest.approx(0.96, abs=0.015) and min(covered) > 0.89


def test_twenty_wins_in_twenty_games_prove_no_certainty():
    result = evaluate("strong", "random", games=20, seed=0)
    assert result.win_share == result.interval[1] == 1
    assert 0.65 < result.interval[0] < 0.87


@pytest.mark.parametrize("deals", [3, 5, 30, 300])
def test_a_margin_is_covered(deals):
    covered = coverage(3, lambda rng: intervals.points(Samples.of(rng.normal(3, 9, deals).round())))
    assert covered == pytest.approx(0.95, abs=0.02)


def test_one_deal_sets_no_bound_on_a_margin():
    result = evaluate("greedy", "random", games=2, seed=0)
    assert result.margin_interval == (-math.inf, math.inf)
    assert result.to_json()["margin_interval"] == [None, None]


@pytest.mark.parametrize(("deals", "share"), [(30, 0.1), (30, 0.5), (1000, 0.01), (1000, 0.7)])
def test_a_ratio_of_counts_is_covered(deals, share):
    def estimate(rng):
        holders = rng.binomial(3, 0.3, deals)
        counts = np.array([rng.binomial(holders, share), holders], float)
        return intervals.share((Ratios.of(counts[:, :7]) + Ratios.of(counts[:, 7:])).samples(0))

    assert coverage(share, estimate) == pytest.approx(0.95, abs=0.03)


@pytest.mark.slow
@pytest.mark.parametrize(("deals", "strengths"), [(10, [0, 2.9]), (60, [0, -1, 2])])
def test_a_rating_is_covered(deals, strengths):
    def estimate(rng):
        pairs = [(one, other) for other in range(len(strengths)) for one in range(other)]
        chances = [1 / (1 + math.exp(strengths[other] - strengths[one])) for one, other in pairs]
        ahead = {
            pair: rng.binomial(2, chance, deals).astype(float) for pair, chance in zip(pairs, chances, strict=True)
        }
        return ratings(ahead, 2, 0)[-1]

    assert 0.9 < coverage(ELO * strengths[-1], estimate, 150) <= (1 if deals == 10 else 0.99)


def test_a_bot_that_never_loses_has_a_floor_that_rises_and_no_ceiling():
    few, many = (ratings({(0, 1): np.full(deals, 2.0)}, 2, 1)[0] for deals in (10, 100))
    assert 0 < few.low < many.low
    assert few.high == many.high == math.inf
    assert many.as_number("+.0f").endswith(f"({many.low:+.0f} or more)")


@pytest.mark.parametrize("runs", [3, 5, 10])
def test_the_benchmarks_aggregates_are_covered(runs):
    def draw(rng, *means):
        return [rng.normal(mean, 0.05, runs) for mean in means]

    exact = {
        "mean": coverage(0.5, lambda rng: aggregates.mean(*draw(rng, 0.5)), 400),
        "difference": coverage(0.1, lambda rng: aggregates.difference_of_means(*draw(rng, 0.6, 0.5)), 400),
        "iqm": coverage(0.5, lambda rng: aggregates.interquartile_mean(draw(rng, 0.5)), 400),
        "iqm of 3": coverage(0.5, lambda rng: aggregates.interquartile_mean(draw(rng, 0.45, 0.5, 0.55)), 400),
    }
    assert exact == pytest.approx(dict.fromkeys(exact, 0.95), abs=0.04)
    profile = coverage(0.5, lambda rng: aggregates.performance_profile(draw(rng, 0.47, 0.53), np.array([0.5]))[0], 400)
    better = coverage(
        0.76, lambda rng: aggregates.probability_of_improvement(draw(rng, 0.55, 0.35), draw(rng, 0.5, 0.3)), 2000
    )
    assert min(profile, better) > 0.91
