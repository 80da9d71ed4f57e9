"""Labelling inputs of any length a part at a time, and giving the results in input order."""

import heapq
import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence

from keras_sscls.core import console
from keras_sscls.core.documents import Document, Row
from keras_sscls.core.predictions import Prediction
from keras_sscls.core.spool import Spool
from keras_sscls.data.corpus import Stream
from keras_sscls.data.datasets import repeats
from keras_sscls.data.text.heading_table import HeadingTable
from keras_sscls.inference import preparation
from keras_sscls.runs.description import Description
from keras_sscls.tasks.task import by_document

Labelled = tuple[Row, list[Prediction]]  # a source's row, with its sentences' predictions
Predict = Callable[[list[Document]], list[Prediction]]  # `Tally.label`

PART_SENTENCES = 10_000
_PART_CHARACTERS = 2_000_000
_PROGRESS = 100_000  # texts between notes of progress


class Inputs:
    """Some sources, with their repeated articles marked.

    Exports, and the first part of the rest, are read at once, so that a fault shows early.
    """

    def __init__(
        self, streams: Sequence[Stream], description: Description, headings: HeadingTable
    ) -> None:
        self._streams, self._description = streams, description
        self._repeats = 0
        records = [_spooled(s.records) if s.layout.is_export else s.records for s in streams]
        self._sources: deque[int] = deque()  # of each document that waits for its labels
        self._parts = parts_of(self._documents(records), description, headings)
        self._first = list(itertools.islice(self._parts, 1))
        self._flush_warnings()

    def label(self, predict: Predict) -> Iterator[Labelled]:
        """The sources' rows."""
        waiting: list[tuple[tuple[int, int], Labelled]] = []
        for source, document, own in self._label(predict):
            if len(document.rows) == 1 and not waiting:
                yield document.rows[0], own
                continue
            for labelled in _by_row(document, own):
                heapq.heappush(waiting, ((source, labelled[0].number), labelled))
            # Documents come in the order of their first rows, but their rows may mingle.
            first = source, min(row.number for row in document.rows)
            while waiting and waiting[0][0] <= first:
                yield heapq.heappop(waiting)[1]
        yield from (labelled for _, labelled in sorted(waiting))

    def label_documents(self, predict: Predict) -> Iterator[tuple[Document, list[Prediction]]]:
        return ((document, own) for _, document, own in self._label(predict))

    def _label(self, predict: Predict) -> Iterator[tuple[int, Document, list[Prediction]]]:
        if self._first and self._description.in_context:
            preparation.warn_of_lone_sentences(self._first[0])
        done = 0
        for part in itertools.chain(self._first, self._parts):
            with console.quietly(done > 0):
                predictions = predict(part)
            done += len(predictions)
            for document, own in zip(part, by_document(predictions, part), strict=True):
                yield self._sources.popleft(), document, own
            self._flush_warnings()
            if done // _PROGRESS > (done - len(predictions)) // _PROGRESS:
                console.note(f"labelled {done:,} texts")
        self._flush_warnings()
        if self._repeats:
            console.note(f"{self._repeats:,} record(s) repeat an earlier one: see duplicate_of")

    def _documents(self, records: Sequence[Iterable[Document]]) -> Iterator[Document]:
        seen = repeats.Index()
        for source, own in enumerate(records):
            for document in map(seen.mark, own):
                self._repeats += bool(document.article and document.article.duplicate_of)
                self._sources.append(source)
                yield document

    def _flush_warnings(self) -> None:
        for stream in self._streams:
            console.warn(*stream.notes)
            stream.notes.clear()


def _by_row(document: Document, predictions: list[Prediction]) -> Iterable[Labelled]:
    if len(document.rows) == 1:
        return [(document.rows[0], predictions)]
    return ((row, [each]) for row, each in zip(document.rows, predictions, strict=True))


def parts_of(
    documents: Iterable[Document], description: Description, headings: HeadingTable
) -> Iterator[list[Document]]:
    """As many documents as are labelled together, split into sentences if the model needs it."""
    if description.in_context:
        documents = (preparation.split(each, description, headings) for each in documents)
    return in_parts(documents)


def in_parts(documents: Iterable[Document]) -> Iterator[list[Document]]:
    part: list[Document] = []
    count = characters = 0
    for document in documents:
        part.append(document)
        count += len(document.sentences) or 1
        characters += sum(map(len, document.sentences))
        if fills_a_part(count, characters):
            yield part
            part, count, characters = [], 0, 0
    if part:
        yield part


def fills_a_part(sentences: int, characters: int) -> bool:
    return sentences >= PART_SENTENCES or characters >= _PART_CHARACTERS


def _spooled(records: Iterable[Document]) -> Spool[Document]:
    spool: Spool[Document] = Spool()
    spool.extend(records)
    return spool
