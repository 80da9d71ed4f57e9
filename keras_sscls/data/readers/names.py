"""The usual names of a table's columns. All are matched as `plain` gives them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence


def _names(text: str) -> frozenset[str]:
    return frozenset(map(plain, text.split()))


def plain(name: str) -> str:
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
ABSTRACT = ("abstract", "abstractnote", "abstracttext", "articleabstract", "abstracts")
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


def among(columns: Iterable[str], names: frozenset[str]) -> list[str]:
    return [column for column in columns if plain(column) in names]


def abstracts(columns: Iterable[str]) -> list[str]:
    """Those that hold an abstract, from the likeliest. `AB` does so only beside `TI`."""
    by_name = {plain(column): column for column in reversed(list(columns))}
    wanted = (*ABSTRACT, "ab") if "ti" in by_name else ABSTRACT
    return [by_name[name] for name in wanted if name in by_name]


def find_columns(columns: Sequence[str], wanted: Sequence[str]) -> list[str]:
    """The columns with these names, in any case; none unless all are there."""
    loose = {column.strip().casefold(): column for column in columns}
    found = [name if name in columns else loose.get(name.strip().casefold()) for name in wanted]
    return [] if None in found else [column for column in found if column is not None]


def ending_in(columns: Iterable[str], names: frozenset[str]) -> list[str]:
    """Those of two or three words, such as `ticket_text`, whose last is one of `names`."""
    return [c for c in columns if len(words := _words(c)) in (2, 3) and words[-1] in names]


def like_labels(columns: Sequence[str]) -> list[str]:
    """Those such as `gold_label`, less any that is a model's guess or labels another thing."""
    others = set(map(plain, columns)) - _OF_TEXT

    def labels_text(column: str) -> bool:
        *first, last = _words(column)
        if last in _ANY_LABEL and "".join(first) in others:
            return False
        return not PREDICTED.match(column) and _OF_WORKFLOW.isdisjoint(first)

    return list(filter(labels_text, ending_in(columns, LABEL)))


def _words(column: str) -> list[str]:
    return [plain(word) for word in re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", column.strip())]
