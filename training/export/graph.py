"""A module with a policy file's inputs and outputs around it."""

import copy
from collections.abc import Iterable
from typing import TypeVar

import torch
from stable_baselines3.common.vec_env import VecNormalize
from torch import Tensor, nn

from fridgefeast_env.bots.policy_file import MAX_MEMORY
from fridgefeast_env.core.contract import Ruleset
from fridgefeast_env.io.checks import whole_number

from ..networks.network import masked
from .normalization import normalizers

Module = TypeVar("Module", bound=nn.Module)


class Misfit(ValueError):
    """What a module returned is not what a policy file holds."""


class PolicyGraph(nn.Module):
    """Takes `observation`, `action_mask` and perhaps `memory`. Returns `logits`, and perhaps `value` and `next_memory`.

    The file names each weight as this module does: `module.`, and then the model's own name for it.
    """

    def __init__(
        self, module: nn.Module, rules: Ruleset, statistics: VecNormalize | None, keys: Iterable[str] | None = None
    ) -> None:
        """`keys` are those of the dict that the module takes, if it does not take the observation alone."""
        super().__init__()
        self.module = module
        self.num_actions = rules.num_actions
        self.keys = None if keys is None else tuple(keys)
        self.normalizers = normalizers(statistics, rules)
        self.memory_size = whole_number(getattr(module, "memory_size", 0), "memory_size", 0, MAX_MEMORY)
        self.eval()

    def module_input(self, observation: Tensor, action_mask: Tensor) -> Tensor | dict[str, Tensor]:
        """The observation as the module saw it in training."""
        inputs = {"observation": observation, "action_mask": action_mask.float()}
        for key, normalizer in self.normalizers.items():
            inputs[key] = normalizer(inputs[key])
        if self.keys is None:
            return inputs["observation"]
        return {key: inputs[key] for key in self.keys}

    def run(self, inputs: dict[str, Tensor]) -> dict[str, Tensor]:
        """The outputs from plain torch, even for a module under `torch.compile`."""
        copies = {name: values.clone() for name, values in inputs.items()}  # A module may write to its inputs.
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):
            return self(**copies)

    def forward(self, observation: Tensor, action_mask: Tensor, memory: Tensor | None = None) -> dict[str, Tensor]:
        seen = self.module_input(observation, action_mask)
        returned = self.module(seen) if memory is None else self.module(seen, memory)
        results = list(returned) if isinstance(returned, tuple | list) else [returned]
        rows = observation.shape[0]

        logits = _checked("logits", results.pop(0), (rows, self.num_actions))
        outputs = {"logits": masked(logits, action_mask.to(torch.int32))}  # ONNX Runtime cannot compare int8.
        if memory is not None and not results:
            raise Misfit("a module with memory_size must return the next memory last, after its logits")
        values = results if memory is None else results[:-1]
        if values and values[0] is not None:
            outputs["value"] = _checked("values", _first_column(values[0]), (rows,))
        if memory is not None:
            outputs["next_memory"] = _checked("next memory", results[-1], (rows, self.memory_size))
        return outputs


def _first_column(values: object) -> object:
    return values[:, 0] if isinstance(values, Tensor) and values.ndim == 2 else values


def _checked(name: str, result: object, shape: tuple[int, ...]) -> Tensor:
    if not isinstance(result, Tensor) or not result.is_floating_point():
        found = result.dtype if isinstance(result, Tensor) else type(result).__name__
        raise Misfit(f"the model's {name} must be a tensor of floats, not {found}")
    if tuple(result.shape) != shape:
        raise Misfit(
            f"for {shape[0]} observations, the model's {name} must have the shape {shape}, not {tuple(result.shape)}; "
            "check the game and its options"
        )
    return result.float()


def copy_for_export(module: Module) -> Module:
    """A float32 copy on the CPU, so that exporting leaves the model's mode, device and precision alone."""
    module = uncompiled(module)
    if any(isinstance(part, torch.jit.ScriptModule) for part in module.modules()):
        raise ValueError("torch's exporter cannot read TorchScript; export the module that it was scripted from")
    # An SB3 policy keeps the last distribution that it made, which holds tensors that cannot be copied.
    distribution = getattr(module, "action_dist", None)
    shared = {id(distribution): copy.copy(distribution)}
    try:
        copied = copy.deepcopy(module, shared).cpu().float()
    except (RuntimeError, TypeError, NotImplementedError) as error:
        raise ValueError(f"the model cannot be copied to the CPU for export ({summary(error)})") from None
    for part in list(copied.modules()):
        for name, child in part.named_children():
            part.add_module(name, uncompiled(child))
    return copied


def uncompiled(module: Module) -> Module:
    """The module inside one from `torch.compile`, which has no public name for it."""
    inner: Module = getattr(module, "_orig_mod", module)
    return inner


def summary(error: BaseException) -> str:
    """An error's kind, and the first line of its message."""
    line = str(error).strip().partition("\n")[0]
    return f"{type(error).__name__}: {line[:300]}"
