"""The formats that can be read, and detecting which one an input has.

A format is a module with a `read(source)` that gives documents, and a row of `READERS`.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError, suggestion
from keras_sscls.data.literature import (
    bibtex,
    cochrane,
    endnote,
    jats,
    medline,
    openalex,
    ovid,
    pubmed_xml,
    ris,
    scopus,
    web_of_science,
)
from keras_sscls.data.readers.formats import (
    delimited,
    excel,
    fasttext,
    json_values,
    label_tab,
    mail,
    parquet,
    plain_text,
    rasa,
    typeset,
)
from keras_sscls.data.readers.opening import OLE, ZIP, Source, suffix_of
from keras_sscls.data.text import wrapping


class Format(NamedTuple):
    """How a format is read and recognized.

    Attributes:
        read: Its reader.
        suffixes: Its files' endings.
        aliases: Its other names for `--format`.
        magic: The bytes that its files start with, which beat any ending.
        matches: Whether an input's content shows the format, which beats any ending but mail's.
        start: For a tagged export, the pattern of a record's start.
        sniff: Whether other formats often have its endings, so that the content decides.
    """

    read: Callable[[Source], Iterator[Document]]
    suffixes: Sequence[str] = ()
    aliases: Sequence[str] = ()
    magic: tuple[bytes, ...] = ()
    matches: Callable[[Source], bool] | None = None
    start: re.Pattern[str] | None = None
    sniff: bool = False


READERS = {
    # Many a web application's .xls is delimited text.
    "csv": Format(delimited.read, [".csv", ".xls"], sniff=True),
    "tsv": Format(delimited.read, [".tsv", ".tab"], sniff=True),
    "excel": Format(
        excel.read,
        [".xlsx", ".xlsm", ".xlsb", ".ods"],
        aliases=["xlsx", "xls", "ods"],
        magic=(ZIP, OLE),
    ),
    "json": Format(json_values.read, [".json"]),
    "jsonl": Format(json_values.read, [".jsonl", ".ndjson"]),
    "parquet": Format(parquet.read, [".parquet"], magic=(b"PAR1\x15",)),
    "fasttext": Format(fasttext.read),
    "rasa": Format(rasa.read, [".yml", ".yaml"]),
    "eml": Format(mail.read_message, [".eml"]),
    "mbox": Format(mail.read_mailbox, [".mbox", ".mbx"]),
    "label-tab": Format(label_tab.read),
    "lines": Format(plain_text.read_lines, [".txt", ".text", ""], aliases=["txt"], sniff=True),
    "paragraphs": Format(plain_text.read_paragraphs),
    "pubmed-xml": Format(pubmed_xml.read, aliases=["xml"], matches=pubmed_xml.SCHEMA.matches),
    "medline-xml": Format(pubmed_xml.read_citations, matches=pubmed_xml.CITATIONS.matches),
    "jats": Format(jats.read, [".nxml"], aliases=["nxml"], matches=jats.SCHEMA.matches, sniff=True),
    "endnote-xml": Format(endnote.read_xml, matches=endnote.SCHEMA.matches),
    "openalex": Format(openalex.read, matches=openalex.matches),
    "medline": Format(
        medline.read, [".nbib", ".medline"], aliases=["nbib"], start=medline.START, sniff=True
    ),
    "ris": Format(ris.read, [".ris"], start=ris.START, sniff=True),
    "ovid": Format(ovid.read, start=ovid.START),
    "cochrane": Format(cochrane.read, start=cochrane.START),
    "scopus": Format(scopus.read, start=scopus.START),
    "wos": Format(web_of_science.read, [".ciw"], start=web_of_science.START, sniff=True),
    "endnote": Format(
        endnote.read_tagged, [".enw"], aliases=["enw", "refer"], start=endnote.START, sniff=True
    ),
    "bibtex": Format(
        bibtex.read, [".bib", ".bibtex"], aliases=["bib"], start=bibtex.START, sniff=True
    ),
}

_PREFACE = 10_000  # characters that may stand before a tagged export's first record
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)", re.IGNORECASE)

# Exports that have no reader. Read as lines or as a table, they would pass for data.
_AS_RIS = "Export it as RIS."
_UNSUPPORTED = (
    (r"\A\s*## intent:\S", "Rasa's Markdown", "Convert it with `rasa data convert nlu -f yaml`."),
    (
        r"\A\s*RT (?:Journal|Book|Conference|Generic|Report).*\n(?:.*\n){0,40}?T1 ",
        "RefWorks' tagged text",
        _AS_RIS,
    ),
    (r"^<\d+\.? ?>\s*\n[A-Z][A-Za-z ]+\n +\S", "Ovid's text with long labels", _AS_RIS),
    (
        r'^"?TITLE"?[,\n].*\n(?:.*\n){0,6}?"?(?:AUTHOR NAMES|SOURCE|ABSTRACT)"?[,\n]',
        "Embase's layout with fields by row",
        "Export it as RIS, or as CSV with fields by column.",
    ),
    (
        r"\A\s*1[.:] (?s:.{1,600}?)\b(?:19|20)\d\d\b.{0,12}[;:]\s?\w(?s:.*)\bPMID: \d+",
        'PubMed\'s "Abstract (text)" or "Summary (text)"',
        'Save it again in the format "PubMed".',
    ),
)


def read(source: Source) -> Iterator[Document]:
    """In the format that the options name, or else in the one that is detected."""
    named = source.options.format
    source.format = resolve(named) if named else detect(source)
    return READERS[source.format].read(source)


def resolve(name: str) -> str:
    """The format that `--format` names."""
    name = name.lower()
    for known, each in READERS.items():
        if name in (known, *each.aliases):
            return known
    raise SsclsError(
        f"unknown format {name!r}.{suggestion(name, READERS)} The formats are {', '.join(READERS)}."
    )


def detect(source: Source) -> str:
    """By the content where that tells, or else by the file's ending."""
    start = source.first_bytes
    mail.refuse_outlook(source)
    typeset.refuse(source)
    for name, each in READERS.items():
        if start.startswith(each.magic):
            return name
    suffix = suffix_of(source.name)
    named = next((name for name, each in READERS.items() if suffix in each.suffixes), None)
    source.format = named or "lines"
    for name, each in READERS.items():
        if each.matches and named not in ("eml", "mbox") and each.matches(source):
            return name
    if named and not READERS[named].sniff:
        return named
    if _MARKUP.match(start) and named != "lines":
        raise SsclsError(
            f"{source.name} is HTML, or XML that is not PubMed's, JATS or EndNote's. "
            "Save a table as CSV or .xlsx, and export references as RIS."
        )
    if mail.is_mailbox(source):
        return "mbox"
    if suffix not in (".txt", ".text") and mail.is_message(source):
        return "eml"
    if json_values.matches(source):
        return "json" if b"[" in start.partition(b'"')[0] else "jsonl"
    sample = "".join(source.sample)
    if tagged := _tagged(sample.lstrip(), _PREFACE if named not in ("csv", "tsv") else 0):
        return tagged
    _refuse_unsupported(source.name, sample)
    if named == "csv" and fasttext.starts(source) and not source.options.text_by_number:
        return "fasttext"
    if named and named not in ("tsv", "lines"):
        return named
    if rasa.matches(source):
        return "rasa"
    if fasttext.matches(source):
        return "fasttext"
    if label_tab.matches(source) and not source.options.text_by_number:
        return "label-tab"
    if named == "tsv":
        return named
    table = "tsv" if "\t" in "".join(source.sample[:20]) else "csv"
    if source.options.text_by_number:
        return table
    if delimited.matches(source):
        source.note("read as a table with a header; --format lines reads a text a line")
        return table
    if not named and not start.strip():
        raise SsclsError(f"{source.name} is empty. Download or save it again.")
    if not named:
        raise SsclsError(
            f"{source.name}: cannot tell the format. Save it as CSV, .xlsx or JSON, "
            "or name its format, such as --format lines."
        )
    if source.options.splits_text and wrapping.is_wrapped(source.sample):
        source.note("read as wrapped paragraphs; --format lines reads a text a line")
        return "paragraphs"
    return named


def _tagged(sample: str, preface: int) -> str | None:
    """The format of the first record, if at most `preface` characters stand before it."""
    matches = {name: each.start.search(sample) for name, each in READERS.items() if each.start}
    starts = [(found.start(), name) for name, found in matches.items() if found]
    return min(starts)[1] if starts and min(starts)[0] <= preface else None


def _refuse_unsupported(name: str, sample: str) -> None:
    for pattern, kind, hint in _UNSUPPORTED:
        if re.search(pattern, sample, re.MULTILINE):
            raise SsclsError(
                f"{name} looks like {kind}, which has no reader. {hint}\n"
                "If it is something else, name its format with --format."
            )
