"""Putting tf2onnx's graph in order: lighter loops, and the same bytes from every process."""

import graphlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from onnx import GraphProto, NodeProto, helper


def tidy(graph: GraphProto, inputs: Mapping[str, str], outputs: Sequence[str]) -> None:
    """Rename its `inputs`, of which the unread ones go, and name its `outputs` in their order."""
    for each in _within(graph):
        for node in each.node:
            if node.op_type == "Loop":
                _hoist_invariants(each, node)
    _sort(graph)
    read = _read_in(graph)
    keep(graph.input, lambda each: each.name in read)

    names, sizes = {"": "", **inputs}, dict[str, str]()
    _rename(graph, lambda name: names.setdefault(name, f"_{len(names)}"))
    for output, name in zip(graph.output, outputs, strict=True):
        if name not in inputs.values():  # or else it is that input, passed on
            graph.node.append(helper.make_node("Identity", [output.name], [name]))
        output.name = name
    for each in _within(graph):
        each.name, each.doc_string = "graph", ""
        for node in each.node:
            node.ClearField("name")
        for value in (*each.input, *each.output):
            for size in (own for own in value.type.tensor_type.shape.dim if own.dim_param):
                size.dim_param = sizes.setdefault(size.dim_param, f"size_{len(sizes)}")


def keep(field: Any, wanted: Callable[[Any], bool]) -> None:
    """Filter a repeated field in place."""
    for index in reversed(range(len(field))):
        if not wanted(field[index]):
            del field[index]


def _bodies(node: NodeProto) -> list[GraphProto]:
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def _within(graph: GraphProto) -> Iterator[GraphProto]:
    """It, and then the bodies of its loops and branches."""
    yield graph
    for node in graph.node:
        for body in _bodies(node):
            yield from _within(body)


def _read_in(graph: GraphProto) -> dict[str, None]:
    """The values that it reads or gives, in that order."""
    read = (name for each in _within(graph) for node in each.node for name in node.input)
    return dict.fromkeys([*read, *(each.name for each in graph.output)])


def _sort(graph: GraphProto) -> None:
    """Keep what its outputs need, in an order that follows from those alone."""
    makers, sorter, found = dict[str, int](), graphlib.TopologicalSorter[int](), set()
    for index, node in enumerate(graph.node):
        makers |= dict.fromkeys(node.output, index)
        for body in _bodies(node):
            _sort(body)
    waiting = [makers[each.name] for each in graph.output if each.name in makers]
    while waiting:
        if (index := waiting.pop()) not in found:
            node = graph.node[index]
            names = [*node.input, *(name for body in _bodies(node) for name in _read_in(body))]
            sorter.add(index, *(needs := [makers[name] for name in names if name in makers]))
            found.add(index)
            waiting += needs
    nodes = [graph.node[index] for index in sorter.static_order()]
    del graph.node[:], graph.value_info[:]
    graph.node.extend(nodes)
    ranks = {name: rank for rank, name in enumerate(_read_in(graph))}
    keep(graph.initializer, lambda each: each.name in ranks)
    graph.initializer.sort(key=lambda each: ranks[each.name])


def _rename(graph: GraphProto, new_name: Callable[[str], str]) -> None:
    for each in _within(graph):
        for value in (*each.input, *each.initializer, *each.output):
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
    read = _read_in(graph)
    for index in reversed(range(2, len(body.input))):
        given, returned = body.input[index].name, body.output[index - 1].name
        if copies.get(returned) == given and loop.output[index - 2] not in read:
            outer[given] = loop.input[index]
            del body.input[index], body.output[index - 1], loop.input[index], loop.output[index - 2]
    _rename(body, lambda name: outer.get(name, name))
