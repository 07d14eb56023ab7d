"""A policy, which knows no rules, and a bot, which is a policy bound to some. `binding.bind` makes one of the other."""

import copy
import functools
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, Concatenate, NamedTuple, ParamSpec, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..core import seeds
from ..core.completion import read_loose_view
from ..core.contract import Ruleset
from ..core.seeds import Stream
from ..core.states import Observation, as_array
from ..engine.arrays import Floats, Ints, Masks
from ..io.forks import fork_safe
from .skill import checked_skill

NO_LEGAL_ACTION = "no action is legal: the game is over, or it is another seat's turn"

# An observation with its mask, a batch of them, or a view.
Seen = Mapping[str, Any]
# What a bot remembers of one seat's game, or with a batch axis, of many.
Memory = NDArray[Any]

_MAPPINGS = dict, Mapping  # Checking for a dict first is much faster.
B = TypeVar("B", bound="Bot")
P = ParamSpec("P")
R = TypeVar("R")


class Settings(NamedTuple):
    """How a policy is to play, as `load_policy` describes. `None` leaves a setting to the policy."""

    seed: int | None = None
    skill: float | None = None
    simulations: int | None = None
    deterministic: bool | None = None


class Policy(ABC):
    """A way to play, such as a network's weights, apart from any cards and options."""

    name: str
    searches = False

    @abstractmethod
    def bind(self, rules: Ruleset, settings: Settings) -> "Bot":
        """A new bot for these rules, or a `ValueError` if there can be none."""


def takes_views(method: Callable[Concatenate[B, Seen, P], R]) -> Callable[Concatenate[B, Seen, P], R]:
    """Let a method take a view. It is answered by a bot for the cards and options that the view states."""

    @functools.wraps(method)
    def wrapper(self: B, observation: Seen, *arguments: P.args, **keywords: P.kwargs) -> R:
        if not (isinstance(observation, _MAPPINGS) and "observation" in observation and "action_mask" in observation):
            self, observation = self.read_view(observation)
        return method(self, observation, *arguments, **keywords)

    return wrapper  # type: ignore[return-value]


class Bot(ABC):
    """A policy that is bound to one game's cards and options. It takes one observation, a batch, or a view.

    Attributes:
        name: A shipped bot's permanent name, or a file's path.
        rules: The game, cards and options that it is bound to.
        has_value: Whether it has `value` and `move_values`.
        has_skill: Whether it takes a `skill`.
        has_memory: Whether it has `initial_memory`, and `act` takes a memory.
        watches: Whether it has `watch`.
        searches: Whether it searches before it moves.
    """

    has_value = False
    has_skill = False
    has_memory = False
    watches = False
    searches = False
    batched = True
    observes = "arrays"
    concurrency = 1  # how many of its calls may be in flight
    network: Any = None  # the `NetworkBot` that it is, or that it searches with
    simulations: int | None = None  # the budget of its search
    misfits: tuple[str, ...] = ()  # a warning for each way in which it was trained for other rules
    reads_cards = True  # If not, one bot serves every card set of its layout.
    reads_observations = True  # If not, `choose` may be given compact ones as they came.

    if TYPE_CHECKING:  # Only some bots have these, since `hasattr` is how a user's code tells.

        def initial_memory(self) -> Memory: ...
        def watch(self, observation: Seen, action: Any, memory: Memory) -> Memory: ...

    def __init__(self, policy: Policy, rules: Ruleset, settings: Settings) -> None:
        self.policy = policy
        self.name = policy.name
        self.rules = rules
        self.settings = settings
        self.generator = self.new_generator(settings.seed)

    @property
    def skill(self) -> float:
        return 1.0 if self.settings.skill is None else self.settings.skill

    @property
    def random_moves(self) -> int:
        """How many moves it has left to chance because it could not choose, as a `TextBot` does after bad replies."""
        return 0

    def fingerprint_parts(self) -> object:
        """What its play depends on, besides the rules and the seed; see `io.code_fingerprint`."""
        return self.network.model if self.network else self.name, self.settings._replace(seed=None)

    def new_generator(self, seed: int | None) -> Any:
        return seeds.generator(seed, Stream.BOTS)

    def reset(self, seed: int | None = None) -> None:
        """Start the bot's random choices again from a seed."""
        self.generator = self.new_generator(seed)
        self.settings = self.settings._replace(seed=seed)

    def with_skill(self, skill: float) -> Self:
        """A copy that plays at this skill, from 0 to 1. It shares this bot's random choices. Only networks have one."""
        if not self.has_skill:
            raise ValueError(f"skill: {self.name} is not a network, so it has no skill to set")
        other = copy.copy(self)
        other.settings = self.settings._replace(skill=checked_skill(skill))
        return other

    @takes_views
    def act(self, observation: Seen, memory: Memory | None = None) -> Any:
        """Choose a move.

        Args:
            observation: A dict with `"observation"` and `"action_mask"`, each with or without a batch axis; or a view.
                The observation may be compact.
            memory: For a bot that has one. Without it, the bot plays as on its first move.

        Returns:
            An int. For a batch, an array (N,), in which a row with no legal action gets 0. If a memory was given, a
            pair of that and the next memory.
        """
        observations, masks, is_single = self.unpack(observation)
        if is_single and not masks.tobytes().strip(b"\0"):  # NumPy takes several times as long to say so.
            raise ValueError(NO_LEGAL_ACTION)
        if memory is None:
            actions = self.choose(observations, masks)
            return int(actions[0]) if is_single else actions
        actions, memories = self.choose_with_memory(observations, masks, self.memory_rows(memory, masks, is_single))
        return (int(actions[0]), memories[0]) if is_single else (actions, memories)

    @abstractmethod
    def choose(self, observations: Floats, masks: Masks) -> Ints:
        """A move for each row of two arrays that are already checked."""

    def choose_with_memory(self, observations: Floats, masks: Masks, memories: Floats) -> tuple[Ints, Floats]:
        """The same, with the next memories. It may write to those that it is given."""
        raise NotImplementedError

    def unpack(self, observation: Seen) -> tuple[Floats, Masks, bool]:
        """The two arrays with a batch axis, and whether they came without one."""
        values = observation["observation"]
        if self.rules.layout.is_compact(values) and values.ndim <= 2:
            observations = self.rules.layout.expand(values) if self.reads_observations else values
        else:
            observations = as_array(values, "the observation", self.rules.layout.size, np.float32)
        masks = as_array(observation["action_mask"], "the action mask", self.rules.num_actions, np.int8)
        if observations.ndim == masks.ndim == 1:
            return observations[None], masks[None], True
        if observations.shape[:-1] != masks.shape[:-1]:
            raise ValueError(f"the observation {observations.shape} and mask {masks.shape} are of different batches")
        return observations, masks, False

    def memory_rows(self, memory: object, masks: Masks, is_single: bool) -> Floats:
        """A copy of a memory, or of one for each mask, with a batch axis."""
        if not self.has_memory:
            raise ValueError(f"{self.name} has no memory, so it takes none")
        shape = len(masks), *self.initial_memory().shape
        expected = shape[1:] if is_single else shape
        rows = np.asarray(memory)
        if rows.shape != expected or rows.dtype.kind not in "iuf":
            raise ValueError(f"the memory of {self.name} must be numbers with the shape {expected}, not {rows.shape}")
        return np.array(rows, np.float32).reshape(shape)

    def read_view(self, view: object) -> tuple[Self, Observation]:
        """The bot for a view's cards and options, and the view as arrays. What the view leaves out is this bot's."""
        if not isinstance(view, Mapping) or "seat" not in view:
            raise ValueError("a bot needs a dict with the keys 'observation' and 'action_mask', or a view")
        reading = read_loose_view(type(self.rules), view, self._left_out_of(view))
        for assumption in reading.assumed:
            warnings.warn(f"view: {assumption}", stacklevel=3)
        if reading.game.rules.difference(self.rules) is None:
            return self, reading.observe()
        other: Any = self.policy.bind(reading.game.rules, self.settings)
        other.generator = self.generator
        for misfit in other.misfits:
            warnings.warn(misfit, stacklevel=3)
        return other, reading.observe()

    def _left_out_of(self, view: Seen) -> dict[str, Any]:
        stated = view.get("options")
        settled = {"num_players", "first_player", *(stated if isinstance(stated, Mapping) else ())}
        options = {key: value for key, value in vars(self.rules.options).items() if key not in settled}
        return options if view.get("cards") is not None else options | {"cards": self.rules.cards}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(self.generator, np.random.Generator):
            fork_safe(self.generator)

    def __repr__(self) -> str:
        return f"<{self.name} for {self.rules.seats}-player {self.rules.title}>"
