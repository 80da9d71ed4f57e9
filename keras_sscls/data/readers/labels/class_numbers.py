"""A numbered class goes by its name, but by its number for a run or beside a file that has that."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from keras_sscls.core.documents import Document, labels_of
from keras_sscls.data.corpus import Corpus
from keras_sscls.data.readers.cells import NamedClass


def respell(
    corpora: Sequence[Corpus], known: Collection[str], learned_numbers: bool = False
) -> None:
    """Spell such classes as most of `known` are, or else as the other corpora's labels are.

    Names may be the same numbers in another order. Then `learned_numbers` decides.
    """
    if not known and len(corpora) < 2:
        return
    names = list(map(_names_in, corpora))
    plain = [corpus for corpus, own in zip(corpora, names, strict=True) if not own]
    used = set(known) or {label for corpus in plain for label in labels_of(corpus.records)}
    for corpus, lists in zip(corpora, names, strict=True):
        as_names = len(used & {name for own in lists for name in own})
        as_numbers = len(used & {str(number) for own in lists for number in range(len(own))})
        if as_numbers != as_names or (learned_numbers and as_numbers):
            corpus.records = [_respelled(d, as_numbers >= as_names) for d in corpus.records]


def _names_in(corpus: Corpus) -> list[tuple[str, ...]]:
    """Each source's list of names. A source's cells share one, which is slow to hash."""
    return list({id(own.names): own.names for d in corpus.records for own in _classes(d)}.values())


def _classes(document: Document) -> list[NamedClass]:
    cells = (cell for row in document.rows for cell in row.values.values())
    items = (item for cell in cells for item in (cell if isinstance(cell, list) else (cell,)))
    return [item for item in items if isinstance(item, NamedClass)]


def _respelled(document: Document, as_numbers: bool) -> Document:
    pairs = [(str(own).strip(), str(own.number)) for own in _classes(document)]
    spelling = dict(pair if as_numbers else pair[::-1] for pair in pairs)
    if not (document.labels and spelling):
        return document

    def spell(label: str) -> str:  # `--several-labels join` writes a+b
        parts = [label] if label in spelling else label.split("+")
        return (
            "+".join(sorted(map(spelling.__getitem__, parts)))
            if spelling.keys() >= {*parts}
            else label
        )

    truths = (spell(t) if isinstance(t, str) else tuple(map(spell, t)) for t in document.labels)
    return replace(document, labels=list(truths))
