"""Plain text with a sentence a line and no labels."""

import io

from keras_sscls.documents import Corpus, Document
from keras_sscls.formats.source import Source


def read(source: Source) -> Corpus:
    lines = io.StringIO(source.text(), newline=None)
    records = [
        Document(str(number), [line.removesuffix("\n")])
        for number, line in enumerate(lines, start=1)
    ]
    return Corpus(source.name, source.format, records, source.notes)
