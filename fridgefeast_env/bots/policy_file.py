"""A policy file, opened in ONNX Runtime."""

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from ..engine.arrays import Floats, Masks
from ..io.checks import within
from ..io.forks import this_thread
from .policy_format import MASKED_LOGIT, stated, takes_best_move

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

ROWS_A_RUN = 256  # Larger batches fall out of the processor's cache.
MAX_MEMORY = 1 << 20  # values for each game
_MASK_TYPES = {
    "tensor(int8)": np.int8,
    "tensor(bool)": np.bool_,
    "tensor(float)": np.float32,
    "tensor(uint8)": np.uint8,
    "tensor(int32)": np.int32,
    "tensor(int64)": np.int64,
}


def open_session(model: bytes) -> "InferenceSession":
    """A session on the caller's thread alone, so that it works in a forked child. It can read no other file."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    options.add_session_config_entry("session.model_external_initializers_file_folder_path", os.devnull)
    try:
        with this_thread.no_fork:
            return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no narrower class.
        raise ValueError(f"not a whole, self-contained ONNX file ({_first_line(error)})") from None


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:300]


class Network(Protocol):
    """A policy file that is ready to run. It never changes, so any number of bots and threads may share it."""

    @property
    def model(self) -> bytes: ...
    @property
    def metadata(self) -> dict[str, str]: ...
    @property
    def trained_options(self) -> Mapping[str, object]: ...
    @property
    def has_value(self) -> bool: ...
    @property
    def is_deterministic(self) -> bool: ...
    @property
    def memory_shape(self) -> tuple[int, ...] | None: ...
    @property
    def reads_cards(self) -> bool: ...

    def run(self, observations: Floats, masks: Masks, *outputs: str, memory: Floats | None = None) -> list[Floats]:
        """The named outputs for a batch that is already checked. A file with memory has zeros, unless it is given."""


def not_finite(label: str, output: str, observations: Floats) -> ValueError:
    cause = f"gave {output}" if np.isfinite(observations).all() else "was given an observation"
    return ValueError(f"{label}: the network {cause} with NaN or infinite values")


class PolicyFile:
    """Any policy file, run by ONNX Runtime."""

    reads_cards = False

    def __init__(self, model: bytes, label: str) -> None:
        self.model = model
        self.label = label
        with within(label):
            self._session = open_session(model)
            self.metadata: dict[str, str] = dict(self._session.get_modelmeta().custom_metadata_map)
            self.trained_options = stated(self.metadata)[1]
            inputs = {node.name: node for node in self._session.get_inputs()}
            outputs = [node.name for node in self._session.get_outputs()]
            if inputs.keys() - {"memory"} != {"observation", "action_mask"} or "logits" not in outputs:
                raise ValueError(f"needs observation and action_mask in and logits out, not {[*inputs]} and {outputs}")
            if ("memory" in inputs) != ("next_memory" in outputs):
                raise ValueError("the input memory and the output next_memory go together")
            self.memory_shape = _memory_shape(inputs["memory"].shape) if "memory" in inputs else None
        self.has_value = "value" in outputs
        self.is_deterministic = takes_best_move(self.metadata)
        self._mask_type = _MASK_TYPES.get(inputs["action_mask"].type, np.int8)

    def run(self, observations: Floats, masks: Masks, *outputs: str, memory: Floats | None = None) -> list[Floats]:
        inputs = {"observation": observations, "action_mask": masks.astype(self._mask_type, copy=False)}
        if self.memory_shape is not None:
            inputs["memory"] = np.zeros((len(masks), *self.memory_shape), np.float32) if memory is None else memory
        shapes = {"logits": masks.shape[1:], "value": (), "next_memory": self.memory_shape or ()}
        results = [np.empty((len(masks), *shapes[name]), np.float32) for name in outputs]
        for start in range(0, len(masks), ROWS_A_RUN):
            rows = slice(start, start + ROWS_A_RUN)
            try:
                with this_thread.no_fork:
                    parts = self._session.run(outputs, {name: values[rows] for name, values in inputs.items()})
                for result, part in zip(results, parts, strict=True):
                    result[rows] = part.reshape(result[rows].shape)
            except Exception as error:
                raise ValueError(f"{self.label}: the network failed to run ({_first_line(error)})") from None
        for name, result in zip(outputs, results, strict=True):
            if not np.isfinite(result).all():
                raise not_finite(self.label, name, observations)
            if name == "logits":  # The mask is applied again, since another framework's file may have left it out.
                np.maximum(result, MASKED_LOGIT / 2, out=result)
                result[masks == 0] = MASKED_LOGIT
        return results

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_session": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_session": open_session(state["model"])}


def _memory_shape(declared: list[int | str | None]) -> tuple[int, ...]:
    sizes = tuple(size for size in declared[1:] if isinstance(size, int))
    if len(sizes) != len(declared) - 1 or not 0 < np.prod(sizes, dtype=np.float64) <= MAX_MEMORY:
        raise ValueError(f"memory must have a batch axis, then fixed sizes of up to {MAX_MEMORY:,} values: {declared}")
    return sizes
