"""The fields that every game's state and tables have. Shared code reads no others."""

from typing import Annotated

import numpy as np

from .chance import Stream, random_below
from .compiled import inline, rule
from .fields import Int8, Int64, Places, Row

MAX_SEATS = 4
NONE = -1

# Values of `ending`. A game numbers its own endings from 2.
PLAYING = 0
FORFEIT = 1
FINISHED = 2  # the one ending of a game that names no others


class State(Stream):
    """The record that holds one game. A game's subclass adds its own fields.

    Attributes:
        generator: The state of the game's random generator, which `shuffle` and `random_below` advance.
        score: Each seat's points so far. The highest wins.
        out: 1 for a seat that is out of the game, and ranks below all who are not.
        forfeiter: The seat that forfeited, or `NONE`.
        player: The seat to move. Once the game is over, the first player.
        first_player: The seat that moved first.
        ending: `PLAYING`, or the place of the game's ending in the ruleset's `endings`, counted from 1.
    """

    score: Annotated[Row, np.int32, MAX_SEATS]
    out: Annotated[Row, np.int8, MAX_SEATS]
    forfeiter: Int8
    player: Int8
    first_player: Int8
    ending: Int8


class Tables:
    """The record that holds the options and the cards, which no move changes. A subclass may add fields.

    Attributes:
        seats: The number of players.
        endings: The number of the ruleset's `endings`.
        first_player: The option of that name; `NONE` to draw one.
        lowest_score: A bound on any seat's score, which `fill_tables` sets. With `highest_score`, it lets a forfeit
            be given a worse reward than any finished game.
        highest_score: The other bound.
        at: Where each part of the observation lies, as `tables.at.NAME`, for `put` and `get`.
    """

    seats: Int64
    endings: Int64
    first_player: Int64
    lowest_score: Int64
    highest_score: Int64
    at: Places


@inline
def seat_after(tables: Tables, seat: int, places: int) -> int:
    """The seat so many places clockwise, for `places` from 0 to the number of seats."""
    seat += places
    return seat - tables.seats if seat >= tables.seats else seat


@inline
def places_from(tables: Tables, seat: int, other: int) -> int:
    """How many places clockwise from `seat` the other one sits."""
    return other - seat if other >= seat else other - seat + tables.seats


@inline
def score_lead(state: State, tables: Tables, seat: int) -> int:
    """The seat's score less the best of the others'."""
    best = state.score[seat_after(tables, seat, 1)]
    for places in range(2, tables.seats):
        best = max(best, state.score[seat_after(tables, seat, places)])
    return state.score[seat] - best


@rule
def choose_first_player(state: State, tables: Tables) -> None:
    state.first_player = random_below(state, tables.seats) if tables.first_player == NONE else tables.first_player
    state.player = state.first_player


@rule
def start_game(state: State, tables: Tables) -> None:
    """Set all of `State`'s fields for a new game, with no points, and choose the first player. `deal` calls this."""
    for seat in range(MAX_SEATS):
        state.score[seat] = 0
        state.out[seat] = 0
    state.forfeiter = NONE
    state.ending = PLAYING
    choose_first_player(state, tables)


@inline
def end_game(state: State, ending: int) -> None:
    """End the game. `ending` is `FINISHED`, or the place of another in the ruleset's `endings`, counted from 1."""
    state.player = state.first_player
    state.ending = ending


@rule
def forfeit(state: State) -> None:
    """End the game with the seat to move in last place. The package calls this; a game needs it only in `rebuild`."""
    state.forfeiter = state.player
    end_game(state, FORFEIT)
