"""Putting tf2onnx's graph in order: lighter loops, and names that say nothing of this process."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from onnx import GraphProto, helper


def tidy(graph: GraphProto, inputs: Mapping[str, str], outputs: Sequence[str]) -> None:
    """Rename its `inputs`, of which the unread ones go, and name its `outputs` in their order."""
    for each in _within(graph):
        for node in list(each.node):
            if node.op_type == "Loop":
                _hoist_invariants(each, node)
    read = {name for each in _within(graph) for node in each.node for name in node.input}
    keep(graph.input, lambda each: each.name in read)

    names = {"": "", **inputs}
    _rename(graph, lambda name: names.setdefault(name, f"_{len(names)}"))
    for output, name in zip(graph.output, outputs, strict=True):
        if name not in inputs.values():  # or else it is that input, passed on
            graph.node.append(helper.make_node("Identity", [output.name], [name]))
        output.name = name
    for each in _within(graph):
        each.name, each.doc_string = "graph", ""
        for node in each.node:
            node.ClearField("name")


def keep(field: Any, wanted: Callable[[Any], bool]) -> None:
    """Filter a repeated field in place."""
    for index in reversed(range(len(field))):
        if not wanted(field[index]):
            del field[index]


def _within(graph: GraphProto) -> Iterator[GraphProto]:
    """It, and then the bodies of its loops and branches."""
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from _within(attribute.g)


def _rename(graph: GraphProto, new_name: Callable[[str], str]) -> None:
    for each in _within(graph):
        for value in (*each.input, *each.initializer, *each.output, *each.value_info):
            value.name = new_name(value.name)
        for node in each.node:
            for side in (node.input, node.output):
                side[:] = list(map(new_name, side))


def _hoist_invariants(graph: GraphProto, loop: Any) -> None:
    """TensorFlow passes all that a loop reads through each turn, where ONNX would copy it.

    The body takes the turn, the condition and the state. Its outputs start with the last two.
    """
    body, outer = helper.get_node_attr_value(loop, "body"), {}
    copies = {node.output[0]: node.input[0] for node in body.node if node.op_type == "Identity"}
    read = {name for each in _within(graph) for node in each.node for name in node.input}
    read |= {each.name for each in graph.output}
    for index in reversed(range(2, len(body.input))):
        given, returned = body.input[index].name, body.output[index - 1].name
        if copies.get(returned) == given and loop.output[index - 2] not in read:
            outer[given] = loop.input[index]
            del body.input[index], body.output[index - 1], loop.input[index], loop.output[index - 2]
    _rename(body, lambda name: outer.get(name, name))
    read = {name for each in _within(body) for node in each.node for name in node.input}
    read |= {each.name for each in body.output}
    keep(body.node, lambda node: not read.isdisjoint(node.output))
