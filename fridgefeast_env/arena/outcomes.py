"""What is kept of the games of one bot against a table of another: a few numbers for each deal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..core import states
from ..core.contract import Json, Ruleset
from ..engine.arrays import Doubles
from .matches import Played

DEALS_SAVED = 5  # whose moves are kept, for replays


@dataclass(frozen=True)
class Outcomes:
    """In each pair, the first is for the bot that sits alone, and the second for the seat after it, or that bot."""

    shares: Doubles  # (deals, 2): the share of the win, as a mean over the deal's seatings
    margins: Doubles  # (deals, 2)
    ahead: Doubles  # (deals,): how often the lone bot finished ahead of another seat; a tie is half
    forfeits: list[int]  # a pair of counts
    faults: list[str | None]  # a pair: each bot's first
    moves: list[list[int]]  # of the first games, if they were kept

    @classmethod
    def of(cls, rules: Ruleset, played: Played) -> Self:
        """The outcomes of one of the matches that `evaluation.plan` makes."""
        seats = np.arange(rules.seats)
        from_lone_seat = seats[:, None], (seats[:, None] + seats) % rules.seats
        found = states.Results._make(
            array.reshape(-1, rules.seats, rules.seats)[:, *from_lone_seat]
            for array in states.results(rules, played.states)
        )  # Each is now (deals, seatings, seats).
        forfeiters = played.states["forfeiter"]
        own_forfeits = int((forfeiters == np.arange(len(forfeiters)) % rules.seats).sum())
        return cls(
            shares=found.shares[..., :2].mean(axis=1),
            margins=found.margins[..., :2].mean(axis=1),
            ahead=(1 + np.sign(found.ranks[..., 1:] - found.ranks[..., :1])).sum(axis=(1, 2)) / 2,
            forfeits=[own_forfeits, int((forfeiters >= 0).sum()) - own_forfeits],
            faults=[played.faults.get(side) for side in range(2)],
            moves=played.moves[: DEALS_SAVED * rules.seats],
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The outcomes of several matches, in order."""
        return cls(
            shares=np.concatenate([part.shares for part in parts]),
            margins=np.concatenate([part.margins for part in parts]),
            ahead=np.concatenate([part.ahead for part in parts]),
            forfeits=[sum(part.forfeits[side] for part in parts) for side in range(2)],
            faults=[next((part.faults[side] for part in parts if part.faults[side]), None) for side in range(2)],
            moves=parts[0].moves,
        )

    def to_json(self) -> Json:
        """For a progress file. JSON keeps every bit of a float."""
        return {key: value.tolist() if isinstance(value, np.ndarray) else value for key, value in vars(self).items()}

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        arrays: Json = {key: np.array(stored[key], np.float64) for key in ("shares", "margins", "ahead")}
        return cls(**stored | arrays)
