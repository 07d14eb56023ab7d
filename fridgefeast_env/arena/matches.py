"""Playing bots against each other in batches. A match depends on its seed alone, so any process may play it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..bots.base import act_on_batch, reseed
from ..bots.simple import RandomBot
from ..core import seeds, states
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..core.states import Observation
from ..documents.checks import whole_number
from ..engine.chance import EVALUATION_BIT
from ..engine.compiled import Array
from ..engine.loops import FORFEIT_ACTION
from ..engine.outcome import WIN
from ..engine.record import PLAYING
from ..envs.common import MAX_GAMES, action_array, illegal_rows

DEALS_A_MATCH = 125
OPENER = -1  # stands in for a bot whose first move is drawn


@dataclass(frozen=True)
class Match:
    """Some deals, each played once in every seating. A seating lists, seat by seat, places in a list of bots."""

    seed: int
    number: int
    deals: int
    seatings: tuple[tuple[int, ...], ...]
    keep_moves: bool = False
    random_openings: bool = False  # each seat's first move is drawn, not chosen

    def keys(self) -> Array:
        keys = seeds.spawn(self.seed, Stream.EVALUATION, self.number).generate_state(self.deals, np.uint64)
        return (keys | EVALUATION_BIT).repeat(len(self.seatings))

    def players(self) -> Array:
        return np.tile(np.array(self.seatings, np.int64), (self.deals, 1))


@dataclass
class Played:
    """A match's finished games, deal by deal."""

    states: Array
    faults: dict[int, str] = field(default_factory=dict)  # the first fault of each bot that forfeited
    moves: list[list[int]] = field(default_factory=list)


def split(seed: int | None, deals: int, seatings: Sequence[Sequence[int]]) -> list[Match]:
    seed = seeds.child_seed(None, Stream.EVALUATION) if seed is None else whole_number(seed, "seed", 0)
    starts, fixed = range(0, whole_number(deals, "games", 1, MAX_GAMES), DEALS_A_MATCH), tuple(map(tuple, seatings))
    return [Match(seed, number, min(DEALS_A_MATCH, deals - start), fixed) for number, start in enumerate(starts)]


def rotations(seating: Sequence[int]) -> list[tuple[int, ...]]:
    """The seating, moved clockwise by 0, 1, ... seats."""
    return [tuple(np.roll(seating, places).tolist()) for places in range(len(seating))]


def play(rules: Ruleset, bots: Sequence[Any], match: Match) -> Played:
    players = match.players()
    played = Played(states.dealt(rules, match.keys()), moves=[[] for _ in players] if match.keep_moves else [])
    games, present = played.states, np.unique(players).tolist()
    for number in present:
        reseed(bots[number], seeds.child_seed(match.seed, Stream.BOTS, match.number, number))
    rewards = np.zeros(players.shape, np.float32)
    rows = np.arange(len(games))
    has_yet_to_open = np.full(players.shape, match.random_openings)
    opener = RandomBot(rules, "random", seeds.child_seed(match.seed, Stream.SEATS, match.number))
    while len(rows):
        seats = games["player"][rows]
        movers = np.where(has_yet_to_open[rows, seats], OPENER, players[rows, seats])
        has_yet_to_open[rows, seats] = False
        for number in (*present, OPENER):
            own = rows[movers == number]
            if not len(own):
                continue
            actions, fault = _ask(opener if number == OPENER else bots[number], states.observe(rules, games, own))
            if fault:
                played.faults.setdefault(number, fault)
            rules.loops.step(games, rules.tables, own, actions, WIN, rewards)
            if match.keep_moves:
                for row, action in zip(own, actions.tolist(), strict=True):
                    played.moves[row].append(action)
        rows = rows[games["ending"][rows] == PLAYING]
    return played


def _ask(bot: Any, seen: Observation) -> tuple[Array, str | None]:
    """A bot's moves, with a forfeit wherever it raises or plays an illegal one, and the first such fault."""
    masks, fault = seen["action_mask"].copy(), None
    try:
        actions = action_array(act_on_batch(bot, seen), len(masks)) if getattr(bot, "batched", False) else None
    except Exception:
        actions = None  # Ask again row by row, to find the games that it fails in.
    if actions is None:
        actions = np.full(len(masks), FORFEIT_ACTION)
        for row in range(len(masks)):
            try:
                actions[row] = action_array(act_on_batch(bot, {key: seen[key][row : row + 1] for key in seen}), 1)[0]
            except Exception as error:
                fault = fault or f"raised {type(error).__name__}: {error}"
    illegal = illegal_rows(actions, masks)
    if len(illegal):
        fault = fault or f"played the illegal action {actions[illegal[0]]}"
        actions[illegal] = FORFEIT_ACTION
    return actions, fault
