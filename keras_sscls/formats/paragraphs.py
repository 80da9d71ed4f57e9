"""Plain text with blank lines between its texts, and no labels."""

import re
from collections.abc import Iterable, Iterator

from keras_sscls import limits
from keras_sscls.documents import Document, Row
from keras_sscls.formats.source import Source

_SENTENCE_END = re.compile(r"[.?!][\"')\]\u201d\u2019]*$")
_SHORTEST_WRAPPED = 30  # characters: a shorter line ends where its writer chose


def read(source: Source) -> Iterator[Document]:
    for index, (place, lines) in enumerate(_paragraphs(source, source.lines())):
        text = " ".join(lines)
        yield Document(
            str(index + 1), [text], rows=(Row(index, place, {"text": text}),), running=True
        )


def is_wrapped(source: Source) -> bool:
    """Whether the paragraphs end as sentences do, and most of their other lines do not."""
    paragraphs = [lines for _, lines in _paragraphs(source, source.sample)]
    inner = [line for lines in paragraphs for line in lines[:-1]]
    cut = sum(len(line) >= _SHORTEST_WRAPPED and not _SENTENCE_END.search(line) for line in inner)
    whole = sum(bool(_SENTENCE_END.search(lines[-1])) for lines in paragraphs)
    return cut > len(inner) / 2 and whole >= len(paragraphs) / 2


def _paragraphs(source: Source, lines: Iterable[str]) -> Iterator[tuple[str, list[str]]]:
    """The place and the lines of each."""
    place, size = "", 0
    paragraph: list[str] = []
    for number, line in enumerate(lines, start=1):
        if line.strip():
            place, size = (place, size + len(line)) if paragraph else (f"line {number}", len(line))
            if size > limits.RECORD_CHARACTERS:
                raise source.too_long(place)
            paragraph.append(line.strip())
        elif paragraph:
            yield place, paragraph
            paragraph = []
    if paragraph:
        yield place, paragraph
