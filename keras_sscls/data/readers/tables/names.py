"""What a table's column names say of its columns. The usual names are matched normalized."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial

from keras_sscls.data.readers.options import ReadOptions


def _names(text: str) -> frozenset[str]:
    return frozenset(map(normalize, text.split()))


def normalize(name: str) -> str:
    """In lower case, with no spaces or punctuation: `Doc ID` is `docid`."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


OWN_TEXT = _names("text sentence sentences")
MAIN_TEXT = OWN_TEXT | _names(
    "texts message messages msg utterance utterances body content contents "
    "texte texto testo tekst teksti nachricht mensaje mensagem messaggio bericht satz frase "
    "текст сообщение 文本 内容 テキスト 本文 텍스트 ข้อความ"
)
# These may as well be a detail of the text beside them.
TEXT = MAIN_TEXT | _names(
    "subject title headline summary description comment comments review tweet post feedback "
    "question query phrase input prompt sms betreff beschreibung kommentar commentaire objet "
    "asunto descripción comentario"
)
_ABSTRACT = ("abstract", "abstractnote", "abstracttext", "articleabstract", "abstracts")
OWN_LABEL = _names("label labels")
LABEL = OWN_LABEL | _names(
    "category categories class classes intent target sentiment polarity emotion topic tag tags "
    "classification kategorie klasse catégorie categorie classe categoría categoria clase "
    "etiqueta étiquette etichetta kategoria метка категория класс 标签 类别 ラベル カテゴリ "
    "라벨 หมวดหมู่"
)
# As a last word, these may label a column beside them, as `Product Category` does `Product`.
_ANY_LABEL = _names("category categories class classes classification target tag tags")
_OF_TEXT = TEXT | _names(
    "issue ticket case request complaint problem incident email mail doc document article news"
)
_OF_WORKFLOW = _names("status state stage priority severity resolution sla asset")
PREDICTED = re.compile(r"(?i).*predict|(pred|model|auto)[\W_]")

DOCUMENT = re.compile(
    r"doc|document|pmid|pmcid|doi|"
    r"(doc|document|abstract|article|paper|case|judge?ment|pubmed|report|dialog|dialogue|"
    r"conversation)(id|no|num|number)"
)
ORDER = re.compile(r"position|order|(sentence|sent|line)(id|no|num|number|index|idx)")
PANDAS_INDEX = re.compile(r"|unnamed0|indexlevel0")


class Match(IntEnum):
    """How well some name fits a text column: as `text`, `title`, `ticket text` or not at all."""

    STRONG = 0
    WEAK = 1
    SUFFIX = 2
    NONE = 3


@dataclass(frozen=True)
class SentenceColumns:
    """Those of `predict`'s output, with a row for each sentence of a text that was split.

    Attributes:
        text, index, id: The sentence, its position, and its record's id.
        origin: Those that tell two records of one id, or of none, apart.
        of_articles: Whether the records are articles, whose `id` beats their DOI.
    """

    text: str | None
    index: str
    id: str | None
    origin: list[str]
    of_articles: bool


def text_match(columns: Sequence[str], options: ReadOptions) -> Match:
    if options.text_column:
        return Match.STRONG if find_all(columns, options.text_column) else Match.NONE
    remembered = find_all(columns, options.remembered_text)
    if remembered or among(columns, MAIN_TEXT) or abstracts(columns):
        return Match.STRONG
    if among(columns, TEXT):
        return Match.WEAK
    return Match.SUFFIX if ending_in(columns, TEXT) else Match.NONE


def has_text(columns: Sequence[str], options: ReadOptions) -> bool:
    return text_match(columns, options) != Match.NONE


def has_label(columns: Sequence[str], options: ReadOptions) -> bool:
    return bool(find(columns, *options.wanted_labels) or among(columns, LABEL))


def snake(name: str) -> str:
    """`Predicted Label` is `predicted_label`."""
    return re.sub(r"[\W_]+", "_", name.strip().casefold())


def is_own_output(columns: Iterable[str]) -> bool:
    """Whether `predict`, `suggest` or `audit` wrote the table."""
    stems = {re.sub(r"_\d+$", "", snake(column)) for column in columns}
    return "predicted_confidence" in stems or {"suggested_label", "score"} <= stems


def last_numbered(columns: Sequence[str], pattern: str) -> str | None:
    return next((c for c in reversed(columns) if re.fullmatch(rf"{pattern}(_\d+)?", c)), None)


def sentence_columns(columns: Sequence[str]) -> SentenceColumns | None:
    """Ours stand last, and are renamed where the input had their names."""
    last = partial(last_numbered, columns)
    text, index = last("sentence_text"), last("sentence_index")
    origin = [c for name in ("source_file", "duplicate_of") if (c := last(f"(article_)?{name}"))]
    if len(origin) == 2 and index and (own_id := last("(article_)?id")):
        return SentenceColumns(text, index, own_id, origin, True)
    own_id = next((column for column in columns if normalize(column) == "id"), None)
    if text and index and (own_id or is_own_output(columns)):
        of_input = columns[: columns.index(index)]  # a person's comments may follow
        return SentenceColumns(text, index, own_id, among(of_input, TEXT), False)
    return None


def among(columns: Iterable[str], names: frozenset[str]) -> list[str]:
    return [column for column in columns if normalize(column) in names]


def ranked(columns: Sequence[str], names: Iterable[str]) -> list[str]:
    """The first column of each of these names, in their order."""
    by_name = {normalize(column): column for column in reversed(columns)}
    return [by_name[name] for name in names if name in by_name]


def abstracts(columns: Sequence[str]) -> list[str]:
    """Those that hold an abstract, from the likeliest. `AB` does so only beside `TI`."""
    return ranked(columns, (*_ABSTRACT, "ab") if ranked(columns, ["ti"]) else _ABSTRACT)


def find_all(columns: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The columns with these names, in any case; none unless all are there."""
    loose = {column.strip().casefold(): column for column in columns}
    found = [name if name in columns else loose.get(name.strip().casefold()) for name in wanted]
    return [] if None in found else [column for column in found if column is not None]


def find(columns: Sequence[str], *wanted: str | None) -> str | None:
    """The column with the first of these names that is there, in any case."""
    return next((c for name in wanted if name for c in find_all(columns, [name])), None)


def ending_in(columns: Iterable[str], names: frozenset[str]) -> list[str]:
    """Those of two or three words, such as `ticket_text`, whose last is one of `names`."""
    return [c for c in columns if len(words := _words(c)) in (2, 3) and words[-1] in names]


def like_labels(columns: Sequence[str]) -> list[str]:
    """Those such as `gold_label`, less any that is a model's guess or labels another thing."""
    others = set(map(normalize, columns)) - _OF_TEXT

    def labels_text(column: str) -> bool:
        *first, last = _words(column)
        if last in _ANY_LABEL and "".join(first) in others:
            return False
        return not PREDICTED.match(column) and _OF_WORKFLOW.isdisjoint(first)

    return list(filter(labels_text, ending_in(columns, LABEL)))


def _words(column: str) -> list[str]:
    return [normalize(word) for word in re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", column.strip())]
