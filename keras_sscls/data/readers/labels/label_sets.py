"""Whether a source is multi-label, and each sentence's label or labels accordingly.

A reader gives what the source holds: a tuple for a list, a string for a cell, and `BLANK`.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from keras_sscls.core.documents import Document, LabelSet, Truth, labels_of, truths_of
from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.data.corpus import Corpus, places_of
from keras_sscls.data.readers.cells import BLANK, LIST_LITERAL
from keras_sscls.data.readers.labels import class_numbers, separators, spelling, written_lists
from keras_sscls.data.readers.labels.spelling import key_of
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.sheets.cells import says_no_label

_UNFINISHED = 3  # blank rows in one block, if they are most of a sheet's blank rows


def resolve(source: Source, corpus: Corpus) -> None:
    """Give every labelled sentence a string, or every one a tuple, with labels of one spelling."""
    column, rule = _Column(source, corpus.records), source.options.several_labels
    if rule == "all" or (rule is None and column.is_multi_label()):
        corpus.records = column.as_sets(source.options.known_labels)
    else:
        before = len(source.notes)
        corpus.records = column.as_single_labels()
        corpus.reread = partial(_reread, column, source.notes[before:])
    _respell(source, corpus)
    for alike in spelling.look_alikes(set(labels_of(corpus.records))):
        source.note(f"labels that look alike count as different: {listing(map(repr, alike))}")


def partly_labelled(source: Source, place: str, document_id: str) -> SsclsError:
    return source.error(
        place,
        f"no label, though other rows of document {document_id!r} have one. "
        "Label or delete it, or keep rows apart: --id-column none.",
    )


def _respell(source: Source, corpus: Corpus) -> None:
    class_numbers.respell([corpus], source.options.known_labels, source.options.learned_numbers)
    spelling.unify([corpus], source.options.known_labels)


def _reread(column: "_Column", stale: Sequence[str], corpus: Corpus, known: set[str]) -> None:
    corpus.notes[:] = [note for note in corpus.notes if note not in stale]
    corpus.records = column.as_sets({*known, *column.source.options.known_labels})
    _respell(column.source, corpus)
    corpus.notes[:] = dict.fromkeys(corpus.notes)


class _Column:
    """A source's labels as it holds them.

    Attributes:
        lists: Each distinct list, real or written as text, with its labels.
        cells: Each other distinct value that is not blank, with its number of sentences.
    """

    def __init__(self, source: Source, records: list[Document]) -> None:
        self.source, self._records = source, records
        counts = Counter(truths_of(records))
        self._has_blanks = bool(counts.pop(BLANK, 0))
        texts = {own: count for own, count in counts.items() if isinstance(own, str)}
        known = set(source.options.known_labels)
        written = {k: v for k, v in written_lists.parse(texts).items() if k not in known}
        self.lists: dict[Truth, LabelSet] = {
            own: _distinct(written[own] if isinstance(own, str) else own)
            for own in counts
            if own in written or own not in texts
        }
        self.cells = {cell: count for cell, count in texts.items() if cell not in written}

    def is_multi_label(self) -> bool:
        """With a note, if it is the separators in its cells that tell."""
        several = [own for own, listed in self.lists.items() if listed[1:]]
        if self.source.states_sets or not all(isinstance(own, str) for own in several):
            return True
        split = separators.evident(self.cells)
        if not (several or split) or self._run_learned_cells(split):
            return False
        several += [cell for cell, parts in split.parts.items() if parts[1:]] if split else []
        self.source.note(
            f"cells such as {several[0]!r} are read as several labels; --several-labels keep "
            "counts each cell as one label"
        )
        return True

    def as_sets(self, known: Collection[str]) -> list[Document]:
        listed = {label for own in self.lists.values() for label in own}
        split = separators.likeliest(self.cells, {*known, *listed}, self.source.label_separator)
        parts = split.parts if split else {}
        sets: dict[Truth, Truth | None] = {c: _distinct(parts.get(c, (c,))) for c in self.cells}
        sets |= {BLANK: () if self._blanks_are_sets() else None, **self.lists}
        if self.source.note_origin:  # a sheet, in which a blank cannot mean none
            sets |= {c: () for c in self.cells if says_no_label(c, {*known, *listed})}
        if split:  # a stray cell may have another separator
            own = {label for cell in self.cells for label in parts.get(cell, (cell,))}
            if joined := separators.joined_labels(own, None).keys() - set(known):
                self.source.note(
                    f"{listing(map(repr, sorted(joined)), 3)} may be several labels, and each "
                    "counts as one; write the same separator in every cell"
                )
        return self._relabelled(sets)

    def as_single_labels(self) -> list[Document]:
        rule = self.source.options.several_labels
        reduces = rule in ("first", "join", "skip")
        names: dict[Truth, Truth | None] = {BLANK: None} if self._has_blanks else {}
        whole = set()  # lists written as text, which stay one label
        for own, listed in self.lists.items():
            if isinstance(own, str) and not reduces and self._stays_whole(own):
                whole.add(own)
            else:
                names[own] = self._one_of(own, listed)
        lone = {k: own[0] for k, own in self.lists.items() if len(own) == 1 and k not in whole}
        several = separators.joined_labels(
            {*self.cells, *lone.values()}, self.source.label_separator
        )
        if reduces:
            several |= written_lists.parse(self.cells)
            if split := separators.evident(self.cells):
                several |= split.parts
            reduced = {cell: self._one_of(cell, _distinct(own)) for cell, own in several.items()}
            names |= {own: reduced[label] for own, label in lone.items() if label in reduced}
            names.update(reduced.items())
        elif rule is None:
            self._note_empty_lists(
                {own for own, listed in self.lists.items() if not listed} - whole
            )
        records = self._relabelled(names)
        if rule is None:
            self._note_doubtful(records, {*several, *whole, *separators.doubtful(self.cells)})
        return records

    def _stays_whole(self, written: str) -> bool:
        if self.source.options.several_labels == "keep" and not LIST_LITERAL.fullmatch(written):
            return True
        return len(self.lists[written]) > 1

    def _one_of(self, given: Truth, listed: LabelSet) -> str | None:
        rule = self.source.options.several_labels
        if len(listed) < 2 or rule == "first":
            return listed[0] if listed else None
        if rule == "keep":
            raise self.source.error(
                self._having({given})[0].place,
                f"a list of {len(listed)} labels ({listing(map(repr, listed), 5)}) is no cell to "
                "keep. Pass --several-labels all, first, join or skip.",
            )
        return "+".join(sorted(map(str.strip, listed))) if rule == "join" else None

    def _run_learned_cells(self, split: separators.Split | None) -> bool:
        """Whether the run has a label such as `a; b`."""
        known = self.source.options.known_labels
        return bool(
            separators.joined_labels(known, None)
            or written_lists.parse(known)
            or (split and any(map(split.separator.search, known)))
        )

    def _blanks_are_sets(self) -> bool:
        """Whether a blank means none of the labels, as it does where nothing else could say so."""
        source = self.source
        has_no_empty_form = (
            not self.lists or source.layout.indicators or source.format == "fasttext"
        )
        if not (self._has_blanks and has_no_empty_form):
            return False
        blank = [truth == BLANK for truth in truths_of(self._records)]
        count, block = sum(blank), max(sum(run) for _, run in groupby(blank))
        none, places = "0" if source.layout.indicators else "[]", places_of(self._having({BLANK}))
        if block >= _UNFINISHED and block > count / 2:
            source.note(
                f"{block:,} rows in one block are blank, so no blank row counts as labelled; for a "
                f"text with none of the labels, write {none}"
            )
            return False
        options = source.options
        is_settled = options.several_labels == "all" and not options.implies_all
        if count > len(blank) / 2 and options.read_labels and not is_settled:
            raise SsclsError(
                f"{source.name}: {count:,} of {len(blank):,} rows are blank ({places}), and may "
                "be unlabelled or have none of the labels.\nIf they are not labelled yet, delete "
                f"them. If no label applies, write {none} in them, or pass --several-labels all."
            )
        source.note(
            f"{count:,} blank row(s) count as texts with none of the labels "
            f"({places}); delete any that are not labelled yet"
        )
        return True

    def _note_empty_lists(self, empty: set[Truth]) -> None:
        if empty and (self.cells or any(self.lists.values())):
            rows = self._having(empty)
            self.source.note(
                f"{len(rows):,} row(s) list no label, and so are unlabelled ({places_of(rows)}); "
                "--several-labels all reads them as texts with none of the labels"
            )

    def _note_doubtful(self, records: Sequence[Document], cells: set[str]) -> None:
        if cells:
            rows = [d for d in records if not cells.isdisjoint(d.labels or ())]
            self.source.note(
                f"{listing(map(repr, sorted(cells)), 3)} may be several labels "
                f"({places_of(rows)}), and each such cell counts as one; --several-labels all "
                "splits them, and first, skip or join leaves one label a text"
            )

    def _having(self, truths: set[Truth]) -> list[Document]:
        return [d for d in self._records if not truths.isdisjoint(d.labels or ())]

    def _relabelled(self, names: Mapping[Truth, Truth | None]) -> list[Document]:
        """A document with a sentence that gets `None` loses all of its labels."""

        def relabelled(document: Document) -> Document:
            given = document.labels
            if not given or names.keys().isdisjoint(given):
                return document
            found = [new for old in given if (new := names.get(old, old)) is not None]
            if len(found) == len(given):
                return replace(document, labels=found)
            if found and not self.source.options.partly_labelled:
                self._refuse_gaps(document, names)
            return replace(document, labels=None)

        return list(map(relabelled, self._records)) if names else self._records

    def _refuse_gaps(self, document: Document, names: Mapping[Truth, Truth | None]) -> None:
        for row, given in zip(document.rows, document.labels or (), strict=False):
            if document.rows[1:] and not given and names[given] is None:
                raise partly_labelled(self.source, row.place, document.id)


def _distinct(listed: LabelSet) -> LabelSet:
    first = {key_of(label): label for label in reversed(listed)}
    return tuple(first[key] for key in dict.fromkeys(map(key_of, listed)) if key)
