"""Leaving out an English abstract's translations. An abstract with no English version stays."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from keras_sscls.data.text import notices, sentences
from keras_sscls.data.text.splitting import Part

_ENGLISH = (
    "the of and to is are were we with for that this these by from it be been has have had not "
    "than their our which at between"
)
# Function words and headings of Spanish, Portuguese, French, Italian, German, Dutch, Polish and
# Turkish, less those that are English too.
_OTHER = (
    "de del el la las los y en que se con una por para su sus fue fueron entre es más resumen "
    "antecedentes objetivo objetivos métodos resultados conclusiones conclusión introducción "
    "e o da das dos em um uma com foi foram não na ao resumo conclusão conclusões "
    "le les des du et un une est sont dans pour sur avec qui au aux été ont à nous résumé "
    "contexte objectif méthodes résultats di il della dei delle che sono è nel riassunto "
    "der und ist sind wurde wurden mit von für bei zu im ein eine einer nicht auf sich "
    "zusammenfassung hintergrund ergebnisse het een van voor zijn werd samenvatting "
    "w z się jest oraz że streszczenie ve bir bu ile için olarak özet"
)
_ENGLISH_WORDS, _OTHER_WORDS = frozenset(_ENGLISH.split()), frozenset(_OTHER.split())
_SHARED = frozenset(("of", "to", "is", "we", "by", "at", "had", "has", "be"))  # as with Dutch
_WORD = re.compile(r"[^\W\d_]+")
# Words in Greek, and letters of the scripts from Cyrillic to Thai, and of East Asia's.
_OTHER_SCRIPT = re.compile("[\u0386-\u03ce]{4,}|[\u0400-\u0e7f\u3040-\u9fff\uac00-\ud7af]+")
# EBSCO ends each version with its language.
_MARK = re.compile(r" ?\(([A-Z][a-z]{3,11})\)(?=\s*\[ABSTRACT FROM [A-Z]+\])")
_MIN_CLUES = 3  # different words of another language, before an abstract is looked into
_MIN_ENGLISH = 2  # sentences
_TELLING = 200  # characters, in which English shows its function words
_MIN_SHARE = 0.2  # of the English version's length, which Chinese reaches and a quotation does not


class _Language(Enum):
    ENGLISH, OTHER, UNSURE = range(3)


class _Sentence(NamedTuple):
    part: int
    start: int
    end: int
    language: _Language


def without_translations(parts: Sequence[Part]) -> Sequence[Part]:
    text = " ".join(part.text for part in parts)
    if "[ABSTRACT FROM" in text and "English" in _MARK.findall(text):
        return [part._replace(text=_marked_english(part.text)) for part in parts]
    has_other_script = not text.isascii() and _OTHER_SCRIPT.search(text)
    if not has_other_script and len(_OTHER_WORDS.intersection(text.split())) < _MIN_CLUES:
        return parts
    texts = [part.text for part in parts]
    for at, start, end, _ in reversed(list(_translated(list(_sentences(texts))))):
        texts[at] = texts[at][:start] + texts[at][end:].lstrip()
    return [part._replace(text=own.rstrip()) for part, own in zip(parts, texts, strict=True)]


def is_foreign(text: Sequence[str]) -> bool:
    """Whether these sentences are in another language. A few words may show none."""
    lengths: Counter[_Language] = Counter()
    for sentence in text:
        lengths[_language(sentence)] += len(sentence)
    english, total = lengths[_Language.ENGLISH], lengths.total()
    return lengths[_Language.OTHER] > english or (total > _TELLING and english < total / 5)


def _marked_english(text: str) -> str:
    *marked, rest = _MARK.split(text)
    versions = zip(marked[::2], marked[1::2], strict=True)
    return "".join(version for version, language in versions if language == "English") + rest


def _sentences(texts: Sequence[str]) -> Iterator[_Sentence]:
    """Less those of a notice, which is in English whatever the abstract is in."""
    for at, text in enumerate(texts):
        bounds = [0, *itertools.chain(*notices.find(text)), len(text)]
        for first, last in zip(bounds[::2], bounds[1::2], strict=True):
            for start, end in sentences.spans(prose := text[first:last]):
                yield _Sentence(at, first + start, first + end, _language(prose[start:end]))


def _translated(every: list[_Sentence]) -> Iterator[_Sentence]:
    """Those of each long stretch in another language."""
    english = [each for each in every if each.language is _Language.ENGLISH]
    if len(english) < _MIN_ENGLISH:
        return
    english_parts, shortest = {each.part for each in english}, _MIN_SHARE * _length(english)
    for _, group in itertools.groupby(every, lambda each: each.language is _Language.ENGLISH):
        stretch = list(group)
        sure = [at for at, each in enumerate(stretch) if each.language is _Language.OTHER]
        if sure and _length([stretch[at] for at in sure]) >= shortest:
            # A sentence that shows no language goes with its part, or else with the one before.
            last = len(stretch) if stretch[-1] is every[-1] else sure[-1]
            own = {stretch[at].part for at in sure} - english_parts
            yield from (s for at, s in enumerate(stretch) if sure[0] <= at <= last or s.part in own)


def _length(some: Sequence[_Sentence]) -> int:
    return sum(each.end - each.start for each in some)


def _language(sentence: str) -> _Language:
    words = _WORD.findall(sentence)
    if 3 * sum(map(len, _OTHER_SCRIPT.findall(sentence))) > sum(map(len, words)):
        return _Language.OTHER
    lower = [word.lower() for word in words if len(word) == 1 or not word.isupper()]
    english = sum(word in _ENGLISH_WORDS for word in lower)
    other = sum(word in _OTHER_WORDS for word in lower if len(word) > 1 or word in words)
    if english >= other and not (_ENGLISH_WORDS - _SHARED).isdisjoint(lower):
        return _Language.ENGLISH
    names = sum(word[0].isupper() for word in words[1:] if len(word) > 3)
    is_prose = names <= 2 * sum(word.islower() for word in words if len(word) > 3)  # not funders
    return _Language.OTHER if other > 2 * english and is_prose else _Language.UNSURE
