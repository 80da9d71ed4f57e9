"""Plain text with a text a line and no labels."""

import io
import re

from keras_sscls.documents import Corpus, Document
from keras_sscls.formats.columns import text_columns
from keras_sscls.formats.source import Source


def read(source: Source) -> Corpus:
    lines = io.StringIO(source.text(), newline=None)
    records = [
        Document(str(number), [line.removesuffix("\n")], running=True)
        for number, line in enumerate(lines, start=1)
    ]
    first_cells = re.split(r"[,;\t]", records[0].sentences[0].replace('"', "")) if records else []
    if len(first_cells) > 1 and text_columns(first_cells, source.options):
        source.notes.append(
            f"{source.name}: read as a text a line; if line 1 is a header, pass --format csv"
        )
    return Corpus(source.name, source.format, records, source.notes)
