"""Rewrites for tf2onnx: Keras's ops that it cannot convert, and faster forms of others."""

import re
from typing import Any

import numpy as np
from onnx import TensorProto
from tf2onnx.graph_matcher import GraphMatcher
from tf2onnx.graph_matcher import OpTypePattern as Op

_SELECTABLE = (TensorProto.FLOAT, TensorProto.INT32, TensorProto.INT64)  # by ONNX Runtime's Where


def _fuse_layer_normalization(graph: Any, nodes: list[Any]) -> list[Any]:
    """Keras writes it in a dozen ops. A form that this misses is only slower."""
    inputs = Op("*", name="inputs")
    squares = Op("Mean", inputs=[Op("Square", inputs=[inputs]), Op("Const", name="axes")])
    variance = Op("Maximum", inputs=[Op("Sub", inputs=[squares, "Square"]), "Const"])
    root = Op("Rsqrt", inputs=[Op("AddV2", inputs=[variance, Op("Const", name="epsilon")])])
    scale = Op("Mul", name="scale", inputs=[root, "*"])
    centre = Op("Mul", inputs=[Op("Neg", inputs=["Mean"]), "Mul"])
    shift = Op("AddV2", name="shift", inputs=[centre, "*"])
    scaled = Op("Mul", name="scaled", inputs=["*", scale])
    whole = Op("AddV2", name="whole", inputs=[scaled, shift])
    for match in list(GraphMatcher(whole).match_ops(nodes)):
        node, given = match.get_op("whole"), match.get_op("scaled").input[0]
        shape, axes = graph.get_shape(given), np.ravel(match.get_op("axes").get_tensor_value())
        if shape and axes.tolist() in ([-1], [len(shape) - 1]):
            flat = graph.make_const(f"{node.name}/flat", np.array([-1], "int64")).output[0]
            gamma, beta = (
                graph.make_node("Reshape", [match.get_op(each).input[1], flat]).output[0]
                for each in ("scale", "shift")
            )
            node.type, node.skip_conversion = "LayerNormalization", True
            node.attr.clear()
            node.set_attr("epsilon", match.get_op("epsilon").get_tensor_value())
            graph.replace_inputs(node, [given, gamma, beta])
    return graph.get_nodes()


def _fuse_tensordot(graph: Any, nodes: list[Any]) -> list[Any]:
    """A dense layer flattens [B, T, D] for its product, which ONNX's MatMul does not need."""
    flat = Op("Reshape", name="flat")
    whole = Op(
        "Reshape", name="whole", inputs=[Op("MatMul", name="product", inputs=[flat, "*"]), "*"]
    )
    for match in list(GraphMatcher(whole).match_ops(nodes)):
        node, given = match.get_op("whole"), match.get_op("flat").input[0]
        kernel = match.get_op("product").input[1]
        before, after = graph.get_shape(given), graph.get_shape(node.output[0])
        is_tensordot = re.search(r"Tensordot(_\d+)?$", node.name) and before and after
        if (
            is_tensordot
            and [before[-1], after[-1]] == graph.get_shape(kernel)
            and len(before) == len(after)
        ):
            node.type, node.skip_conversion = "MatMul", True
            node.attr.clear()
            graph.replace_inputs(node, [given, kernel])
    return graph.get_nodes()


def _plain_argmax(graph: Any, nodes: list[Any]) -> list[Any]:
    """Keras first tells -0.0 from 0.0, by a Bitcast, which tf2onnx cannot convert."""
    sign = Op("Less", inputs=[Op("BitwiseAnd", inputs=["Bitcast", "*"]), "*"])
    is_zero = Op("LogicalAnd", inputs=["Equal", sign])
    signed = Op("SelectV2", name="signed", inputs=[is_zero, "*", "*"])
    for match in list(GraphMatcher(signed).match_ops(nodes)):
        node = match.get_op("signed")
        graph.replace_all_inputs(node.output[0], node.input[2])
    return graph.get_nodes()


def _plain_gather(graph: Any, nodes: list[Any]) -> list[Any]:
    """Keras first counts a negative index from the end, as ONNX's Gather does by itself."""
    indices = Op("SelectV2", name="indices", inputs=["Less", "AddV2", "*"])
    whole = Op("GatherV2", name="whole", inputs=["*", indices, "Const"])
    for match in list(GraphMatcher(whole).match_ops(nodes)):
        node, chosen = match.get_op("whole"), match.get_op("indices")
        if chosen.input[2] == chosen.inputs[1].input[0] and not node.get_attr_value("batch_dims"):
            graph.replace_input(node, node.input[1], chosen.input[2], 1)
    return graph.get_nodes()


def _keep_where(graph: Any, nodes: list[Any]) -> list[Any]:
    """tf2onnx would multiply by the mask, and so turn a masked infinity into NaN."""
    for node in nodes:
        if node.type == "SelectV2" and graph.get_dtype(node.output[0]) in _SELECTABLE:
            node.set_attr("handles_nan", True)
    return nodes


def _allow_zero(graph: Any, nodes: list[Any]) -> list[Any]:
    """To ONNX's Reshape, a size of 0 would mean the size that the input has there."""
    for node in nodes:
        if node.type == "Reshape":
            node.set_attr("allowzero", 1)
    return nodes


def _erfc(graph: Any, node: Any, name: str, arguments: Any) -> None:
    """erfc(-y) is 1 + erf(y). In GELU y is x / √2, the form that ONNX Runtime fuses."""
    [inner] = node.inputs
    if inner.type == "Mul" and [each.type for each in inner.inputs] == ["Neg", "Const"]:
        negated, factor = inner.inputs
        divisor = graph.make_const(f"{name}/divisor", 1 / factor.get_tensor_value(as_list=False))
        positive = graph.make_node("Div", [negated.input[0], divisor.output[0]])
    else:
        positive = graph.make_node("Neg", node.input)
    one = graph.make_const(f"{name}/one", np.float32(1))
    node.type = "Add"
    graph.replace_inputs(node, [graph.make_node("Erf", positive.output).output[0], one.output[0]])


REWRITERS = [
    _fuse_layer_normalization,
    _fuse_tensordot,
    _plain_argmax,
    _plain_gather,
    _keep_where,
    _allow_zero,
]
HANDLERS: dict[str, Any] = {"Erfc": (_erfc, [])}
