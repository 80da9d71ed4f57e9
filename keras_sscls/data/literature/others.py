"""The exports that have no reader. Read as lines or as a table, they would pass for data."""

import re

from keras_sscls.core.errors import SsclsError
from keras_sscls.data.readers.source import Source

_AS_RIS = "Export it as RIS."
_KINDS = (
    (r"\A\s*FN .*\nVR \d", "Web of Science's plain text", _AS_RIS),
    (r"\A\s*%0 \w.*\n%\w ", "EndNote's tagged text", _AS_RIS),
    (r"\A(?:[^\",\n]*\n){0,5}@\w+\s*\{[^\s,]*,\s*\n\s*\w+\s*=", "BibTeX", _AS_RIS),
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


def refuse(source: Source) -> None:
    sample = "".join(source.sample)
    for pattern, kind, way_out in _KINDS:
        if re.search(pattern, sample, re.MULTILINE):
            raise SsclsError(
                f"{source.name} looks like {kind}, which has no reader. {way_out}\n"
                "If it is something else, name its format with --format."
            )
