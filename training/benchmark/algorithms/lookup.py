"""Finding an algorithm by its name, such as `ppo`, `ppo rate=0.001` or `my_module:learn`."""

import contextlib
import functools
import inspect
import math
from collections.abc import Callable
from typing import NamedTuple

import torch

from fridgefeast_env.bots.policy import names_code
from fridgefeast_env.core.contract import Json
from fridgefeast_env.io.checks import Names, unknown, whole_number, within
from fridgefeast_env.io.code_fingerprint import code_fingerprint
from fridgefeast_env.io.imports import import_object
from fridgefeast_env.io.key_values import key_values

from ...run import user_code
from ..envs.factory import EnvFactory
from ..envs.networks import GRAPH, MLP, NETWORKS, check_graph_fits
from ..tasks import SELF, Task
from . import lookahead, nfsp, one_seat, self_play

ARGUMENTS = "make_env", "steps", "seed"
MAX_COUNT = 1 << 20


class BuiltIn(NamedTuple):
    learn: Callable[..., object]  # takes `ARGUMENTS`, and then its bot and its settings
    settings: Json
    for_graph: Json  # those that are different with that network
    reward: str = one_seat.REWARD
    plays_every_seat: bool = False
    simulates: bool = False


BUILT_IN = {
    "ppo": BuiltIn(one_seat.ppo, one_seat.PPO, one_seat.PPO_ON_GRAPH),
    "dqn": BuiltIn(one_seat.dqn, one_seat.DQN, one_seat.DQN_ON_GRAPH),
    "rllib": BuiltIn(one_seat.rllib, one_seat.RLLIB, {}),
    "all-seat-ppo": BuiltIn(
        self_play.all_seat_ppo, self_play.ALL_SEAT_PPO, self_play.ALL_SEAT_PPO_ON_GRAPH, plays_every_seat=True
    ),
    "mmd": BuiltIn(self_play.mmd, self_play.MMD, self_play.MMD_ON_GRAPH, plays_every_seat=True),
    "nfsp": BuiltIn(nfsp.nfsp, nfsp.NFSP, nfsp.NFSP_ON_GRAPH, plays_every_seat=True),
    "lookahead": BuiltIn(
        lookahead.lookahead,
        lookahead.LOOKAHEAD,
        lookahead.LOOKAHEAD_ON_GRAPH,
        lookahead.REWARD,
        plays_every_seat=True,
        simulates=True,
    ),
}


class Algorithm(NamedTuple):
    """A built-in algorithm or `module:function`, and the settings that are changed."""

    name: str
    changes: Json
    code: str | None = None  # for a user's, its `fingerprint`, once that is known

    @classmethod
    def read(cls, text: str) -> "Algorithm":
        """Check a name and its KEY=VALUE words. This imports a user's function."""
        name, *words = text.split() or [""]
        if not names_code(name):
            name = Names(BUILT_IN, "algorithm").match(name)
        with within(name):
            if len({word.partition("=")[0] for word in words}) < len(words):
                raise ValueError("a setting is given twice")
            algorithm = cls(name, key_values(words, fold_keys=False))
            if name in BUILT_IN:
                return cls(name, _checked(algorithm.changes, BUILT_IN[name].settings))
        function = user_code.find(name, "algos")
        with within(name):
            user_code.check_arguments(function, ARGUMENTS, algorithm.changes)
        return algorithm

    @property
    def label(self) -> str:
        return " ".join([self.name, *(f"{key}={value}" for key, value in self.changes.items())])

    @property
    def network(self) -> str:
        """Of a built-in algorithm."""
        return str(self.changes.get("network", MLP))

    def check_task(self, task: Task) -> None:
        built_in = BUILT_IN.get(self.name)
        if built_in and self.network == GRAPH:
            check_graph_fits(task, task.rules())
        if built_in and built_in.plays_every_seat and task.opponents != SELF:
            raise ValueError(f"{self.name} plays every seat, so it needs a self-play task, unlike {task.id}")
        if built_in and built_in.simulates and not task.simulations_a_step:
            raise ValueError(f"{self.name} needs a task that allows a simulator, unlike {task.id}")

    def built_in_settings(self) -> Json | None:
        if self.name not in BUILT_IN:
            return None
        return self._own_settings() | self.changes | NETWORKS[self.network] | {"reward": BUILT_IN[self.name].reward}

    def _own_settings(self) -> Json:
        built_in = BUILT_IN[self.name]
        tuned = built_in.settings | (built_in.for_graph if self.network == GRAPH else {})
        return {key: self.changes.get(key, value) for key, value in tuned.items()}

    def _run_built_in(self, make_env: EnvFactory, steps: int, seed: int) -> object:
        torch.manual_seed(seed)
        bot = make_env.bot(make_env.network(self.network))
        return BUILT_IN[self.name].learn(make_env, steps, seed, bot, self._own_settings())

    def fingerprint(self) -> str:
        """Text that changes with a user's code. Call it in a new process, which reads that code as a run will."""
        found = [import_object(self.name)]
        for value in self.changes.values():
            if isinstance(value, str) and names_code(value):
                with contextlib.suppress(ValueError):  # It only looks like code.
                    found.append(import_object(value))
        return code_fingerprint(found)

    def load(self) -> tuple[Callable[..., object], Json]:
        """A function of `ARGUMENTS`, and its settings. A user's are its further arguments, with their defaults."""
        if self.name in BUILT_IN:
            return self._run_built_in, self.built_in_settings() or {}
        function = import_object(self.name)
        further = list(inspect.signature(function).parameters.values())[len(ARGUMENTS) :]
        defaults = {each.name: each.default for each in further if each.default is not each.empty}
        return functools.partial(function, **self.changes), defaults | self.changes


def _checked(changes: Json, defaults: Json) -> Json:
    """Every built-in setting but the network is a count or an amount."""
    changes = dict(changes)
    for key, value in changes.items():
        if key == "network":
            changes[key] = Names(NETWORKS, "network").match(str(value))
        elif key not in defaults:
            raise unknown("setting", key, [*defaults, "network"])
        elif isinstance(defaults[key], int):
            whole_number(value, key, 1, MAX_COUNT)
        elif type(value) not in (int, float) or not 0 <= value < math.inf:
            raise ValueError(f"{key} must be a number of 0 or more, not {value!r}")
    return changes
