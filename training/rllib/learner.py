"""Self-play with RLlib: every seat is an agent, and all share one module."""

import gc
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
import ray
from ray.rllib.core.rl_module.multi_rl_module import MultiRLModuleSpec
from ray.rllib.env.multi_agent_env import MultiAgentEnv

from fridgefeast_env.core import registry
from fridgefeast_env.envs.common import Dealer

from ..cluster import connect
from ..league import outcomes
from ..learners.learner import Learner
from ..settings import along
from .module import joined, joined_space, module_spec, ppo_config

SHARED = "shared"
ENVS_A_RUNNER = 32
TRIES = 5


class SelfPlayEnv(MultiAgentEnv):
    """Agents are seat numbers. Only the seat to move is given an observation, until all end together."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        self._rules = rules = registry.ruleset(config["game"], **config["options"])
        self._dealer, self._weights = Dealer(rules), np.array([1, config["margin_weight"]])
        self.agents = self.possible_agents = list(range(rules.seats))
        self.observation_spaces = dict.fromkeys(self.agents, joined_space(rules))
        self.action_spaces = dict.fromkeys(self.agents, gymnasium.spaces.Discrete(rules.num_actions))

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        self._game = self._dealer.deal(seed)
        return self._observe([self._game.player]), {}

    def step(self, action_dict: Any) -> tuple[Any, Any, Any, Any, Any]:
        game = self._game
        game.step(action_dict[game.player])
        if not game.is_over:
            return self._observe([game.player]), {game.player: 0.0}, {"__all__": False}, {"__all__": False}, {}
        rewards = dict(enumerate((outcomes(self._rules, game.record)[0] @ self._weights).tolist()))
        return (
            self._observe(self.agents),
            rewards,
            dict.fromkeys([*self.agents, "__all__"], True),
            {"__all__": False},
            {},
        )

    def _observe(self, seats: list[Any]) -> dict[int, Any]:
        return {seat: joined(*self._game.observe(seat).values()) for seat in seats}


def _shared(agent: Any, episode: Any, **more: Any) -> str:
    return SHARED


def _start(config: Any) -> Any:
    """Build the algorithm. RLlib asks its first runner for the spaces, and cannot go on if that one has just died."""
    for _ in range(TRIES):
        try:
            return config.build_algo()
        except IndexError as error:
            cause = str(error)
        gc.collect()  # The half-built algorithm's runners hold their cores until it is collected.
    raise OSError(f"RLlib's env runners failed to start {TRIES} times ({cause}); see Ray's logs")


class RLlibLearner(Learner):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._algorithm: Any = None
        self._optimizer_state: Any = None
        self._owns_ray = connect(self.settings.ray)

    def _build(self, progress: float) -> Any:
        """RLlib counts its schedules from its own start, so it gets the part of ours that is left."""
        settings, rules = self.settings, self.rules
        left = max(1, int(settings.steps * (1 - progress)))
        rate, entropy = ([[0, along(s, progress)], [left, s[1]]] for s in (settings.learning_rate, settings.entropy))
        decisions = settings.envs * settings.rollout
        training = {"minibatch_size": min(settings.minibatch, decisions), "num_epochs": settings.epochs}
        env = {"game": rules.game, "options": rules.keywords(), "margin_weight": settings.margin_weight}
        algorithm = _start(
            ppo_config(self.seed, decisions, lr=rate, entropy_coeff=entropy, lambda_=settings.trace, **training)
            .environment(SelfPlayEnv, env_config=env)
            .env_runners(num_env_runners=settings.runners, num_envs_per_env_runner=ENVS_A_RUNNER)
            .env_runners(batch_mode="complete_episodes", sample_timeout_s=600)
            .multi_agent(policies={SHARED}, policy_mapping_fn=_shared)
            .rl_module(
                rl_module_spec=MultiRLModuleSpec(rl_module_specs={SHARED: module_spec(rules, self.network.sizes)})
            )
        )
        # The learner is in this process; only the env runners are remote.
        self._local = algorithm.learner_group._learner
        self._local.module[SHARED].network.load_state_dict(self.network.state_dict())
        if self._optimizer_state is not None:
            self._local.get_optimizer(SHARED).load_state_dict(self._optimizer_state)
        # RLlib's `sync_weights` skips a runner that is still starting, which would then play with random weights.
        weights = self._local.module.get_state()
        algorithm.env_runner_group.foreach_env_runner(lambda runner: runner.module.set_state(weights))
        return algorithm

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        self._algorithm = self._algorithm or self._build(progress)
        for _ in range(TRIES):  # A round in which every runner died brings nothing.
            result = self._algorithm.train()
            if steps := int(result.get("env_runners", {}).get("num_env_steps_sampled", 0)):
                break
        else:
            raise OSError(f"RLlib's env runners brought no games in {TRIES} rounds; see Ray's logs")
        self.network.load_state_dict(self._local.module[SHARED].network.state_dict())
        self._optimizer_state = self._local.get_optimizer(SHARED).state_dict()
        learned = result.get("learners", {}).get(SHARED, {})
        figures = {name: float(learned[name]) for name in ("vf_loss", "entropy") if name in learned}
        return steps, figures

    def state_dict(self) -> dict[str, Any]:
        state = self._optimizer_state
        for group in state["param_groups"] if state else ():
            group["lr"] = float(group["lr"])  # RLlib leaves a NumPy number or a tensor here.
        return {"optimizer": state}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._optimizer_state = state["optimizer"]

    def close(self) -> None:
        if self._algorithm is not None:
            self._algorithm.stop()
        if self._owns_ray:
            ray.shutdown()
