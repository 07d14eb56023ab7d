"""A user's object as a bot. It is asked in the form that it declares, and the rest of the package sees only a `Bot`."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Protocol, TypeVar

import numpy as np

from ..core.contract import Ruleset
from ..core.game import action_number
from ..core.observations import observers
from ..core.simulator import worlds
from ..engine.arrays import Floats, Ints, Masks
from ..io.checks import whole_number
from .base import Bot, Memory, Policy, Seen, Settings
from .seats import boxed, rows_of

MAX_CONCURRENCY = 1024
T = TypeVar("T")
R = TypeVar("R")


class Player(Protocol):
    """A user's bot. Only `act` is required, and `docs/bots.md` describes the rest.

    act(observation) -> action, or with memory: act(observation, memory) -> (action, memory)
    initial_memory() -> memory
    watch(observation, action, memory) -> memory
    reset(seed)
    for_cards(cards) -> a bot
    batched = True
    observes = "view"
    concurrency = 8
    """

    @property
    def act(self) -> Callable[..., Any]: ...


class UserPolicy(Policy):
    def __init__(self, player: Any) -> None:
        if hasattr(player, "predict") and not hasattr(player, "act"):
            kind = type(player).__name__
            raise ValueError(f"a {kind} is a model, not a bot; write it to a policy file with export_policy")
        if not _can_act(player):
            raise ValueError(f"a bot is a name, a path or an object with act(observation), not {player!r}")
        self.player = player
        name = getattr(player, "name", None)
        self.name = name if isinstance(name, str) else f"{type(player).__module__}:{type(player).__qualname__}"

    def bind(self, rules: Ruleset, settings: Settings) -> Bot:
        if not hasattr(self.player, "for_cards"):
            return UserBot(self, rules, settings, self.player)
        player = self.player.for_cards(rules.cards.model_dump())
        if not _can_act(player):
            raise ValueError(f"the for_cards(cards) of {self.player!r} must return a bot, not {player!r}")
        if isinstance(player, Bot):
            bot = player.policy.bind(rules, player.settings)
            bot.policy = self
        else:
            bot = UserBot(self, rules, settings, player)
        bot.reads_cards = True
        return bot


class UserBot(Bot):
    """With a memory it takes a batch, as `seats.py` gives it. Any Python object can be a memory, so it is boxed."""

    reads_cards = False

    def __init__(self, policy: Policy, rules: Ruleset, settings: Settings, player: Any) -> None:
        super().__init__(policy, rules, settings)
        self.player = player
        self.batched = bool(getattr(player, "batched", False))
        self.has_memory = hasattr(player, "initial_memory")
        self.watches = self.has_memory and hasattr(player, "watch")
        self.observes = getattr(player, "observes", "arrays")
        self.concurrency = whole_number(getattr(player, "concurrency", 1), "concurrency", 1, MAX_CONCURRENCY)
        if self.observes not in ("arrays", "view"):
            raise ValueError(f"the observes of {player!r} must be 'arrays' or 'view', not {self.observes!r}")
        if hasattr(player, "watch") and not self.has_memory:
            self.misfits = (f"{player!r} has no initial_memory, so its watch is never called",)

    @property
    def random_moves(self) -> int:
        count = getattr(self.player, "random_moves", 0)
        return count if isinstance(count, int) else 0

    def fingerprint_parts(self) -> object:
        return self.player

    def reset(self, seed: int | None = None) -> None:
        if hasattr(self.player, "reset"):
            self.player.reset(seed)

    def initial_memory(self) -> Memory:
        memory = self.player.initial_memory()
        return np.array(memory) if self.batched else boxed(memory)

    def act(self, observation: Seen, memory: Memory | None = None) -> Any:
        if memory is not None:
            return self._act_with_memory(observation, memory)
        if self.has_memory or "action_mask" not in observation:
            return super().act(observation)
        if self.batched or np.ndim(observation["action_mask"]) == 1:
            return self.player.act(self._given(observation))
        return [action_number(action) for action in in_flight(self, self.player.act, self._each(observation))]

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        seen = {"observation": observations, "action_mask": masks}
        if not self.has_memory:
            return np.asarray(self.act(seen))
        return np.asarray(self._act_with_memory(seen, np.stack([self.initial_memory() for _ in masks]))[0])

    def watch(self, observation: Seen, action: Ints, memory: Memory) -> Memory:
        if self.batched:
            return self._checked(self._watch(self._given(observation), action, memory.copy()), memory)
        moves = zip(self._each(observation), action.tolist(), memory, strict=True)
        return np.stack([boxed(self._watch(*move)) for move in moves])

    def _act_with_memory(self, seen: Seen, memories: Memory) -> tuple[Any, Memory]:
        if self.batched:
            actions, returned = self._ask((self._given(seen), memories.copy()))
            return actions, self._checked(returned, memories)
        replies = list(in_flight(self, self._ask, zip(self._each(seen), memories, strict=True)))
        return [action_number(action) for action, _ in replies], np.stack([boxed(memory) for _, memory in replies])

    def _ask(self, question: tuple[Any, Any]) -> tuple[Any, Any]:
        reply = self.player.act(*question)
        if not isinstance(reply, tuple) or len(reply) != 2:
            raise ValueError(
                f"{self!r} has initial_memory, so its act(observation, memory) must return (action, memory)"
            )
        return reply

    def _watch(self, given: Any, action: object, memory: Any) -> Any:
        changed = self.player.watch(given, action, memory)
        if changed is None and memory is not None:
            raise ValueError(f"the watch(observation, action, memory) of {self!r} must return the memory, not None")
        return changed

    def _checked(self, returned: object, given: Memory) -> Memory:
        """A batched bot's memories, if they still fit the array that holds them."""
        rows = np.asarray(returned)
        if rows.shape != given.shape or not np.can_cast(rows.dtype, given.dtype, "same_kind"):
            raise ValueError(
                f"{self!r} is batched, so it must return memories like those that it is given: "
                f"{given.dtype} with the shape {given.shape}, not {rows.dtype} with {rows.shape}"
            )
        return rows.astype(given.dtype, copy=False)

    def _each(self, seen: Seen) -> Iterator[Any]:
        return (self._given(rows_of(seen, row)) for row in range(len(seen["action_mask"])))

    def _given(self, seen: Seen) -> Any:
        """What the player takes: the two arrays, a view, or a list of views."""
        if self.observes == "arrays":
            return {"observation": seen["observation"], "action_mask": seen["action_mask"]}
        if np.ndim(seen["action_mask"]) > 1:
            return list(self._each(seen))
        if "view" in seen:
            return seen["view"]
        observations = self.unpack(seen)[0]  # There is no real game, as in a search's worlds.
        return worlds(self.rules, observations, 1, 0).game(0).view(int(observers(self.rules, observations)[0]))

    def __repr__(self) -> str:
        return repr(self.player)


def in_flight(bot: Bot, call: Callable[[T], R], questions: Iterable[T]) -> Iterator[R]:
    """The answers in order, with as many calls at once as the bot allows."""
    if bot.concurrency == 1:
        yield from map(call, questions)
        return
    with ThreadPoolExecutor(bot.concurrency) as threads:
        yield from threads.map(call, questions)


def _can_act(player: object) -> bool:
    return not isinstance(player, type) and callable(getattr(player, "act", None))
