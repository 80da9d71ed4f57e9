"""Rasa's NLU training data: the examples of its intents, from YAML or from the older JSON."""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from keras_sscls.core import limits
from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.data.readers.cells import NamedRow
from keras_sscls.data.readers.labels import separators
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tables import nested, rows

_START = re.compile(r"(?:[ \t]*(?:#.*)?\n|---\s*?\n|version:.*\n)*nlu:[ \t]*(#.*)?\n")
# [text](entity), [text](entity:value), [text]{...} and [text][{...}, {...}]
_ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]+\)|\{[^{}]+\}|\[\s*\{[^\[\]]*\])")
_EXAMPLE = 'Under `examples: |`, write each example on a line that starts with "- ".'


def read(source: Source) -> Iterator[Document]:
    source.label_separator = separators.PLUS
    return rows.to_documents(source, _rows(source))


def matches(source: Source) -> bool:
    return bool(_START.match("".join(source.sample)))


def records_within(source: Source, whole: Any) -> list[Any] | None:
    """The examples of a JSON file, if it is Rasa's. Their entities stand beside the text."""
    examples = nested.value_at(whole, "rasa_nlu_data.common_examples")
    if not isinstance(examples, list):
        return None
    source.label_separator = separators.PLUS
    return examples


def _rows(source: Source) -> Iterator[NamedRow]:
    strays = []
    for entry in _entries(source):
        intent = next((n.value for n in _under(entry, "intent") if isinstance(n.value, str)), None)
        # Synonyms, regexes and lookup tables have `examples` too, but no intent.
        for examples in _under(entry, "examples") if intent is not None else ():
            for line, text in _examples(source, examples):
                if text is None:
                    strays.append(line)
                else:
                    yield f"line {line}", {"text": _ENTITY.sub(r"\1", text), "intent": intent}
    if strays:
        source.note(
            f'skipped {len(strays):,} line(s) of examples that do not start with "-", as Rasa does '
            f"(first: line {strays[0]})"
        )


def _entries(source: Source) -> list[yaml.Node]:
    """Nodes and not values: they know their lines, and an intent such as `no` stays a name."""
    try:
        roots = list(yaml.compose_all("".join(source.lines()), yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        line = f", line {mark.line + 1}" if mark else ""
        raise SsclsError(
            f"{source.name}{line}: not valid YAML ({problem or first_line(error)}). {_EXAMPLE}"
        ) from error
    lists = [n for root in roots for n in _under(root, "nlu") if isinstance(n, yaml.SequenceNode)]
    if not lists:
        raise SsclsError(
            f"{source.name} lists no intents under `nlu:`. Of YAML, only Rasa's training data "
            "can be read: give that file, or save the texts as CSV or JSON."
        )
    return [entry for each in lists for entry in each.value]


def _under(node: yaml.Node, key: str) -> list[yaml.Node]:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return [value for name, value in pairs if name.value == key]


def _examples(source: Source, node: yaml.Node) -> Iterator[tuple[int, str | None]]:
    """Each with its line; `None` for a line that is no example."""
    first = node.start_mark.line + 1
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            text, line = [*_under(item, "text"), item][0].value, item.start_mark.line + 1
            if not isinstance(text, str):
                raise source.error(f"line {line}", f"the example has no text. {_EXAMPLE}")
            yield line, text.strip()
    elif isinstance(node, yaml.ScalarNode) and node.style != ">":  # which joins the lines
        for line, text in enumerate(node.value.split("\n"), first + (node.style == "|")):
            if len(text) > limits.RECORD_CHARACTERS:
                raise source.too_long(f"line {line}")
            if (text := text.strip()) and not text.startswith("#"):
                yield line, text[1:].strip() if text.startswith("-") else None
    else:
        raise source.error(f"line {first}", f"the examples cannot be told apart. {_EXAMPLE}")
