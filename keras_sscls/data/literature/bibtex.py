"""BibTeX and BibLaTeX. Each entry is parsed alone, so that an error in one spoils no other."""

import itertools
import logging
import re
from collections.abc import Iterator
from typing import Any

from keras_sscls.core import limits
from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles, latex
from keras_sscls.data.literature.articles import Damaged, Record
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.text.splitting import Part

# Comments and definitions may come first, and a few lines such as Scopus's date.
_ASIDES = r"(?:[ \t]*(?:%.*|@(?i:string|comment|preamble)\b.*)?\n)*+"
START = re.compile(
    rf"\A{_ASIDES}(?:[^\",\n]+\n{_ASIDES}){{0,4}}[ \t]*@[A-Za-z]+\s*[{{(]"
    r"(?:[^\n,=]*,)?\s*[\w-]+\s*="
)

_BLOCK = re.compile(r"[\s\ufeff]*@[A-Za-z]+[ \t]*[{(]")
_NO_KEY = re.compile(r"\A\s*@(?!(?i:string))[A-Za-z]+[ \t]*[{(](?=\s*[\w-]+\s*=)")  # as EndNote's
_COMMENT = re.compile(r"\s*%+\s*(?:@\w+\s*[{(]|[\w-]+\s*=\s*[{\"]|\}\s*$)")
_FIELD = re.compile(r"^[ \t]*[\w-]+\s*=\s*[{\"]", re.MULTILINE)
_CLOSED = re.compile(r"(?:\n[})]|[}\"],?\s*[})]),?\s*\Z")
_NO_ESCAPES = str.maketrans("", "", "\\{}")

logging.getLogger("bibtexparser").setLevel(logging.ERROR)  # it also returns each failed block


def read(source: Source) -> Iterator[Document]:
    return articles.to_documents(source, _records(source))


def _records(source: Source) -> Iterator[Record | Damaged]:
    import bibtexparser  # slow to import
    from bibtexparser import model

    strings: dict[str, str] = {}
    for first, text, is_last in _blocks(source):
        blocks = bibtexparser.parse_string(_NO_KEY.sub(r"\g<0>,", text), parse_stack=[]).blocks
        for block, following in itertools.zip_longest(blocks, blocks[1:]):
            place = f"line {first + (block.start_line or 0)}"
            # A repeated field, as Scopus writes it, is an error that leaves the entry whole.
            entry = getattr(block, "ignore_error_block", None) or block
            if isinstance(entry, model.Entry):
                rest = following.comment if isinstance(following, model.ImplicitComment) else ""
                yield _record(place, entry.fields, rest, strings)
            elif isinstance(entry, model.String):
                strings[entry.key.lower()] = entry.value
            elif isinstance(entry, model.ParsingFailedBlock):
                if is_last and not _CLOSED.search(text[-100:]):
                    raise articles.cut_off(source, place)
                yield Damaged(place, "its braces, quotes or commas do not match")


def _blocks(source: Source) -> Iterator[tuple[int, str, bool]]:
    """The text from one `@` to the next, with its first line's number, and whether it is last."""
    first, size = 1, 0
    lines: list[str] = []
    for number, line in enumerate(source.lines(), start=1):
        if _BLOCK.match(line):
            yield first, "".join(lines), False
            first, size, lines = number, 0, []
        if (size := size + len(line)) > limits.RECORD_CHARACTERS:
            raise source.too_long(f"line {first}")
        lines.append("\n" if _COMMENT.match(line) else line)
    yield first, "".join(lines), True


def _record(place: str, fields: list[Any], rest: str, strings: dict[str, str]) -> Record | Damaged:
    """`rest` is the text between the entry and the next."""
    values = {each.key.lower(): strings.get(each.value.lower(), each.value) for each in fields}
    if _FIELD.search(rest) or any(v[:1] == "{" and v[-1] != "}" for v in values.values()):
        return Damaged(place, "a brace closes too early")

    def texts(*keys: str) -> list[str]:
        return [_unenclosed(values[key]) for key in keys if key in values]

    def verbatim(*keys: str) -> list[str]:
        return [re.sub(r"\\textunderscore ?", "_", t).translate(_NO_ESCAPES) for t in texts(*keys)]

    is_pubmed = "pubmed" in " ".join(texts("eprinttype")).lower()
    links = verbatim("url", "note", "annote")
    article = Article(
        next(map(latex.plain_text, texts("title")), None),
        articles.find_year(texts("year", "date")),
        articles.find_doi(verbatim("doi"), links),
        articles.find_pmid(
            verbatim("pmid", "pubmed_id", "pubmed-id", *["eprint"] * is_pubmed), links
        ),
    )
    return Record(place, [Part(latex.plain_text(text)) for text in texts("abstract")], article)


def _unenclosed(value: str) -> str:
    return value[1:-1] if value[:1] + value[-1:] in ("{}", '""') else value
