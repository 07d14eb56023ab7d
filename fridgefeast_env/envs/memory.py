"""Refusing a batch that does not fit in memory.

Linux grants any array at once, and kills the process later, when the pages are written. So we look first.
"""

import psutil

from ..core.card_sets import CardSets
from ..core.contract import Ruleset
from ..core.states import MAX_GAMES
from ..io.checks import whole_number

ALWAYS_FITS = 32 << 20  # bytes. Looking would take longer than making arrays this small.


def checked_count(sets: CardSets, games: int, what: str, compact: bool = False) -> int:
    """The number of games in a batch, or of envs, if it is within the limit and they fit in memory."""
    count = whole_number(games, f"the number of {what}", 1, MAX_GAMES)
    rules = sets.rules
    game_bytes = rules.state_dtype.itemsize + (rules.tables_dtype.itemsize if sets.is_many else 0)
    # The caller still holds one step's arrays while the next step's are written.
    step_bytes = observation_bytes(rules, compact) + 2 * rules.num_actions + 32 * rules.seats
    require(count * (game_bytes + 2 * step_bytes), f"{count:,} {what} of {rules.title}")
    return count


def observation_bytes(rules: Ruleset, compact: bool = False) -> int:
    return rules.layout.compact_size if compact and rules.loops.writes_compact else 4 * rules.layout.size


def require(size: int, what: str) -> None:
    """Refuse to go on unless this many bytes are free."""
    if size > ALWAYS_FITS and size > (free := free_bytes()):
        raise ValueError(f"{what} would need about {size / 1e9:.2f} GB of memory, and {free / 1e9:.2f} GB is free")


def free_bytes() -> int:
    """The least that the machine and the process's own limit leave. A container's limit is not seen."""
    room = [psutil.virtual_memory().available + psutil.swap_memory().free]
    if psutil.LINUX:
        process = psutil.Process()
        address_limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_limit != psutil.RLIM_INFINITY:
            room.append(address_limit - process.memory_info().vms)
    return max(0, min(room))
