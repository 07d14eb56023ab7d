"""The parts with which every game's observation says whose turn it is, and how the game ended."""

from .arrays import Floats
from .compiled import inline, rule
from .fields import Place
from .layout import Part
from .record import FORFEIT, NONE, PLAYING, State, Tables, places_from, seat_after
from .values import get_index, one_hot, put


def turn_parts(seats: int, endings: tuple[str, ...]) -> list[Part]:
    """The parts that `write_turn` writes: `to_move`, `first_player`, `ending` and `forfeiter`.

    Args:
        seats: The number of players.
        endings: The ruleset's `endings`.
    """
    return [
        Part("to_move", (seats,), "the seat to move; all 0 once the game is over"),
        Part("first_player", (seats,), "the seat that opens each round"),
        Part("ending", (len(endings),), f"{', '.join(endings).replace('_', ' ')}; all 0 until the end"),
        Part("forfeiter", (seats,), "the seat that forfeited"),
    ]


@inline
def turn_bits(state: State, tables: Tables, seat: int) -> tuple[int, int, int, int]:
    """Each of the turn's parts as a bit set."""
    to_move = 1 << places_from(tables, seat, state.player) if state.ending == PLAYING else 0
    first_player = 1 << places_from(tables, seat, state.first_player)
    forfeiter = 1 << places_from(tables, seat, state.forfeiter) if state.ending == FORFEIT else 0
    return to_move, first_player, one_hot(state.ending - 1), forfeiter


@rule
def write_turn(state: State, tables: Tables, seat: int, out: Floats) -> None:
    """Write the parts of `turn_parts` to a seat's observation. Seats are counted clockwise from that one."""
    at = tables.at
    to_move, first_player, ending, forfeiter = turn_bits(state, tables, seat)
    for place in range(tables.seats):
        put(out, at.to_move, place, to_move >> place & 1)
        put(out, at.first_player, place, first_player >> place & 1)
        put(out, at.forfeiter, place, forfeiter >> place & 1)
    for index in range(tables.endings):
        put(out, at.ending, index, ending >> index & 1)


@rule
def read_turn(state: State, tables: Tables, seat: int, observation: Floats) -> None:
    """Set the state's `ending`, `first_player`, `player` and `forfeiter` from what `write_turn` wrote for a seat."""
    at = tables.at
    state.ending = get_index(observation, at.ending, 0, tables.endings) + 1
    state.first_player = seat_marked(tables, seat, observation, at.first_player)
    state.player = seat_marked(tables, seat, observation, at.to_move) if state.ending == PLAYING else state.first_player
    state.forfeiter = seat_marked(tables, seat, observation, at.forfeiter) if state.ending == FORFEIT else NONE


@rule
def seat_marked(tables: Tables, seat: int, observation: Floats, place: Place) -> int:
    return seat_after(tables, seat, max(get_index(observation, place, 0, tables.seats), 0))
