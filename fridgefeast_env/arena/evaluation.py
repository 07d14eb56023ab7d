"""One bot against a table of another."""

import warnings
from dataclasses import asdict, dataclass
from typing import Any

from ..bots.base import Bot
from ..bots.binding import bind, rules_for
from ..bots.policy import Source
from ..core.contract import Json, Ruleset
from ..core.states import MAX_GAMES
from ..io.checks import whole_number
from ..reports import intervals
from ..reports.intervals import Estimate, Samples
from . import matches
from .isolation.fault_handling import LocalRunner
from .outcomes import Outcomes


@dataclass(frozen=True)
class Evaluation:
    """How a policy did. Intervals are 95%.

    Attributes:
        win_share: The share of games that it won; a win shared by k seats counts as 1/k.
        interval: The low and high ends for `win_share`.
        margin: Its score less the other seats' mean, on average.
        margin_interval: The low and high ends for `margin`. They are infinite after a single deal.
        games: How many were played.
        forfeits: The games in which it raised or played an illegal move.
        opponent_forfeits: The games in which an opponent did.
        score_parts: Where its points came from, on average; see `Game.score_parts`.
        opponent_score_parts: The same for the opponent in the next seat.
        random_moves: The moves that a `TextBot` made at random, because no reply could be read.
        opponent_random_moves: The same for its opponents.
    """

    win_share: float
    interval: tuple[float, float]
    margin: float
    margin_interval: tuple[float, float]
    games: int
    forfeits: int
    opponent_forfeits: int
    score_parts: dict[str, float]
    opponent_score_parts: dict[str, float]
    random_moves: int
    opponent_random_moves: int

    def to_json(self) -> Json:
        """The attributes as a dict, with `None` for an infinite end."""
        margin_interval = Estimate(self.margin, *self.margin_interval).ends()
        return asdict(self) | {"interval": list(self.interval), "margin_interval": margin_interval}

    def __str__(self) -> str:
        share = Estimate(self.win_share, *self.interval).as_percent()
        forfeits = f", {self.forfeits:,} forfeited" if self.forfeits else ""
        at_random = f", {self.random_moves:,} random moves" if self.random_moves else ""
        return f"win share {share}, margin {self.margin:+.1f}, over {self.games:,} games{forfeits}{at_random}"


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
    this process, so nothing limits their time; `tournament` can do that.

    Args:
        policy: A bot's name, the path of a policy file, a URL, or an object with `act`.
        opponents: The same, for every other seat; or a mixture, such as `{"greedy": 1, "strong": 3}`.
        games: How many to play, rounded up to whole deals.
        seed: Fixes the deals and the bots' random choices.
        game: The game's name or id. It and its options default to those that `policy` was loaded for.
        **options: The game's options, such as `num_players` and `cards`.

    Returns:
        The policy's win share and margin, with their intervals.
    """
    rules = rules_for(policy, game, options)
    return evaluate_bots(bind(policy, rules, urls=True), bind(opponents, rules, urls=True), games, seed)


def evaluate_bots(alone: Bot, others: Bot, games: int, seed: int | None) -> Evaluation:
    """`evaluate`, for two bots that are bound to the same rules."""
    rules = alone.rules
    bots = [alone, others]
    runners = [LocalRunner(bot) for bot in bots]
    parts = [Outcomes.of(rules, matches.play(rules, runners, match)) for match in plan(rules, games, seed)]
    outcomes = Outcomes.joined(parts)
    for bot, fault in zip(bots, outcomes.faults, strict=True):
        if fault:
            warnings.warn(f"{bot!r} forfeited games: it {fault}", stacklevel=3)
    return summarise(rules, outcomes)


def plan(rules: Ruleset, games: int, seed: int | None) -> list[matches.Match]:
    """The matches in which bot 0 sits alone, in each seat in turn, and bot 1 has the other seats."""
    deals = -(-whole_number(games, "games", 1, MAX_GAMES) // rules.seats)
    return matches.split(seed, deals, matches.rotations([0] + [1] * (rules.seats - 1)))


def summarise(rules: Ruleset, outcomes: Outcomes) -> Evaluation:
    """The figures of the bot that sat alone."""
    share = intervals.share(Samples.of(outcomes.shares[:, 0]))
    margin = intervals.points(Samples.of(outcomes.margins[:, 0]))
    games = len(outcomes.shares) * rules.seats
    own_parts, other_parts = (
        {name: sums[side] / games for name, sums in outcomes.score_parts.items()} for side in range(2)
    )
    return Evaluation(
        win_share=share.value,
        interval=share[1:],
        margin=margin.value,
        margin_interval=margin[1:],
        games=games,
        forfeits=outcomes.forfeits[0],
        opponent_forfeits=outcomes.forfeits[1],
        score_parts=own_parts,
        opponent_score_parts=other_parts,
        random_moves=outcomes.random_moves[0],
        opponent_random_moves=outcomes.random_moves[1],
    )
