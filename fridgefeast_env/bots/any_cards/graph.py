"""The network as an ordinary policy file for one card set, made from its weights without torch."""

import json
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from ...core.abilities import require_ability
from ...core.card_inputs import HasCardInputs
from ...core.contract import Ruleset
from ...engine.arrays import Floats, Ints
from ..policy_format import ANY_CARDS_KEY, MASKED_LOGIT, metadata_for
from ..skill import PLAIN_DIAL, Dial
from .forward import Forward, Sizes

OPSET = 17
IR_VERSION = 8
WEIGHT_PREFIX = "module."


class Recorder:
    """A backend that computes nothing, but notes each operation as a node of a graph."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: "Value", **attributes: object) -> "Value":
        name = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, [value.name for value in inputs], [name], **attributes))  # type: ignore[arg-type]
        return Value(self, name)

    def constant(self, values: Floats | Ints) -> "Value":
        self.constants.append(numpy_helper.from_array(values, f"c{len(self.constants)}"))
        return Value(self, self.constants[-1].name)

    def integers(self, *values: int) -> "Value":
        return self.constant(np.array(values, np.int64))

    def number(self, value: float) -> "Value":
        return self.constant(np.array(value, np.float32))

    def cat(self, tensors: Sequence["Value"], axis: int) -> "Value":
        return self.node("Concat", *tensors, axis=axis)

    def linear(self, layer: str, inputs: "Value") -> "Value":
        weight, bias = (Value(self, f"{WEIGHT_PREFIX}{layer}.{kind}") for kind in ("weight", "bias"))
        return inputs @ weight.permute((1, 0)) + bias

    def output(self, name: str, value: "Value") -> None:
        self.nodes.append(helper.make_node("Identity", [value.name], [name]))


class Value:
    """A tensor in a graph that is being recorded."""

    def __init__(self, recorder: Recorder, name: str) -> None:
        self.name = name
        self._recorder = recorder

    def __add__(self, other: Self) -> "Value":
        return self._recorder.node("Add", self, other)

    def __mul__(self, other: Self) -> "Value":
        return self._recorder.node("Mul", self, other)

    def __matmul__(self, other: Self) -> "Value":
        return self._recorder.node("MatMul", self, other)

    def reshape(self, shape: Sequence[int]) -> "Value":
        return self._recorder.node("Reshape", self, self._recorder.integers(*shape))

    def permute(self, axes: Sequence[int]) -> "Value":
        return self._recorder.node("Transpose", self, perm=list(axes))

    def narrow(self, axis: int, start: int, length: int) -> "Value":
        return self._recorder.node("Slice", self, *map(self._recorder.integers, (start, start + length, axis)))

    def index_select(self, axis: int, indices: Self) -> "Value":
        return self._recorder.node("Gather", self, indices, axis=axis)

    add_ = __add__

    def clamp_(self, lowest: float, highest: float) -> "Value":
        return self._recorder.node("Clip", self, self._recorder.number(lowest), self._recorder.number(highest))

    def sum(self, axis: int) -> "Value":
        return self._recorder.node("ReduceSum", self, self._recorder.integers(axis), keepdims=0)

    def relu_(self) -> "Value":
        return self._recorder.node("Relu", self)


def write(
    weights: Mapping[str, Floats], sizes: Sizes, rules: Ruleset, deterministic: bool = False, dial: Dial = PLAIN_DIAL
) -> bytes:
    """A policy file for these rules, from the network's weights by name."""
    recorder = Recorder()
    network = Forward(recorder, require_ability(rules, HasCardInputs).card_inputs(), sizes)
    encoded = network.encode(Value(recorder, "observation"))
    is_legal = recorder.node("Cast", Value(recorder, "action_mask"), to=TensorProto.BOOL)
    recorder.output("logits", recorder.node("Where", is_legal, network.logits(encoded), recorder.number(MASKED_LOGIT)))
    recorder.output("value", network.values(encoded).narrow(1, 0, 1).reshape((-1,)))
    inputs = [
        helper.make_tensor_value_info("observation", TensorProto.FLOAT, ["batch", rules.layout.size]),
        helper.make_tensor_value_info("action_mask", TensorProto.INT8, ["batch", rules.num_actions]),
    ]
    outputs = [
        helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", rules.num_actions]),
        helper.make_tensor_value_info("value", TensorProto.FLOAT, ["batch"]),
    ]
    named = [numpy_helper.from_array(array, WEIGHT_PREFIX + name) for name, array in weights.items()]
    graph = helper.make_graph(recorder.nodes, "any cards", inputs, outputs, [*named, *recorder.constants])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION)
    metadata = metadata_for(rules, deterministic) | {ANY_CARDS_KEY: json.dumps(sizes._asdict())} | dial.as_metadata()
    helper.set_model_props(model, metadata)
    return model.SerializeToString()
