"""A policy file as a bot, run by ONNX Runtime."""

import os
from typing import Any

import numpy as np

from ..core.contract import Ruleset
from ..core.states import Observation
from ..documents.checks import within
from ..engine.arrays import Floats, Ints, Masks
from .base import Bot, sample
from .policy_format import MASKED_LOGIT, check_metadata

ROWS_A_RUN = 256  # Larger batches fall out of the processor's cache.
_INPUT_TYPES = {
    "tensor(int8)": np.int8,
    "tensor(bool)": np.bool_,
    "tensor(float)": np.float32,
    "tensor(uint8)": np.uint8,
    "tensor(int32)": np.int32,
    "tensor(int64)": np.int64,
}


def open_session(model: bytes) -> Any:
    """A session on the caller's thread alone, which is safe to fork, and can read no other file."""
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    try:
        return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower class.
        raise ValueError(f"not a whole, self-contained ONNX file ({_first_line(error)})") from None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300]


class NetworkBot(Bot):
    """Samples its move from the network's logits, or takes the best if it is `deterministic`."""

    def __init__(self, rules: Ruleset, name: str, seed: int | None, model: bytes, deterministic: bool = False) -> None:
        super().__init__(rules, name, seed)
        self.deterministic = deterministic
        self.model = model
        with within(name):
            self._session = open_session(model)
            check_metadata(self._session.get_modelmeta().custom_metadata_map, rules, name)
            inputs = {node.name: node.type for node in self._session.get_inputs()}
            outputs = [node.name for node in self._session.get_outputs()]
            if inputs.keys() != {"observation", "action_mask"} or "logits" not in outputs:
                raise ValueError(f"needs observation and action_mask in and logits out, not {[*inputs]} and {outputs}")
        self._mask_type = _INPUT_TYPES.get(inputs["action_mask"], np.int8)
        self.has_value = "value" in outputs

    def logits(self, observation: Observation) -> Floats:
        """The network's logits, which are -1e9 for illegal actions."""
        observations, masks, is_single = self.unpack(observation)
        logits = self.run(observations, masks, "logits")[0]
        return logits[0] if is_single else logits

    def value(self, observation: Observation) -> Any:
        """The reward that the network expects for the seat to move."""
        if not self.has_value:
            raise ValueError(f"{self.name}: this policy has no value output")
        observations, masks, is_single = self.unpack(observation)
        values = self.run(observations, masks, "value")[0]
        return float(values[0]) if is_single else values

    def choose(self, observations: Floats, masks: Masks) -> Ints:
        return self.pick(self.run(observations, masks, "logits")[0]) * masks.any(axis=1)

    def pick(self, logits: Floats) -> Ints:
        """A move for each row of masked logits."""
        return logits.argmax(axis=1) if self.deterministic else sample(logits, self.generator)

    def assess(self, seen: Observation) -> tuple[Floats, float | None]:
        """One observation's logits and value, from one run."""
        outputs = ("logits", "value") if self.has_value else ("logits",)
        logits, *values = self.run(seen["observation"][None], seen["action_mask"][None], *outputs)
        return logits[0], values[0].item() if values else None

    def run(self, observations: Floats, masks: Masks, *outputs: str) -> list[Floats]:
        """The named outputs for a batch that is already checked."""
        results = [np.empty(masks.shape if name == "logits" else len(masks), np.float32) for name in outputs]
        for start in range(0, len(masks), ROWS_A_RUN):
            rows = slice(start, start + ROWS_A_RUN)
            feed = {"observation": observations[rows], "action_mask": masks[rows].astype(self._mask_type, copy=False)}
            try:
                for result, part in zip(results, self._session.run(outputs, feed), strict=True):
                    result[rows] = part.reshape(result[rows].shape)
            except Exception as error:
                raise ValueError(f"{self.name}: the network failed to run ({_first_line(error)})") from None
        for name, result in zip(outputs, results, strict=True):
            if not np.isfinite(result).all():
                cause = f"gave {name}" if np.isfinite(observations).all() else "was given an observation"
                raise ValueError(f"{self.name}: the network {cause} with NaN or infinite values")
            if name == "logits":  # The mask is applied again, since another framework's file may have left it out.
                np.maximum(result, MASKED_LOGIT / 2, out=result)
                result[masks == 0] = MASKED_LOGIT
        return results

    def __copy__(self) -> "NetworkBot":
        other = object.__new__(NetworkBot)
        other.__dict__.update(self.__dict__)
        return other

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_session": open_session(state["model"])}
