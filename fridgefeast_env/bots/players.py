"""The protocol that any bot follows, ours or a user's, and asking one about a single game."""

from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from ..core.game import action_number
from ..core.states import Observation

# Whatever the bot's `initial_memory` returns. Nothing but the bot looks inside it.
Memory = Any


class Player(Protocol):
    """A bot. Only `act` is required, and `docs/bots.md` describes the rest.

    act(observation) -> action, or with memory: act(observation, memory) -> (action, memory)
    initial_memory() -> memory
    watch(observation, action, memory) -> memory
    reset(seed)
    batched = True
    """

    @property
    def act(self) -> Callable[..., Any]: ...


def is_batched(bot: Player) -> bool:
    return bool(getattr(bot, "batched", False))


def has_memory(bot: Player) -> bool:
    return hasattr(bot, "initial_memory")


def watches(bot: Player) -> bool:
    return has_memory(bot) and hasattr(bot, "watch")


def reseed(bot: Player, seed: int) -> None:
    if hasattr(bot, "reset"):
        bot.reset(seed)


def initial_memory(bot: Player) -> Memory:
    """None for a bot without memory."""
    return bot.initial_memory() if hasattr(bot, "initial_memory") else None


def act_with_memory(bot: Player, seen: Observation, memory: Memory) -> tuple[Any, Memory]:
    reply = bot.act(seen, memory)
    if not isinstance(reply, tuple) or len(reply) != 2:
        raise ValueError(f"{bot!r} has initial_memory, so its act(observation, memory) must return (action, memory)")
    return reply


def watch_with_memory(bot: Player, seen: Observation, action: object, memory: Memory) -> Memory:
    changed = bot.watch(seen, action, memory)  # type: ignore[attr-defined]
    if changed is None and memory is not None:
        raise ValueError(f"the watch(observation, action, memory) of {bot!r} must return the memory, not None")
    return changed


def checked_rows(bot: Player, returned: Memory, given: Memory) -> Memory:
    """A batched bot's memories, if they still fit the array that holds them."""
    rows = np.asarray(returned)
    if rows.shape != given.shape or not np.can_cast(rows.dtype, given.dtype, "same_kind"):
        raise ValueError(
            f"{bot!r} is batched, so it must return memories like those that it is given: "
            f"{given.dtype} with the shape {given.shape}, not {rows.dtype} with {rows.shape}"
        )
    return rows.astype(given.dtype, copy=False)


def act_once(bot: Player, seen: Observation, memory: Memory) -> tuple[int, Memory]:
    """Any bot's move in one game. A batched bot with memory is given a batch of one."""
    if not has_memory(bot):
        return action_number(bot.act(seen)), None
    if not is_batched(bot):
        action, memory = act_with_memory(bot, seen, memory)
        return action_number(action), memory
    given = np.array(memory)[None]
    actions, rows = act_with_memory(bot, _batch_of_one(seen), given)
    return action_number(np.asarray(actions)), checked_rows(bot, rows, given)[0]


def watch_once(bot: Player, seen: Observation, action: int, memory: Memory) -> Memory:
    if not is_batched(bot):
        return watch_with_memory(bot, seen, action, memory)
    given = np.array(memory)[None]
    return checked_rows(bot, watch_with_memory(bot, _batch_of_one(seen), np.array([action]), given), given)[0]


def _batch_of_one(seen: Observation) -> Observation:
    return {key: values[None] for key, values in seen.items()}
