"""Compiled loops over action masks and random streams, which are alike for all games."""

from .arrays import Ints, Masks, Records
from .chance import Stream, random_below
from .compiled import inline, kernel
from .fields import record_dtype
from .intrinsics import count_bits, sharing_bits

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


@inline
def nth_member(members: int, skip: int) -> int:
    """The member of a 32-bit set that has `skip` below it, found with no branch that could be mispredicted."""
    found = 0
    for width in (16, 8, 4, 2, 1):
        below = count_bits(members & (1 << found + width) - 1)
        found += width * (below <= skip)
    return found


@kernel
def choose_each(streams: Records, masks: Masks, flat: Masks, actions: Ints) -> None:
    """`flat` is `masks` as one row, from which a short mask is read at once, together with what follows it."""
    width = masks.shape[1]
    for row in range(len(masks)):
        if width <= 32 and row * width + 32 <= len(flat):
            legal = sharing_bits(flat[row * width :], -1) & (1 << width) - 1
            skip = random_below(streams[0], count_bits(legal))
            actions[row] = nth_member(legal, skip) if legal else 0
        else:
            actions[row] = random_legal(streams[0], masks[row])
