"""Which format an input has: by its content where that tells, or else by its name."""

import re
from pathlib import Path

from keras_sscls.core.errors import SsclsError
from keras_sscls.data.literature import medline, others, ovid, pubmed_xml, ris
from keras_sscls.data.readers import delimited, fasttext, json_values, label_tab
from keras_sscls.data.readers.source import Source
from keras_sscls.data.text import wrapping

_SIGNATURES = {b"PK\x03\x04": "excel", b"\xd0\xcf\x11\xe0": "excel", b"PAR1\x15": "parquet"}
_EXTENSIONS = {
    **dict.fromkeys([".csv", ".xls"], "csv"),  # many a web application's .xls is delimited text
    **dict.fromkeys([".tsv", ".tab"], "tsv"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".ods"], "excel"),
    ".json": "json",
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    ".parquet": "parquet",
    ".ris": "ris",
    **dict.fromkeys([".nbib", ".medline"], "medline"),
    **dict.fromkeys([".txt", ".text", ""], "lines"),
}
_TAGGED = {"medline": medline.START, "ris": ris.START, "ovid": ovid.START}
_PREFACE = 10_000  # characters that may stand before a tagged export's first record
_MARKUP = re.compile(rb"(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)", re.IGNORECASE)


def detect(source: Source) -> str:
    start = source.first_bytes
    if signed := [name for mark, name in _SIGNATURES.items() if start.startswith(mark)]:
        return signed[0]
    suffix = Path(Path(source.name).name.lower().strip().removesuffix(".gz").strip()).suffix
    named = _EXTENSIONS.get(suffix)
    source.format = named or "lines"
    if pubmed_xml.matches(source):
        return "pubmed-xml"
    if named in ("excel", "parquet", "json", "jsonl"):
        return source.format
    if _MARKUP.match(start) and named != "lines":
        raise SsclsError(
            f"{source.name} is HTML, or XML that is not PubMed's. "
            "Save a table as CSV or .xlsx, and export references as RIS."
        )
    if json_values.matches(source):
        return "json" if b"[" in start.partition(b'"')[0] else "jsonl"
    if tagged := _tagged(source, _PREFACE if named not in ("csv", "tsv") else 0):
        return tagged
    others.refuse(source)
    if named in ("csv", "ris", "medline"):
        return named
    if fasttext.matches(source):
        return "fasttext"
    is_numbered = any(name.isdecimal() for name in source.options.text_column)
    if label_tab.matches(source) and not is_numbered:
        return "label-tab"
    if named == "tsv":
        return named
    table = "tsv" if "\t" in "".join(source.sample[:20]) else "csv"
    if is_numbered:
        return table
    if delimited.has_header(source):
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


def _tagged(source: Source, preface: int) -> str | None:
    """The kind of the first record, if at most `preface` characters stand before it."""
    sample = "".join(source.sample).lstrip()
    starts = [(found.start(), name) for name, s in _TAGGED.items() if (found := s.search(sample))]
    return min(starts)[1] if starts and min(starts)[0] <= preface else None
