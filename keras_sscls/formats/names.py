"""The usual names of a table's columns. All are matched as `plain` gives them."""

import re
import unicodedata
from collections.abc import Iterable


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


def ending_in(columns: Iterable[str], names: frozenset[str]) -> list[str]:
    """Those of two or three words, such as `ticket_text`, whose last is one of `names`."""
    spelled = {c: re.split(r"[\W_]+|(?<=[a-z])(?=[A-Z])", c.strip()) for c in columns}
    return [c for c, words in spelled.items() if len(words) in (2, 3) and plain(words[-1]) in names]
