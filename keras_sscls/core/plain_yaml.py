"""YAML as people type it, in which a name such as `007` or `no` stays a name."""

from pathlib import Path
from typing import Any

import yaml

from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.core.settings import PLACES, READING

_FAULTS = (yaml.YAMLError, ValueError, RecursionError)
_NAMES = (*PLACES, *READING)  # the settings that name a file, a sheet or a column
_GUESSED = {f"tag:yaml.org,2002:{kind}" for kind in ("int", "float", "bool", "timestamp")}


class _Loader(yaml.SafeLoader):
    """Plain YAML whose keys stay as typed, since `007` and `no` may be labels.

    A key that repeats is refused, where PyYAML would drop its first value.
    """

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    problem = f"{key.value!r} stands twice"
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                seen.add(key.value)
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        self.flatten_mapping(node)
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                key.tag = self.DEFAULT_SCALAR_TAG
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        settings = _load(path.read_bytes()) or {}
    except _FAULTS as error:
        mark = getattr(error, "problem_mark", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise SsclsError(
            f"{path}{line}: not valid YAML ({first_line(error)}). Write lines of `key: value`."
        ) from error
    if not isinstance(settings, dict):
        raise SsclsError(f"{path} holds no settings. Write lines of `key: value`.")
    return settings


def read_assignment(assignment: str) -> tuple[str, Any]:
    """The key and the value of `KEY=VALUE`."""
    key, equals, value = assignment.partition("=")
    if not equals:
        raise SsclsError(f"--set {assignment} has no value. Write --set KEY=VALUE.")
    key, value = key.strip(), value.strip()
    if key in _NAMES and value not in ("", "null", "~") and value[0] not in "[\"'":
        return key, value  # YAML would read `Question #1` as a word and a comment
    try:
        return key, _load(value, key)
    except _FAULTS as error:
        raise SsclsError(
            f"--set {assignment}: cannot read the value. Write a word, a number or [a, list]."
        ) from error


def _load(text: str | bytes, key: str | None = None) -> Any:
    """A mapping of settings, or the value of the one that is `key`."""
    loader = _Loader(text)
    if (root := loader.get_single_node()) is None:
        return None
    pairs = [(key, root)]
    if key is None and isinstance(root, yaml.MappingNode):
        pairs = [(name.value, value) for name, value in root.value]
    for name, value in pairs:
        if name in _NAMES:
            for node in value.value if isinstance(value, yaml.SequenceNode) else [value]:
                node.tag = loader.DEFAULT_SCALAR_TAG if node.tag in _GUESSED else node.tag
    return loader.construct_document(root)
