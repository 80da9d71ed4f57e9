"""Plain text with blank lines between its texts, and no labels."""

from collections.abc import Iterable, Iterator

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, Row
from keras_sscls.data.readers.source import Source
from keras_sscls.data.text import wrapping


def read(source: Source) -> Iterator[Document]:
    lines: Iterable[tuple[int, str]] = enumerate(source.lines(), start=1)
    unwrapper = wrapping.Unwrapper(source.sample) if wrapping.is_wrapped(source.sample) else None
    paragraphs = _paragraphs(source, unwrapper.body(lines) if unwrapper else lines)
    for index, (place, own) in enumerate(paragraphs):
        text = unwrapper.join(own) if unwrapper else " ".join(own)
        yield Document(
            str(index + 1), [text], rows=(Row(index, place, {"text": text}),), running=True
        )


def _paragraphs(
    source: Source, lines: Iterable[tuple[int, str]]
) -> Iterator[tuple[str, list[str]]]:
    """The place and the lines of each."""
    place, size = "", 0
    paragraph: list[str] = []
    for number, line in lines:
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
