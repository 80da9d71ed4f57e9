"""The graph with its encoder's matrix products in ONNX Runtime's 8-bit kernel."""

from collections.abc import Container

import onnx
from onnx import helper, parser

_DOMAIN = "com.microsoft"
# ONNX Runtime folds the kernel's rounding as it loads, so no second copy of the weights is stored.
# Each token has its own scale. With one for the batch, a text's answer would depend on the others.
_PRODUCT = """
product (float[M, K] x, float[K, N] kernel) => (float[M, N] y) {
    first = Constant <value_ints = [0]> ()
    last = Constant <value_ints = [1]> ()
    tiny = Constant <value_float = 1e-30> ()
    one = Constant <value_float = 1.0> ()
    zero_point = Constant <value = uint8 {128}> ()
    levels = Constant <value_float = 127.0> ()
    kernel_levels = Constant <value_float = 64.0> ()

    kernel_sizes = Abs(kernel)
    kernel_most = ReduceMax <keepdims = 0> (kernel_sizes, first)
    kernel_range = Max(kernel_most, tiny)
    kernel_scale = Div(kernel_range, kernel_levels)
    kernel_steps = Div(kernel, kernel_scale)
    kernel_rounded = Round(kernel_steps)
    kernel_int8 = Cast <to = 3> (kernel_rounded)

    most = ReduceMax <keepdims = 0> (x, last)
    least = ReduceMin <keepdims = 0> (x, last)
    depth = Neg(least)
    range = Max(most, depth, tiny)
    scale = Div(range, levels)
    rows = Shape(scale)
    zero_points = Expand(zero_point, rows)
    x_uint8 = QuantizeLinear <axis = 0> (x, scale, zero_points)
    column = Unsqueeze(scale, last)
    y = com.microsoft.MatMulIntegerToFloat(x_uint8, kernel_int8, column, kernel_scale, zero_point)
}
"""


def quantized(exact: onnx.ModelProto, kernels: Container[str]) -> onnx.ModelProto | None:
    """A copy, or `None` if it multiplies by none of these weights."""
    model, product = onnx.ModelProto(), parser.parse_graph(_PRODUCT)
    model.CopyFrom(exact)
    del model.graph.node[:]
    for number, node in enumerate(exact.graph.node):
        if (
            node.op_type != "MatMul"
            or node.input[1] not in kernels
            or any(a.i for a in node.attribute)
        ):
            model.graph.node.append(node)
            continue
        ends = dict(zip(("x", "kernel", "y"), (*node.input, *node.output), strict=True))
        for step in product.node:
            added = model.graph.node.add()
            added.CopyFrom(step)
            for side in (added.input, added.output):
                side[:] = [ends.get(name, f"_{number}_{name}") for name in side]
    model.opset_import.append(helper.make_opsetid(_DOMAIN, 1))
    return model if len(model.graph.node) > len(exact.graph.node) else None
