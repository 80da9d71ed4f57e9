"""One spelling for each label, within a source and among several."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from keras_sscls.core.documents import Document, Truth, is_multi_label, labels_of
from keras_sscls.core.errors import listing
from keras_sscls.data.corpus import Corpus
from keras_sscls.data.readers.labels import class_numbers

_WHOLE_FLOAT = re.compile(r"(0|-?[1-9]\d*)\.0+")  # pandas' 3, in a column with NaNs
# A soft hyphen, zero-width spaces and marks of direction. ZWNJ and ZWJ change what shows.
_INVISIBLE = re.compile(r"[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
_SPACES = re.compile(r"[^\S\r\n]+")  # a line break may stand between two labels


def unify(corpora: Sequence[Corpus], known: Sequence[str] = ()) -> None:
    """Make one label of those that differ in case or spacing, or as 1 and 1.0, with a note.

    Its spelling is that in `known`, or else the whole number, or else the commonest that is
    plainly spaced. If one corpus is multi-label, all become so.
    """
    if multi_label := [corpus for corpus in corpora if is_multi_label(corpus.records)]:
        seen = {*known, *(label for corpus in multi_label for label in labels_of(corpus.records))}
        for corpus in corpora:
            corpus.make_multi_label(seen)
    class_numbers.respell(corpora, known)
    counts = [Counter(labels_of(corpus.records)) for corpus in corpora]
    stripped: Counter[str] = Counter()
    for label, count in sum(counts, Counter()).items():
        stripped[label.strip()] += count
    ranked = sorted(stripped, key=lambda label: (label != _as_shown(label), -stripped[label]))
    spelling = {key_of(label): label for label in reversed(ranked)}
    spelling |= {label: label for label in stripped if _WHOLE_FLOAT.fullmatch(f"{label}.0")}
    spelling |= {key_of(label): label for label in known}
    nearest = {_folded(label): label for label in known}  # a run of 0.1.0 may have two of one key
    for corpus, own in zip(corpora, counts, strict=True):
        others = sorted(own.keys() - set(known))
        spelled = {old: nearest.get(_folded(old), spelling[key_of(old)]) for old in others}
        changed = {old: new for old, new in spelled.items() if new != old}
        if changed:
            _rename(corpus, changed)
            names = map(str.strip, (*changed, *changed.values()))
            are_floats = any(map(_WHOLE_FLOAT.fullmatch, names))
            how = "case, spacing or a final .0" if are_floats else "case or spacing"
            corpus.notes.append(
                f"{corpus.name}: labels that differ only in {how} are one: "
                + listing(f"{old!r} is {new!r}" for old, new in changed.items())
            )


def key_of(label: str) -> str:
    return _folded(_as_shown(label))


def _as_shown(label: str) -> str:
    if label.isascii() and label.isprintable() and "  " not in label:  # nearly all, and quickly
        return label.strip()
    return _SPACES.sub(" ", _INVISIBLE.sub("", label)).strip()


def _folded(label: str) -> str:
    whole = _WHOLE_FLOAT.fullmatch(label.strip())
    return whole[1] if whole else unicodedata.normalize("NFC", label.strip()).lower()


def look_alikes(labels: Iterable[str]) -> list[list[str]]:
    groups = defaultdict(list)
    for label in sorted(labels):
        groups[unicodedata.normalize("NFKC", label).casefold().rstrip(".")].append(label)
    return [group for group in groups.values() if len(group) > 1]


def _rename(corpus: Corpus, names: Mapping[str, str]) -> None:
    def spelled(truth: Truth) -> Truth:
        if isinstance(truth, str):
            return names.get(truth, truth)
        return tuple(dict.fromkeys(names.get(label, label) for label in truth))

    def renamed(document: Document) -> Document:
        labels = list(map(spelled, document.labels or ()))
        return replace(document, labels=labels) if labels != (document.labels or []) else document

    corpus.records = list(map(renamed, corpus.records))
