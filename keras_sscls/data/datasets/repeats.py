"""Deduplication: which records of some exports are the same article."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple, Self

from keras_sscls.core.documents import Document

MOST_ALIKE = 20  # of the records with one key, the first that later ones are compared with

_NOT_LETTER = re.compile(r"[\W_]+")
_PREFIX = 24  # letters
_OPENING = 60  # letters of an abstract, which with the title identify an article
_MIN_DISTINCTIVE = 100  # letters: a shorter abstract may be a stock phrase


class Fingerprint(NamedTuple):
    """What identifies an article. A field is empty where the record lacks it.

    Attributes:
        id, pmid, doi: The record's.
        title_start, text_start: The first letters of its title and of its abstract.
        text: A digest of its abstract's letters.
        opening: A digest of the title with the abstract's start, as databases edit its end.
    """

    id: str
    pmid: str
    doi: str
    title_start: str
    text_start: str
    text: str
    opening: str

    @classmethod
    def of(cls, document: Document) -> Self:
        assert document.article
        title = _NOT_LETTER.sub("", document.article.title or "").casefold()
        text = _NOT_LETTER.sub("", "".join(document.sentences)).casefold()
        return cls(
            document.id,
            document.article.pmid or "",
            (document.article.doi or "").casefold(),
            title[:_PREFIX],
            text[:_PREFIX],
            _digest(text) if len(text) >= _MIN_DISTINCTIVE else "",
            title and text and _digest(title + text[:_OPENING]),
        )

    def look_up_keys(self) -> list[str]:
        """Blocking keys: two records of one article share at least one of these."""
        fields = {"pmid": self.pmid, "doi": self.doi, "text": self.text, "opening": self.opening}
        return [f"{name} {value}" for name, value in fields.items() if value]

    def repeats(self, earlier: Self) -> bool:
        """A record with an abstract never repeats one without, so dropping repeats loses none."""
        if self.text_start and not earlier.text_start:
            return False
        if self.pmid and earlier.pmid:
            return self.pmid == earlier.pmid
        if self.doi and earlier.doi:  # all the abstracts of a meeting may share one DOI
            is_other = _differ(self.title_start, earlier.title_start) and not _agree(
                self.text_start, earlier.text_start
            )
            return self.doi == earlier.doi and not is_other
        return _agree(self.text, earlier.text) or _agree(self.opening, earlier.opening)


Positioned = tuple[Any, Fingerprint]  # with its position in the order of the records


def first_of(fingerprint: Fingerprint, earlier: Iterable[Positioned]) -> Positioned | None:
    """The first of these that it repeats."""
    return min((each for each in earlier if fingerprint.repeats(each[1])), default=None)


class Index:
    """The articles seen so far. It lives in a temporary file, so it takes little memory."""

    def __init__(self) -> None:
        self._count = 0
        self._database = sqlite3.connect("")
        self._database.execute(
            "CREATE TABLE seen (key, number, fingerprint, PRIMARY KEY (key, number)) WITHOUT ROWID"
        )

    def __del__(self) -> None:
        self._database.close()

    def mark(self, document: Document) -> Document:
        """Note the article, and give it its `duplicate_of` if it was seen before."""
        if not document.article:
            return document
        own = Fingerprint.of(document)
        self._count += 1
        earlier: list[Positioned] = []
        for key in own.look_up_keys():
            query = "SELECT number, fingerprint FROM seen WHERE key = ?"
            alike = self._database.execute(query, [key]).fetchall()
            earlier += [(number, Fingerprint(*json.loads(each))) for number, each in alike]
            if len(alike) < MOST_ALIKE:
                row = key, self._count, json.dumps(own)
                self._database.execute("INSERT INTO seen VALUES (?, ?, ?)", row)
        first = first_of(own, earlier)
        return marked(document, first[1].id if first else None)


def marked(document: Document, original: str | None) -> Document:
    if not document.article or document.article.duplicate_of == original:
        return document
    return replace(document, article=document.article._replace(duplicate_of=original))


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=9).hexdigest()


def _agree(one: str, other: str) -> bool:
    return bool(one) and one == other


def _differ(one: str, other: str) -> bool:
    return bool(one and other) and one != other
