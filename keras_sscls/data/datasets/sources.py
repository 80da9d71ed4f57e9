"""Data by name or by file, and its train, dev and test splits."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from keras_sscls.core import console
from keras_sscls.core.documents import Document, Row, labels_of
from keras_sscls.core.errors import SsclsError, listing, quoted, suggestion
from keras_sscls.data import readers
from keras_sscls.data.corpus import Corpus, Stream
from keras_sscls.data.datasets.catalogue import CATALOGUE, Dataset
from keras_sscls.data.datasets.selection import Selection
from keras_sscls.data.readers import labels


def find(data: object) -> Dataset | None:
    """The built-in dataset that `data` names. A file of the same name is `./NAME`."""
    return CATALOGUE.get(data) if isinstance(data, str) else None


def name_of(sources: Sequence[readers.Data]) -> str:
    """What a title calls the data of `read_test`."""
    named = [source for source in sources if isinstance(source, str | Path)]
    names = (f"{name} (test split)" if find(name) else Path(name).name for name in named)
    return listing(names, 3) or "the given data"


def read(data: readers.Data, options: readers.ReadOptions, split: str | None = None) -> Corpus:
    """Read a file, Python objects, or a built-in dataset (one `split` of it, or all).

    Only the train split takes a model's label where a person gave none.
    """
    if dataset := _resolve(data):
        splits = dataset.load()
        records = getattr(splits, split) if split else splits.train + splits.dev + splits.test
        corpus = Corpus(str(data), "built-in", records)
        if options.several_labels == "all":
            corpus.make_multi_label(set())
        return corpus
    if split:
        options = replace(options, split=split, accepts_predictions=split == "train")
    return readers.read(data, options)


def scan(data: str, options: readers.ReadOptions) -> Corpus | Stream:
    """Like `read`, but a literature export is streamed."""
    return read(data, options) if _resolve(data) else readers.scan(data, options)


def stream(data: str, options: readers.ReadOptions) -> Stream:
    """The records to label: of a built-in dataset or a folder of splits, its test split."""
    if _resolve(data):
        return Stream(data, "built-in", _with_rows(read(data, options, "test").records))
    return readers.stream(data, replace(options, split="test"))


def read_test(
    sources: Sequence[readers.Data], options: readers.ReadOptions, known: Sequence[str] = ()
) -> list[Document]:
    """The documents to score on, with labels spelled as `known`: of a dataset, its test split."""
    corpora = [read(data, options, "test") for data in sources]
    documents = labelled(corpora, known)
    console.warn(*(note for corpus in corpora for note in corpus.notes))
    return documents


def labelled(
    corpora: Sequence[Corpus], known: Sequence[str] = (), selection: Selection | None = None
) -> list[Document]:
    """The documents to train or score on, with labels spelled as `known`.

    Abstracts go through `selection`. A caller that passes none needs one of them at least.
    """
    chosen = selection or Selection()
    kept = []
    for corpus in corpora:
        if has_articles := any(record.article for record in corpus.records):
            corpus.records = list(chosen.filter(corpus.records))
        if corpus.records or not has_articles:
            kept.append(corpus)
    labels.unify(corpora, known)
    _note_lacking_columns(corpora, known)
    documents = [
        _with_file_name(corpus, document) if len(corpora) > 1 else document
        for corpus in kept
        for document in corpus.labelled()
    ]
    if chosen.abstracts:
        report = f"{listing(corpus.name for corpus in corpora)}: {chosen.report()}"
        if not (documents or selection):
            raise SsclsError(f"{report}. Give an export with structured abstracts.")
        console.note(report)
        corpora[-1].notes += chosen.warnings()
    return documents


def labelled_and_others(corpora: Sequence[Corpus]) -> tuple[list[Document], list[Document]]:
    """Every record as it was read, but for abstracts: those that `labelled` takes, and the rest."""
    labelled(corpora)
    named = _with_file_name if len(corpora) > 1 else lambda _, record: record
    records = [named(corpus, record) for corpus in corpora for record in corpus.records]
    taken = [bool(record.labels) and record.has_text for record in records]
    others = (record for record, is_taken in zip(records, taken, strict=True) if not is_taken)
    return list(itertools.compress(records, taken)), list(others)


def _note_lacking_columns(corpora: Sequence[Corpus], known: Sequence[str]) -> None:
    """A table of 0/1 columns says nothing of a label that it has no column for."""
    tables = [corpus for corpus in corpora if corpus.layout.indicators]
    given = labels_of(record for corpus in corpora for record in corpus.records) if tables else ()
    for table in tables:
        own = {labels.key_of(table.layout.columns[c]) for c in table.layout.indicators}
        if lacking := sorted(x for x in {*known, *given} if labels.key_of(x) not in own):
            table.notes.append(
                f"{table.name} has no column for {quoted(lacking)}, which counts as 0 in every row"
            )


def _with_file_name(corpus: Corpus, document: Document) -> Document:
    """Among several files, a line's number alone does not locate a row."""
    name = Path(corpus.name).name
    rows = tuple(row._replace(place=f"{name} {row.place}") for row in document.rows)
    return replace(document, rows=rows)


def _with_rows(documents: Sequence[Document]) -> Iterator[Document]:
    """As from a table with a row a sentence."""
    numbers = itertools.count()
    for d in documents:
        pairs = zip(d.sentences, d.labels or (), strict=True)
        values = ({"id": d.id, "text": text, "label": label} for text, label in pairs)
        yield replace(d, rows=tuple(Row(next(numbers), f"id {d.id}", each) for each in values))


def _resolve(data: readers.Data) -> Dataset | None:
    """Like `find`, but a bare name must be a dataset or a file."""
    dataset, is_name = find(data), isinstance(data, str) and re.fullmatch(r"\w[\w-]*", data)
    if is_name and not dataset and not Path(str(data)).exists():
        raise SsclsError(
            f"{data} is neither a file nor a built-in dataset.{suggestion(str(data), CATALOGUE)}\n"
            f"The datasets are {', '.join(CATALOGUE)}."
        )
    return dataset
