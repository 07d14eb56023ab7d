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
from ..policy_format import ANY_CARDS_KEY, check_game, stated, takes_best_move
from ..skill import Dial
from . import graph
from .compiled import CompiledNetwork
from .forward import Sizes

MAX_SIZE = 2048


class AnyCardsFile:
    """It never changes, so any number of bots and threads may share it."""

    has_value = True
    reads_cards = True
    memory_shape = None

    def __init__(self, source: bytes, rules: Ruleset, label: str) -> None:
        self.label = label
        self.rules = rules
        self._source = source
        with within(label):
            self.metadata, self.weights, self.sizes = _read(source)
            self._network = CompiledNetwork(self.weights, self.sizes, rules)
        self.is_deterministic = takes_best_move(self.metadata)
        self.trained_options = rules.options.model_dump()  # It has learned them all.

    @functools.cached_property
    def model(self) -> bytes:
        """An ordinary policy file for the cards and options in play."""
        return graph.write(self.weights, self.sizes, self.rules, self.is_deterministic, Dial.of(self.metadata))

    def run(self, observations: Floats, masks: Masks, *outputs: str, memory: Floats | None = None) -> list[Floats]:
        logits, values, is_finite = self._network.run(observations, masks if "logits" in outputs else None)
        if not is_finite:
            raise not_finite(self.label, outputs[0], observations)
        return [logits if name == "logits" else values[:, 0] for name in outputs]

    def __reduce__(self) -> tuple[Any, ...]:
        return fitted, (self._source, self.rules, self.label)


@functools.lru_cache(maxsize=64)
def fitted(source: bytes, rules: Ruleset, label: str) -> AnyCardsFile | None:
    """The network for these rules, which takes some milliseconds to fit.

    It is `None` if the file's graph is not the one that its weights give. Such a file has been edited, and must be run
    by its graph, as any other runtime would run it.
    """
    with within(label):
        metadata = _read(source)[0]
        check_game(metadata, rules)
        own_rules = _stated_rules(metadata, rules)
    file = AnyCardsFile(source, rules, label)
    return file if own_rules is None or _is_unedited(source, own_rules) else None


def _stated_rules(metadata: dict[str, str], rules: Ruleset) -> Ruleset | None:
    """The rules that the graph is for. A file holds only its cards' digest, so they must be standard or in play."""
    facts, options = stated(metadata)
    for cards in (rules.standard_cards(), rules.cards):
        if cards.digest == facts["cards"]:
            return type(rules).create(cards, **type(rules).parse_options(options).model_dump())
    return None


@functools.lru_cache(maxsize=8)
def _is_unedited(source: bytes, rules: Ruleset) -> bool:
    _, weights, sizes = _read(source)
    return bool(onnx.load_from_string(graph.write(weights, sizes, rules)).graph == onnx.load_from_string(source).graph)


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
        written = json.loads(metadata[ANY_CARDS_KEY])
        sizes = Sizes._make(whole_number(written[name], name, 1, MAX_SIZE) for name in Sizes._fields)
    except (KeyError, TypeError, ValueError, RecursionError):
        raise ValueError(f"the metadata {ANY_CARDS_KEY} does not give the network's sizes") from None
    return metadata, weights, sizes
