"""One bot against a table of another."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..bots.binding import bind, rules_for
from ..bots.policy import Source
from ..core.contract import Ruleset
from ..core.states import MAX_GAMES
from ..io.checks import whole_number
from ..reports import intervals
from . import matches
from .isolation.fault_handling import LocalRunner
from .outcomes import Outcomes


@dataclass(frozen=True)
class Evaluation:
    """How a policy did. Intervals are 95%, from resampling whole deals.

    Attributes:
        win_share: The share of games that it won; a win shared by k seats counts as 1/k.
        interval: The low and high ends for `win_share`.
        margin: Its score less the other seats' mean, on average.
        margin_interval: The low and high ends for `margin`.
        games: How many were played.
        forfeits: The games in which it raised or played an illegal move.
        opponent_forfeits: The games in which an opponent did.
    """

    win_share: float
    interval: tuple[float, float]
    margin: float
    margin_interval: tuple[float, float]
    games: int
    forfeits: int
    opponent_forfeits: int

    def __str__(self) -> str:
        share = intervals.Estimate(self.win_share, *self.interval).as_percent()
        forfeits = f", {self.forfeits:,} forfeited" if self.forfeits else ""
        return f"win share {share}, margin {self.margin:+.1f}, over {self.games:,} games{forfeits}"


def evaluate(
    policy: Source,
    opponents: Source = "greedy",
    games: int = 1000,
    seed: int | None = None,
    *,
    game: str | None = None,
    **options: Any,
) -> Evaluation:
    """Play `policy` against a table of `opponents`, from every seat in turn on the same deals.

    A bot that raises, calls `sys.exit` or plays an illegal move forfeits that game, with a warning. The bots run in
    this process, so nothing limits their time; `fridgefeast arena` can do that.

    Args:
        policy: A bot's name, the path of a policy file, or an object with `act`.
        opponents: The same, for every other seat; or a mixture, such as `{"greedy": 1, "strong": 3}`.
        games: How many to play, rounded up to whole deals.
        seed: Fixes the deals and the bots' random choices.
        game: The game's name or id. It and its options default to those that `policy` was loaded for.
        **options: The game's options, such as `num_players` and `cards`.

    Returns:
        The policy's win share and margin, with their intervals.
    """
    rules = rules_for(policy, game, options)
    bots = [bind(policy, rules), bind(opponents, rules)]
    runners = [LocalRunner(bot) for bot in bots]
    parts = [Outcomes.of(rules, matches.play(rules, runners, match)) for match in plan(rules, games, seed)]
    outcomes = Outcomes.joined(parts)
    for bot, fault in zip(bots, outcomes.faults, strict=True):
        if fault:
            warnings.warn(f"{bot!r} forfeited games: it {fault}", stacklevel=2)
    return summarise(rules, outcomes)


def plan(rules: Ruleset, games: int, seed: int | None) -> list[matches.Match]:
    """The matches in which bot 0 sits alone, in each seat in turn, and bot 1 has the other seats."""
    deals = -(-whole_number(games, "games", 1, MAX_GAMES) // rules.seats)
    return matches.split(seed, deals, matches.rotations([0] + [1] * (rules.seats - 1)))


def summarise(rules: Ruleset, outcomes: Outcomes) -> Evaluation:
    """The figures of the bot that sat alone."""
    share, margin = intervals.means(np.stack([outcomes.shares[:, 0], outcomes.margins[:, 0]], axis=1))
    games = len(outcomes.shares) * rules.seats
    return Evaluation(share.value, share[1:], margin.value, margin[1:], games, *outcomes.forfeits)
