"""Readers of users' data. A format is one module with a `read` function, named in `READERS`."""

import gc
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError, suggestion
from keras_sscls.core.settings import READING
from keras_sscls.data.corpus import Corpus, Stream
from keras_sscls.data.literature import medline, ovid, pubmed_xml, ris
from keras_sscls.data.readers import (
    delimited,
    detection,
    excel,
    fasttext,
    folder,
    heading_file,
    json_values,
    label_tab,
    labels,
    objects,
    opening,
    paragraphs,
    parquet,
    plain_lines,
)
from keras_sscls.data.readers.options import ReadOptions
from keras_sscls.data.readers.source import Source

Data = str | Path | Iterable[Any]

READERS: dict[str, Callable[[Source], Iterator[Document]]] = {
    "csv": delimited.read,
    "tsv": delimited.read,
    "excel": excel.read,
    "json": json_values.read,
    "jsonl": json_values.read,
    "parquet": parquet.read,
    "fasttext": fasttext.read,
    "label-tab": label_tab.read,
    "lines": plain_lines.read,
    "paragraphs": paragraphs.read,
    "pubmed-xml": pubmed_xml.read,
    "medline": medline.read,
    "ris": ris.read,
    "ovid": ovid.read,
}
_ALIASES = {
    **dict.fromkeys(["xlsx", "xls", "ods"], "excel"),
    "txt": "lines",
    "xml": "pubmed-xml",
    "nbib": "medline",
}


def read_options(**flags: Any) -> ReadOptions:
    """The options that the flags of a command stand for. `headings` may name a file."""
    for flag in flags.keys() - READING:
        hint = suggestion(flag, READING) or f" They are {', '.join(READING)}."
        raise SsclsError(f"{flag!r} is no option for reading a file.{hint}")
    if isinstance(headings := flags.get("headings"), str | Path):
        flags["headings"] = heading_file.read(Path(headings))
    return ReadOptions(**flags)


def read(data: Data, options: ReadOptions) -> Corpus:
    """Read all of a file, a folder, standard input (`-`), or Python objects."""
    with _uncollected():
        return _whole(*_open(data, options, streams=False))


def scan(data: Data, options: ReadOptions) -> Corpus | Stream:
    """Like `read`, but a literature export is streamed, since its labels need no settling."""
    with _uncollected():
        source, records = _open(data, options, streams=False)
        return (_streamed if source.layout.is_export else _whole)(source, records)


def stream(data: Data | Source, options: ReadOptions) -> Stream:
    """Like `read`, in little memory, for a caller that has no use for labels."""
    assert not options.read_labels  # they are settled only once all are known
    return _streamed(*_open(data, options, streams=True))


def are_files(data: Data) -> bool:
    """Paths, or strings of which one at least is a file. Other strings are unlabelled texts."""
    if not isinstance(data, list | tuple) or not all(isinstance(i, str | Path) for i in data):
        return False
    return any(isinstance(item, Path) or os.path.isfile(item) for item in data)


def _whole(source: Source, records: Iterator[Document]) -> Corpus:
    corpus = Corpus(
        source.name, source.format, list(records), source.notes, source.layout, source.damaged
    )
    labels.tidy(source, corpus)
    return corpus


def _streamed(source: Source, records: Iterator[Document]) -> Stream:
    return Stream(source.name, source.format, records, source.notes, source.layout, source.damaged)


def _open(
    data: Data | Source, options: ReadOptions, streams: bool
) -> tuple[Source, Iterator[Document]]:
    if not isinstance(data, str | Path | Source):
        source = Source("the data", options, format="python")
        return source, objects.read(source, data)
    if not isinstance(data, Source) and data != "-" and Path(data).is_dir():
        source = Source(str(data), options, format="folder")
        return source, folder.read(source)
    named = options.format and _ALIASES.get(options.format.lower(), options.format.lower())
    if named and named not in READERS:
        raise SsclsError(
            f"unknown format {named!r}.{suggestion(named, READERS)} "
            f"The formats are {', '.join(READERS)}."
        )
    if isinstance(data, Source):
        source = data
    elif data == "-":
        source = opening.open_standard_input(options)
    else:
        source = opening.open_file(Path(data), options)
    source.format, source.streams = named or detection.detect(source), streams
    return source, READERS[source.format](source)


@contextmanager
def _uncollected() -> Iterator[None]:
    """Records hold no cycles, and looking for some in a million of them doubles the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
