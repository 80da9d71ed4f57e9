"""Plain text with a text a line and no labels."""

import re
from collections.abc import Iterator

from keras_sscls.core.documents import Document, Row
from keras_sscls.data.readers import names
from keras_sscls.data.readers.source import Source
from keras_sscls.data.text import wrapping


def read(source: Source) -> Iterator[Document]:
    first_cells = re.split(r"[,;\t]", "".join(source.sample[:1]))
    if not source.options.format and names.among(first_cells, names.OWN_TEXT):
        source.note("read as a text a line; if line 1 is a header, pass --format csv")
    if not source.options.format and wrapping.is_wrapped(source.sample):
        source.note(
            "read as a text a line, though most lines end within a sentence. --format paragraphs "
            "joins them, with blank lines between texts; an sdla run splits those into sentences"
        )
    for number, line in enumerate(source.lines(), start=1):
        text = line.removesuffix("\n")
        row = Row(number - 1, f"line {number}", {"text": text})
        yield Document(str(number), [text], rows=(row,), running=True)
