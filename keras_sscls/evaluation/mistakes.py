"""The most confident mistakes. A model that is sure and wrong has often found a wrong label."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from keras_sscls.core.documents import Document, labels_of
from keras_sscls.core.predictions import label_of
from keras_sscls.core.printable import printable
from keras_sscls.inference.predictor import Predictor
from keras_sscls.plots.document_view import DocumentView, Line
from keras_sscls.plots.heatmap import Heatmap, heatmap_of
from keras_sscls.tasks.task import Outputs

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


def most_confident(
    predictor: Predictor, documents: Sequence[Document], outputs: Outputs
) -> list[Mistake]:
    wrong = _wrong(documents, outputs, predictor.labels)
    if predictor.description.in_context:
        return _in_documents(wrong, documents, predictor)
    return list(_in_texts(wrong[:_MOST_TEXTS], documents, predictor))


def _wrong(documents: Sequence[Document], outputs: Outputs, labels: Sequence[str]) -> list[_Wrong]:
    """The surest first. A label that the model never saw comes last: that is no surprise."""
    tags, truths, confidences = (
        outputs["label_id"],
        labels_of(documents),
        outputs["confidence"].tolist(),
    )
    indices = [(d, s) for d, own in enumerate(documents) for s in range(len(own.sentences))]
    known = set(labels)
    rows = [
        row for row, truth in enumerate(truths) if label_of(tags[row], labels) not in (truth, None)
    ]
    rows.sort(key=lambda row: (truths[row] not in known, -confidences[row]))
    return [_Wrong(*indices[row], labels[tags[row]], confidences[row]) for row in rows]


def _in_texts(
    wrong: Sequence[_Wrong], documents: Sequence[Document], predictor: Predictor
) -> Iterator[Mistake]:
    texts = [documents[each.document].sentences[each.sentence] for each in wrong]
    explanations: Sequence[Any] = predictor.explain(texts) if predictor.description.attends else ()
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
    wrong: Sequence[_Wrong], documents: Sequence[Document], predictor: Predictor
) -> list[Mistake]:
    """Each among its neighbours. One that an earlier view shows gets none of its own."""
    chosen: list[_Wrong] = []
    for each in wrong:
        others = (other.sentence for other in chosen if other.document == each.document)
        if len(chosen) < _MOST_DOCUMENTS and all(abs(each.sentence - o) > _AROUND for o in others):
            chosen.append(each)
    numbers = list(dict.fromkeys(each.document for each in chosen))
    attends = predictor.description.attends
    left = iter(predictor.label_sentences([documents[number] for number in numbers], attends))
    answers = {number: list(islice(left, len(documents[number].sentences))) for number in numbers}
    mistakes = []
    for number, sentence, *_ in chosen:
        document, truths = documents[number], labels_of([documents[number]])
        around = answers[number][max(sentence - _AROUND, 0) : sentence + _AROUND + 1]
        view = DocumentView(
            document.id, [_line(s, truths[s.index]) for s in around], predictor.labels
        )
        mistakes.append(Mistake(_place(document, sentence), f"sentence {sentence + 1}", view))
    return mistakes


def _line(answer: Any, truth: str) -> Line:
    weights = getattr(answer, "nearby", {}), getattr(answer, "nearby_window", {})
    text = printable(answer.text, _LONGEST)
    return Line(answer.index, text, answer.label, answer.confidence, *weights, truth)


def _place(document: Document, sentence: int) -> str:
    has_own_row = len(document.rows) == len(document.sentences)
    return document.rows[sentence].place if has_own_row else document.place
