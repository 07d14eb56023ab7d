"""The tuned writers of the shipped games' observations, which store 16 values at a time.

They may spill into what follows. So a game that uses them writes its observation from front to back, with nothing
left out, and needs no clearing first. In its last 32 values, they may write only rows of exactly 16. That is easy
to get wrong, so `gamekit` offers only the exact writers of `values.py`.
"""

from .arrays import Values
from .compiled import inline
from .fields import Place, Row
from .intrinsics import LANES, store_bits, store_counts
from .record import State, Tables
from .turn import turn_bits


@inline
def put_bits(out: Values, place: Place, row: int, width: int, bits: int) -> None:
    """Write a bit set as one row of a part."""
    at = place.start + row * width
    store_bits(out, at, bits)
    if width > LANES:
        store_bits(out, at + LANES, bits >> LANES)
        if width > 2 * LANES:
            store_bits(out, at + 2 * LANES, bits >> 2 * LANES)
            store_bits(out, at + 3 * LANES, bits >> 3 * LANES)


@inline
def put_counts(out: Values, place: Place, row: int, width: int, counts: Row) -> None:
    """Write counts as one row of a part. The length of `counts` is a multiple of 16."""
    at = place.start + row * width
    for start in range(0, len(counts), LANES):
        if start < width:
            store_counts(out, at + start, counts, start, place.scale)


@inline
def clear_from(out: Values, place: Place) -> None:
    """Write 0 from a part's start to the end, which is 16 values or more away. Those parts then need no order."""
    at = place.start
    while at < len(out):
        store_bits(out, min(at, len(out) - LANES), 0)
        at += LANES


@inline
def put_turn(state: State, tables: Tables, seat: int, out: Values) -> None:
    """The tuned form of `write_turn`."""
    at = tables.at
    seats = tables.seats
    to_move, first_player, ending, forfeiter = turn_bits(state, tables, seat)
    put_bits(out, at.to_move, 0, seats, to_move)
    put_bits(out, at.first_player, 0, seats, first_player)
    put_bits(out, at.ending, 0, tables.endings, ending)
    put_bits(out, at.forfeiter, 0, seats, forfeiter)
