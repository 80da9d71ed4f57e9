"""What is done to a text before its tokenizer reads it, in training and prediction alike."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from keras_sscls.core.documents import Document
from keras_sscls.core.settings import CleanUp
from keras_sscls.data.text.markup import without_markup
from keras_sscls.data.text.quotes import without_quotes

_STEPS = {"html": without_markup, "quotes": without_quotes}  # in their order


def cleaned(texts: Iterable[str], steps: Sequence[CleanUp] | None) -> list[str]:
    """A second time may change them again, since a page may show a tag."""
    for name, step in _STEPS.items():
        if name in (steps or ()):
            texts = map(step, texts)
    return list(texts)


def cleaned_documents(
    documents: Iterable[Document], steps: Sequence[CleanUp] | None
) -> list[Document]:
    pairs = ((each, cleaned(each.sentences, steps)) for each in documents)
    return [d if own == d.sentences else replace(d, sentences=own) for d, own in pairs]
