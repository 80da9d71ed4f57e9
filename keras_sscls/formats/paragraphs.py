"""Plain text with blank lines between its texts, and no labels."""

import itertools
import re

from keras_sscls.documents import Corpus, Document
from keras_sscls.formats.source import Source

_LINE_END = re.compile(r"\r\n?")
_GAP = re.compile(r"\n\s*\n")
_SENTENCE_END = re.compile(r"[.?!][\"')\]\u201d\u2019]*\s*$")
_SHORTEST_WRAPPED = 30  # characters: a shorter line ends where its writer chose


def read(source: Source) -> Corpus:
    records = [
        Document(str(number), [" ".join(map(str.strip, text.split("\n")))], running=True)
        for number, text in enumerate(_paragraphs(source), start=1)
    ]
    return Corpus(source.name, "paragraphs", records, source.notes)


def is_wrapped(source: Source) -> bool:
    """Whether the paragraphs end as sentences do, and most of their other lines do not."""
    paragraphs = [text.split("\n") for text in _paragraphs(source)]
    inner = list(itertools.chain.from_iterable(lines[:-1] for lines in paragraphs))
    cut = sum(len(line) >= _SHORTEST_WRAPPED and not _SENTENCE_END.search(line) for line in inner)
    whole = sum(bool(_SENTENCE_END.search(lines[-1])) for lines in paragraphs)
    return cut > len(inner) / 2 and whole >= len(paragraphs) / 2


def _paragraphs(source: Source) -> list[str]:
    parts = _GAP.split(_LINE_END.sub("\n", source.text()))
    return [part.strip() for part in parts if part.strip()]
