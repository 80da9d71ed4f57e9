"""Splitting running text into sentences."""

from dataclasses import replace

from keras_sscls.documents import Document


def split(document: Document) -> Document:
    """Running text as its sentences and their offsets. Any other document is left as it is."""
    if not (document.running and document.has_text):
        return document
    import nupunkt

    [text] = document.sentences
    offsets = list(nupunkt.load("default").spans(text))
    sentences = [text[start:end] for start, end in offsets]
    return replace(document, sentences=sentences, offsets=offsets, running=False)
