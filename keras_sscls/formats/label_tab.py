"""The layout of PubMed RCT and NICTA: `###id`, lines of `label<TAB>sentence`, a blank line."""

import io
import itertools
import re

from keras_sscls.documents import Corpus, Document
from keras_sscls.errors import SsclsError
from keras_sscls.formats import rows
from keras_sscls.formats.columns import text_columns
from keras_sscls.formats.source import Source

_ID = re.compile(r"###[ ]*([^\t]*)\s*")
_ID_FIRST = re.compile(r"\s*###(\w|.*[\r\n]+.*\t)")  # and not a Markdown heading
_LABELLED = re.compile(r"[^\t]{1,40}\t[^\t]+")
_SAMPLE = 200  # lines
_MOSTLY = 0.75  # so that a line which lacks its label gets an error that names it


def read(source: Source) -> Corpus:
    """A blank line or an id ends a document. One with no tab in any line has no labels."""
    blocks: list[tuple[str, list[tuple[int, str]]]] = []
    ended = True
    for number, line in enumerate(io.StringIO(source.text(), newline=None), start=1):
        if heading := _ID.fullmatch(line):
            blocks.append((heading[1].strip(), []))
            ended = False
        elif not line.strip():
            ended = not blocks or bool(blocks[-1][1])  # a blank line may follow an id
        else:
            if ended:
                blocks.append(("", []))
                ended = False
            blocks[-1][1].append((number, line))
    nameless = [lines[0][0] for given_id, lines in blocks if lines and not given_id]
    if nameless and any(given_id for given_id, _ in blocks):
        source.notes.append(
            f"{source.name}: {len(nameless):,} document(s) have no ###id (first: line "
            f"{nameless[0]}); if one belongs to the document above, delete the blank line between"
        )
    records = [
        _document(source, given_id or str(number), lines)
        for number, (given_id, lines) in enumerate(blocks, start=1)
    ]
    return Corpus(
        source.name, "label-tab", records, source.notes + rows.label_notes(source, records)
    )


def matches(source: Source) -> bool:
    """Whether a text starts with `###id`, or is labelled lines in blocks and has no header."""
    if _ID_FIRST.match(source.text()):
        return True
    start = itertools.islice(io.StringIO(source.text(), newline=None), _SAMPLE)
    lines = "".join(start).strip().split("\n")
    filled = [line for line in lines if line.strip()]
    return (
        source.format == "lines"
        and 0 < len(filled) < len(lines)
        and sum(bool(_LABELLED.fullmatch(line)) for line in filled) >= _MOSTLY * len(filled)
        and not text_columns(filled[0].split("\t"), source.options)
    )


def _document(source: Source, name: str, lines: list[tuple[int, str]]) -> Document:
    cells = [line.split("\t", 1) if "\t" in line else ["", line] for _, line in lines]
    labels = [label.strip() for label, _ in cells]
    sentences = [sentence.strip() for _, sentence in cells]
    if not (source.options.read_labels and any(labels)):
        return Document(name, sentences)
    if not all(labels):
        raise SsclsError(
            f"{source.name}, line {lines[labels.index('')][0]}: no label before a tab, though "
            "other lines of its document have one. Write LABEL, a tab, then the sentence."
        )
    return Document(name, sentences, labels)
