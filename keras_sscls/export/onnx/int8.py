"""The graph with its encoder's matrix products in ONNX Runtime's 8-bit kernel."""

from collections.abc import Container, Mapping

import onnx
from onnx import helper, parser

# ONNX Runtime folds the kernel's rounding as it loads, so no second copy of the weights is stored.
# Each token has its own scale. With one for the batch, a text's answer would depend on the others.
_PRODUCT = """
product (float[M, K] x, float[K, N] kernel) => (float[M, N] y) {{
    first = Constant <value_ints = [0]> ()
    last = Constant <value_ints = [1]> ()
    tiny = Constant <value_float = 1e-30> ()
    zero_point = Constant <value = uint8 {{{zero_point}}}> ()
    below = Constant <value_float = -{zero_point}.0> ()
    above = Constant <value_float = {above}.0> ()
    levels = Constant <value_float = {levels}.0> ()

    sizes = Abs(kernel)
    largest = ReduceMax <keepdims = 0> (sizes, first)
    step = Div(largest, levels)
    kernel_scale = Max(step, tiny)
    steps = Div(kernel, kernel_scale)
    rounded = Round(steps)
    kernel_int8 = Cast <to = 3> (rounded)

    most = ReduceMax <keepdims = 0> (x, last)
    least = ReduceMin <keepdims = 0> (x, last)
    step_up = Div(most, above)
    step_down = Div(least, below)
    scale = Max(step_up, step_down, tiny)
    rows = Shape(scale)
    zero_points = Expand(zero_point, rows)
    x_uint8 = QuantizeLinear <axis = 0> (x, scale, zero_points)
    column = Unsqueeze(scale, last)
    y = com.microsoft.MatMulIntegerToFloat(x_uint8, kernel_int8, column, kernel_scale, zero_point)
}}
"""
# Without VNNI, two products are summed in 16 bits. Inputs around 128 leave the kernel less room.
_SIGNED = {"zero_point": 128, "above": 127, "levels": 96}
_AFTER_GELU = {"zero_point": 16, "above": 239, "levels": 127}  # which is never below -0.17


def quantized(exact: onnx.ModelProto, kernels: Container[str]) -> onnx.ModelProto | None:
    """A copy, or `None` if it multiplies by none of these weights."""
    model = onnx.ModelProto()
    model.CopyFrom(exact)
    del model.graph.node[:]
    makers = {name: node for node in exact.graph.node for name in node.output}
    for number, node in enumerate(exact.graph.node):
        if node.op_type != "MatMul" or node.input[1] not in kernels:
            model.graph.node.append(node)
            continue
        form = _AFTER_GELU if _is_gelu(node.input[0], makers) else _SIGNED
        ends = dict(zip(("x", "kernel", "y"), (*node.input, *node.output), strict=True))
        for step in parser.parse_graph(_PRODUCT.format(**form)).node:
            for side in (step.input, step.output):
                side[:] = [ends.get(name, f"_{number}_{name}") for name in side]
            model.graph.node.append(step)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    return model if len(model.graph.node) > len(exact.graph.node) else None


def _is_gelu(value: str, makers: Mapping[str, onnx.NodeProto]) -> bool:
    """Whether it is a product with 1 + erf, or with 1 + tanh."""
    values = [value]
    for ops in (("Mul",), ("Add",), ("Erf", "Tanh")):
        nodes = (makers[each] for each in values if each in makers)
        values = [name for node in nodes if node.op_type in ops for name in node.input]
    return bool(values)
