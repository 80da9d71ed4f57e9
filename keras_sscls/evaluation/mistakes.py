"""The most confident mistakes. A model that is sure and wrong has often found a wrong label."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from keras_sscls.core.documents import (
    Document,
    Truth,
    as_set,
    label_sets_of,
    labels_of,
    lone,
    truths_of,
)
from keras_sscls.core.predictions import NO_LABEL, Prediction
from keras_sscls.core.printable import printable
from keras_sscls.data.text.clean_up import cleaned
from keras_sscls.evaluation.costs import Budget
from keras_sscls.inference.attribution import attribute
from keras_sscls.inference.predictor import Predictor, Reasons
from keras_sscls.plots.document_view import DocumentView, Line, line_of
from keras_sscls.plots.heatmap import Heatmap, heatmap_of, heatmap_of_effects, without_attention
from keras_sscls.registry.tasks import TASKS
from keras_sscls.tasks.label_sets import exact_matches
from keras_sscls.tasks.task import Outputs, by_document

_MOST_TEXTS, _MOST_DOCUMENTS, _MOST_ROWS = 20, 8, 3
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
    predictor: Predictor, documents: Sequence[Document], outputs: Outputs, budget: Budget | None
) -> list[Mistake]:
    """With the attribution that `budget` pays for or, with none, with their attention."""
    wrong = _wrong(documents, outputs, predictor)
    if predictor.description.in_context:
        return list(_in_documents(wrong, predictor, budget))
    return list(_in_texts(wrong[:_MOST_TEXTS], predictor, budget))


def _wrong(documents: Sequence[Document], outputs: Outputs, predictor: Predictor) -> list[_Wrong]:
    """The surest first. A label that the model never saw comes last: that is no surprise."""
    task, labels = TASKS[predictor.description.task], predictor.labels
    sentences = [_Wrong(d, *pair) for d in documents for pair in enumerate(truths_of([d]))]
    sets, known = label_sets_of(documents), set(labels)
    is_wrong = ~exact_matches(sets, task.given(outputs, labels)) & (outputs["label_id"] != NO_LABEL)
    sure = task.mistake_confidence(task.targets(truths_of(documents), labels), outputs)
    rows = sorted(is_wrong.nonzero()[0], key=lambda i: (not known.issuperset(sets[i]), -sure[i]))
    return [sentences[row] for row in rows]


def _in_texts(
    wrong: Sequence[_Wrong], predictor: Predictor, budget: Budget | None
) -> Iterator[Mistake]:
    texts = [each.document.sentences[each.sentence] for each in wrong]
    documents, read = lone(texts), cleaned(texts, predictor.description.clean_up)
    answers = predictor.label_sentences(documents, Reasons(attention=not budget))
    if budget:
        labels = [
            _disputed(answer, each.truth) if budget.spend([text]) else []
            for answer, each, text in zip(answers, wrong, read, strict=True)
        ]
        answers = attribute(predictor.engine, documents, answers, labels) if texts else []
    size = 0
    for number, ((document, sentence, truth), own) in enumerate(zip(wrong, answers, strict=True)):
        view = without_attention(own, truth)
        if own.by_label if budget else own.tokens:
            view = (heatmap_of_effects if budget else heatmap_of)(own, truth)
        typed = printable("".join(view.words + view.gaps)).encode()
        size += len(view.rows) * (_WORD_BYTES * len(view.words) + len(typed))
        if number and size > _MOST_BYTES:
            return
        yield Mistake(_place(document, sentence), printable(read[number], _LONGEST), view)


def _disputed(answer: Prediction, truth: Truth) -> list[str]:
    """The labels that it gave wrongly, and then those that it missed and knows."""
    true = [label for label in as_set(truth) if label in answer.probabilities]
    wrong = [label for label in answer.given if label not in true]
    are_mirrored = answer.labels is None and len(answer.probabilities) == 2
    missed = [label for label in true if label not in answer.given and not are_mirrored]
    return [*wrong, *missed][:_MOST_ROWS]


def _in_documents(
    wrong: Sequence[_Wrong], predictor: Predictor, budget: Budget | None
) -> Iterator[Mistake]:
    """Each among its neighbours. One that an earlier view shows gets none of its own."""
    chosen: list[_Wrong] = []
    for each in wrong:
        others = (other.sentence for other in chosen if other.document is each.document)
        if len(chosen) < _MOST_DOCUMENTS and all(abs(each.sentence - o) > _AROUND for o in others):
            chosen.append(each)
    distinct = {id(each.document): each.document for each in chosen}
    documents = list(distinct.values())
    answers = predictor.label_sentences(documents, Reasons(attention=not budget))
    answers_of = dict(zip(distinct, by_document(answers, documents), strict=True))
    for document, sentence, _ in chosen:
        own, truths = answers_of[id(document)], labels_of([document])
        shown = slice(max(sentence - _AROUND, 0), sentence + _AROUND + 1)
        if budget:
            missed = (each for each in own[shown] if each.label != truths[each.index])
            paid = {each.index for each in missed if budget.spend([each.text])}
            labels: list[list[str]] = [each.given * (each.index in paid) for each in own]
            own = attribute(predictor.engine, [document], own, labels)
        lines = [_line(answer, truths[answer.index]) for answer in own[shown]]
        view = DocumentView(document.id, lines, predictor.labels)
        yield Mistake(_place(document, sentence), f"sentence {sentence + 1}", view)


def _line(answer: Any, truth: str) -> Line:
    line = line_of(answer, truth)
    return line._replace(text=printable(line.text, _LONGEST))


def _place(document: Document, sentence: int) -> str:
    has_own_row = len(document.rows) == len(document.sentences)
    return document.rows[sentence].place if has_own_row else document.place
