"""Several policies with weights, of which each seat draws one at each deal."""

import math
import numbers
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..core import seeds
from ..core.actions import action_array
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..engine.arrays import Floats, Ints, Masks
from .base import Bot, Memory, Policy, Seen, Settings
from .seats import boxed, rows_of


class Mixture(Policy):
    def __init__(self, parts: Sequence[tuple[Policy, Settings, Any]]) -> None:
        """Each part is a policy, its settings and its weight. Only the weights' ratios matter."""
        for policy, _, weight in parts:
            if isinstance(weight, bool) or not isinstance(weight, numbers.Real) or not 0 <= float(weight) < math.inf:
                raise ValueError(f"the weight of {policy.name} in a mixture must be 0 or more, not {weight!r}")
        weights = np.array([float(weight) for _, _, weight in parts])
        if not weights.any():
            raise ValueError("a mixture needs a bot with a weight above 0")
        weights /= weights.max()
        self.shares = weights / weights.sum()
        self._parts = [(policy, settings) for policy, settings, _ in parts]
        self.name = " + ".join(f"{share:.1%} {part[0].name}" for share, part in zip(self.shares, parts, strict=True))

    def bind(self, rules: Ruleset, settings: Settings) -> Bot:
        return MixtureBot(self, rules, settings, [policy.bind(rules, own) for policy, own in self._parts])


class _Drawn(NamedTuple):
    """What a seat remembers: which bot it drew, and that bot's memory."""

    number: int
    memory: Any


class MixtureBot(Bot):
    has_memory = True

    def __init__(self, policy: Mixture, rules: Ruleset, settings: Settings, bots: list[Bot]) -> None:
        super().__init__(policy, rules, settings)
        self.bots = bots
        self.shares = policy.shares
        self.watches = any(bot.watches for bot in bots)
        self.searches = any(bot.searches for bot in bots)
        self.batched = all(bot.batched for bot in bots)
        self.concurrency = min(bot.concurrency for bot in bots)
        self.reads_cards = any(bot.reads_cards for bot in bots)
        self.observes = "view" if any(bot.observes == "view" for bot in bots) else "arrays"
        self.misfits = tuple(misfit for bot in bots for misfit in bot.misfits)
        self._thresholds = self.shares.cumsum()[:-1]
        if settings.seed is not None:
            self.reset(settings.seed)

    @property
    def random_moves(self) -> int:
        return sum(bot.random_moves for bot in self.bots)

    def fingerprint_parts(self) -> object:
        return self.shares, self.bots

    def reset(self, seed: int | None = None) -> None:
        super().reset(seed)
        for number, bot in enumerate(self.bots):
            bot.reset(seeds.child_seed(seed, Stream.BOTS, number))

    def initial_memory(self) -> Memory:
        number = int(self._thresholds.searchsorted(self.generator.random(), side="right"))
        bot = self.bots[number]
        return boxed(_Drawn(number, bot.initial_memory() if bot.has_memory else None))

    def act(self, observation: Seen, memory: Memory | None = None) -> Any:
        """With a memory it takes a batch, as `seats.py` gives it."""
        if memory is None:
            return super().act(observation)
        actions = np.empty(len(memory), np.int64)
        memory = memory.copy()
        for bot, rows in self._groups(memory):
            seen = rows_of(observation, rows)
            if bot.has_memory:
                moves, inner = bot.act(seen, _inner(memory, rows))
                _put_inner(memory, rows, inner)
            else:
                moves = bot.act(seen)
            actions[rows] = action_array(moves, len(rows))
        return actions, memory

    def watch(self, observation: Seen, action: Ints, memory: Memory) -> Memory:
        memory = memory.copy()
        for bot, rows in self._groups(memory):
            if bot.watches:
                _put_inner(memory, rows, bot.watch(rows_of(observation, rows), action[rows], _inner(memory, rows)))
        return memory

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        memories = np.stack([self.initial_memory() for _ in masks])
        actions: Ints = self.act({"observation": observations, "action_mask": masks}, memories)[0]
        return actions

    def _groups(self, memories: Memory) -> Iterator[tuple[Bot, Ints]]:
        drawn = np.array([memory.number for memory in memories])
        for number in np.unique(drawn).tolist():
            yield self.bots[number], np.flatnonzero(drawn == number)


def _inner(memories: Memory, rows: Ints) -> Memory:
    return np.stack([memory.memory for memory in memories[rows]])


def _put_inner(memories: Memory, rows: Ints, inner: Memory) -> None:
    for place, row in enumerate(rows.tolist()):
        memories[row] = _Drawn(memories[row].number, inner[place, ...].copy())
