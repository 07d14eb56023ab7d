"""A policy file of this network, run from its weights for whichever cards are in play."""

import functools
import json
from typing import Any

import onnx
from google.protobuf.message import DecodeError

from ...core.contract import Ruleset
from ...engine.arrays import Floats, Masks
from ...io.checks import whole_number, within
from ..policy_file import not_finite
from ..policy_format import ANY_CARDS_KEY, check_game
from . import graph
from .compiled import CompiledNetwork
from .forward import Sizes

MAX_SIZE = 2048


class AnyCardsFile:
    """It never changes, so any number of bots and threads may share it."""

    has_value = True
    is_deterministic = False
    memory_shape = None

    def __init__(self, source: bytes, rules: Ruleset, label: str) -> None:
        self.label = label
        self.rules = rules
        self._source = source
        with within(label):
            self.metadata, self.weights, self.sizes = _read(source)
            check_game(self.metadata, rules)
            self._network = CompiledNetwork(self.weights, self.sizes, rules)
        self.trained_options = rules.options.model_dump()  # It has learned them all.

    @functools.cached_property
    def model(self) -> bytes:
        """An ordinary policy file for the cards and options in play."""
        return graph.write(self.weights, self.sizes, self.rules)

    def for_rules(self, rules: Ruleset) -> "AnyCardsFile":
        return self if rules is self.rules else open_file(self._source, rules, self.label)

    def run(self, observations: Floats, masks: Masks, *outputs: str, memory: Floats | None = None) -> list[Floats]:
        logits, values, is_finite = self._network.run(observations, masks if "logits" in outputs else None)
        if not is_finite:
            raise not_finite(self.label, outputs[0], observations)
        return [logits if name == "logits" else values[:, 0] for name in outputs]

    def __reduce__(self) -> tuple[Any, ...]:
        return open_file, (self._source, self.rules, self.label)


def open_file(source: bytes, rules: Ruleset, label: str) -> AnyCardsFile:
    """Fitting the network to a card set takes some milliseconds, so the latest fits are kept."""
    return _open(_Request(source, rules, label))


class _Request:
    """Equal to another if the same fit would serve both."""

    def __init__(self, source: bytes, rules: Ruleset, label: str) -> None:
        self.arguments = source, rules, label
        self._key = source, label, rules.id, rules.cards.digest, rules.options

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Request) and self._key == other._key


@functools.lru_cache(maxsize=64)
def _open(request: _Request) -> AnyCardsFile:
    return AnyCardsFile(*request.arguments)


@functools.lru_cache(maxsize=8)
def _read(source: bytes) -> tuple[dict[str, str], dict[str, Floats], Sizes]:
    try:
        proto = onnx.load_from_string(source)
    except DecodeError as error:
        raise ValueError(f"not a whole, self-contained ONNX file ({error})") from None
    weights = {}
    for tensor in proto.graph.initializer:
        if tensor.data_location == onnx.TensorProto.EXTERNAL:
            raise ValueError(f"not a whole, self-contained ONNX file ({tensor.name} is in another file)")
        if tensor.name.startswith(graph.WEIGHT_PREFIX) and tensor.data_type == onnx.TensorProto.FLOAT:
            weights[tensor.name.removeprefix(graph.WEIGHT_PREFIX)] = onnx.numpy_helper.to_array(tensor)
    metadata = {entry.key: entry.value for entry in proto.metadata_props}
    try:
        stated = json.loads(metadata[ANY_CARDS_KEY])
        sizes = Sizes._make(whole_number(stated[name], name, 1, MAX_SIZE) for name in Sizes._fields)
    except (KeyError, TypeError, ValueError, RecursionError):
        raise ValueError(f"the metadata {ANY_CARDS_KEY} does not give the network's sizes") from None
    return metadata, weights, sizes
