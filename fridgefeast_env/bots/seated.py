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

    def sit_down(self, rows: Ints, seats: Ints) -> None:
        """Begin a new game in each of these places."""
        if not self.has_memory:
            return
        for place in zip(rows.tolist(), seats.tolist(), strict=True):
            memory = players.initial_memory(self.bot)
            if not len(self._memories):
                row = np.asarray(memory) if self._is_batched else np.empty((), object)
                self._memories = np.empty(self._shape + row.shape, row.dtype)
            self._memories[place] = memory

    def act(self, seen: Observation, rows: Ints, seats: Ints) -> Ints:
        """The bot's moves. An illegal one raises, and leaves the memories as they were."""
        masks = seen["action_mask"].copy()  # The bot may write to its own.
        if self.has_memory:
            moves, memories = self._ask(seen, self._memories[rows, seats])
        else:
            moves = act_on_batch(self.bot, seen)
        actions = action_array(moves, len(rows))
        for row in illegal_rows(actions, masks)[:1]:
            raise IllegalMove(self.bot, int(actions[row]), np.flatnonzero(masks[row]).tolist())
        if self.has_memory:
            self._memories[rows, seats] = memories
        return actions

    def watch(self, seen: Observation, actions: Ints, rows: Ints, seats: Ints) -> None:
        """Show the bot other seats' moves."""
        memories = self._memories[rows, seats]
        if self._is_batched:
            returned = players.watch_with_memory(self.bot, seen, actions, memories)
            memories = players.checked_rows(self.bot, returned, memories)
        else:
            for index, one in enumerate(_each(seen)):
                memories[index] = players.watch_once(self.bot, one, int(actions[index]), memories[index])
        self._memories[rows, seats] = memories

    def _ask(self, seen: Observation, memories: NDArray[Any]) -> tuple[object, NDArray[Any]]:
        if self._is_batched:
            actions, returned = players.act_with_memory(self.bot, seen, memories)
            return actions, players.checked_rows(self.bot, returned, memories)
        actions = []
        for index, one in enumerate(_each(seen)):
            action, memories[index] = players.act_once(self.bot, one, memories[index])
            actions.append(action)
        return actions, memories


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


def _each(seen: Observation) -> Iterator[Observation]:
    for values, mask in zip(seen["observation"], seen["action_mask"], strict=True):
        yield {"observation": values, "action_mask": mask}
