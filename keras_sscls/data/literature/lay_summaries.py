"""Leaving out the lay summary that follows an abstract, and tells it over again."""

import re
from collections.abc import Sequence

from keras_sscls.data.text.splitting import Part

_NAME = r"(?i:(?:plain[- \u2010](?:language|english)|lay|layman'?s) (?:summary|abstract))"
_HEADING = re.compile(
    rf"(?:^|(?<=[.?!)\]\n\"\u201d]))\s*+(?=[PL]){_NAME}"
    r"(?=\s*[:.\u2013\u2014-]|\s*[A-Z\d\"\u201c\u2018]|\s*$)"
)
_CLUES = ("ummary", "UMMARY", "ay abstract", "ay Abstract", "AY ABSTRACT")
_LATE_SECTION = re.compile(r"Results|RESULTS|Conclusion|CONCLUSION|Main results|s\W? conclusions")


def without_lay_summary(parts: Sequence[Part]) -> Sequence[Part]:
    """One that the abstract itself follows stays, since nothing shows where it ends."""
    texts = [f"{part.heading}: {part.text}" if part.heading else part.text for part in parts]
    for at, (part, text) in enumerate(zip(parts, texts, strict=True)):
        if any(clue in text for clue in _CLUES) and (heading := _HEADING.search(text)):
            before = " ".join([*texts[:at], text[: heading.start()]])
            after = " ".join([text[heading.end() :], *texts[at + 1 :]])
            if before.strip() and (_LATE_SECTION.search(before) or not _LATE_SECTION.search(after)):
                end = max(0, heading.start() - len(text) + len(part.text))
                return [*parts[:at], part._replace(text=part.text[:end])]
    return parts
