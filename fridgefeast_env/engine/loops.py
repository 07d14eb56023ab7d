"""The compiled loops that Python calls, written once and compiled for each game's engine.

`states` and `tables` are arrays of records, because Numba unpacks those faster than single records.
Callers check every index and action first.
"""

from typing import Any, Protocol, cast

import numpy as np

from .chance import EVALUATION_BIT, next_random
from .compiled import Array, State, Tables, inline, kernel, rule
from .intrinsics import fetch_add
from .outcome import MARGIN, close_account, final_reward, level_with, open_account, rank
from .record import PLAYING, forfeit

FORFEIT_ACTION = -1
GAMES_A_TICKET = 32
LINGERING_SPINS = 50_000  # about a tenth of a millisecond
# What `step_one` returns when it does not return the seat to move.
OVER, ILLEGAL = -1, -2


class Engine(Protocol):
    """A module with a game's compiled rules."""

    def deal(self, state: State, tables: Tables) -> None:
        """Set up a new game, from `state.generator` alone."""

    def write_mask(self, state: State, tables: Tables, mask: Array) -> None:
        """Write 1 for each legal action of a game that is not over, and 0 for the rest."""

    def play(self, state: State, tables: Tables, action: int) -> None:
        """Play a legal action."""

    def observe(self, state: State, tables: Tables, seat: int, out: Array) -> None:
        """Write all that the seat can see."""

    def rebuild(self, state: State, tables: Tables, seat: int, observation: Array) -> bool:
        """Make a game that gives the seat this observation, drawing its secrets from `state.generator`.

        Each value is within its part's bounds, but they may not fit together: then return False, or any safe state.
        """

    def greedy(self, tables: Tables, observation: Array, mask: Array) -> int:
        """The fixed yardstick's move. No value in the observation may be used as an index."""


engine = cast(Engine, None)  # Each game's copy of the loops gets its own; see `Loops`.


@inline
def clear(values: Array) -> None:
    for index in range(len(values)):
        values[index] = 0


@inline
def write_result(state: State, tables: Tables, scores: Array, ranks: Array) -> None:
    for seat in range(tables.seats):
        scores[seat] = state.score[seat]
        ranks[seat] = rank(state, tables, seat)


@rule
def next_deal(stream: State) -> np.uint64:
    return next_random(stream) & ~EVALUATION_BIT


def deal(states: Array, tables: Array, rows: Array, keys: Array) -> None:
    for index, row in enumerate(rows):
        states[row].generator = keys[index]
        engine.deal(states[row], tables[0])


def deal_next(states: Array, tables: Array, rows: Array, streams: Array) -> None:
    for row in rows:
        states[row].generator = next_deal(streams[row])
        engine.deal(states[row], tables[0])


def observe_one(states: Array, tables: Array, seat: int, observation: Array, mask: Array) -> None:
    state = states[0]
    engine.observe(state, tables[0], seat, observation)
    if seat == state.player and state.ending == PLAYING:
        engine.write_mask(state, tables[0], mask)
    else:
        clear(mask)


def step_one(states: Array, tables: Array, action: int, mask: Array) -> int:
    """Play an action if it is legal; `mask` is room to work in."""
    state = states[0]
    if state.ending != PLAYING or not 0 <= action < len(mask):
        return ILLEGAL
    engine.write_mask(state, tables[0], mask)
    if not mask[action]:
        return ILLEGAL
    engine.play(state, tables[0], action)
    return state.player if state.ending == PLAYING else OVER


def observe(states: Array, tables: Array, rows: Array, seats: Array, observations: Array, masks: Array) -> None:
    for index, row in enumerate(rows):
        state = states[row]
        engine.observe(state, tables[0], seats[index], observations[index])
        if seats[index] == state.player and state.ending == PLAYING:
            engine.write_mask(state, tables[0], masks[index])
        else:
            clear(masks[index])


def step(states: Array, tables: Array, rows: Array, actions: Array, reward: int, rewards: Array) -> None:
    """Play one action in each of `rows`, adding to those rows of `rewards`."""
    for index, row in enumerate(rows):
        state = states[row]
        open_account(state, tables[0], reward, rewards[row])
        if actions[index] == FORFEIT_ACTION:
            forfeit(state)
        else:
            engine.play(state, tables[0], actions[index])
        close_account(state, tables[0], reward, rewards[row])


def step_batch(
    tickets: Array,
    calls: Array,
    waits: bool,
    states: Array,
    tables: Array,
    streams: Array,
    actions: Array,
    reward: int,
    observations: Array,
    masks: Array,
    players: Array,
    rewards: Array,
    done: Array,
    scores: Array,
    ranks: Array,
) -> None:
    """Step, deal again where a game ends, and observe. Several threads may share one call.

    `tickets` counts the runs of games that are taken, finished, and taken from the back. The thread that `waits`
    works from the front and its helpers from the back, so that a game tends to stay in one core's cache.
    A helper lingers a moment in case `calls` goes up again, since waking from sleep takes much of a step.
    """
    table = tables[0]
    runs = (len(states) + GAMES_A_TICKET - 1) // GAMES_A_TICKET
    front, call = 0, fetch_add(calls, 0, waits)
    while fetch_add(tickets, 0, 1) < runs:
        first = GAMES_A_TICKET * (front if waits else runs - 1 - fetch_add(tickets, 2, 1))
        front += 1
        for row in range(first, min(first + GAMES_A_TICKET, len(states))):
            state = states[row]
            clear(rewards[row])
            open_account(state, table, reward, rewards[row])
            if actions[row] == FORFEIT_ACTION:
                forfeit(state)
            else:
                engine.play(state, table, actions[row])
            close_account(state, table, reward, rewards[row])
            write_result(state, table, scores[row], ranks[row])
            done[row] = state.ending != PLAYING
            if done[row]:
                state.generator = next_deal(streams[row])
                engine.deal(state, table)
            players[row] = state.player
            engine.observe(state, table, state.player, observations[row])
            engine.write_mask(state, table, masks[row])
        fetch_add(tickets, 1, 1)
    while waits and fetch_add(tickets, 1, 0) < runs:
        pass
    for _ in range(0 if waits else LINGERING_SPINS):
        if fetch_add(calls, 0, 0) != call:
            break


def results(states: Array, tables: Array, scores: Array, ranks: Array, shares: Array, margins: Array) -> None:
    for row in range(len(states)):
        state = states[row]
        write_result(state, tables[0], scores[row], ranks[row])
        for seat in range(tables[0].seats):
            shares[row, seat] = 1 / level_with(state, tables[0], seat) if ranks[row, seat] == 0 else 0.0
            margins[row, seat] = final_reward(state, tables[0], seat, MARGIN)


def settle(states: Array, tables: Array, reward: int, rewards: Array) -> None:
    """Add what one game has paid each seat since it began."""
    close_account(states[0], tables[0], reward, rewards)


def rebuild(states: Array, tables: Array, seats: Array, observations: Array, made: Array) -> None:
    each = len(states) // len(observations)
    for row in range(len(states)):
        made[row] = engine.rebuild(states[row], tables[0], seats[row // each], observations[row // each])


def greedy(tables: Array, observations: Array, masks: Array, actions: Array) -> None:
    for row in range(len(observations)):
        actions[row] = engine.greedy(tables[0], observations[row], masks[row])


class Loops:
    """The loops above for one game. Each compiles, or loads from the cache, when it is first called."""

    def __init__(self, game: str, game_engine: Any) -> None:
        def bind(loop: Any) -> Any:
            return kernel(loop, game, engine=game_engine)

        self.deal = bind(deal)
        self.deal_next = bind(deal_next)
        self.observe_one = bind(observe_one)
        self.step_one = bind(step_one)
        self.observe = bind(observe)
        self.step = bind(step)
        self.step_batch = bind(step_batch)
        self.results = bind(results)
        self.settle = bind(settle)
        self.rebuild = bind(rebuild)
        self.greedy = bind(greedy)
