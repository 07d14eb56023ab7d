"""RLlib's PPO on one of our networks. Every seat that the learner has is an agent, and all share one module."""

import gc
import tempfile

import ray
from ray.rllib.algorithms import Algorithm
from ray.rllib.algorithms.ppo import PPO, PPOConfig
from ray.rllib.algorithms.ppo.torch.ppo_torch_learner import PPOTorchLearner
from ray.rllib.core.rl_module.multi_rl_module import MultiRLModuleSpec
from ray.rllib.env.multi_agent_env import MultiAgentEnv

from fridgefeast_env.core.contract import Json

from ..cluster import connect
from ..networks.devices import device_of
from ..networks.network import Network
from .module import module_spec

SHARED = "shared"
TRIES = 5
DEFAULTS = {"use_kl_loss": False, "gamma": 1.0, "clip_param": 0.2, "vf_loss_coeff": 0.5, "grad_clip": 0.5}


class _TidyPPO(PPO):
    """RLlib's PPO, with a temporary folder in place of one under `~/ray_results`. We keep nothing in it."""

    def _setup_logdir(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="fridgefeast-rllib-")
        self._logdir = self._scratch.name

    def cleanup(self) -> None:
        try:
            super().cleanup()
        finally:
            self._scratch.cleanup()


def _shared(agent: int, episode: object, **more: object) -> str:
    return SHARED


class Trainer:
    """It improves the network in place. The learning is in this process, on the network's device."""

    def __init__(
        self,
        network: Network,
        env: tuple[type[MultiAgentEnv], Json],
        seed: int,
        runners: Json,
        training: Json,
        address: str | None = None,
    ) -> None:
        """`env` is a class and its config. `runners` and `training` have keywords of RLlib's own."""
        device = device_of(network)
        if device.type not in ("cpu", "cuda"):
            raise ValueError(f"device: the backend rllib runs on cpu or cuda, not {device.type}")
        modules = MultiRLModuleSpec(rl_module_specs={SHARED: module_spec(network.rules, network)})
        self.config: PPOConfig = (
            PPOConfig(_TidyPPO)
            .training(**DEFAULTS | training)
            .debugging(seed=seed >> 1, log_level="ERROR")  # RLlib adds to the seed, which must stay within 32 bits.
            .environment(env[0], env_config=env[1], disable_env_checking=True)
            .env_runners(**runners)
            .learners(num_gpus_per_learner=int(device.type == "cuda"), local_gpu_idx=device.index or 0)
            .multi_agent(policies={SHARED}, policy_mapping_fn=_shared)
            .rl_module(rl_module_spec=modules)
        )
        self._network = network
        self._algorithm: Algorithm | None = None
        self._owns_ray = connect(address)

    def algorithm(self) -> Algorithm:
        """RLlib's PPO, which is built when it is first needed."""
        if self._algorithm is None:
            self._algorithm = self._build()
        return self._algorithm

    def _build(self) -> Algorithm:
        """RLlib asks its first runner for the spaces, and cannot go on if that one has just died."""
        for _ in range(TRIES):
            try:
                return self.config.build_algo()
            except IndexError as error:
                cause = str(error)
            gc.collect()  # The half-built algorithm's runners hold their cores until it is collected.
        raise OSError(f"RLlib's env runners failed to start {TRIES} times ({cause}); see Ray's logs")

    def learner(self) -> PPOTorchLearner:
        (reply,) = self.algorithm().learner_group.foreach_learner(lambda learner: learner)
        return reply.get()

    def improve(self) -> tuple[int, Json]:
        """Play and learn once. Return the number of decisions, and RLlib's figures."""
        for _ in range(TRIES):  # A round in which every runner died brings nothing.
            result = self.algorithm().train()
            if steps := int(result.get("env_runners", {}).get("num_env_steps_sampled", 0)):
                self._network.load_state_dict(self.learner().module[SHARED].network.state_dict())
                return steps, result.get("learners", {}).get(SHARED, {})
        raise OSError(f"RLlib's env runners brought no games in {TRIES} rounds; see Ray's logs")

    def close(self) -> None:
        try:
            if self._algorithm is not None:
                self._algorithm.stop()
        finally:
            if self._owns_ray:
                ray.shutdown()
