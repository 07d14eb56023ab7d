"""Refusing a batch that does not fit in memory.

Linux grants any array at once, and kills the process later, when the pages are written. So we look first.
"""

import contextlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import psutil

from ..core.card_sets import CardSets
from ..core.contract import Ruleset
from ..core.states import MAX_GAMES
from ..io.checks import whole_number

ALWAYS_FITS = 32 << 20  # bytes. Looking would take longer than making arrays this small.
OWN_CGROUPS = Path("/proc/self/cgroup")
CGROUP_ROOT = Path("/sys/fs/cgroup")


class _CgroupFiles(NamedTuple):
    """Where one version of Linux's control groups keeps its figures."""

    limit: str
    usage: str
    cache: tuple[str, str]  # the keys of `memory.stat` that count what the kernel can take back


# By the name of the controller, which is empty in version 2.
_CGROUP_FILES = {
    "": _CgroupFiles("memory.max", "memory.current", ("active_file", "inactive_file")),
    "memory": _CgroupFiles(
        "memory.limit_in_bytes", "memory.usage_in_bytes", ("total_active_file", "total_inactive_file")
    ),
}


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
    """The least that the machine, the process's own limit and any container or scheduler leave."""
    room = [psutil.virtual_memory().available + psutil.swap_memory().free]
    if psutil.LINUX:
        process = psutil.Process()
        address_limit, _ = process.rlimit(psutil.RLIMIT_AS)
        if address_limit != psutil.RLIM_INFINITY:
            room.append(address_limit - process.memory_info().vms)
    room.extend(_room_in_cgroups())
    return max(0, min(room))


def _room_in_cgroups() -> Iterator[int]:
    """The room under each limit of this process's control group and those above it. psutil does not read these."""
    if not OWN_CGROUPS.exists():
        return
    for line in OWN_CGROUPS.read_text().splitlines():
        _, controller, name = line.split(":", 2)
        if controller in _CGROUP_FILES:
            group = PurePosixPath(name.lstrip("/"))
            for level in (group, *group.parents):
                # A container hides the groups above its own, and a group with no limit has "max" for a number.
                with contextlib.suppress(OSError, ValueError):
                    yield _room_in(CGROUP_ROOT / controller / level, _CGROUP_FILES[controller])


def _room_in(folder: Path, files: _CgroupFiles) -> int:
    limit = int((folder / files.limit).read_text())
    usage = int((folder / files.usage).read_text())
    statistics = dict(line.split() for line in (folder / "memory.stat").read_text().splitlines())
    return limit - usage + sum(int(statistics.get(key, 0)) for key in files.cache)
