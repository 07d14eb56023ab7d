"""Playing bots against each other in batches. A match depends on its seed alone, so any process may play it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..bots.batch_driver import BatchDriver
from ..bots.players import Player, reseed
from ..core import seeds, states
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..documents.checks import whole_number
from ..engine.arrays import Ints, Keys, Records
from ..engine.chance import EVALUATION_BIT
from ..envs.common import MAX_GAMES
from .forfeits import Contestant

DEALS_A_MATCH = 125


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
        keys = seeds.spawn(self.seed, Stream.EVALUATION, self.number).generate_state(self.deals, np.uint64)
        return (keys | EVALUATION_BIT).repeat(len(self.seatings))

    def players(self) -> Ints:
        return np.tile(np.array(self.seatings, np.int64), (self.deals, 1))


@dataclass
class Played:
    """A match's finished games, deal by deal."""

    states: Records
    faults: dict[int, str] = field(default_factory=dict)  # the first fault of each bot that forfeited
    moves: list[list[int]] = field(default_factory=list)


def split(seed: int | None, deals: int, seatings: Sequence[Sequence[int]]) -> list[Match]:
    seed = seeds.child_seed(None, Stream.EVALUATION) if seed is None else whole_number(seed, "seed", 0)
    starts, fixed = range(0, whole_number(deals, "games", 1, MAX_GAMES), DEALS_A_MATCH), tuple(map(tuple, seatings))
    return [Match(seed, number, min(DEALS_A_MATCH, deals - start), fixed) for number, start in enumerate(starts)]


def rotations(seating: Sequence[int]) -> list[tuple[int, ...]]:
    """The seating, moved clockwise by 0, 1, ... seats."""
    return [tuple(np.roll(seating, places).tolist()) for places in range(len(seating))]


def play(rules: Ruleset, bots: Sequence[Player], match: Match) -> Played:
    players = match.players()
    games = states.dealt(rules, match.keys())
    for number in np.unique(players).tolist():
        reseed(bots[number], seeds.child_seed(match.seed, Stream.BOTS, match.number, number))
    contestants = [Contestant(bot, *players.shape) for bot in bots]
    driver = BatchDriver(rules, games, contestants)
    driver.opener.reset(seeds.child_seed(match.seed, Stream.SEATS, match.number))
    if match.keep_moves:
        driver.moves = [[] for _ in games]
    rows = np.arange(len(games))
    driver.begin(rows, players, match.random_openings)
    driver.let_bots_move(rows)
    faults = {number: contestant.fault for number, contestant in enumerate(contestants) if contestant.fault}
    return Played(games, faults, driver.moves or [])
