"""Playing bots against each other in batches. A match depends on its seed alone, so any process may play it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..bots.batch_driver import BatchDriver
from ..core import seeds, states
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..core.states import MAX_GAMES
from ..engine.arrays import Ints, Keys, Records
from ..engine.chance import EVALUATION_BIT
from ..io.checks import whole_number
from .isolation.fault_handling import Runner
from .isolation.forfeits import Contestant

DEALS_A_MATCH = 125
SPLIT = 8  # Void games are played again in groups this many times smaller.


@dataclass(frozen=True)
class Match:
    """Some deals, each played once in every seating. A seating lists, seat by seat, places in a list of bots."""

    seed: int
    number: int
    deals: int
    seatings: tuple[tuple[int, ...], ...]
    keep_moves: bool = False
    random_openings: bool = False  # each seat's first move is drawn, not chosen

    def keys(self) -> Keys:
        """The deal of each game."""
        keys = seeds.spawn(self.seed, Stream.EVALUATION, self.number).generate_state(self.deals, np.uint64)
        return (keys | EVALUATION_BIT).repeat(len(self.seatings))

    def players(self) -> Ints:
        """The seating of each game, as (games, seats)."""
        return np.tile(np.array(self.seatings, np.int64), (self.deals, 1))


@dataclass
class Played:
    """A match's finished games, deal by deal."""

    states: Records
    faults: dict[int, str] = field(default_factory=dict)  # the first fault of each bot that forfeited
    moves: list[list[int]] = field(default_factory=list)
    random_moves: Counter[int] = field(default_factory=Counter)  # by bot; see `Bot.random_moves`


def split(seed: int | None, deals: int, seatings: Sequence[Sequence[int]]) -> list[Match]:
    """The matches that hold this many deals. With no seed, they share a new one."""
    seed = seeds.child_seed(None, Stream.EVALUATION) if seed is None else whole_number(seed, "seed", 0)
    starts = range(0, whole_number(deals, "games", 1, MAX_GAMES), DEALS_A_MATCH)
    fixed = tuple(map(tuple, seatings))
    return [Match(seed, number, min(DEALS_A_MATCH, deals - start), fixed) for number, start in enumerate(starts)]


def rotations(seating: Sequence[int]) -> list[tuple[int, ...]]:
    """The seating, moved clockwise by 0, 1, ... seats."""
    return [tuple(np.roll(seating, places).tolist()) for places in range(len(seating))]


def play(rules: Ruleset, runners: Sequence[Runner], match: Match) -> Played:
    """Play a match's games to their ends.

    They are played side by side. Those that a crash made void are dealt again in smaller groups, down to single
    games, so that the next crash voids fewer.
    """
    games = match.deals * len(match.seatings)
    played = Played(states.empty(rules, games), moves=[[] for _ in range(games if match.keep_moves else 0)])
    groups = [np.arange(games)]
    for attempt, rows in enumerate(groups):
        void = _play_group(rules, runners, match, rows, attempt, played)
        size = max(1, len(rows) // SPLIT)
        groups += [void[start : start + size] for start in range(0, len(void), size)]
    return played


def _play_group(
    rules: Ruleset, runners: Sequence[Runner], match: Match, rows: Ints, attempt: int, played: Played
) -> Ints:
    """Play these rows of the match from their deals, write them to `played`, and return those that are void."""

    def seed(stream: Stream, *path: int) -> int:
        if attempt:
            path += (attempt,)
        return seeds.child_seed(match.seed, stream, match.number, *path)

    games = states.dealt(rules, match.keys()[rows])
    contestants = [Contestant(runner, seed(Stream.BOTS, number), len(rows)) for number, runner in enumerate(runners)]
    driver = BatchDriver(rules, games, contestants)
    driver.opener.reset(seed(Stream.SEATS))
    if match.keep_moves:
        driver.moves = [[] for _ in rows]
    driver.begin(np.arange(len(rows)), match.players()[rows], match.random_openings)
    driver.let_bots_move(np.arange(len(rows)))

    played.states[rows] = games
    for row, moves in zip(rows.tolist(), driver.moves or [], strict=False):
        played.moves[row] = moves
    for number, contestant in enumerate(contestants):
        played.random_moves[number] += runners[number].random_moves()
        if contestant.fault:
            played.faults.setdefault(number, contestant.fault)
    return rows[np.any([contestant.void for contestant in contestants], axis=0)]
