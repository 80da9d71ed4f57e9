"""The most confident mistakes. A model that is sure and wrong has often found a wrong label."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from keras_sscls.core.documents import Document, labels_of
from keras_sscls.core.predictions import label_of
from keras_sscls.core.printable import printable
from keras_sscls.evaluation.split import Examined, Split
from keras_sscls.inference.documents import DocumentResults
from keras_sscls.plots.document_view import DocumentView, Line
from keras_sscls.plots.heatmap import Heatmap, heatmap_of

_MOST_TEXTS, _MOST_DOCUMENTS = 20, 8
_MOST_BYTES, _WORD_BYTES = 800_000, 70  # in all the heatmaps; in the markup of one word
_AROUND = 10  # sentences shown to each side of a mistake
_LONGEST = 600  # characters of a sentence that has no heatmap of its words


class Mistake(NamedTuple):
    """`place` is where a user finds it. `caption` is the sentence, or its number in a document."""

    place: str
    caption: str
    view: Heatmap | DocumentView


class _Wrong(NamedTuple):
    document: int
    sentence: int
    label: str
    confidence: float


def most_confident(classifier: Examined, split: Split) -> list[Mistake]:
    wrong = _wrong(split, classifier.description.labels)
    if isinstance(split.results, DocumentResults):
        return _in_documents(wrong, split.documents, split.results, classifier.description.labels)
    return list(_in_texts(wrong[:_MOST_TEXTS], split.documents, classifier))


def _wrong(split: Split, labels: Sequence[str]) -> list[_Wrong]:
    """The surest first. A label that the model never saw comes last: that is no surprise."""
    tags, truths = split.results.tags, labels_of(split.documents)
    confidences = split.results.probabilities[np.arange(len(tags)), tags].tolist()
    places = [(d, s) for d, own in enumerate(split.documents) for s in range(len(own.sentences))]
    known = set(labels)
    rows = [
        row for row, truth in enumerate(truths) if label_of(tags[row], labels) not in (truth, None)
    ]
    rows.sort(key=lambda row: (truths[row] not in known, -confidences[row]))
    return [_Wrong(*places[row], labels[tags[row]], confidences[row]) for row in rows]


def _in_texts(
    wrong: Sequence[_Wrong], documents: Sequence[Document], classifier: Examined
) -> Iterator[Mistake]:
    texts = [documents[each.document].sentences[each.sentence] for each in wrong]
    explanations: Sequence[Any] = (
        classifier.explain(texts) if classifier.description.attends else ()
    )
    size = 0
    for number, (each, text) in enumerate(zip(wrong, texts, strict=True)):
        document = documents[each.document]
        truth = labels_of([document])[each.sentence]
        view = Heatmap(each.label, each.confidence, False, [], [], [], truth=truth)
        if explanations and explanations[number].tokens:
            view = heatmap_of(explanations[number], truth)
        typed = printable("".join(view.words + view.gaps)).encode()
        size += len(view.rows) * (_WORD_BYTES * len(view.words) + len(typed))
        if number and size > _MOST_BYTES:
            return
        yield Mistake(_place(document, each.sentence), printable(text, _LONGEST), view)


def _in_documents(
    wrong: Sequence[_Wrong],
    documents: Sequence[Document],
    results: DocumentResults,
    labels: Sequence[str],
) -> list[Mistake]:
    """Each among its neighbours. One that an earlier view shows gets none of its own."""
    mistakes: list[Mistake] = []
    shown: set[int] = set()
    for each in wrong:
        document, rows = documents[each.document], results.documents[each.document]
        if len(mistakes) < _MOST_DOCUMENTS and rows[each.sentence] not in shown:
            around = rows[max(each.sentence - _AROUND, 0) : each.sentence + _AROUND + 1]
            shown.update(around)
            lines = [_line(document, row - rows.start, row, results, labels) for row in around]
            caption = f"sentence {each.sentence + 1}"
            view = DocumentView(document.id, lines, labels)
            mistakes.append(Mistake(_place(document, each.sentence), caption, view))
    return mistakes


def _line(
    document: Document, place: int, row: int, results: DocumentResults, labels: Sequence[str]
) -> Line:
    weights: tuple[dict[int, float], dict[int, float]] = {}, {}
    if results.attention:
        attention = results.attention[row]
        weights = attention.by([other - row + place for other in attention.sentences])
    tag, text = results.tags[row], printable(document.sentences[place], _LONGEST)
    confidence = float(results.probabilities[row, tag])
    return Line(
        place, text, label_of(tag, labels), confidence, *weights, labels_of([document])[place]
    )


def _place(document: Document, sentence: int) -> str:
    has_own_row = len(document.rows) == len(document.sentences)
    return document.rows[sentence].place if has_own_row else document.place
