"""A bot in a game: the one place where its memory is kept. `Seat` is for one game, and `BotSeats` for a batch."""

from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from ..core.actions import action_array, illegal_rows
from ..core.game import Game, action_number
from ..core.states import Observation
from ..engine.arrays import Ints
from .base import Bot, Memory, Seen


class Seat:
    """A bot in one seat of one game."""

    def __init__(self, bot: Bot, number: int) -> None:
        self.bot = bot
        self.number = number
        self.memory: Any = bot.initial_memory() if bot.has_memory else None

    def act(self, game: Game) -> int:
        """The bot's move. Whether it is legal is for the game to say."""
        if not self.bot.has_memory:
            return action_number(self.bot.act(self._seen(game)))
        actions, memories = self.bot.act(_batch_of_one(self._seen(game)), self.memory[None])
        self.memory = memories[0, ...]
        return action_number(np.asarray(actions))

    def watch(self, game: Game, action: int) -> None:
        """Call this before each move. The bot is shown those of the other seats that are not secret."""
        if self.bot.watches and game.player != self.number and action not in game.rules.secret_actions:
            memories = self.bot.watch(_batch_of_one(self._seen(game)), np.array([action]), self.memory[None])
            self.memory = memories[0, ...]

    def _seen(self, game: Game) -> dict[str, Any]:
        seen = game.observe(self.number)
        return seen | {"view": game.view(self.number)} if self.bot.observes == "view" else seen


class Seats(Protocol):
    """What the batch driver needs of a bot. `BotSeats` says what each member does."""

    has_memory: bool
    watches: bool
    observes: str

    def sit_down(self, rows: Ints, seats: Ints) -> None: ...
    def act(self, seen: Observation, rows: Ints, seats: Ints) -> Ints: ...
    def watch(self, seen: Observation, actions: Ints, rows: Ints, seats: Ints) -> None: ...


class BotSeats:
    """A bot at many games. In each method, `rows` and `seats` pair up to say where the observations are from."""

    def __init__(self, bot: Bot, games: int) -> None:
        self.bot = bot
        self.has_memory = bot.has_memory
        self.watches = bot.watches
        self.observes = bot.observes
        self._shape = games, bot.rules.seats
        self._memories: Memory = np.empty(0)

    def bots_for(self, rows: Ints) -> Iterator[tuple[Bot, Ints | slice]]:
        """Who plays these games: each bot, with its places in `rows`."""
        yield self.bot, slice(None)

    def sit_down(self, rows: Ints, seats: Ints) -> None:
        """Begin a new game in each of these places."""
        if not self.has_memory:
            return
        for bot, own in self.bots_for(rows):
            for row, seat in zip(rows[own].tolist(), seats[own].tolist(), strict=True):
                memory = bot.initial_memory()
                if not len(self._memories):
                    self._memories = np.empty(self._shape + memory.shape, memory.dtype)
                self._memories[row, seat, ...] = memory

    def act(self, seen: Observation, rows: Ints, seats: Ints) -> Ints:
        """The bot's moves. An illegal one raises, and leaves the memories as they were."""
        masks = seen["action_mask"].copy()  # The bot may write to its own.
        actions = np.empty(len(rows), np.int64)
        memories = self._memories[rows, seats] if self.has_memory else self._memories
        for bot, own in self.bots_for(rows):
            if self.has_memory:
                moves, memories[own] = bot.act(rows_of(seen, own), memories[own])
            else:
                moves = bot.act(rows_of(seen, own))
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
            memories[own] = bot.watch(rows_of(seen, own), actions[own], memories[own])
        self._memories[rows, seats] = memories


class IllegalMove(ValueError):
    """A bot played a move that its mask did not allow."""

    def __init__(self, bot: Bot, action: int, legal: list[int]) -> None:
        super().__init__(f"the opponent {bot!r} played the illegal action {action}; the legal moves are {legal}")
        self.action = action


def rows_of(seen: Seen, rows: Ints | slice | int) -> Observation:
    return {key: values[rows] for key, values in seen.items()}


def boxed(value: object) -> Memory:
    """Any object as an array with no axes, which can be stacked and indexed as other memories are."""
    box = np.empty((), object)
    box[()] = value
    return box


def _batch_of_one(seen: Seen) -> Observation:
    return {key: np.asarray(values)[None] for key, values in seen.items()}
