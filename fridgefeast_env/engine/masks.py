"""Compiled loops over action masks and random streams, which are alike for all games."""

from .arrays import Ints, Masks, Records
from .chance import Stream, random_below
from .compiled import inline, kernel
from .fields import record_dtype

GENERATOR = record_dtype(Stream)


@kernel
def find_illegal(actions: Ints, masks: Masks, rows: Ints) -> int:
    """List the rows whose action is not legal, and return how many there are."""
    found = 0
    for row, action in enumerate(actions):
        if not 0 <= action < masks.shape[1] or not masks[row, action]:
            rows[found] = row
            found += 1
    return found


@inline
def random_legal(stream: Stream, mask: Masks) -> int:
    """Any legal action, each as likely; 0 if there is none."""
    count = 0
    for action in range(len(mask)):
        count += mask[action] != 0
    skip = random_below(stream, count)
    seen = passed = 0
    for action in range(len(mask)):
        seen += mask[action] != 0
        passed += seen <= skip
    return passed if count else 0


@kernel
def draw_each(streams: Records, rows: Ints, limit: int, numbers: Ints) -> None:
    """A number below `limit`, which is at most 2**32, from the stream of each of `rows`."""
    for index, row in enumerate(rows):
        numbers[index] = random_below(streams[row], limit)


@kernel
def choose_each(streams: Records, masks: Masks, actions: Ints) -> None:
    for row in range(len(masks)):
        actions[row] = random_legal(streams[0], masks[row])
