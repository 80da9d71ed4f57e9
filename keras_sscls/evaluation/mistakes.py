"""The most confident mistakes. A model that is sure and wrong has often found a wrong label."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from keras_sscls.core.documents import Document, Truth, label_sets_of, labels_of, truths_of
from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.core.printable import printable
from keras_sscls.data.text.clean_up import cleaned
from keras_sscls.inference.predictor import Predictor
from keras_sscls.plots.document_view import DocumentView, Line
from keras_sscls.plots.heatmap import Heatmap, heatmap_of, without_attention
from keras_sscls.registry.tasks import TASKS
from keras_sscls.tasks.label_sets import exact_matches
from keras_sscls.tasks.task import Outputs, by_document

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
    document: Document
    sentence: int
    truth: Truth


def most_confident(
    predictor: Predictor, documents: Sequence[Document], outputs: Outputs
) -> list[Mistake]:
    wrong = _wrong(documents, outputs, predictor)
    if predictor.description.in_context:
        return list(_in_documents(wrong, predictor))
    return list(_in_texts(wrong[:_MOST_TEXTS], predictor))


def _wrong(documents: Sequence[Document], outputs: Outputs, predictor: Predictor) -> list[_Wrong]:
    """The surest first. A label that the model never saw comes last: that is no surprise."""
    task, labels = TASKS[predictor.description.task], predictor.labels
    sentences = [_Wrong(d, *pair) for d in documents for pair in enumerate(truths_of([d]))]
    sets, known = label_sets_of(documents), set(labels)
    is_wrong = ~exact_matches(sets, task.given(outputs, labels)) & (outputs["label_id"] != NO_LABEL)
    sure = task.mistake_confidence(task.targets(truths_of(documents), labels), outputs)
    rows = sorted(is_wrong.nonzero()[0], key=lambda i: (not known.issuperset(sets[i]), -sure[i]))
    return [sentences[row] for row in rows]


def _in_texts(wrong: Sequence[_Wrong], predictor: Predictor) -> Iterator[Mistake]:
    texts = [each.document.sentences[each.sentence] for each in wrong]
    attends = predictor.description.attends
    answers = predictor.explain(texts) if attends else predictor.predict(texts)
    size, read = 0, cleaned(texts, predictor.description.clean_up)
    for number, ((document, sentence, truth), own) in enumerate(zip(wrong, answers, strict=True)):
        view = (heatmap_of if attends and own.tokens else without_attention)(own, truth)
        typed = printable("".join(view.words + view.gaps)).encode()
        size += len(view.rows) * (_WORD_BYTES * len(view.words) + len(typed))
        if number and size > _MOST_BYTES:
            return
        yield Mistake(_place(document, sentence), printable(read[number], _LONGEST), view)


def _in_documents(wrong: Sequence[_Wrong], predictor: Predictor) -> Iterator[Mistake]:
    """Each among its neighbours. One that an earlier view shows gets none of its own."""
    chosen: list[_Wrong] = []
    for each in wrong:
        others = (other.sentence for other in chosen if other.document is each.document)
        if len(chosen) < _MOST_DOCUMENTS and all(abs(each.sentence - o) > _AROUND for o in others):
            chosen.append(each)
    distinct = {id(each.document): each.document for each in chosen}
    documents = list(distinct.values())
    answers = predictor.label_sentences(documents, predictor.description.attends)
    answers_of = dict(zip(distinct, by_document(answers, documents), strict=True))
    for document, sentence, *_ in chosen:
        around = answers_of[id(document)][max(sentence - _AROUND, 0) : sentence + _AROUND + 1]
        truths = labels_of([document])
        lines = [_line(answer, truths[answer.index]) for answer in around]
        view = DocumentView(document.id, lines, predictor.labels)
        yield Mistake(_place(document, sentence), f"sentence {sentence + 1}", view)


def _line(answer: Any, truth: str) -> Line:
    weights = getattr(answer, "nearby", {}), getattr(answer, "nearby_window", {})
    text = printable(getattr(answer, "read_text", answer.text), _LONGEST)
    return Line(answer.index, text, answer.label, answer.confidence, *weights, truth)


def _place(document: Document, sentence: int) -> str:
    has_own_row = len(document.rows) == len(document.sentences)
    return document.rows[sentence].place if has_own_row else document.place
