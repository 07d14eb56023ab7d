"""One bot at many games at once, with a memory of its own for each seat that it has in each."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ..core.actions import action_array, illegal_rows
from ..core.game import action_number
from ..core.states import Observation
from ..engine.arrays import Ints
from . import players
from .players import Player


class Sitter(Protocol):
    """What the batch driver needs of a bot. `Seated` gives any bot this form, and says what each member does."""

    has_memory: bool
    watches: bool

    def sit_down(self, rows: Ints, seats: Ints) -> None: ...
    def act(self, seen: Observation, rows: Ints, seats: Ints) -> Ints: ...
    def watch(self, seen: Observation, actions: Ints, rows: Ints, seats: Ints) -> None: ...


class Seated:
    """In each method, `rows` and `seats` pair up to say which games and seats the observations are from."""

    def __init__(self, bot: Player, games: int, seats: int) -> None:
        self.bot = bot
        self.has_memory = players.has_memory(bot)
        self.watches = players.watches(bot)
        self._is_batched = players.is_batched(bot)
        self._shape = games, seats
        self._memories: NDArray[Any] = np.empty(0)

    def bots_for(self, rows: Ints) -> Iterator[tuple[Player, Ints | slice]]:
        """Who plays these games: each bot, with its places in `rows`."""
        yield self.bot, slice(None)

    def sit_down(self, rows: Ints, seats: Ints) -> None:
        """Begin a new game in each of these places."""
        if not self.has_memory:
            return
        for bot, own in self.bots_for(rows):
            for place in zip(rows[own].tolist(), seats[own].tolist(), strict=True):
                memory = players.initial_memory(bot)
                if not len(self._memories):
                    row = np.asarray(memory) if self._is_batched else np.empty((), object)
                    self._memories = np.empty(self._shape + row.shape, row.dtype)
                self._memories[place] = memory

    def act(self, seen: Observation, rows: Ints, seats: Ints) -> Ints:
        """The bot's moves. An illegal one raises, and leaves the memories as they were."""
        masks = seen["action_mask"].copy()  # The bot may write to its own.
        actions = np.empty(len(rows), np.int64)
        memories = self._memories[rows, seats] if self.has_memory else self._memories
        for bot, own in self.bots_for(rows):
            part = _part(seen, own)
            if self.has_memory:
                moves, memories[own] = self._ask(bot, part, memories[own])
            else:
                moves = act_on_batch(bot, part)
            actions[own] = action_array(moves, len(actions[own]))
        for row in illegal_rows(actions, masks)[:1]:
            raise IllegalMove(self.bot, int(actions[row]), np.flatnonzero(masks[row]).tolist())
        if self.has_memory:
            self._memories[rows, seats] = memories
        return actions

    def watch(self, seen: Observation, actions: Ints, rows: Ints, seats: Ints) -> None:
        """Show the bot other seats' moves."""
        memories = self._memories[rows, seats]
        for bot, own in self.bots_for(rows):
            memories[own] = self._show(bot, _part(seen, own), actions[own], memories[own])
        self._memories[rows, seats] = memories

    def _ask(self, bot: Player, seen: Observation, memories: NDArray[Any]) -> tuple[object, NDArray[Any]]:
        if self._is_batched:
            actions, returned = players.act_with_memory(bot, seen, memories)
            return actions, players.checked_rows(bot, returned, memories)
        actions = []
        for index, one in enumerate(_each(seen)):
            action, memories[index] = players.act_once(bot, one, memories[index])
            actions.append(action)
        return actions, memories

    def _show(self, bot: Player, seen: Observation, actions: Ints, memories: NDArray[Any]) -> NDArray[Any]:
        if self._is_batched:
            return players.checked_rows(bot, players.watch_with_memory(bot, seen, actions, memories), memories)
        for index, one in enumerate(_each(seen)):
            memories[index] = players.watch_once(bot, one, int(actions[index]), memories[index])
        return memories


class IllegalMove(ValueError):
    """A bot played a move that its mask did not allow."""

    def __init__(self, bot: Player, action: int, legal: list[int]) -> None:
        super().__init__(f"the opponent {bot!r} played the illegal action {action}; the legal moves are {legal}")
        self.action = action


def act_on_batch(bot: Player, seen: Observation) -> object:
    """The moves of a bot without memory. Unless it sets `batched`, it is asked a row at a time."""
    if players.is_batched(bot):
        return bot.act(seen)
    return [action_number(bot.act(one)) for one in _each(seen)]


def _part(seen: Observation, own: Ints | slice) -> Observation:
    return {key: values[own] for key, values in seen.items()}


def _each(seen: Observation) -> Iterator[Observation]:
    for values, mask in zip(seen["observation"], seen["action_mask"], strict=True):
        yield {"observation": values, "action_mask": mask}
