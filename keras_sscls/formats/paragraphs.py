"""Plain text with blank lines between its texts, and no labels."""

import io
import re

from keras_sscls.documents import Corpus, Document
from keras_sscls.formats.source import Source

_GAP = re.compile(r"\n\s*\n")
_SENTENCE_END = re.compile(r"[.?!][\"')\]\u201d\u2019]*\s*$")
_SHORTEST_WRAPPED = 30  # characters: a shorter line ends where its writer chose


def read(source: Source) -> Corpus:
    records = [
        Document(str(number), [" ".join(map(str.strip, lines))], running=True)
        for number, lines in enumerate(_paragraphs(source), start=1)
    ]
    return Corpus(source.name, "paragraphs", records, source.notes)


def is_wrapped(source: Source) -> bool:
    """Whether the paragraphs end as sentences do, and most of their other lines do not."""
    paragraphs = _paragraphs(source)
    inner = [line for lines in paragraphs for line in lines[:-1]]
    cut = sum(len(line) >= _SHORTEST_WRAPPED and not _SENTENCE_END.search(line) for line in inner)
    whole = sum(bool(_SENTENCE_END.search(lines[-1])) for lines in paragraphs)
    return cut > len(inner) / 2 and whole >= len(paragraphs) / 2


def _paragraphs(source: Source) -> list[list[str]]:
    """The lines of each."""
    parts = _GAP.split(io.StringIO(source.text(), newline=None).read())
    return [part.strip().split("\n") for part in parts if part.strip()]
