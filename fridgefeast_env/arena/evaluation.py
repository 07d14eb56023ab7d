"""One bot against a table of another."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..bots.base import Bot
from ..bots.loading import as_bot
from ..core import registry, states
from ..core.contract import Ruleset
from ..documents.checks import whole_number
from ..engine.arrays import Records
from ..envs.common import MAX_GAMES
from ..reports import intervals
from . import matches


@dataclass(frozen=True)
class Evaluation:
    """How a policy did. Intervals are 95%, from resampling whole deals."""

    win_share: float
    interval: tuple[float, float]
    margin: float  # its score less the others' mean
    margin_interval: tuple[float, float]
    games: int
    forfeits: int  # games in which it raised or played an illegal move
    opponent_forfeits: int

    def __str__(self) -> str:
        share = intervals.Estimate(self.win_share, *self.interval).as_percent()
        forfeits = f", {self.forfeits:,} forfeited" if self.forfeits else ""
        return f"win share {share}, margin {self.margin:+.1f}, over {self.games:,} games{forfeits}"


def evaluate(
    policy: Any,
    opponents: Any = "greedy",
    games: int = 1000,
    seed: int | None = None,
    *,
    game: str | None = None,
    **options: Any,
) -> Evaluation:
    """Play `policy` against a table of `opponents`, from every seat in turn on the same deals.

    Each is a name, a path or an object with `act`. `games` is rounded up to whole deals. The game and its options
    default to those that `policy` was loaded for.
    """
    if isinstance(policy, Bot) and (game is None or registry.ruleset_type(game) is type(policy.rules)):
        rules = type(policy.rules).create(**policy.rules.keywords() | options)
    else:
        rules = registry.ruleset(game or registry.DEFAULT_GAME, **options)
    bots = [as_bot(policy, rules), as_bot(opponents, rules)]
    played = [matches.play(rules, bots, match) for match in plan(rules, games, seed)]
    for number, fault in {number: fault for part in played[::-1] for number, fault in part.faults.items()}.items():
        warnings.warn(f"{bots[number]!r} forfeited games: it {fault}", stacklevel=2)
    return summarise(rules, played)


def plan(rules: Ruleset, games: int, seed: int | None) -> list[matches.Match]:
    deals = -(-whole_number(games, "games", 1, MAX_GAMES) // rules.seats)
    return matches.split(seed, deals, matches.rotations([0] + [1] * (rules.seats - 1)))


def finished_games(rules: Ruleset, played: Sequence[matches.Played]) -> Records:
    return np.frombuffer(bytearray().join(part.states.tobytes() for part in played), rules.state_dtype)


def from_lone_seat(rules: Ruleset, played: Sequence[matches.Played]) -> states.Results:
    """Results as (deals, seatings, seats), with the seats counted from that of the bot that sits alone."""
    seats = np.arange(rules.seats)
    turned = seats[:, None], (seats[:, None] + seats) % rules.seats
    found = states.results(rules, finished_games(rules, played))
    return states.Results._make(array.reshape(-1, rules.seats, rules.seats)[:, *turned] for array in found)


def summarise(rules: Ruleset, played: Sequence[matches.Played]) -> Evaluation:
    found, forfeiters = from_lone_seat(rules, played), finished_games(rules, played)["forfeiter"]
    share, margin = intervals.means(np.stack([found.shares[..., 0], found.margins[..., 0]], axis=2).mean(axis=1))
    own, everyone = int((forfeiters == np.arange(len(forfeiters)) % rules.seats).sum()), int((forfeiters >= 0).sum())
    return Evaluation(share.value, share[1:], margin.value, margin[1:], len(forfeiters), own, everyone - own)
