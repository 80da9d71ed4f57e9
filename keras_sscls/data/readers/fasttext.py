"""fastText's lines: a text with `__label__NAME` among its words, as a rule the first."""

import re
from collections.abc import Iterator

from keras_sscls.core.documents import Document
from keras_sscls.data.readers import rows
from keras_sscls.data.readers.cells import NamedRow
from keras_sscls.data.readers.opening import Source

_LABEL = re.compile(r"(?<!\S)__label__(\S+)[ \t]*")


def read(source: Source) -> Iterator[Document]:
    return rows.to_documents(source, _rows(source))


def matches(source: Source) -> bool:
    filled = [line for line in source.sample if line.strip()]
    labelled = [bool(_LABEL.search(line)) for line in filled]
    return any(labelled) and (labelled[0] or sum(labelled) > len(filled) / 2)


def _rows(source: Source) -> Iterator[NamedRow]:
    for number, line in enumerate(source.lines(), start=1):
        if line.strip():
            labels = _LABEL.findall(line)
            label = labels[0] if len(labels) == 1 else labels or ""
            yield f"line {number}", {"label": label, "text": _LABEL.sub("", line).strip()}
