"""When an abstract's headings can stand for its sentences' labels."""

from collections.abc import Sequence
from dataclasses import replace

from keras_sscls.core.documents import Document, Heading

LEAST_HEADINGS = 3
_LONE_SECTION = 3  # sentences


def trusted(headings: list[Heading | None]) -> list[Heading | None]:
    """A lone heading above a whole abstract has lost those that followed, so it gives no label."""
    first = headings[0] if headings else None
    if first and len(headings) > _LONE_SECTION and len(set(headings)) == 1:
        return [first._replace(label=None)] * len(headings)
    return headings


def is_structured(document: Document) -> bool:
    return len(set(document.headings or ()) - {None}) >= LEAST_HEADINGS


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


def _labels(headings: Sequence[Heading | None]) -> list[str]:
    return [(heading and heading.label) or "" for heading in headings]
