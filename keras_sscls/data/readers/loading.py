"""Reading a file, a folder, a pipe or Python objects, whole or as a stream."""

import gc
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError, suggestion
from keras_sscls.core.settings import READING
from keras_sscls.data.corpus import Corpus, Stream
from keras_sscls.data.readers import opening
from keras_sscls.data.readers.cells import cell_text
from keras_sscls.data.readers.formats import detection, folder, objects, shards
from keras_sscls.data.readers.labels import label_sets
from keras_sscls.data.readers.opening import OLE, ZIP, Source
from keras_sscls.data.readers.options import NO_COLUMN, ReadOptions
from keras_sscls.data.readers.sheets import corrections
from keras_sscls.data.text.heading_table import key_of

Data = str | Path | Iterable[Any]


def read_options(**flags: Any) -> ReadOptions:
    """The options that the flags of a command stand for. `headings` may name a file."""
    for flag in flags.keys() - READING:
        hint = suggestion(flag, READING) or f" They are {', '.join(READING)}."
        raise SsclsError(f"{flag!r} is no option for reading a file.{hint}")
    if isinstance(headings := flags.get("headings"), str | Path):
        flags["headings"] = _read_headings(Path(headings))
    return ReadOptions(**flags)


@contextmanager
def _gc_disabled() -> Iterator[None]:
    """Records hold no cycles, and looking for some in a million of them doubles the time."""
    if was_enabled := gc.isenabled():  # or else another thread may be about to enable it
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_gc_disabled()
def read(data: Data, options: ReadOptions) -> Corpus:
    """Read all of a file, a folder, standard input (`-`), or Python objects."""
    return _whole(*_open(data, options))


@_gc_disabled()
def scan(data: Data, options: ReadOptions) -> Corpus | Stream:
    """Like `read`, but a literature export is streamed, since its labels need no normalizing."""
    source, records = _open(data, options)
    return (_streamed if source.layout.is_export else _whole)(source, records)


def stream(data: Data | Source, options: ReadOptions) -> Stream:
    """Like `read`, in little memory, for a caller that has no use for labels."""
    assert not options.read_labels  # they are normalized only once all are known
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
    label_sets.resolve(source, corpus)
    corrections.note_origin(source, corpus.records)
    return corpus


def _streamed(source: Source, records: Iterator[Document]) -> Stream:
    return Stream(source.name, source.format, records, source.notes, source.layout, source.damaged)


def _open(
    data: Data | Source, options: ReadOptions, streams: bool = False
) -> tuple[Source, Iterator[Document]]:
    if not isinstance(data, str | Path | Source):
        source = Source("the data", options, format="python")
        return source, objects.read(source, data)
    if not isinstance(data, Source) and data != "-" and Path(data).is_dir():
        source = Source(str(data), options, format="folder", streams=streams)
        return source, (shards if shards.matches(Path(data)) else folder).read(source)
    if isinstance(data, Source):
        source = data
    elif data == "-":
        source = opening.open_standard_input(options)
    else:
        source = opening.open_file(Path(data), options)
    source.streams = streams
    return source, detection.read(source)


def _read_headings(path: Path) -> dict[str, str]:
    """A user's headings, each with a label or "". Labels are spelled as they first are."""
    hint = "`sscls data headings` prints a table to start from."
    options = ReadOptions(text_column=["heading"], label_column="label", id_column=NO_COLUMN)
    source = opening.open_file(path, options)
    source.format = "excel" if source.first_bytes.startswith((ZIP, OLE)) else "csv"
    try:
        rows = list(detection.READERS[source.format].read(source))
    except SsclsError as error:
        raise SsclsError(f"{error}\n{hint}") from error
    table: dict[str, str] = {}
    spellings: dict[str, str] = {}
    by_key: dict[str, str] = {}
    for row in (row for row in rows if row.has_text):
        heading = row.sentences[0].strip()
        label = cell_text(row.rows[0].values, source.layout.label)
        table[heading] = label = spellings.setdefault(label.casefold(), label)
        if (earlier := by_key.setdefault(key_of(heading), label)) != label:
            raise source.error(
                row.place, f"{heading!r} has the label {earlier!r} above. Keep one of the two rows."
            )
    if len(set(table.values()) - {""}) < 2:
        raise SsclsError(f"{path} gives fewer than two labels to its headings. {hint}")
    return table
