"""RLlib's PPO as a learner of `train`: self-play, with remote env runners."""

from collections.abc import Mapping

from ray.rllib.utils.schedules.scheduler import Scheduler
from torch import nn

from ..league import League
from ..learners.learner import COMMON_SETTINGS, State
from ..networks.network import as_network
from ..run.settings import Settings
from .env import SelfPlayEnv
from .ppo import SHARED, Trainer

ENVS_A_RUNNER = 32
FIGURES = {  # by RLlib's names
    "vf_loss": "vf_loss",
    "entropy": "entropy",
    "curr_entropy_coeff": "entropy_weight",
    "default_optimizer_learning_rate": "learning_rate",
}


class RLlibLearner:
    uses = (*COMMON_SETTINGS, "clip_range", "vf_coef", "max_grad_norm", "runners", "ray")

    def __init__(self, network: nn.Module, league: League, settings: Settings, seed: int) -> None:
        rules = league.rules
        decisions = settings.envs * settings.rollout
        env = SelfPlayEnv, {"game": rules.game, "options": rules.keywords(), "margin_weight": settings.margin_weight}
        runners = {
            "num_env_runners": settings.runners,
            "num_envs_per_env_runner": ENVS_A_RUNNER,
            "batch_mode": "complete_episodes",
            "sample_timeout_s": 600,
        }
        training = {
            "train_batch_size_per_learner": decisions,
            "minibatch_size": min(settings.minibatch, decisions),
            "num_epochs": settings.epochs,
            "lr": None,  # RLlib then leaves the optimiser's rate to us.
            "gamma": settings.gamma,
            "lambda_": settings.gae_lambda,
            "clip_param": settings.clip_range,
            "vf_loss_coeff": settings.vf_coef,
            "grad_clip": settings.max_grad_norm,
        }
        self.trainer = Trainer(as_network(network, rules), env, seed, runners, training, settings.ray)
        self._settings = settings
        self._optimizer_state: State | None = None
        self._is_resuming = False

    def improve(self, progress: float) -> tuple[int, Mapping[str, float]]:
        """RLlib's own schedules count steps from its start, while ours may follow the clock, and outlast a process."""
        learner = self.trainer.learner()
        optimizer = learner.get_optimizer(SHARED)
        if self._is_resuming:
            optimizer.load_state_dict(self._optimizer_state)
            self._is_resuming = False
        for group in optimizer.param_groups:
            group["lr"] = self._settings.learning_rate_at(progress)
        entropy = Scheduler(self._settings.entropy_at(progress), framework="torch", device=learner.device)
        learner.entropy_coeff_schedulers_per_module[SHARED] = entropy

        steps, learned = self.trainer.improve()
        self._optimizer_state = optimizer.state_dict()
        return steps, {ours: float(learned[theirs]) for theirs, ours in FIGURES.items() if theirs in learned}

    def state_dict(self) -> State:
        return {"optimizer": self._optimizer_state}

    def load_state_dict(self, state: State) -> None:
        self._optimizer_state = state["optimizer"]
        self._is_resuming = self._optimizer_state is not None

    def close(self) -> None:
        self.trainer.close()
