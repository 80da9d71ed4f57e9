"""From the stages of the prediction graph to ONNX graphs that hold no weights."""

import logging
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import keras
import numpy as np
import onnx
import tensorflow as tf
from tf2onnx import optimizer, tf_loader, tfonnx

from keras_sscls.export.onnx import folding, int8, rewrites, tidying
from keras_sscls.models.train_step import LossTermModel
from keras_sscls.runs.run import CONTEXT, INT8, MODEL, WEIGHTS, Run
from keras_sscls.tasks.task import Outputs

_OPSET = 18
_TOKENS = {name: tf.TensorSpec([None, None], tf.int64) for name in ("input_ids", "attention_mask")}
_OWN = {"Const", "Placeholder"}  # tf2onnx's names for an initializer and an input
# The others take half a minute, and ONNX Runtime does their work as it loads.
_OPTIMIZERS = {
    "duplicates": optimizer.MergeDuplicatedNodesOptimizer,
    "identities": optimizer.IdentityOptimizer,
}

logging.getLogger("tf2onnx").setLevel(logging.CRITICAL)  # a fault is raised too


def convert(
    run: Run, model: LossTermModel, byte_ranges: Mapping[str, range], temperature: float | None
) -> dict[str, onnx.ModelProto]:
    """Each file's graph.

    A lone sentence goes through all stages in one. Documents have a second, after `encode`, so
    that their sentences can be batched by length.

    Args:
        run, model: The run, and its float32 Keras model.
        byte_ranges: That of each weight in `weights.safetensors`, by its path.
        temperature: One to fix. With none, it is an input.
    """
    loop = partial(tf.while_loop, parallel_iterations=1)
    graph = run.parts.task.load()(run, model, loop)
    free = {"temperature": tf.TensorSpec([])} if temperature is None else {}

    def encode(given: Outputs) -> Outputs:
        ids, mask = (tf.cast(given[name], tf.int32) for name in _TOKENS)
        return graph.encode({"token_ids": ids, "padding_mask": mask})

    def label(given: Outputs) -> Outputs:
        sizes = tf.cast(given["sizes"], tf.int32)
        scores = graph.score({k: v for k, v in given.items() if k not in ("sizes", *free)}, sizes)
        return scores | graph.decode(scores, sizes, given.get("temperature", temperature))

    def both(given: Outputs) -> Outputs:
        encoded, own = encode(given), {name: given[name] for name in free}
        return label(encoded | own | {"sizes": tf.ones_like(encoded["known"])})

    if run.description.in_context:
        first, encoded = _convert(encode, _TOKENS, model, byte_ranges)
        sizes = {"sizes": tf.TensorSpec([None], tf.int64)}
        graphs = {
            MODEL: first,
            CONTEXT: _convert(label, encoded | sizes | free, model, byte_ranges)[0],
        }
    else:
        graphs = {MODEL: _convert(both, _TOKENS | free, model, byte_ranges)[0]}
    if rounded := int8.quantized(graphs[MODEL], {each.path for each in model.encoder.int8_kernels}):
        graphs[INT8] = rounded
    return graphs


def _convert(
    stage: Callable[[Outputs], Outputs],
    specs: dict[str, Any],
    model: LossTermModel,
    byte_ranges: Mapping[str, range],
) -> tuple[onnx.ModelProto, dict[str, Any]]:
    """With the specs of its outputs. The weights are traced as inputs, so none is ever copied."""
    variables = {weight.path: weight for weight in model.weights}

    def stateless(given: Outputs, values: Outputs) -> Outputs:
        with keras.StatelessScope([(variables[path], value) for path, value in values.items()]):
            return stage(given)

    shapes = {path: tf.TensorSpec(each.shape, each.dtype) for path, each in variables.items()}
    traced = tf.function(stateless, autograph=False).get_concrete_function(specs, shapes)
    captured = {f"constant_{n}": value for n, value in enumerate(traced.captured_inputs)}
    names = [*sorted(specs), *sorted(shapes), *captured]  # a dict is flattened in its keys' order
    outputs = dict(sorted(traced.structured_outputs.items()))
    converted = _from_tensorflow(traced)

    graph = converted.graph
    renamed = dict(zip((each.name for each in traced.inputs), names, strict=True))
    folding.fold_products(graph, {own for own, name in renamed.items() if name in variables})
    tidying.tidy(graph, renamed, list(outputs))
    used = [each.name for each in graph.input]
    graph.initializer.extend(
        _external(name, variables[name], byte_ranges[name]) for name in used if name in variables
    )
    graph.initializer.extend(
        onnx.numpy_helper.from_array(captured[name].numpy(), name)
        for name in used
        if name in captured
    )
    tidying.keep(graph.input, lambda each: each.name in specs)
    return converted, {name: tf.TensorSpec(own.shape, own.dtype) for name, own in outputs.items()}


def _from_tensorflow(traced: Any) -> onnx.ModelProto:
    inputs, outputs = ([each.name for each in side] for side in (traced.inputs, traced.outputs))
    definition = traced.graph.as_graph_def(add_shapes=True)
    for node in _nodes_of(definition):
        node.attr.pop("_lower_using_switch_merge", None)  # tf2onnx needs each loop in one piece
    with tf.Graph().as_default():
        definition = tf_loader.tf_optimize(inputs, outputs, definition)
    with tf.Graph().as_default() as imported:
        tf.import_graph_def(definition, name="")
        graph = tfonnx.process_tf_graph(
            imported,
            opset=_OPSET,
            input_names=inputs,
            output_names=outputs,
            custom_rewriter=rewrites.REWRITERS,
            custom_op_handlers=rewrites.HANDLERS,
        )
    ops = {node.type for node in graph.get_nodes()} - _OWN
    if unknown := sorted(op for op in ops if not onnx.defs.has(op, _OPSET)):
        raise NotImplementedError(f"tf2onnx has no {', '.join(unknown)}")
    return optimizer.optimize_graph(graph, False, _OPTIMIZERS).make_model("")


def _nodes_of(definition: Any) -> Iterator[Any]:
    yield from definition.node
    for function in definition.library.function:
        yield from function.node_def


def _external(name: str, variable: Any, byte_range: range) -> onnx.TensorProto:
    tensor = onnx.TensorProto(
        name=name, dims=variable.shape, data_location=onnx.TensorProto.EXTERNAL
    )
    tensor.data_type = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(variable.dtype))
    for key, value in (
        ("location", WEIGHTS),
        ("offset", byte_range.start),
        ("length", len(byte_range)),
    ):
        tensor.external_data.add(key=key, value=str(value))
    return tensor
