"""The order of a day's turns. `state.first_player` is always the seat that opened day 1."""

from ....engine.compiled import inline
from ....engine.record import places_from, seat_after
from .state import FoodsState
from .tables import FoodsTables


@inline
def places_moved(state: FoodsState, tables: FoodsTables) -> int:
    """How far clockwise today's opener sits from the first player: one place for each restock, if it rotates."""
    return state.day // 2 % tables.seats if tables.rotate_first_player else 0


@inline
def opener(state: FoodsState, tables: FoodsTables) -> int:
    """The seat whose turn comes first today."""
    return seat_after(tables, state.first_player, places_moved(state, tables))


@inline
def first_player_from(state: FoodsState, tables: FoodsTables, todays_opener: int) -> int:
    """The inverse of `opener`."""
    return places_from(tables, places_moved(state, tables), todays_opener)
