"""Plain text with no labels: a text a line, or blank lines between texts."""

import itertools
import re
from collections.abc import Iterable, Iterator

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, Row
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tables import names
from keras_sscls.data.text import wrapping


def read_lines(source: Source) -> Iterator[Document]:
    first_cells = re.split(r"[,;\t]", "".join(source.sample[:1]))
    if not source.options.format and names.among(first_cells, names.OWN_TEXT):
        source.note("read as a text a line; if line 1 is a header, pass --format csv")
    if not source.options.format and wrapping.is_wrapped(source.sample):
        source.note(
            "read as a text a line, though most lines end within a sentence. --format paragraphs "
            "joins them, with blank lines between texts; an sdla run splits those into sentences"
        )
    for index, line in enumerate(source.lines()):
        yield _document(index, f"line {index + 1}", line.removesuffix("\n"))


def read_paragraphs(source: Source) -> Iterator[Document]:
    lines: Iterable[tuple[int, str]] = enumerate(source.lines(), start=1)
    unwrapper = wrapping.Unwrapper(source.sample) if wrapping.is_wrapped(source.sample) else None
    lines = unwrapper.body(lines) if unwrapper else lines
    runs = itertools.groupby(lines, lambda numbered: bool(numbered[1].strip()))
    for index, run in enumerate(run for has_text, run in runs if has_text):
        place, size, paragraph = "", 0, []
        for number, line in run:
            place, size = place or f"line {number}", size + len(line)
            if size > limits.RECORD_CHARACTERS:
                raise source.too_long(place)
            paragraph.append(line.strip())
        yield _document(index, place, (unwrapper.join if unwrapper else " ".join)(paragraph))


def _document(index: int, place: str, text: str) -> Document:
    return Document(str(index + 1), [text], rows=(Row(index, place, {"text": text}),), running=True)
