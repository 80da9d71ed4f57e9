"""From running text to its sentences, less headings and notices, and the headings' labels."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, Heading
from keras_sscls.core.errors import SsclsError
from keras_sscls.data.text import headings, notices, sentences
from keras_sscls.data.text.heading_table import HeadingTable
from keras_sscls.data.text.outline import Candidate
from keras_sscls.data.text.sentences import Span

MIN_HEADINGS = 3  # of a structured abstract
_LONE_SECTION = 3  # sentences


class Part(NamedTuple):
    """A stretch of an abstract that its file sets apart, with any heading and NLM's name for it.

    With an empty heading it goes on with the section above, and with `None` it is in no section.
    """

    text: str
    heading: str | None = ""
    category: str = ""


def split(document: Document, table: HeadingTable) -> Document:
    """Running text as its sentences. Any other document is left as it is."""
    if not (document.running and document.has_text):
        return document
    [text] = document.sentences
    own = _segmented(document, text, headings.find(text, table))
    return own if own.has_text else _segmented(document, text, [], keep_notices=True)


def split_abstract(document: Document, parts: Sequence[Part], table: HeadingTable) -> Document:
    """The document with the sentences of `parts`, or with one empty sentence if they have none."""
    lines, stated, breaks, start = [], [], [], 0
    for part in parts:
        lead = f"{part.heading}: " if part.heading else ""
        label = table.look_up(part.heading) if part.heading else None
        if label is None and part.heading and part.category:
            label = table.look_up(part.category)
        lines.append(lead + part.text)
        if part.heading or (part.heading is None and start):
            stated.append(Candidate(start, start + len(lead), part.heading or "", label))
        breaks.append(start)
        start += len(lines[-1]) + 1
    text = "\n".join(lines)
    found = headings.find(text, table, stated, is_abstract=True)
    return _segmented(document, text, found, breaks)


def trusted(headings: list[Heading | None]) -> list[Heading | None]:
    """A lone heading above a whole abstract has lost those that followed, so it gives no label."""
    first = headings[0] if headings else None
    if first and len(headings) > _LONE_SECTION and len(set(headings)) == 1:
        return [first._replace(label=None)] * len(headings)
    return headings


def is_structured(document: Document) -> bool:
    return len(set(document.headings or ()) - {None}) >= MIN_HEADINGS


def heading_labels(document: Document) -> list[str] | None:
    """Each sentence's label, if it is structured and each has one."""
    labels = _labels(document.headings or ())
    return labels if all(labels) and len(set(labels)) > 1 and is_structured(document) else None


def labelled_part(document: Document) -> Document | None:
    """The document with labels, less last sections that have none, such as a trial's number."""
    headings = document.headings or []
    size = max((at + 1 for at, label in enumerate(_labels(headings)) if label), default=0)
    part = replace(
        document,
        sentences=document.sentences[:size],
        headings=headings[:size],
        offsets=document.offsets and document.offsets[:size],
    )
    labels = heading_labels(part)
    return replace(part, labels=labels) if labels else None


def _segmented(
    document: Document,
    text: str,
    found: Sequence[Candidate],
    breaks: Sequence[int] = (),
    keep_notices: bool = False,
) -> Document:
    offsets: list[Span] = []
    own: list[Heading | None] = []
    bounds = [Candidate(0, 0), *found, Candidate(len(text), 0)]
    for heading, following in itertools.pairwise(bounds):
        within = [at for at in breaks if heading.end < at < following.start]
        for start, end in itertools.pairwise([heading.end, *within, following.start]):
            for first, last in [(start, end)] if keep_notices else _prose(text, start, end):
                offsets += [(first + a, first + b) for a, b in sentences.spans(text[first:last])]
        named = Heading(heading.name, heading.label or None) if heading.name else None
        own += [named] * (len(offsets) - len(own))
    if len(offsets) > limits.DOCUMENT_SENTENCES:
        raise SsclsError(
            f"the text at {document.place} has {len(offsets):,} sentences, over the limit of "
            f"{limits.DOCUMENT_SENTENCES:,} a document. Split it."
        )
    return replace(
        document,
        sentences=[text[start:end] for start, end in offsets] or [""],
        offsets=offsets or None,
        headings=trusted(own) or None,
        text=text,
        running=False,
    )


def _prose(text: str, start: int, end: int) -> Iterator[Span]:
    """The stretches from `start` to `end` that are no notice."""
    at = start
    for first, last in (*notices.find(text[start:end]), (end - start, end - start)):
        if at < start + first:
            yield at, start + first
        at = start + last


def _labels(headings: Sequence[Heading | None]) -> list[str]:
    return [(heading and heading.label) or "" for heading in headings]
