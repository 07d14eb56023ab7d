"""The fields that every game's state and tables have. Shared code reads no others."""

from typing import Any

import numpy as np

from .chance import random_below
from .compiled import State, Tables, inline, rule

MAX_SEATS = 4
NONE = -1

# Values of `ending`. A game numbers its own endings from 2.
PLAYING = 0
FORFEIT = 1

STATE_FIELDS: list[Any] = [
    ("generator", np.uint64),
    ("score", np.int32, MAX_SEATS),
    ("out", np.int8, MAX_SEATS),  # ranks below all who are not out
    ("forfeiter", np.int8),  # a seat, or NONE
    ("player", np.int8),  # the seat to move; the first player once the game is over
    ("first_player", np.int8),
    ("ending", np.int8),
]

TABLE_FIELDS: list[Any] = [
    ("seats", np.int64),
    ("endings", np.int64),
    ("first_player", np.int64),  # NONE to draw one
    ("lowest_score", np.int64),  # bounds on any score, which set the price of a forfeit
    ("highest_score", np.int64),
]


@inline
def seat_after(tables: Tables, seat: int, places: int) -> int:
    """The seat so many places clockwise, for `places` from 0 to the number of seats."""
    seat += places
    return seat - tables.seats if seat >= tables.seats else seat


@inline
def places_from(tables: Tables, seat: int, other: int) -> int:
    """How many places clockwise from `seat` the other one sits."""
    return other - seat if other >= seat else other - seat + tables.seats


@rule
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
def forfeit(state: State) -> None:
    state.forfeiter = state.player
    state.player = state.first_player
    state.ending = FORFEIT


def record_dtype(fields: list[Any]) -> np.dtype:
    """A record whose size is a multiple of eight bytes, so that it can be copied a word at a time."""
    return np.dtype(fields, align=True)
