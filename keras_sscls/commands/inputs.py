"""The texts that `predict` and `plot` are given."""

from collections.abc import Iterator, Sequence

from keras_sscls import console, datasets, formats
from keras_sscls.documents import Corpus, Document
from keras_sscls.text import sentences


def read_inputs(
    sources: Sequence[str], texts: Sequence[str], options: formats.ReadOptions
) -> list[list[Document]]:
    """The records of each file (of a dataset, its test split), then those of the `--text`s."""
    corpora: list[Corpus] = [datasets.read(source, options, "test") for source in sources]
    corpora.append(formats.read(texts, formats.ReadOptions()))
    console.warn(*(message for corpus in corpora for message in corpus.notes))
    if options.splits_text:
        return [list(map(sentences.split, corpus.records)) for corpus in corpora]
    return [corpus.records for corpus in corpora]


def input_order(inputs: Sequence[Sequence[Document]]) -> list[int]:
    """The indices of all the sentences, as their rows stood before they were joined."""
    places = [(number, row) for number, records in enumerate(inputs) for row in _rows(records)]
    return sorted(range(len(places)), key=places.__getitem__)


def _rows(records: Sequence[Document]) -> Iterator[int]:
    for record in records:
        yield from record.rows or [0] * len(record.sentences)
