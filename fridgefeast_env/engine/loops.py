"""The compiled loops that Python calls, written once and compiled for each game's engine.

`states` and `tables` are arrays of records, because Numba unpacks those faster than single records.
`tables` has one record for all the games; the loops that call `tables_of` also take one for each.
Callers check every index and action first.
"""

from collections.abc import Callable
from types import ModuleType
from typing import Generic, NamedTuple, TypeVar, cast

import numpy as np

from .arrays import Counts, Doubles, Flags, Floats, Ints, Keys, Masks, Records
from .chance import EVALUATION_BIT, Stream, next_random
from .compact import WRITER_ATTRIBUTE
from .compiled import F, inline, is_rule, kernel, rule, splice, with_globals
from .outcome import MARGIN, close_account, final_reward, level_with, open_account, rank
from .record import PLAYING, State, Tables, forfeit
from .threads import finish_run, join_call, leave_call, next_run, take_ticket
from .values import clear

FORFEIT_ACTION = -1
# What `step_one` returns when it does not return the seat to move.
OVER = -1
ILLEGAL = -2

S = TypeVar("S", bound=State)
T = TypeVar("T", bound=Tables)


class Engine(NamedTuple, Generic[S, T]):
    """A game's compiled half: six functions, each marked with `@rule`.

    Attributes:
        deal: `deal(state, tables)` sets up a new game from `state.generator` alone. The record may hold an old game,
            so it sets every field.
        write_mask: `write_mask(state, tables, mask)` writes 1 for each legal action of a game that is not over, and
            0 for the rest.
        play: `play(state, tables, action)` plays a legal action.
        observe: `observe(state, tables, seat, out)` writes all that the seat can see, to every value of `out`.
        rebuild: `rebuild(state, tables, seat, observation)` makes a game that gives the seat this observation, and
            draws the secrets from `state.generator`. Each value is within its part's bounds, but the values may not
            fit together. It then returns False, or any state that is safe to observe; otherwise True.
        greedy: `greedy(tables, observation, mask)` returns the move of a simple fixed bot. It must not use a value
            of the observation as an index.
    """

    deal: Callable[[S, T], None]
    write_mask: Callable[[S, T, Masks], None]
    play: Callable[[S, T, int], None]
    observe: Callable[[S, T, int, Floats], None]
    rebuild: Callable[[S, T, int, Floats], bool]
    greedy: Callable[[T, Floats, Masks], int]


engine = cast(Engine[State, Tables], None)  # Each game's copy of the loops gets its own; see `Loops`.


@inline
def tables_of(tables: Records, row: int) -> Tables:
    return tables[row if len(tables) > 1 else 0]


@inline
def write_result(state: State, tables: Tables, scores: Counts, ranks: Counts) -> None:
    for seat in range(tables.seats):
        scores[seat] = state.score[seat]
        ranks[seat] = rank(state, tables, seat)


@rule
def next_deal(stream: Stream) -> np.uint64:
    return next_random(stream) & ~EVALUATION_BIT


def play_move(state: State, tables: Tables, action: int, reward: int, rewards: Floats) -> None:
    """Play a legal action or a forfeit, and add what it pays each seat to `rewards`."""
    open_account(state, tables, reward, rewards)
    if action == FORFEIT_ACTION:
        forfeit(state)
    else:
        engine.play(state, tables, action)
    close_account(state, tables, reward, rewards)


def step_game(
    state: State,
    tables: Tables,
    stream: Stream,
    deals: bool,
    action: int,
    reward: int,
    observation: Floats,
    mask: Masks,
    rewards: Floats,
    scores: Counts,
    ranks: Counts,
) -> bool:
    """Step one game of a batch, deal again if it ends, and observe. Return whether it ended.

    Without `deals`, a game that ends is left for the caller to deal and to observe.
    """
    clear(rewards)
    play_move(state, tables, action, reward, rewards)
    write_result(state, tables, scores, ranks)
    ended = state.ending != PLAYING
    if ended:
        if not deals:
            return True
        state.generator = next_deal(stream)
        engine.deal(state, tables)
    engine.observe(state, tables, state.player, observation)
    engine.write_mask(state, tables, mask)
    return ended


def deal(states: Records, tables: Records, rows: Ints, keys: Keys) -> None:
    for index, row in enumerate(rows):
        states[row].generator = keys[index]
        engine.deal(states[row], tables[0])


def deal_next(states: Records, tables: Records, rows: Ints, streams: Records) -> None:
    for row in rows:
        states[row].generator = next_deal(streams[row])
        engine.deal(states[row], tables_of(tables, row))


def observe_one(states: Records, tables: Records, seat: int, observation: Floats, mask: Masks) -> None:
    state: State = states[0]
    engine.observe(state, tables[0], seat, observation)
    if seat == state.player and state.ending == PLAYING:
        engine.write_mask(state, tables[0], mask)
    else:
        clear(mask)


def step_one(states: Records, tables: Records, action: int, mask: Masks) -> int:
    """Play an action if it is legal; `mask` is room to work in."""
    state: State = states[0]
    if state.ending != PLAYING or not 0 <= action < len(mask):
        return ILLEGAL
    engine.write_mask(state, tables[0], mask)
    if not mask[action]:
        return ILLEGAL
    engine.play(state, tables[0], action)
    return state.player if state.ending == PLAYING else OVER


def observe(states: Records, tables: Records, rows: Ints, seats: Ints, observations: Floats, masks: Masks) -> None:
    for index, row in enumerate(rows):
        state: State = states[row]
        engine.observe(state, tables_of(tables, row), seats[index], observations[index])
        if seats[index] == state.player and state.ending == PLAYING:
            engine.write_mask(state, tables_of(tables, row), masks[index])
        else:
            clear(masks[index])


def step(states: Records, tables: Records, rows: Ints, actions: Ints, reward: int, rewards: Floats) -> None:
    """Play one action in each of `rows`, adding to those rows of `rewards`."""
    for index, row in enumerate(rows):
        play_move(states[row], tables_of(tables, row), actions[index], reward, rewards[row])


def step_all(states: Records, tables: Records, actions: Ints, mask: Masks) -> int:
    """Play an action in each game that is not over, and return -1; `mask` is room to work in.

    If one of those actions is illegal, change nothing, and return its row.
    """
    for row in range(len(states)):
        if states[row].ending == PLAYING:
            engine.write_mask(states[row], tables[0], mask)
            if not 0 <= actions[row] < len(mask) or not mask[actions[row]]:
                return row
    for row in range(len(states)):
        if states[row].ending == PLAYING:
            engine.play(states[row], tables[0], actions[row])
    return -1


def step_batch(
    tickets: Ints,
    calls: Ints,
    leads: bool,
    states: Records,
    tables: Records,
    streams: Records,
    deals: bool,
    actions: Ints,
    reward: int,
    observations: Floats,
    masks: Masks,
    players: Ints,
    rewards: Floats,
    done: Flags,
    scores: Counts,
    ranks: Counts,
) -> None:
    """`step_game` for every game. Several threads may share one call, through `threads.share`."""
    call = join_call(calls, leads)
    own_runs = 0
    while take_ticket(tickets, len(states)):
        first, stop = next_run(tickets, len(states), leads, own_runs)
        for row in range(first, stop):
            done[row] = step_game(
                states[row],
                tables_of(tables, row),
                streams[row],
                deals,
                actions[row],
                reward,
                observations[row],
                masks[row],
                rewards[row],
                scores[row],
                ranks[row],
            )
            players[row] = states[row].player
        finish_run(tickets)
        own_runs += 1
    leave_call(tickets, len(states), leads, calls, call)


def results(states: Records, tables: Records, scores: Counts, ranks: Counts, shares: Doubles, margins: Doubles) -> None:
    for row in range(len(states)):
        state: State = states[row]
        write_result(state, tables[0], scores[row], ranks[row])
        for seat in range(tables[0].seats):
            shares[row, seat] = 1 / level_with(state, tables[0], seat) if ranks[row, seat] == 0 else 0.0
            margins[row, seat] = final_reward(state, tables[0], seat, MARGIN)


def settle(states: Records, tables: Records, reward: int, rewards: Floats | Doubles) -> None:
    """Add what one game has paid each seat since it began."""
    close_account(states[0], tables[0], reward, rewards)


def settle_all(states: Records, tables: Records, reward: int, rewards: Floats) -> None:
    """The same for every game, each in its row of `rewards`."""
    for row in range(len(states)):
        close_account(states[row], tables[0], reward, rewards[row])


def rebuild(states: Records, tables: Records, seats: Ints, observations: Floats, made: Flags) -> None:
    each = len(states) // len(observations)
    for row in range(len(states)):
        made[row] = engine.rebuild(states[row], tables[0], seats[row // each], observations[row // each])


def greedy(tables: Records, observations: Floats, masks: Masks, actions: Ints) -> None:
    for row in range(len(observations)):
        actions[row] = engine.greedy(tables_of(tables, row), observations[row], masks[row])


class Loops:
    """The loops above for one game. Each compiles, or loads from the cache, when it is first called."""

    def __init__(self, game: str, game_engine: Engine[S, T]) -> None:
        namespace = globals() | {"engine": _as_module(game, game_engine)}
        namespace["play_move"] = splice(with_globals(play_move, namespace))
        namespace["step_game"] = splice(with_globals(step_game, namespace))

        def bind(loop: F) -> F:
            return kernel(with_globals(loop, namespace), f"{game}_")

        self.writes_compact = hasattr(game_engine.observe, WRITER_ATTRIBUTE)  # Then observations may be bytes.
        self.deal = bind(deal)
        self.deal_next = bind(deal_next)
        self.observe_one = bind(observe_one)
        self.step_one = bind(step_one)
        self.observe = bind(observe)
        self.step = bind(step)
        self.step_all = bind(step_all)
        self.step_batch = bind(step_batch)
        self.results = bind(results)
        self.settle = bind(settle)
        self.settle_all = bind(settle_all)
        self.rebuild = bind(rebuild)
        self.greedy = bind(greedy)


def _as_module(game: str, game_engine: Engine[S, T]) -> ModuleType:
    """Numba calls functions that it finds in a module, but not those in a tuple."""
    module = ModuleType("engine")
    for name in Engine._fields:
        function = getattr(game_engine, name, None)
        if not is_rule(function):
            raise ValueError(f"the engine of {game} needs a function marked with @rule for {name}, not {function!r}")
        setattr(module, name, function)
    return module
