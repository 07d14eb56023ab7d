"""The native Gymnasium vector environment: compiled rules, and opponents that move in batches."""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from ..bots.batch_driver import LEARNER
from ..bots.opponents import Opponents, bind_opponents
from ..core import registry, states
from ..core.card_sets import read_sets
from ..core.contract import Json
from ..core.game import Game
from ..core.hook import Hook
from ..engine.arrays import Flags, Floats, Ints
from ..engine.record import FORFEIT
from ..io.checks import whole_number
from . import memory, rendering, starts
from .opponent_batch import OpponentBatch
from .referee import Referee
from .rewards import LosingStreaks, checked_scale
from .seating import Seating
from .single import Info
from .spaces import observation_box
from .starts import ResetOptions, Start
from .sub_envs import SubEnv, refuse_stock_options

Seeds = int | Sequence[int | None] | None

SYNC_ONLY = ("max_episode_steps", "disable_env_checker", "copy", "observation_mode")
BOUNDS_IN_OBSERVATIONS = 5  # Gymnasium's peak, while it builds a Box with bounds for every env


class NativeVectorEnv(VectorEnv):
    """Many single envs in one, which behaves as `SyncVectorEnv` does. `docs/envs.md` lists the few differences.

    Args:
        num_envs: From 1 to a million.
        autoreset_mode: `"NextStep"`, `"SameStep"` or `"Disabled"`.

    The other arguments are those of the single env, and `info` has the single env's keys, as arrays. It has
    `score`, `rank` and `forfeit` only for the games that have just ended.
    """

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.NEXT_STEP,
        "render_modes": rendering.RENDER_MODES,
        "render_fps": rendering.RENDER_FPS,
    }

    hook: Hook | None = None

    def __init__(
        self,
        num_envs: int = 1,
        game: str = registry.DEFAULT_GAME,
        *,
        opponents: Opponents = "greedy",
        seat: int | None = None,
        reward: str = "win",
        reward_scale: float | str = 1.0,
        illegal_action: str = "forfeit",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        compact: bool = False,
        **options: object,
    ) -> None:
        refuse_stock_options(options, SYNC_ONLY, "use vectorization_mode='sync'")
        self._sets = sets = read_sets(registry.ruleset_type(game), options)
        self.rules = rules = sets.rules
        seating = Seating(rules, bind_opponents(opponents, sets), seat)
        self._batch = OpponentBatch(sets, num_envs, seating, reward, compact=compact)
        self.num_envs = len(self._batch.rows)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {
            "autoreset_mode": self.autoreset_mode,
            "render_modes": rendering.render_modes(rules),
        }
        self.render_mode = rendering.render_mode_of(rules, render_mode)
        if self.render_mode in ("ansi", "human"):
            self._batch.keep_events()
        self.single_observation_space = observation_box(rules, compact)
        self.single_action_space = gymnasium.spaces.Discrete(rules.num_actions)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._reward_scale = checked_scale(reward_scale, reward, rules)
        self._referee = Referee(illegal_action)
        self._streaks = LosingStreaks(reward, self.num_envs)
        self._seats = np.zeros(self.num_envs, np.int64)
        self._masks = np.zeros((self.num_envs, rules.num_actions), np.int8)
        # False before the first reset, and wherever an error has left a game at an opponent's turn.
        self._is_ready = np.zeros(self.num_envs, np.bool_)
        self._is_seeded = False
        self._env_seeds: dict[int, int] = {}  # for the `np_random` of `envs`, until those are made

    @functools.cached_property
    def observation_space(self) -> gymnasium.Space:  # type: ignore[override]
        """Made when first asked for, since its bounds take more memory than the games do."""
        size = BOUNDS_IN_OBSERVATIONS * memory.observation_bytes(self.rules, self._batch.compact) * self.num_envs
        memory.require(size, f"the observation_space of {self.num_envs:,} envs")
        return batch_space(self.single_observation_space, self.num_envs)

    @functools.cached_property
    def envs(self) -> list[SubEnv]:
        """Each game as a single env, which can be read and rendered but not stepped."""
        envs = [SubEnv(self, row) for row in range(self.num_envs)]
        for row, seed in self._env_seeds.items():
            envs[row].seed_np_random(seed)
        return envs

    @property
    def card_set(self) -> Ints:
        """The number of each env's card set, (envs,)."""
        self._check_ready()
        return self._batch.in_play.numbers.copy()

    def cards_of(self, card_set: int) -> Json:
        """The cards of the set with this number, as a mapping that `cards=` takes."""
        return self._sets.cards_of(card_set)

    def reset(self, *, seed: Seeds = None, options: ResetOptions | None = None) -> tuple[Floats, Info]:
        """Begin new games.

        Args:
            seed: One seed for all the envs, or a list with a seed or None for each.
            options: `position`, `first_player`, `seat` and `card_set`, each as one value or as a list with one for
                each env. `reset_mask` has a boolean for each env, and resets only those that are true.

        Returns:
            The observations, (envs, size), and `info`.
        """
        given = dict(starts.known_options(options, (*starts.LEARNER_OPTIONS, "reset_mask")))
        is_reset = self._checked_mask(given.pop("reset_mask", None))
        if not (self._is_ready | is_reset).all():
            raise gymnasium.error.ResetNeeded("reset_mask leaves out an env that has no game; call reset() first")
        rows = np.flatnonzero(is_reset)
        by_row = starts.read_starts(self._sets, given, self.num_envs, rows)
        self._seed(seed, rows)
        self._is_ready[rows] = False
        self._deal(rows, by_row)
        if self.hook and given.get("position") is not None:
            self.hook.on_secrets("position")
        return self._observe(is_reset)

    def step(self, actions: ArrayLike) -> tuple[Floats, Floats, Flags, Flags, Info]:
        """Play the learner's move and the opponents' replies in each env.

        Args:
            actions: Whole numbers, (envs,). Under `"NextStep"`, an env whose game has ended ignores its action.

        Returns:
            Observations, rewards, terminations, truncations (never true) and `info`.
        """
        self._check_ready()
        batch = self._batch
        was_over = batch.is_over()
        if self.autoreset_mode == AutoresetMode.DISABLED and was_over.any():
            raise gymnasium.error.ResetNeeded(
                f"the game in env {was_over.argmax()} is over, and autoreset is disabled; call reset with a reset_mask"
            )
        checked = self._referee.check(actions, self._masks, ignored=was_over)
        playing = np.flatnonzero(~was_over)
        self._is_ready[:] = False
        rewards = batch.step(playing, checked[playing])[batch.rows, self._seats] * self._reward_scale
        self._show(playing)
        terminated = batch.is_over() & ~was_over
        endings = self._results(terminated) if terminated.any() else {}
        forfeits = int(endings["forfeit"].sum()) if endings else 0
        if self.autoreset_mode == AutoresetMode.SAME_STEP and endings:
            endings = self._final_info(terminated, endings)
            self._deal(np.flatnonzero(terminated))
        else:
            self._deal(np.flatnonzero(was_over))
        observations, info = self._observe(np.ones(self.num_envs, np.bool_))
        if self.hook:
            self.hook.on_steps(len(playing), forfeits)
        return observations, rewards, terminated, np.zeros(self.num_envs, np.bool_), info | endings

    def set_opponents(self, opponents: Opponents) -> None:
        """Play against other bots from each env's next deal. The games in progress keep those that they have.

        Args:
            opponents: As when the env is made.
        """
        if self.hook:
            self.hook.on_new_opponents()
        self._batch.set_opponents(bind_opponents(opponents, self._sets, self._batch.seating.bots))

    def action_masks(self, row: int | None = None) -> Flags:
        """Which actions are legal: (envs, actions), or (actions,) for one env."""
        self._check_ready()
        return (self._masks if row is None else self._masks[row]).astype(np.bool_)

    def seat_in(self, row: int) -> int:
        """The learner's seat in one env."""
        self._check_ready()
        return int(self._seats[row])

    def game_in(self, row: int) -> Game:
        """A copy of one env's game, with its secrets."""
        self._check_ready()
        if self.hook:
            self.hook.on_secrets("game")
        return self._batch.game(row)

    def render(self) -> tuple[rendering.Frame, ...]:  # type: ignore[override]
        """What the learner can see in each env."""
        return self.call("render")

    def call(self, name: str, *arguments: Any, **keywords: Any) -> tuple[Any, ...]:
        """Call a method of the single env, or read an attribute, in each env."""
        if name == "set_opponents":
            self.set_opponents(*arguments, **keywords)
            return (None,) * self.num_envs
        members = [getattr(env, name) for env in self.envs]
        return tuple(member(*arguments, **keywords) if callable(member) else member for member in members)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """Read an attribute of each env, such as `seat` or `game`."""
        return self.call(name)

    def set_attr(self, name: str, values: object) -> None:
        """Keep an attribute of your own in each env: one value for all, or a list or tuple with one for each."""
        self.check_settable(name)
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        for env, value in zip(self.envs, starts.for_each_env(values, name, self.num_envs), strict=True):
            setattr(env, name, value)

    def check_settable(self, name: str) -> None:
        self.envs[0].check_settable(name, self.rules.keywords())

    def close_extras(self, **keywords: object) -> None:
        """There is nothing to release."""

    def _check_ready(self) -> None:
        if not self._is_ready.all():
            raise gymnasium.error.ResetNeeded("call reset() first")

    def _checked_mask(self, reset_mask: ArrayLike | None) -> Flags:
        if reset_mask is None:
            return np.ones(self.num_envs, np.bool_)
        mask = np.array(reset_mask)
        if mask.dtype != np.bool_ or mask.shape != (self.num_envs,):
            raise ValueError(
                f"reset_mask must be {self.num_envs} booleans, not {mask.dtype} with the shape {mask.shape}"
            )
        if not mask.any():
            raise ValueError("reset_mask must be true for at least one env")
        return mask

    def _seed(self, seed: Seeds, rows: Ints) -> None:
        """One seed for all the envs spawns their streams. Otherwise each env deals as a single env with its seed."""
        if seed is None:
            env_seeds = {}
        elif not isinstance(seed, Sequence) and np.ndim(seed) == 0:
            seed = whole_number(seed, "seed", 0)
            env_seeds = {row: seed + row for row in rows.tolist()}
        else:
            each = starts.for_each_env(seed, "seed", self.num_envs)
            env_seeds = {row: whole_number(each[row], "seed", 0) for row in rows.tolist() if each[row] is not None}
        if isinstance(seed, int) and len(rows) == self.num_envs:
            self._batch.seed(seed)
        else:
            if not self._is_seeded:
                self._batch.seed(None)
            self._batch.seed_rows(env_seeds)
        self._is_seeded = True
        super().reset(seed=env_seeds.get(0))
        self._env_seeds |= env_seeds
        if "envs" in vars(self):
            for row, own_seed in env_seeds.items():
                self.envs[row].seed_np_random(own_seed)

    def _deal(self, rows: Ints, by_row: Mapping[int, Start] | None = None) -> None:
        if len(rows):
            self._batch.deal(rows, by_row)
            self._seats[rows] = (self._batch.players[rows] == LEARNER).argmax(axis=1)
            self._show(rows)

    def _show(self, rows: Ints) -> None:
        if self.render_mode == "human":
            for row in rows.tolist():
                rendering.render(self._batch.game(row), int(self._seats[row]), self.render_mode)

    def _observe(self, is_new: Flags) -> tuple[Floats, Info]:
        seen = self._batch.observe(seats=self._seats)
        self._masks = seen["action_mask"].copy()
        self._is_ready[:] = True
        if self.hook:
            rules = [self._batch.in_play.rules(row) for row in range(self.num_envs)]
            seen["observation"] = self.hook.shown(
                seen["observation"], self._seats, lambda seats: self._batch.observe(seats=seats), rules
            )
        return seen["observation"], _marked({"action_mask": seen["action_mask"], **self._seats_and_sets()}, is_new)

    def _seats_and_sets(self) -> Info:
        sets = {"card_set": self._batch.in_play.numbers.copy()} if self._sets.is_many else {}
        return {"seat": self._seats.copy(), **sets}

    def _results(self, terminated: Flags) -> Info:
        """The keys that `info` has at the end of a game."""
        rows = np.flatnonzero(terminated)
        finished = states.select(self._batch.states, rows)
        results = states.results(self.rules, finished)
        learners = np.arange(len(rows)), self._seats[rows]
        ranks = results.ranks[learners].astype(np.int64)
        is_forfeit = finished["ending"] == FORFEIT
        self._streaks.note(rows[~is_forfeit], ranks[~is_forfeit])
        values = {"score": results.scores[learners], "rank": ranks, "forfeit": is_forfeit}
        return _marked({key: _spread(value, terminated) for key, value in values.items()}, terminated)

    def _final_info(self, terminated: Flags, results: Info) -> Info:
        """What `info` says of the games that ended, when new ones are dealt in the same step."""
        rows = np.flatnonzero(terminated)
        last = self._batch.observe(rows, self._seats[rows])
        observations = np.full(self.num_envs, None, object)
        for row, observation in zip(rows.tolist(), last["observation"], strict=True):
            rules = [self._batch.in_play.rules(row)]
            observations[row] = (
                self.hook.shown(observation, self._seats[row], None, rules) if self.hook else observation
            )
        usual = {"action_mask": _spread(last["action_mask"], terminated)}
        usual |= {key: values * terminated for key, values in self._seats_and_sets().items()}
        return _marked({"final_obs": observations, "final_info": _marked(usual, terminated) | results}, terminated)


def _spread(values: NDArray[Any], has_value: Flags) -> NDArray[Any]:
    """Some envs' values, with zeros for the rest."""
    spread = np.zeros((len(has_value), *values.shape[1:]), values.dtype)
    spread[has_value] = values
    return spread


def _marked(info: Info, has_value: Flags) -> Info:
    """Gymnasium's form of `info`: beside each key, `_key` says which envs have it."""
    return info | {f"_{key}": has_value.copy() for key in info}
