"""The default learner: sb3-contrib's MaskablePPO, learning from every seat that it plays."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices
from torch import Tensor, nn

from fridgefeast_env.engine.arrays import Flags, Floats, Ints, Masks, Values
from fridgefeast_env.envs.spaces import observation_box

from ..compact import Expander
from ..league import League, LeagueGames
from ..networks.devices import device_of
from ..networks.network import Network, as_network, masked
from ..run.settings import Settings
from .advantages import seat_advantages
from .learner import COMMON_SETTINGS, State

# MaskablePPO takes these under the same names.
PPO_SETTINGS = "clip_range", "clip_range_vf", "vf_coef", "max_grad_norm", "target_kl", "normalize_advantage"
FIGURES = "value_loss", "approx_kl", "clip_fraction", "explained_variance"


class LeagueVecEnv(VecEnv):
    """Compact league games, with the part of SB3's interface that it calls. The buffer reads `latest` and `movers`."""

    def __init__(self, games: LeagueGames) -> None:
        self.games = games
        super().__init__(
            len(games), observation_box(games.rules, compact=True), spaces.Discrete(games.rules.num_actions)
        )

    def reset(self) -> Values:
        self.latest = self.games.reset()
        return self.latest.observation

    def step_async(self, actions: Ints) -> None:
        self.movers = self.latest.player
        self.latest = self.games.step(actions)

    def step_wait(self) -> tuple[Values, Floats, Flags, list[dict[str, object]]]:
        rewards = self.latest.rewards[np.arange(self.num_envs), self.movers]
        return self.latest.observation, rewards, self.latest.done, [{}] * self.num_envs

    def env_method(self, method_name: str, *args: object, indices: VecEnvIndices = None, **kwargs: object) -> Any:
        assert method_name == "action_masks"
        return self.latest.action_mask

    def has_attr(self, attr_name: str) -> bool:
        return attr_name == "action_masks"

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[None]:
        assert attr_name == "render_mode"
        return [None] * self.num_envs

    def set_attr(self, attr_name: str, value: object, indices: VecEnvIndices = None) -> None:
        raise AttributeError(attr_name)

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        """The games hold nothing that needs releasing."""


class NetworkPolicy(MaskableActorCriticPolicy):
    """Our network behind the three methods that MaskablePPO calls. Compact observations need `expand`."""

    def __init__(
        self,
        observation_space: spaces.Space,
        action_space: spaces.Space,
        lr_schedule: Schedule,
        network: Network,
        expand: Expander | None = None,
    ) -> None:
        super().__init__(observation_space, action_space, lr_schedule)
        self.network = network
        self._expand = expand
        self.optimizer = torch.optim.Adam(network.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def _build(self, lr_schedule: Schedule) -> None:
        """SB3 would make its own layers here."""

    def _take_in(self, observations: Tensor) -> Tensor:
        return self.network.take_in(observations if self._expand is None else self._expand(observations))

    def _assess(self, observations: Tensor, masks: Masks | Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.network(self._take_in(observations))
        return masked(logits, torch.as_tensor(masks, device=logits.device)).log_softmax(dim=1), values[:, 0]

    def forward(  # type: ignore[override]
        self, obs: Tensor, *, action_masks: Masks
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self._assess(obs, action_masks)
        actions = (log_probs - torch.empty_like(log_probs).exponential_().log()).argmax(dim=1)
        return actions, values, log_probs.gather(1, actions[:, None])[:, 0]

    def evaluate_actions(  # type: ignore[override]
        self, obs: Tensor, actions: Tensor, action_masks: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self._assess(obs, action_masks)
        return values, log_probs.gather(1, actions[:, None])[:, 0], -(log_probs.exp() * log_probs).sum(dim=1)

    def predict_values(self, obs: Tensor) -> Tensor:  # type: ignore[override]
        return self.network.value(self._take_in(obs))[:, 0]


class SeatBuffer(MaskableRolloutBuffer):
    """A rollout in which the mover changes from step to step. Each seat's advantages follow its own decisions."""

    def __init__(
        self,
        buffer_size: int,
        observation_space: spaces.Space,
        action_space: spaces.Space,
        device: torch.device,
        gae_lambda: float,
        gamma: float,
        n_envs: int,
        env: LeagueVecEnv,
    ) -> None:
        super().__init__(buffer_size, observation_space, action_space, device, gae_lambda, gamma, n_envs)
        rules = env.games.rules
        shape = buffer_size, n_envs
        self._env = env
        self.seen = torch.zeros(*shape, rules.layout.compact_size, dtype=torch.uint8, device=self.device)
        self.action_masks = np.zeros((*shape, rules.num_actions), np.bool_)
        self.actions = np.zeros(shape, np.int64)
        self.movers = np.zeros(shape, np.int64)
        self.values = np.zeros(shape, np.float32)
        self.log_probs = np.zeros(shape, np.float32)
        self.rewards = np.zeros((*shape, rules.seats), np.float32)
        self.done = np.zeros(shape, np.bool_)

    def reset(self) -> None:
        """Each rollout writes over the last, in the same arrays."""
        self.pos = 0
        self.full = False

    def add(  # type: ignore[override]
        self,
        obs: Values,
        action: Ints,
        reward: Floats,
        episode_start: Flags,
        value: Tensor,
        log_prob: Tensor,
        action_masks: Masks,
    ) -> None:
        step = self.pos
        self.seen[step] = torch.as_tensor(obs)
        self.action_masks[step] = action_masks
        self.actions[step] = action[:, 0]
        self.movers[step] = self._env.movers
        self.values[step] = value.cpu().numpy()
        self.log_probs[step] = log_prob.cpu().numpy()
        self.rewards[step] = self._env.latest.rewards
        self.done[step] = self._env.latest.done
        self.pos += 1
        self.full = self.pos == self.buffer_size

    def compute_returns_and_advantage(self, last_values: Tensor, dones: Flags) -> None:
        last = last_values.cpu().numpy(), self._env.latest.player
        self.advantages = seat_advantages(
            self.values, self.movers, self.rewards, self.done, *last, self.gamma, self.gae_lambda
        )
        self.returns = self.values + self.advantages

    def get(self, batch_size: int | None = None) -> Iterator[MaskableRolloutBufferSamples]:  # type: ignore[override]
        arrays = self.actions, self.values, self.log_probs, self.advantages, self.returns, self.action_masks
        columns = [self.seen, *(torch.as_tensor(array, device=self.device) for array in arrays)]
        order = torch.randperm(self.buffer_size * self.n_envs, device=self.device)
        for rows in order.tensor_split(max(1, len(order) // (batch_size or len(order)))):
            yield MaskableRolloutBufferSamples(*(column.flatten(0, 1).index_select(0, rows) for column in columns))


class PPOLearner:
    uses = COMMON_SETTINGS + PPO_SETTINGS

    def __init__(self, network: nn.Module, league: League, settings: Settings, seed: int) -> None:
        network = as_network(network, league.rules)
        env = LeagueVecEnv(league.games(settings.envs, seed, compact=True))
        self._settings = settings
        self._progress = 0.0
        self._model = MaskablePPO(
            NetworkPolicy,
            env,
            learning_rate=lambda _: settings.learning_rate_at(self._progress),
            n_steps=settings.rollout,
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            gamma=settings.gamma,
            gae_lambda=settings.gae_lambda,
            rollout_buffer_class=SeatBuffer,
            rollout_buffer_kwargs={"env": env},
            policy_kwargs={"network": network, "expand": Expander(league.rules.layout)},
            device=device_of(network),
            **{name: getattr(settings, name) for name in PPO_SETTINGS},
        )
        self._model.set_logger(Logger(None, []))

    def improve(self, progress: float) -> tuple[int, Mapping[str, float]]:
        steps = self._settings.envs * self._settings.rollout
        self._progress = progress
        self._model.ent_coef = self._settings.entropy_at(progress)
        self._model.learn(steps, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        logged = self._model.logger.name_to_value
        figures = {name: float(logged[f"train/{name}"]) for name in FIGURES}
        return steps, figures | {"entropy": -float(logged["train/entropy_loss"])}

    def state_dict(self) -> State:
        return {"optimizer": self._model.policy.optimizer.state_dict()}

    def load_state_dict(self, state: State) -> None:
        self._model.policy.optimizer.load_state_dict(state["optimizer"])
