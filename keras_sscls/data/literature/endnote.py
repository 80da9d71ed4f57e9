"""EndNote's tagged text (.enw, after Refer) and its XML. Both hold the fields of its RIS."""

import re
from collections.abc import Iterator

from keras_sscls.core.documents import Document
from keras_sscls.data.literature import articles, markup, ris, tagged, xml_records
from keras_sscls.data.literature.articles import Record
from keras_sscls.data.literature.markup import Element
from keras_sscls.data.literature.tagged import Entry, Syntax
from keras_sscls.data.readers.opening import Source

START = re.compile(r"^\ufeff?(?:%0 +\w.*\n+%\S |%[AT] .*\n(?:%[A-Z] .*\n){2})", re.MULTILINE)
SCHEMA = xml_records.Schema(
    "records",
    "record",
    re.compile(r"<xml>\s*<records[\s/>]|<record>\s*<(?:database|source-app|rec-number|ref-type)\b"),
)

_FIELDS = {  # RIS's tag: the tagged text's, and the XML's path
    "TI": ("%T", "titles/title"),
    "AB": ("%X", "abstract"),
    "PY": ("%D", "dates/year"),
    "DA": ("%8", "dates/pub-dates/date"),
    "DO": ("%R", "electronic-resource-num"),
    "AN": ("%M", "accession-num"),
    "DB": ("%~", "remote-database-name"),
    "DP": ("%W", "remote-database-provider"),
    "UR": ("%U", "urls/*/url"),
    "N1": ("%Z", "notes"),
    "C2": ("%2", "custom2"),
    "C3": ("%3", "custom3"),
}
_SYNTAX = Syntax(
    re.compile(r"\ufeff?(%[^\sa-z]|%[a-z](?= ))(?:[ \t]+|$)"),
    "%0",
    title="%T",
    abstract="%X",
    once=("%T",),
    glued=re.compile(r"(?<=\S)\ufeff?%0 ([A-Z][A-Za-z ]+\s*)$"),
)
# With no types to start them, blank lines part the records.
_REFER = _SYNTAX._replace(ends_at=lambda _, lines: None if lines[-1].strip() else len(lines))


def read_tagged(source: Source) -> Iterator[Document]:
    has_types = any(line.startswith("%0") for line in source.sample)
    entries = tagged.entries(source, _SYNTAX if has_types else _REFER)
    return articles.to_documents(source, map(_tagged_record, entries))


def read_xml(source: Source) -> Iterator[Document]:
    return xml_records.read(source, SCHEMA, _xml_record)


def _tagged_record(entry: Entry) -> Record:
    fields = {tag: entry.fields.get(own, []) for tag, (own, _) in _FIELDS.items()}
    return ris.record(Entry(entry.line, fields))


def _xml_record(place: str, element: Element) -> Record:
    for style in element.iter("style"):
        if "superscript" in style.get("face", ""):
            style.tag = "sup"
    fields = {
        # A carriage return ends a paragraph.
        tag: [[markup.text_of(each).replace("\r", "\n")] for each in element.iterfind(path)]
        for tag, (_, path) in _FIELDS.items()
    }
    return ris.record(Entry(0, fields))._replace(place=place)
