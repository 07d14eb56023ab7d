"""What is kept of the games of one bot against a table of another: a few numbers for each deal."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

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
    random_moves: list[int]  # a pair of counts
    score_parts: dict[str, list[int]]  # a pair of sums for each part; empty if they were not kept

    @classmethod
    def of(cls, rules: Ruleset, played: Played) -> Self:
        """The outcomes of one of the matches that `evaluation.plan` makes."""
        seats = np.arange(rules.seats)

        def from_lone_seat(array: Any) -> NDArray[Any]:
            """From (games, seats) to (deals, seatings, seats), with the lone bot's seat first."""
            by_deal: NDArray[Any] = array.reshape(-1, rules.seats, rules.seats)
            return by_deal[:, seats[:, None], (seats[:, None] + seats) % rules.seats]

        found = states.Results._make(map(from_lone_seat, states.results(rules, played.states)))
        # The margins of `found` are for rewards, and hold a penalty for a forfeit.
        margins = (found.scores * rules.seats - found.scores.sum(axis=2, keepdims=True)) / (rules.seats - 1)
        parts = rules.score_parts(played.states)
        forfeiters = played.states["forfeiter"]
        own_forfeits = int((forfeiters == np.arange(len(forfeiters)) % rules.seats).sum())
        return cls(
            shares=found.shares[..., :2].mean(axis=1),
            margins=margins[..., :2].mean(axis=1),
            ahead=(1 + np.sign(found.ranks[..., 1:] - found.ranks[..., :1])).sum(axis=(1, 2)) / 2,
            forfeits=[own_forfeits, int((forfeiters >= 0).sum()) - own_forfeits],
            faults=[played.faults.get(side) for side in range(2)],
            moves=played.moves[: DEALS_SAVED * rules.seats],
            random_moves=[played.random_moves[side] for side in range(2)],
            score_parts={name: from_lone_seat(part)[..., :2].sum(axis=(0, 1)).tolist() for name, part in parts.items()},
        )

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """The outcomes of several matches, in order."""
        return cls(
            shares=np.concatenate([part.shares for part in parts]),
            margins=np.concatenate([part.margins for part in parts]),
            ahead=np.concatenate([part.ahead for part in parts]),
            forfeits=_added([part.forfeits for part in parts]),
            faults=[next((part.faults[side] for part in parts if part.faults[side]), None) for side in range(2)],
            moves=parts[0].moves,
            random_moves=_added([part.random_moves for part in parts]),
            score_parts={
                name: _added([part.score_parts[name] for part in parts])
                for name in parts[0].score_parts
                if all(part.score_parts for part in parts)
            },
        )

    def to_json(self) -> Json:
        """For a progress file. JSON keeps every bit of a float."""
        return {key: value.tolist() if isinstance(value, np.ndarray) else value for key, value in vars(self).items()}

    @classmethod
    def from_json(cls, stored: Json) -> Self:
        arrays: Json = {key: np.array(stored[key], np.float64) for key in ("shares", "margins", "ahead")}
        return cls(**stored | arrays)


def _added(pairs: list[list[int]]) -> list[int]:
    return [sum(side) for side in zip(*pairs, strict=True)]
