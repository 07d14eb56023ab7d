"""The default learner: sb3-contrib's MaskablePPO, learning from every seat that it plays."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer, MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from torch import Tensor

from fridgefeast_env.engine.compiled import Array
from fridgefeast_env.envs.table import Table

from ..league import outcomes
from ..networks.network import Network, masked
from ..settings import along
from ..vec_env import TableVecEnv
from .learner import Learner


class SelfPlayVecEnv(TableVecEnv):
    """The buffer reads movers and outcomes from the env itself, so there are no infos to build."""

    def _infos(self) -> list[dict[str, Any]]:
        return [{}] * self.num_envs


class NetworkPolicy(MaskableActorCriticPolicy):
    """Our network behind the three methods that MaskablePPO calls."""

    def __init__(self, *args: Any, network: Network, **kwargs: Any) -> None:
        self._pending = [network]  # A module cannot be assigned before torch's own constructor has run.
        super().__init__(*args, **kwargs)

    def _build(self, lr_schedule: Any) -> None:
        self.network = self._pending.pop()
        self.optimizer = torch.optim.Adam(self.network.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def _assess(self, observations: Any, masks: Any) -> tuple[Tensor, Tensor]:
        logits, values = self.network(self.network.take_in(observations))
        return masked(logits, torch.as_tensor(masks, device=logits.device)).log_softmax(dim=1), values[:, 0]

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_chances, values = self._assess(obs, action_masks)
        actions = (log_chances - torch.empty_like(log_chances).exponential_().log()).argmax(dim=1)
        return actions, values, log_chances.gather(1, actions[:, None])[:, 0]

    def evaluate_actions(self, obs: Any, actions: Tensor, action_masks: Any = None) -> tuple[Tensor, Tensor, Tensor]:
        log_chances, values = self._assess(obs, action_masks)
        return values, log_chances.gather(1, actions[:, None])[:, 0], -(log_chances.exp() * log_chances).sum(dim=1)

    def predict_values(self, obs: Any) -> Tensor:
        return self.network.judge(self.network.take_in(obs))[:, 0]


class SeatBuffer(MaskableRolloutBuffer):
    """A rollout in which the mover changes from step to step. Each seat's advantages follow its own decisions."""

    def __init__(self, *args: Any, env: SelfPlayVecEnv, network: Network, margin_weight: float, **kwargs: Any) -> None:
        self._env, self._network = env, network
        self._weights = np.array([1, margin_weight], np.float32)
        super().__init__(*args, **kwargs)

    def reset(self) -> None:
        shape = self.buffer_size, self.n_envs
        if not hasattr(self, "seen"):
            self.seen = self._network.take_in(torch.zeros(*shape, *self.obs_shape))  # type: ignore[arg-type]
            self.action_masks = np.zeros((*shape, self._env.table.rules.num_actions), np.bool_)
            self.actions, self.movers = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
            self.values, self.log_probs = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        self.endings: list[tuple[Array, Array]] = []
        self.pos, self.full = 0, False

    def add(self, *step: Any, action_masks: Any = None, **kwargs: Any) -> None:
        observations, actions, _, _, values, log_probs = step
        env, at = self._env, self.pos
        self.seen[at] = torch.as_tensor(observations)
        self.action_masks[at], self.actions[at], self.movers[at] = action_masks, actions[:, 0], env.movers
        self.values[at], self.log_probs[at] = values.cpu().numpy(), log_probs.cpu().numpy()
        self.endings.append((env.finished_rows, outcomes(env.table.rules, env.finished) @ self._weights))
        self.pos += 1
        self.full = self.pos == self.buffer_size

    def compute_returns_and_advantage(self, last_values: Tensor, dones: Array) -> None:
        table, rows = self._env.table, np.arange(self.n_envs)
        following = np.full((self.n_envs, table.rules.seats), np.nan, np.float32)
        following[rows, table.states["player"]] = last_values.cpu().numpy()
        self.returns = seat_returns(self.values, self.movers, self.endings, following, self.gae_lambda)
        self.advantages = self.returns - self.values

    def get(self, batch_size: int | None = None) -> Iterator[MaskableRolloutBufferSamples]:  # type: ignore[override]
        arrays = self.actions, self.values, self.log_probs, self.advantages, self.returns, self.action_masks
        columns = [self.seen, *(torch.as_tensor(array, device=self.device) for array in arrays)]
        order = torch.randperm(self.buffer_size * self.n_envs, device=self.device)
        for rows in order.tensor_split(max(1, len(order) // (batch_size or len(order)))):
            yield MaskableRolloutBufferSamples(*(column.flatten(0, 1).index_select(0, rows) for column in columns))


def seat_returns(
    values: Array, movers: Array, endings: list[tuple[Array, Array]], following: Array, trace: float
) -> Array:
    """Lambda-returns with no discount, for (steps, games) of values and movers.

    `endings` has, for each step, the games that ended and every seat's reward. `following` is (games, seats): the
    value of each seat's next decision after the rollout, or NaN. A decision with nothing after it keeps its value.
    """
    returns, rows, following = np.empty_like(values), np.arange(values.shape[1]), following.copy()
    for step in reversed(range(len(values))):
        ended, rewards = endings[step]
        following[ended] = rewards
        later = following[rows, movers[step]]
        returns[step] = np.where(np.isnan(later), values[step], later)
        following[rows, movers[step]] = values[step] + trace * (returns[step] - values[step])
    return returns


class PPOLearner(Learner):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        settings, network = self.settings, self.network
        table = Table(self.rules, settings.envs, self.league, "win", settings.random_openings)
        env = SelfPlayVecEnv(table, self.seed, "raise")
        self._progress = 0.0
        self._model = MaskablePPO(
            NetworkPolicy,
            env,
            learning_rate=lambda _: along(settings.learning_rate, self._progress),
            n_steps=settings.rollout,
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            gamma=1.0,
            gae_lambda=settings.trace,
            rollout_buffer_class=SeatBuffer,
            rollout_buffer_kwargs={"env": env, "network": network, "margin_weight": settings.margin_weight},
            policy_kwargs={"network": network},
            device=network.first.weight.device,
        )
        self._model.set_logger(Logger(None, []))

    def improve(self, progress: float) -> tuple[int, dict[str, float]]:
        model, steps = self._model, self.settings.envs * self.settings.rollout
        self._progress, model.ent_coef = progress, along(self.settings.entropy, progress)
        model.learn(steps, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        logged = model.logger.name_to_value
        figures = {name: float(logged[f"train/{name}"]) for name in ("value_loss", "approx_kl", "explained_variance")}
        return steps, figures | {"entropy": -float(logged["train/entropy_loss"])}

    def state_dict(self) -> dict[str, Any]:
        return {"optimizer": self._model.policy.optimizer.state_dict()}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        self._model.policy.optimizer.load_state_dict(state["optimizer"])
