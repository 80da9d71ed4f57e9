"""The layout of PubMed RCT and NICTA: `###id`, lines of `label<TAB>sentence`, a blank line."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, Row
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tables import grouping, names

_ID = re.compile(r"###[ ]*([^\t]*)\s*")
_ID_FIRST = re.compile(r"\s*###(\w|.*\n+.*\t)")  # and not a Markdown heading
_LABELLED = re.compile(r"[^\t]{1,40}\t[^\t]+")
_SAMPLE = 200  # lines
_TITLE_LINES = 5  # among which a table's header may stand
_MOSTLY = 0.75  # so that a line which lacks its label gets an error that names it


class _Block(NamedTuple):
    id: str
    start: int
    lines: list[tuple[int, str]]


def read(source: Source) -> Iterator[Document]:
    """A blank line or an id ends a document. One with no tab in any line has no labels."""
    number = unnamed = first_unnamed = done = 0
    for number, block in enumerate(_blocks(source), start=1):
        if not block.id:
            unnamed, first_unnamed = unnamed + 1, first_unnamed or block.start
        yield _document(source, block.id or str(number), block, done)
        done += len(block.lines) or 1
    if 0 < unnamed < number:
        source.note(
            f"{unnamed:,} document(s) have no ###id (first: line {first_unnamed}); "
            "if one belongs to the document above, delete the blank line between"
        )


def matches(source: Source) -> bool:
    """Whether a text starts with `###id`, or is labelled lines in blocks and has no header."""
    start = "".join(source.sample[:_SAMPLE])
    if _ID_FIRST.match(start):
        return True
    lines = start.strip().split("\n")
    filled = [line for line in lines if line.strip()]
    first, options = [line.split("\t") for line in filled[:_TITLE_LINES]], source.options
    return (
        source.format == "lines"
        and 0 < len(filled) < len(lines)
        and sum(bool(_LABELLED.fullmatch(line)) for line in filled) >= _MOSTLY * len(filled)
        and not names.has_text(first[0], options)
        and not any(names.has_text(row, options) and names.has_label(row, options) for row in first)
    )


def _blocks(source: Source) -> Iterator[_Block]:
    block = None
    for number, line in enumerate(source.lines(), start=1):
        id_line = _ID.fullmatch(line)
        if block and (id_line or (block.lines and not line.strip())):  # a blank may follow an id
            yield block
            block = None
        if id_line:
            block = _Block(id_line[1].strip(), number, [])
        elif line.strip():
            block = block or _Block("", number, [])
            block.lines.append((number, line))
            if len(block.lines) > limits.DOCUMENT_SENTENCES:
                raise source.error(f"line {block.start}", grouping.TOO_MANY_SENTENCES)
    if block:
        yield block


def _document(source: Source, name: str, block: _Block, done: int) -> Document:
    cells = [line.split("\t", 1) if "\t" in line else ["", line] for _, line in block.lines]
    labels = [label.strip() for label, _ in cells]
    sentences = [sentence.strip() for _, sentence in cells]
    own = tuple(
        Row(done + i, f"line {number}", {"id": name, "label": labels[i], "text": sentences[i]})
        for i, (number, _) in enumerate(block.lines)
    ) or (Row(done, f"line {block.start}", {"id": name}),)
    if not (source.options.read_labels and any(labels)):
        return Document(name, sentences, rows=own)
    if not all(labels):
        raise source.error(
            own[labels.index("")].place,
            "no label before a tab, though other lines of its document have one. "
            "Write LABEL, a tab, then the sentence.",
        )
    return Document(name, sentences, labels, rows=own)
