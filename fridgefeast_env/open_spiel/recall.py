"""A seat's information state, as a string.

It has a line for each move that the seat saw: a digest of the seat's observation just before the move, and the action.
The last line is a digest of what the seat sees now. Nothing is noted between those moves, since even the number of
lines would show that another seat had made a secret one.
"""

from ..core.states import Observation
from ..io.checksums import digest


def with_move(past: str, seen: Observation, action: int) -> str:
    """A seat's past, with one more move that it saw."""
    return f"{past}{_digest(seen)} {action}\n"


def information_state(seat: int, past: str, seen: Observation) -> str:
    return f"seat {seat}\n{past}{_digest(seen)}"


def _digest(seen: Observation) -> str:
    return digest(seen["observation"].tobytes(), 16)
