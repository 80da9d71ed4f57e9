"""Splitting running text into sentences."""

from dataclasses import replace

from keras_sscls import limits
from keras_sscls.documents import Document
from keras_sscls.errors import SsclsError


def split(document: Document) -> Document:
    """Running text as its sentences and their offsets. Any other document is left as it is."""
    if not (document.running and document.has_text):
        return document
    import nupunkt

    [text] = document.sentences
    offsets = list(nupunkt.load("default").spans(text))
    if len(offsets) > limits.DOCUMENT_SENTENCES:
        raise SsclsError(
            f"the text at {document.place} has {len(offsets):,} sentences, over the limit of "
            f"{limits.DOCUMENT_SENTENCES:,} a document. Split it."
        )
    sentences = [text[start:end] for start, end in offsets]
    return replace(document, sentences=sentences, offsets=offsets, running=False)
