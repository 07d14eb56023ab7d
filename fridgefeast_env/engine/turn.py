"""The parts with which every game's observation says whose turn it is, and how the game ended."""

from .compiled import Array, State, Tables, rule
from .layout import Part, get_index, one_hot, put_bits
from .record import FORFEIT, NONE, PLAYING, places_from, seat_after


def turn_parts(seats: int, endings: tuple[str, ...]) -> list[Part]:
    return [
        Part("to_move", (seats,), "the seat to move; all 0 once the game is over"),
        Part("first_player", (seats,), "the seat that opens each round"),
        Part("ending", (len(endings),), f"{', '.join(endings).replace('_', ' ')}; all 0 until the end"),
        Part("forfeiter", (seats,), "the seat that forfeited"),
    ]


@rule
def write_turn(state: State, tables: Tables, seat: int, out: Array) -> None:
    at, seats = tables.at, tables.seats
    put_bits(out, at.to_move, 0, seats, int(state.ending == PLAYING) << places_from(tables, seat, state.player))
    put_bits(out, at.first_player, 0, seats, 1 << places_from(tables, seat, state.first_player))
    put_bits(out, at.ending, 0, tables.endings, one_hot(state.ending - 1))
    forfeiter = places_from(tables, seat, state.forfeiter) if state.ending == FORFEIT else NONE
    put_bits(out, at.forfeiter, 0, seats, one_hot(forfeiter))


@rule
def read_turn(state: State, tables: Tables, seat: int, observation: Array) -> None:
    at = tables.at
    state.ending = get_index(observation, at.ending, 0, tables.endings) + 1
    state.first_player = seat_marked(tables, seat, observation, at.first_player)
    state.player = seat_marked(tables, seat, observation, at.to_move) if state.ending == PLAYING else state.first_player
    state.forfeiter = seat_marked(tables, seat, observation, at.forfeiter) if state.ending == FORFEIT else NONE


@rule
def seat_marked(tables: Tables, seat: int, observation: Array, place: Array) -> int:
    return seat_after(tables, seat, max(get_index(observation, place, 0, tables.seats), 0))
