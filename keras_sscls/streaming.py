"""Labelling inputs of any length a part at a time, and giving the results in input order."""

import heapq
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from keras_sscls import console, preparation
from keras_sscls.corpus import Stream
from keras_sscls.description import Description
from keras_sscls.documents import Document, Row
from keras_sscls.predictions import Prediction
from keras_sscls.text import sentences

Labelled = tuple[Row, list[Prediction]]  # a source's row, with its sentences' predictions
_Placed = tuple[int, Document]  # with the number of its source

_PART_SENTENCES = 10_000
_PART_CHARACTERS = 2_000_000
_REPORT = 100_000  # texts between notes of progress


class Inputs:
    """Some sources, whose first part is read at once, so that a fault there shows early."""

    def __init__(self, streams: Sequence[Stream], description: Description) -> None:
        self._streams, self._description = streams, description
        self._parts = self._read_parts()
        self._first = list(itertools.islice(self._parts, 1))
        self._tell_notes()

    def label(self, predict: Callable[[list[Document]], list[Any]]) -> Iterator[Labelled]:
        """`predict` is that of a classifier or a client, or its `explain`."""
        if self._first and self._description.in_context:
            preparation.warn_of_lone_sentences([document for _, document in self._first[0]])
        cut = done = 0
        waiting: list[tuple[tuple[int, int], Labelled]] = []
        for part in itertools.chain(self._first, self._parts):
            with console.unwarned(), console.quietly(done > 0):
                results = predict([document for _, document in part])
            predictions = self._description.flatten(results)
            cut, done = cut + sum(p.truncated for p in predictions), done + len(predictions)
            left = iter(predictions)
            for source, document in part:
                own = list(itertools.islice(left, len(document.sentences)))
                for labelled in _by_row(document, own):
                    heapq.heappush(waiting, ((source, labelled[0].number), labelled))
                # Documents come in the order of their first rows, but their rows may mingle.
                first = source, min(row.number for row in document.rows)
                while waiting and waiting[0][0] <= first:
                    yield heapq.heappop(waiting)[1]
            self._tell_notes()
            if done // _REPORT > (done - len(predictions)) // _REPORT:
                console.note(f"labelled {done:,} texts")
        yield from (labelled for _, labelled in sorted(waiting))
        self._tell_notes()
        preparation.warn_of_cuts(cut, done, self._description.max_tokens)

    def _read_parts(self) -> Iterator[list[_Placed]]:
        part: list[_Placed] = []
        count = characters = 0
        for source, stream in enumerate(self._streams):
            for document in stream.records:
                document = sentences.split(document) if self._description.in_context else document
                part.append((source, document))
                count += len(document.sentences) or 1
                characters += sum(map(len, document.sentences))
                if count >= _PART_SENTENCES or characters >= _PART_CHARACTERS:
                    yield part
                    part, count, characters = [], 0, 0
        if part:
            yield part

    def _tell_notes(self) -> None:
        for stream in self._streams:
            console.warn(*stream.notes)
            stream.notes.clear()


def _by_row(document: Document, predictions: list[Prediction]) -> Iterable[Labelled]:
    if len(document.rows) == 1:
        return [(document.rows[0], predictions)]
    return ((row, [each]) for row, each in zip(document.rows, predictions, strict=True))
