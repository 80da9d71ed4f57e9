"""Labels as people type them: in two spellings, or several to a text."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from keras_sscls.core.documents import Document, as_set, labels_of, truths_of
from keras_sscls.core.errors import listing
from keras_sscls.data.corpus import Corpus, places_of
from keras_sscls.data.readers import class_numbers
from keras_sscls.data.readers.cells import LIST_LITERAL
from keras_sscls.data.readers.opening import Source

HASH = re.compile(r"#(?![#\s]|$)")  # doccano's separator, but not the end of C#
_SEPARATORS = (re.compile(r"[,;|+\n]"), HASH)
_WHOLE_FLOAT = re.compile(r"(0|-?[1-9]\d*)\.0+")  # pandas' 3, in a column with NaNs

_HINT = "A text has one: pass --several-labels first, skip, or join to count the set as one."


def one_of(source: Source, labels: Sequence[str]) -> str:
    """The one label of a text that lists these; empty for none.

    Every format's several labels come here, from a list in a cell or from `normalize`.
    """
    labels = list({key_of(label): label for label in labels if label.strip()}.values())
    rule = source.options.several_labels
    if len(labels) < 2 or rule == "first":
        return labels[0] if labels else ""
    if rule is None:
        raise ValueError(f"{len(labels)} labels ({listing(map(repr, labels), 5)}). {_HINT}")
    return "+".join(sorted(map(str.strip, labels))) if rule == "join" else ""


def normalize(source: Source, corpus: Corpus) -> None:
    """Resolve cells that seem to hold several labels, and give each label one spelling."""
    sizes = [len(t) for t in truths_of(corpus.records) if not isinstance(t, str)]
    if source.options.several_labels == "all" or max(sizes, default=0) > 1:
        corpus.records = [
            replace(d, labels=list(map(as_set, d.labels))) if d.labels else d
            for d in corpus.records
        ]
        return unify([corpus])
    if sizes:
        corpus.records = [replace(d, labels=labels_of([d]) or None) for d in corpus.records]
    typed = set(labels_of(corpus.records))
    keys = set(map(key_of, typed))
    several = {label: parts for label in typed if (parts := _parts(source, label, keys))}
    lone = {label: parts[0] for label, parts in several.items() if len(parts) == 1}  # as ["a"]
    if unlisted := {k: v for k, v in lone.items() if k not in source.options.known_labels}:
        _rename(corpus, unlisted)
        several = {label: parts for label, parts in several.items() if label not in unlisted}
    if several and source.options.several_labels:
        _rename(corpus, {label: one_of(source, parts) for label, parts in several.items()})
    elif several:
        rows = [d for d in corpus.records if not several.keys().isdisjoint(d.labels or ())]
        source.note(
            f"{listing(map(repr, sorted(several)), 3)} may be several labels ({places_of(rows)}), "
            "and each such cell counts as one; --several-labels first, skip or join says otherwise"
        )
    class_numbers.respell([corpus], source.options.known_labels, source.options.learned_numbers)
    unify([corpus])
    for alike in _look_alikes(set(labels_of(corpus.records))):
        source.note(f"labels that look alike count as different: {listing(map(repr, alike))}")


def unify(corpora: Sequence[Corpus], known: Sequence[str] = ()) -> None:
    """Make one label of those that differ in case or outer spaces, or as 1 and 1.0, with a note.

    Its spelling is that in `known`, or else the whole number, or else the commonest.
    """
    class_numbers.respell(corpora, known)
    counts = [Counter(labels_of(corpus.records)) for corpus in corpora]
    stripped: Counter[str] = Counter()
    for label, count in sum(counts, Counter()).items():
        stripped[label.strip()] += count
    spelling = {key_of(label): label for label, _ in reversed(stripped.most_common())}
    spelling |= {label: label for label in stripped if _WHOLE_FLOAT.fullmatch(f"{label}.0")}
    spelling |= {key_of(label): label for label in known}
    for corpus, own in zip(corpora, counts, strict=True):
        others = sorted(own.keys() - set(known))
        changed = {old: new for old in others if (new := spelling[key_of(old)]) != old}
        if changed:
            _rename(corpus, changed)
            names = map(str.strip, (*changed, *changed.values()))
            are_floats = any(map(_WHOLE_FLOAT.fullmatch, names))
            how = "case, outer spaces or a final .0" if are_floats else "case or outer spaces"
            corpus.notes.append(
                f"{corpus.name}: labels that differ only in {how} are one: "
                + listing(f"{old!r} is {new!r}" for old, new in changed.items())
            )


def key_of(label: str) -> str:
    whole = _WHOLE_FLOAT.fullmatch(label.strip())
    return whole[1] if whole else unicodedata.normalize("NFC", label.strip()).lower()


def _parts(source: Source, label: str, keys: set[str]) -> list[str]:
    """The labels in a cell: a written list, its tool's joined ones, or those that stand alone."""
    if LIST_LITERAL.fullmatch(label):
        return [part.strip(" []'\"") for part in label.split(",")]
    if source.label_separator and "://" not in label:
        parts = source.label_separator.split(label)
        if len(parts) > 1 and all(part and part == part.strip() for part in parts):
            return parts
    splits = (separator.split(label) for separator in _SEPARATORS)
    return next((p for p in splits if len(p) > 1 and keys.issuperset(map(key_of, p))), [])


def _rename(corpus: Corpus, names: Mapping[str, str]) -> None:
    """A document with a label that is renamed to nothing loses them all."""

    def renamed(document: Document) -> Document:
        if document.labels and not isinstance(document.labels[0], str):
            sets = (dict.fromkeys(names.get(x, x) for x in own) for own in document.labels)
            return replace(document, labels=list(map(tuple, sets)))
        if not document.labels or names.keys().isdisjoint(document.labels):
            return document
        labels = [names.get(label, label) for label in document.labels]
        return replace(document, labels=labels if all(labels) else None)

    corpus.records = list(map(renamed, corpus.records))


def _look_alikes(labels: Iterable[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for label in sorted(labels):
        groups[unicodedata.normalize("NFKC", label).casefold().rstrip(".")].append(label)
    return [group for group in groups.values() if len(group) > 1]
