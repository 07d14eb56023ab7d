"""From torch to ONNX.

Torch's exporter takes seconds, and a run exports at every checkpoint. So an architecture is converted once, to a
template that has no weights, and each export only fills that in.
"""

import contextlib
import copy
import io
import logging
import threading
import warnings
from collections.abc import Iterator, Mapping

import onnx
import torch
from torch import Tensor
from torch.fx.experimental.proxy_tensor import make_fx

from .graph import PolicyGraph, summary

OPSET = 18  # the oldest that torch's exporter writes
MAX_TEMPLATES = 64

_templates: dict[str, onnx.ModelProto] = {}
_exporting = threading.Lock()  # Torch's exporter is not safe in threads.


def convert(graph: PolicyGraph, example: dict[str, Tensor], reuse: bool) -> onnx.ModelProto:
    """The graph in ONNX, for any batch size. With `reuse`, the template of a graph that computes alike will do."""
    weights = dict(graph.named_parameters(remove_duplicate=False)) | dict(graph.named_buffers(remove_duplicate=False))
    with _exporting:
        names = list(graph.run(example))
        key = repr((list(example), names, _computation(graph, example, weights)))
        template = _templates.pop(key, None)
        if template is None or not reuse:
            template = _template(graph, example, names, weights)
        _templates[key] = template
        if len(_templates) > MAX_TEMPLATES:
            del _templates[next(iter(_templates))]
    return _filled(template, weights)


def _computation(graph: PolicyGraph, example: dict[str, Tensor], weights: Mapping[str, Tensor]) -> object:
    """What the graph computes, whatever its weights are. Any other tensor is a constant, and a part of the template."""

    def run(given: dict[str, Tensor], inputs: dict[str, Tensor]) -> object:
        return torch.func.functional_call(graph, given, (), inputs, tie_weights=False)

    try:
        with torch.no_grad():
            traced = make_fx(run)(dict(weights), example)
    except Exception as error:
        raise ValueError(_refusal(error)) from None
    shapes = [(name, weight.shape, weight.dtype) for name, weight in weights.items()]
    return traced.code, shapes, [constant.tolist() for constant in traced.buffers()]


def _template(
    graph: PolicyGraph, example: dict[str, Tensor], outputs: list[str], weights: Mapping[str, Tensor]
) -> onnx.ModelProto:
    """The optimised graph, with its weights as further inputs, which the optimiser can neither fold nor rename."""
    from onnx_ir.passes.common import ClearMetadataAndDocStringPass  # Importing this package stays quick.

    with _quiet():
        try:
            any_batch = {name: {0: torch.export.Dim.DYNAMIC} for name in example}
            with torch.no_grad():
                captured = torch.export.export(
                    graph, (), copy.deepcopy(example), dynamic_shapes=any_batch, strict=False
                )
            program = torch.onnx.export(
                captured, output_names=outputs, opset_version=OPSET, optimize=False, verbose=False
            )
            assert program is not None
            body = program.model.graph
            for name in [name for name in body.initializers if name in weights]:
                weight = body.initializers.pop(name)
                weight.const_value = None
                body.inputs.append(weight)
            program.optimize()
        except Exception as error:  # The exporter runs the model's own code, which can raise anything.
            raise ValueError(_refusal(error)) from None
        ClearMetadataAndDocStringPass()(program.model)  # Torch notes each node's source file and stack trace.

    proto = program.model_proto
    del proto.graph.value_info[:]
    for group in (proto.graph.input, proto.graph.output, proto.graph.initializer):
        for entry in group:
            entry.ClearField("metadata_props")
    for value in (*proto.graph.input[: len(example)], *proto.graph.output):
        value.type.tensor_type.shape.dim[0].dim_param = "batch"
    return proto


def _filled(template: onnx.ModelProto, weights: Mapping[str, Tensor]) -> onnx.ModelProto:
    proto = onnx.ModelProto()
    proto.CopyFrom(template)
    del proto.graph.input[:]
    for value in template.graph.input:
        if value.name in weights:
            array = weights[value.name].detach().numpy()
            proto.graph.initializer.append(onnx.numpy_helper.from_array(array, value.name))
        else:
            proto.graph.input.append(value)
    return proto


def _refusal(error: BaseException) -> str:
    """One line for an error of the exporter's, which wraps the cause in pages of advice."""
    while error.__cause__ is not None:
        error = error.__cause__
    if "data-dependent" in str(error):
        return "the model branches on the values in a tensor, which a policy file cannot do; use torch.where"
    if "specialized" in str(error):
        return "the model's code fixes the batch size; use x.shape[0] or -1, not len(x) or a loop over the rows"
    return f"torch cannot convert the model to ONNX ({summary(error)})"


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """The exporter warns, logs and prints about its own workings, none of which a user can act on."""
    level = logging.root.manager.disable
    logging.disable()
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            yield
    finally:
        logging.disable(level)
