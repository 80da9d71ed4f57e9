"""A product of looked-up embeddings, as a look-up in the product of their whole table.

ONNX Runtime works that out once, as it loads, so the file stays small.
"""

from collections.abc import Container

from onnx import GraphProto, helper


def fold_products(graph: GraphProto, weights: Container[str]) -> None:
    """Only for a table that is stored in another type, and so must be copied in any case."""
    makers = {name: node for node in graph.node for name in node.output}

    def is_fixed(name: str) -> bool:
        if name not in makers:
            return name in weights or any(each.name == name for each in graph.initializer)
        return all(map(is_fixed, makers[name].input))

    for product in [node for node in graph.node if node.op_type == "MatMul"]:
        cast = makers.get(product.input[0])
        gather = makers.get(cast.input[0]) if cast and cast.op_type == "Cast" else None
        if not (cast and gather and gather.op_type == "Gather" and gather.input[0] in weights):
            continue
        if any(each.i for each in gather.attribute) or not is_fixed(product.input[1]):
            continue
        [result], kind = product.output, helper.get_node_attr_value(cast, "to")
        table, folded = f"{result}/table", f"{result}/folded"
        product.input[0], product.output[0] = table, folded
        graph.node.append(helper.make_node("Cast", gather.input[:1], [table], to=kind))
        graph.node.append(helper.make_node("Gather", [folded, gather.input[1]], [result]))
