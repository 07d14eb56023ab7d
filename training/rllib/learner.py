"""Self-play with RLlib: every seat is an agent, and all share one module."""

import gc
from collections.abc import Mapping

import ray
from ray.rllib.algorithms import Algorithm
from ray.rllib.algorithms.ppo import PPOConfig
from ray.rllib.algorithms.ppo.torch.ppo_torch_learner import PPOTorchLearner
from ray.rllib.core.rl_module.multi_rl_module import MultiRLModuleSpec
from ray.rllib.utils.schedules.scheduler import Scheduler
from torch import nn

from ..cluster import connect
from ..league import League
from ..learners.learner import COMMON_SETTINGS, State
from ..networks.devices import device_of
from ..networks.network import as_network
from ..run.settings import Settings
from .env import SelfPlayEnv
from .module import module_spec, ppo_config

SHARED = "shared"
ENVS_A_RUNNER = 32
TRIES = 5
FIGURES = {  # by RLlib's names
    "vf_loss": "vf_loss",
    "entropy": "entropy",
    "curr_entropy_coeff": "entropy_weight",
    "default_optimizer_learning_rate": "learning_rate",
}


def _shared(agent: int, episode: object, **more: object) -> str:
    return SHARED


def _start(config: PPOConfig) -> Algorithm:
    """Build the algorithm. RLlib asks its first runner for the spaces, and cannot go on if that one has just died."""
    for _ in range(TRIES):
        try:
            return config.build_algo()
        except IndexError as error:
            cause = str(error)
        gc.collect()  # The half-built algorithm's runners hold their cores until it is collected.
    raise OSError(f"RLlib's env runners failed to start {TRIES} times ({cause}); see Ray's logs")


class RLlibLearner:
    """The learning is in this process, on the network's device. Only the env runners are remote."""

    uses = (*COMMON_SETTINGS, "clip_range", "vf_coef", "max_grad_norm", "runners", "ray")

    def __init__(self, network: nn.Module, league: League, settings: Settings, seed: int) -> None:
        self._network = as_network(network, league.rules)
        self._rules = league.rules
        self._settings = settings
        self.config = self._configure(seed)
        self._algorithm: Algorithm | None = None
        self._optimizer_state: State | None = None
        self._owns_ray = connect(settings.ray)

    def _configure(self, seed: int) -> PPOConfig:
        settings, rules = self._settings, self._rules
        device = device_of(self._network)
        if device.type not in ("cpu", "cuda"):
            raise ValueError(f"device: the backend rllib runs on cpu or cuda, not {device.type}")
        decisions = settings.envs * settings.rollout
        env = {"game": rules.game, "options": rules.keywords(), "margin_weight": settings.margin_weight}
        return (
            ppo_config(
                seed,
                decisions,
                minibatch_size=min(settings.minibatch, decisions),
                num_epochs=settings.epochs,
                lr=None,  # RLlib then leaves the optimiser's rate to us.
                gamma=settings.gamma,
                lambda_=settings.gae_lambda,
                clip_param=settings.clip_range,
                vf_loss_coeff=settings.vf_coef,
                grad_clip=settings.max_grad_norm,
            )
            .environment(SelfPlayEnv, env_config=env)
            .env_runners(num_env_runners=settings.runners, num_envs_per_env_runner=ENVS_A_RUNNER)
            .env_runners(batch_mode="complete_episodes", sample_timeout_s=600)
            .learners(num_gpus_per_learner=int(device.type == "cuda"), local_gpu_idx=device.index or 0)
            .multi_agent(policies={SHARED}, policy_mapping_fn=_shared)
            .rl_module(rl_module_spec=MultiRLModuleSpec(rl_module_specs={SHARED: module_spec(rules, self._network)}))
        )

    def algorithm(self) -> Algorithm:
        """RLlib's PPO, which is built when it is first needed."""
        if self._algorithm is None:
            self._algorithm = _start(self.config)
            if self._optimizer_state is not None:
                self._local().get_optimizer(SHARED).load_state_dict(self._optimizer_state)
        return self._algorithm

    def _local(self) -> PPOTorchLearner:
        (reply,) = self.algorithm().learner_group.foreach_learner(lambda learner: learner)
        return reply.get()

    def improve(self, progress: float) -> tuple[int, Mapping[str, float]]:
        local = self._local()
        self._follow_schedules(local, progress)
        for _ in range(TRIES):  # A round in which every runner died brings nothing.
            result = self.algorithm().train()
            if steps := int(result.get("env_runners", {}).get("num_env_steps_sampled", 0)):
                break
        else:
            raise OSError(f"RLlib's env runners brought no games in {TRIES} rounds; see Ray's logs")
        self._network.load_state_dict(local.module[SHARED].network.state_dict())
        self._optimizer_state = local.get_optimizer(SHARED).state_dict()
        learned = result.get("learners", {}).get(SHARED, {})
        return steps, {ours: float(learned[theirs]) for theirs, ours in FIGURES.items() if theirs in learned}

    def _follow_schedules(self, local: PPOTorchLearner, progress: float) -> None:
        """RLlib's own schedules count steps from its start, while ours may follow the clock, and outlast a process."""
        for group in local.get_optimizer(SHARED).param_groups:
            group["lr"] = self._settings.learning_rate_at(progress)
        entropy = Scheduler(self._settings.entropy_at(progress), framework="torch", device=local.device)
        local.entropy_coeff_schedulers_per_module[SHARED] = entropy

    def state_dict(self) -> State:
        return {"optimizer": self._optimizer_state}

    def load_state_dict(self, state: State) -> None:
        self._optimizer_state = state["optimizer"]

    def close(self) -> None:
        try:
            if self._algorithm is not None:
                self._algorithm.stop()
        finally:
            if self._owns_ray:
                ray.shutdown()
