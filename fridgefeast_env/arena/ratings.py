"""Bradley-Terry ratings on the Elo scale, with 95% intervals from a Bayesian bootstrap over the deals."""

from collections.abc import Mapping

import numpy as np

from ..core import seeds
from ..core.seeds import Stream
from ..engine.arrays import Doubles
from ..reports.intervals import TAIL, Estimate

DRAWS = 400
ELO = 400 / np.log(10)
TOLERANCE = 1e-4  # about a fiftieth of a point
PRIOR = 0.5  # wins each way between any two bots, which keep the rating of a bot that never loses finite
LEAST_WINS = 1e-4  # With fewer, a fit takes very long.

Pair = tuple[int, int]  # the bot that sits alone, and the bot in the other seats


def ratings(ahead: Mapping[Pair, Doubles], meetings: int, anchor: int | None) -> list[Estimate]:
    """Each bot's rating. The anchor's is 0; with no anchor, their mean is.

    Args:
        ahead: For each pairing and deal, how often the first bot finished ahead of the second.
        meetings: How often the two are compared in a deal.
        anchor: A bot's number.
    """
    ones, others = np.array(list(ahead)).T
    by_deal = np.array(list(ahead.values()))
    bots = int(max(ones.max(), others.max())) + 1
    apart = 1 - np.eye(bots)

    def wins(weights: Doubles) -> Doubles:
        won = by_deal @ weights
        table = np.zeros((bots, bots))
        table[ones, others] += won
        table[others, ones] += np.maximum(meetings * weights.sum() - won, 0)
        return table

    def fit(table: Doubles, near: Doubles | None = None) -> Doubles:
        import choix

        start = None if near is None else near / ELO
        fitted: Doubles = ELO * choix.ilsr_pairwise_dense(
            table * apart, initial_params=start, max_iter=10_000, tol=TOLERANCE
        )
        return fitted if anchor is None else fitted - fitted[anchor]

    def draw() -> Doubles:
        # As in `intervals.share`, the prior is half a deal each way. A bot's rivals share it.
        prior = meetings * generator.gamma(PRIOR / (bots - 1), size=(bots, bots))
        return fit(wins(generator.standard_exponential(by_deal.shape[1:])) + prior + LEAST_WINS, values)

    generator = seeds.generator(0, Stream.BOOTSTRAP)
    played = wins(np.ones(by_deal.shape[1]))
    values = fit(played + PRIOR)
    lows, highs = np.quantile([draw() for _ in range(DRAWS)], [TAIL, 1 - TAIL], axis=0)
    has_floor, has_ceiling = _bounded(played, anchor)
    lows = np.where(has_floor, np.minimum(lows, values), -np.inf)
    highs = np.where(has_ceiling, np.maximum(highs, values), np.inf)
    return list(map(Estimate, values.tolist(), lows.tolist(), highs.tolist()))


def _bounded(wins: Doubles, anchor: int | None) -> tuple[Doubles, Doubles]:
    """A rating has a floor if a chain of wins leads from the bot to those that set the zero, and a ceiling if back."""
    from scipy.sparse.csgraph import shortest_path

    has_chain = np.isfinite(shortest_path(wins > 0))
    zero = slice(None) if anchor is None else [anchor]
    return has_chain[:, zero].all(axis=1), has_chain[zero].all(axis=0)
