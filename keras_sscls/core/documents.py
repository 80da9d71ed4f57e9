"""The record that every reader makes and every model reads."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, NamedTuple

from keras_sscls.core.errors import SsclsError

LabelSet = tuple[str, ...]  # all the labels of a sentence, in its source's order; it may be empty
Truth = str | LabelSet


class Row(NamedTuple):
    """A record as its source holds it.

    Attributes:
        number: Its place among the source's records, from 0.
        place: Where a user finds it, such as "line 7".
        values: Its cells by column.
        hidden: Whether its sheet hides it.
    """

    number: int
    place: str
    values: Mapping[str, Any]
    hidden: bool = False


class Heading(NamedTuple):
    """An author's heading as it was typed, and the label that it stands for, if any."""

    text: str
    label: str | None


class Article(NamedTuple):
    """What a literature export says of an abstract.

    Attributes:
        title, year, doi, pmid: `None` where the record has none.
        source_file: The export's path, as it was given.
        duplicate_of: The id of an earlier record of the same article.
    """

    title: str | None = None
    year: int | None = None
    doi: str | None = None
    pmid: str | None = None
    source_file: str | None = None
    duplicate_of: str | None = None


@dataclass(frozen=True, slots=True)
class Document:
    """Sentences that belong together. A lone sentence is a document of one.

    Attributes:
        id: The source's id, or else the record's number from 1.
        sentences: The text.
        labels: Each sentence's label, or in multi-label data its labels; `None` if not known.
        meta: The other columns of the source's row.
        rows: The source's row that it came from, or one a sentence if it was joined from several.
        running: Whether its one "sentence" is running text, which SDLA splits to predict.
        offsets: Each sentence's start and end in the text that it was split from.
        text: That text.
        headings: The heading that each sentence stood under in that text, if any.
        article: For an abstract, its title and its ids.
    """

    id: str
    sentences: list[str]
    labels: Sequence[Truth] | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    rows: tuple[Row, ...] = field(default=(), compare=False, repr=False)
    running: bool = field(default=False, compare=False)
    offsets: list[tuple[int, int]] | None = None
    text: str | None = field(default=None, repr=False)
    headings: list[Heading | None] | None = None
    article: Article | None = None

    def __post_init__(self) -> None:
        if isinstance(self.sentences, str) or (
            self.labels is not None and len(self.labels) != len(self.sentences)
        ):
            raise SsclsError("a Document takes a list of sentences, and a label for each or None.")

    @property
    def has_text(self) -> bool:
        return any(map(has_text, self.sentences))

    @property
    def place(self) -> str:
        """Where a user finds it."""
        return self.rows[0].place if self.rows else f"id {self.id}"

    def to_dict(self) -> dict[str, Any]:
        """The fields of a line of `sscls data convert`."""
        fields = {name: getattr(self, name) for name in ("id", "sentences", "labels", "meta")}
        if self.article is None:
            return fields
        cited = self.article._asdict()
        del cited["duplicate_of"]
        return fields | {
            "meta": self.meta | cited,
            "headings": [heading and heading.text for heading in self.headings or ()],
            "offsets": self.offsets,
            "abstract": self.text,
        }


def has_text(sentence: str) -> bool:
    return sentence[:1].isalnum() or any(c.isprintable() and c != " " for c in sentence)


def has_context(documents: Iterable[Document]) -> bool:
    """Whether most of their sentences stand with others, and not alone."""
    sizes = [len(document.sentences) for document in documents]
    return sizes.count(1) < sum(sizes) / 2


def lone(texts: Iterable[str]) -> list[Document]:
    """Each text as a document of its own, numbered from 1."""
    return [Document(str(number), [text]) for number, text in enumerate(texts, start=1)]


def sentences_of(documents: Iterable[Document]) -> list[str]:
    return [sentence for document in documents for sentence in document.sentences]


def texts_of(documents: Iterable[Document]) -> list[str]:
    """Each document whole, with a sentence a line."""
    return ["\n".join(document.sentences) for document in documents]


def as_set(truth: Truth) -> LabelSet:
    return (truth,) if isinstance(truth, str) else tuple(truth)


def truths_of(documents: Iterable[Document]) -> list[Truth]:
    """One for each labelled sentence."""
    return [truth for document in documents for truth in document.labels or ()]


def label_sets_of(documents: Iterable[Document]) -> list[LabelSet]:
    return list(map(as_set, truths_of(documents)))


def labels_of(documents: Iterable[Document]) -> list[str]:
    """Every label that is given, end to end. Unless the data is multi-label, one a sentence."""
    return [label for truth in truths_of(documents) for label in as_set(truth)]


def is_multi_label(documents: Iterable[Document]) -> bool:
    return any(not isinstance(truth, str) for truth in truths_of(documents))


def count_labels(documents: Iterable[Document]) -> dict[str, int]:
    return dict(sorted(Counter(labels_of(documents)).items()))


def fingerprint(documents: Iterable[Document]) -> str:
    """The SHA-256 of the sentences and labels, in order."""
    digest = hashlib.sha256()
    for document in documents:
        digest.update(json.dumps([document.sentences, document.labels]).encode())
    return digest.hexdigest()
