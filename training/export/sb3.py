"""Reading an SB3 model, live or saved, and refusing one whose file would play differently."""

import os
import warnings
import zipfile
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from gymnasium import spaces, wrappers
from sb3_contrib.ars.policies import ARSPolicy
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.save_util import load_from_zip_file
from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv, VecNormalize

from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.engine.arrays import Floats
from fridgefeast_env.io.files import PathLike

from .checks import POSITIONS, TOLERANCE, outputs_of, sample_positions
from .graph import PolicyGraph, copy_for_export, summary, uncompiled
from .sb3_outputs import ActorCritic, Recurrent, outputs_class

Observed = Floats | dict[str, Floats] | None


@dataclass(frozen=True)
class Model:
    """A policy, and the traces that SB3 keeps of what it saw in training."""

    policy: BasePolicy
    statistics: VecNormalize | None = None  # A saved model has none.
    last_seen: Observed = None  # by the policy
    last_original: Observed = None  # before VecNormalize. Off-policy algorithms keep it even without one.
    is_transformed: bool = False  # whether its spaces or its env show a wrapper that changes observations

    @classmethod
    def of(cls, model: "BaseAlgorithm | BasePolicy | Model") -> "Model":
        if isinstance(model, BaseAlgorithm):
            return cls._from_attributes(model.policy, vars(model))
        return model if isinstance(model, Model) else cls(model)

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        """The policy in a `.zip`. The algorithm is not built, so any will do, and no replay buffer is made."""
        label = os.fspath(path)
        try:
            with zipfile.ZipFile(path) as archive:
                is_model = {"data", "policy.pth"} <= set(archive.namelist())
        except zipfile.BadZipFile:
            is_model = False
        except OSError as error:
            raise ValueError(f"{label}: cannot be read: {error.strerror}") from None
        if not is_model:
            raise ValueError(f"{label}: not a model saved by Stable-Baselines3; name a torch module as module:object")
        try:
            data, weights, _ = load_from_zip_file(label, device="cpu")
            assert data is not None
            kind = data["policy_class"]
            schedule = () if issubclass(kind, ARSPolicy) else (lambda progress: 0.0,)
            policy = kind(data["observation_space"], data["action_space"], *schedule, **data["policy_kwargs"])
            policy.load_state_dict(weights["policy"])
        except Exception as error:  # Unpickling imports and runs the model's own code, which can raise anything.
            raise ValueError(f"{label}: its policy cannot be loaded ({summary(error)})") from None
        return cls._from_attributes(policy, data)

    @classmethod
    def _from_attributes(cls, policy: BasePolicy, attributes: dict[str, Any]) -> "Model":
        names = ("_vec_normalize_env", "_last_obs", "_last_original_obs")
        statistics, seen, original = map(attributes.get, names)
        return cls(uncompiled(policy), statistics, seen, original, _is_transformed(policy, attributes.get("env")))

    @property
    def takes_best_move(self) -> bool:
        """Whether its outputs are scores to compare, such as Q-values, and not a distribution."""
        return outputs_class(self.policy) not in (ActorCritic, Recurrent)

    def graph(self, rules: Ruleset, statistics: VecNormalize | None) -> PolicyGraph:
        """The policy's outputs, after any normalisation that it was trained with."""
        keys = _check_spaces(self.policy, rules)
        if statistics is None:
            statistics = self.statistics
        self._check_normalization(rules, statistics)
        policy = copy_for_export(self.policy)
        graph = PolicyGraph(outputs_class(policy)(policy), rules, statistics, keys)
        _check_best_moves(policy, graph, rules)
        return graph

    def _check_normalization(self, rules: Ruleset, statistics: VecNormalize | None) -> None:
        seen = _observation_in(self.last_seen)
        original = _observation_in(self.last_original)
        is_changed = seen is not None and not _is_as_dealt(seen, rules)
        if statistics is not None and statistics.norm_obs:
            if self.statistics is None and seen is not None and not is_changed:
                raise ValueError("the model was not trained under VecNormalize, so it would misread normalised input")
            seen = original
        elif is_changed and original is not None and _is_as_dealt(original, rules):
            raise ValueError(
                "the model was trained under VecNormalize, whose statistics it does not hold; save them with "
                "env.save(FILE), and give --vec-normalize FILE (in Python, vec_normalize=FILE)"
            )
        elif seen is None and original is not None and not self.takes_best_move and statistics is None:
            # Loading with a new env clears the last observation, but this trace of an on-policy model's stays.
            raise ValueError("the model was trained under VecNormalize; give it, or its file, as vec_normalize")
        if self.is_transformed if seen is None else not _is_as_dealt(seen, rules):
            raise ValueError(
                "the model was trained on observations that a wrapper had changed, and the file would get the game's "
                "own; export a torch module that makes the same change, or model.policy if no change is needed"
            )


def _is_transformed(policy: BasePolicy, env: VecEnv | None) -> bool:
    """Loading a model with its env clears the last observation, so these are the only traces left."""
    space = policy.observation_space
    space = space.spaces.get("observation", space) if isinstance(space, spaces.Dict) else space
    if isinstance(space, spaces.Box) and not space.is_bounded():  # as `NormalizeObservation` leaves it
        return True
    if not isinstance(getattr(env, "unwrapped", None), DummyVecEnv):
        return False
    assert env is not None
    return any(env.env_is_wrapped(wrappers.TransformObservation)) and not any(
        env.env_is_wrapped(wrappers.FlattenObservation)
    )


def _observation_in(observed: Observed) -> Floats | None:
    return observed.get("observation") if isinstance(observed, dict) else observed


def _is_as_dealt(observations: Floats, rules: Ruleset) -> bool:
    """Whether the game could have written these values: each is a whole number times its part's scale."""
    parts = rules.layout.parts
    counts = observations / np.repeat([part.scale for part in parts], [part.size for part in parts])
    return bool((counts == counts.round()).all())


def _check_spaces(policy: BasePolicy, rules: Ruleset) -> list[str] | None:
    """Refuse a policy for another env. The result is the keys of its observations, if they are dicts."""
    space = policy.observation_space
    actions = policy.action_space
    if not isinstance(actions, spaces.Discrete):
        raise ValueError(f"the model's actions are {type(actions).__name__}, and these games' actions are Discrete")
    keys = None
    if isinstance(space, spaces.Dict):
        keys = list(space.spaces)
        if "observation" not in keys or not set(keys) <= {"observation", "action_mask"}:
            raise ValueError(
                f"the model takes a dict with the keys {keys}, and a policy file has only 'observation' and "
                "'action_mask' to give it"
            )
        space = space["observation"]

    size = rules.layout.size
    if space.shape == (size,) and actions.n == rules.num_actions:
        return keys
    frames, rest = divmod(int(np.prod(space.shape or ())), size)
    if frames > 1 and not rest and actions.n == rules.num_actions:
        raise ValueError(
            f"the model takes {frames} stacked observations, and a policy file is given one at a time; "
            "export a torch module that keeps the earlier ones in its memory"
        )
    raise ValueError(
        f"the model takes observations of the shape {space.shape} and has {actions.n} actions, but "
        f"{rules.seats}-player {rules.title} has {(size,)} and {rules.num_actions}; check the game and its options"
    )


def _check_best_moves(policy: BasePolicy, graph: PolicyGraph, rules: Ruleset) -> None:
    """A policy class of the user's own may choose in another way than its base class, whose layers the graph reads."""
    observations = torch.tensor(sample_positions(rules)["observation"])
    all_legal = torch.ones(POSITIONS, rules.num_actions, dtype=torch.int8)
    inputs = {"observation": observations, "action_mask": all_legal}
    if graph.memory_size:
        inputs["memory"] = torch.zeros(POSITIONS, graph.memory_size)
    logits = outputs_of(graph, inputs, rules)["logits"].numpy()

    seen = graph.module_input(observations, all_legal)
    arrays = {key: values.numpy() for key, values in seen.items()} if isinstance(seen, dict) else seen.numpy()
    with warnings.catch_warnings(action="ignore"):
        actions, _ = policy.predict(arrays, deterministic=True)
    if not np.allclose(logits[np.arange(POSITIONS), actions], logits.max(axis=1), TOLERANCE, TOLERANCE):
        raise ValueError(
            f"{type(policy).__name__} does not choose its moves from its layers as SB3's own policies do; "
            "export a torch module that returns its logits"
        )
