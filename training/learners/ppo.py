"""The default learner: sb3-contrib's MaskablePPO, learning from every seat that it plays."""

from collections.abc import Iterator, Mapping

import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBufferSamples
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import ConstantSchedule
from torch import Tensor, nn

from fridgefeast_env.engine.arrays import Masks
from fridgefeast_env.envs.spaces import observation_box

from ..league import League
from ..networks.devices import device_of
from ..networks.network import Network, as_network, masked
from ..run.settings import Settings
from .learner import COMMON_SETTINGS, State
from .rollouts import Decisions, Rollouts, draw_actions

# MaskablePPO takes these under the same names.
PPO_SETTINGS = "clip_range", "clip_range_vf", "vf_coef", "max_grad_norm", "target_kl", "normalize_advantage"
FIGURES = "value_loss", "approx_kl", "clip_fraction", "explained_variance"


class NetworkPolicy(MaskableActorCriticPolicy):
    """Our network behind the three methods that MaskablePPO calls."""

    def __init__(
        self,
        observation_space: spaces.Space,
        action_space: spaces.Space,
        lr_schedule: Schedule,
        network: Network,
    ) -> None:
        super().__init__(observation_space, action_space, lr_schedule)
        self.network = network
        self.optimizer = torch.optim.Adam(network.parameters(), lr_schedule(1), eps=1e-5, fused=True)

    def _build(self, lr_schedule: Schedule) -> None:
        """SB3 would make its own layers here."""

    def _assess(self, observations: Tensor, masks: Masks | Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.network(self.network.take_in(observations))
        return masked(logits, torch.as_tensor(masks, device=logits.device)).log_softmax(dim=1), values[:, 0]

    def forward(  # type: ignore[override]
        self, obs: Tensor, *, action_masks: Masks
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self._assess(obs, action_masks)
        actions = draw_actions(log_probs)
        return actions, values, log_probs.gather(1, actions[:, None])[:, 0]

    def evaluate_actions(  # type: ignore[override]
        self, obs: Tensor, actions: Tensor, action_masks: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        log_probs, values = self._assess(obs, action_masks)
        return values, log_probs.gather(1, actions[:, None])[:, 0], -(log_probs.exp() * log_probs).sum(dim=1)

    def predict_values(self, obs: Tensor) -> Tensor:  # type: ignore[override]
        return self.network.value(self.network.take_in(obs))[:, 0]


class _Buffer:
    """A rollout, with the part of SB3's buffer that its update reads."""

    def __init__(self, rollouts: Rollouts, decisions: Decisions) -> None:
        self._rollouts = rollouts
        self._decisions = decisions
        self.values = decisions.values.cpu().numpy()
        self.returns = self.values + decisions.advantages.cpu().numpy()

    def get(self, batch_size: int) -> Iterator[MaskableRolloutBufferSamples]:
        order = torch.randperm(len(self.values), device=self._decisions.values.device)
        for rows in order.tensor_split(max(1, len(order) // batch_size)):
            batch = self._decisions.select(rows)
            yield MaskableRolloutBufferSamples(
                observations=self._rollouts.take_in(batch.observations),
                actions=batch.actions,
                old_values=batch.values,
                old_log_prob=batch.log_probs.gather(1, batch.actions[:, None])[:, 0],
                advantages=batch.advantages,
                returns=batch.values + batch.advantages,
                action_masks=batch.masks,
            )


class PPOLearner:
    uses = COMMON_SETTINGS + PPO_SETTINGS

    def __init__(self, network: nn.Module, league: League, settings: Settings, seed: int) -> None:
        network = as_network(network, league.rules)
        games = league.games(settings.envs, seed, compact=True)
        self._rollouts = Rollouts(games, league.rules.layout, network, settings.rollout)
        self._settings = settings
        # SB3 only updates the network. It is given no env, since its own collector knows of one seat alone.
        self._model = model = MaskablePPO(
            NetworkPolicy,
            None,  # type: ignore[arg-type]
            batch_size=settings.minibatch,
            n_epochs=settings.epochs,
            device=device_of(network),
            _init_setup_model=False,
            **{name: getattr(settings, name) for name in PPO_SETTINGS},
        )
        model.action_space = spaces.Discrete(league.rules.num_actions)
        model.policy = NetworkPolicy(observation_box(league.rules), model.action_space, ConstantSchedule(0), network)
        model.clip_range = ConstantSchedule(settings.clip_range)
        model.clip_range_vf = settings.clip_range_vf and ConstantSchedule(settings.clip_range_vf)
        model.set_logger(Logger(None, []))

    def improve(self, progress: float) -> tuple[int, Mapping[str, float]]:
        settings = self._settings
        steps = settings.envs * settings.rollout
        self._model.policy.set_training_mode(False)
        decisions = self._rollouts.collect(settings.gae_lambda, settings.gamma)
        self._model.rollout_buffer = _Buffer(self._rollouts, decisions)  # type: ignore[assignment]
        self._model.lr_schedule = ConstantSchedule(settings.learning_rate_at(progress))
        self._model.ent_coef = settings.entropy_at(progress)
        self._model.train()
        logged = self._model.logger.name_to_value
        figures = {name: float(logged[f"train/{name}"]) for name in FIGURES}
        return steps, figures | {"entropy": -float(logged["train/entropy_loss"])}

    def state_dict(self) -> State:
        return {"optimizer": self._model.policy.optimizer.state_dict()}

    def load_state_dict(self, state: State) -> None:
        self._model.policy.optimizer.load_state_dict(state["optimizer"])
