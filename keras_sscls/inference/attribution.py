"""From predictions to `Attribution`s, by occlusion."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from typing import Any

from keras_sscls.core import console
from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.core.explanations import Attribution
from keras_sscls.core.predictions import Prediction
from keras_sscls.data.text.clean_up import cleaned
from keras_sscls.inference import occlusion
from keras_sscls.inference.engines.engine import Engine
from keras_sscls.inference.occlusion import Case
from keras_sscls.tasks.task import by_document

_EXCERPT = 32  # sentences that are read together: the cost goes with their square
_STEP = 64  # sentences between two moves of the progress bar
_DECIMALS = 5
_FIELDS = [field.name for field in fields(Prediction)]


def labels_to_explain(prediction: Prediction, named: str | None) -> list[str]:
    """A multi-label text's likeliest is one of them, even if it was not given."""
    if prediction.label is None:
        return []
    return [named] if named else list(dict.fromkeys([prediction.label, *prediction.given]))


def attribute(
    engine: Engine,
    documents: Sequence[Document],
    predictions: Sequence[Any],
    labels: Sequence[Sequence[str]],
) -> list[Attribution]:
    """There is a prediction for each sentence, and some `labels` to explain, or none."""
    in_context = engine.description.in_context
    texts = cleaned(sentences_of(documents), engine.description.clean_up)
    words = occlusion.words_of(engine, texts)
    rows = range(len(texts))
    groups = by_document(rows, documents) if in_context else [[row] for row in rows]
    sizes = [len(group) for group in groups for _ in group]
    excerpts = [
        (row, excerpt)
        for group in groups
        for row, excerpt in _excerpts([row for row in group if words[row]])
        if labels[row]
    ]
    by_label: list[dict[str, list[float]]] = [{} for _ in rows]
    contexts: list[dict[int, float] | None] = [{} if in_context else None for _ in rows]
    with console.progress("attributing", len(excerpts)) as update:
        for start in range(0, len(excerpts), _STEP):
            step = excerpts[start : start + _STEP]
            cases = [
                Case(tuple(texts[n] for n in own), own.index(row), labels[row], words[row])
                for row, own in step
            ]
            for (row, _), found in zip(step, occlusion.word_effects(engine, cases), strict=True):
                by_label[row] = dict(zip(labels[row], found.round(_DECIMALS).tolist(), strict=True))
            of_others = occlusion.sentence_effects(engine, cases) if in_context else ()
            for (row, own), found in zip(step, of_others, strict=False):
                others = (predictions[n].index for n in own if n != row)
                contexts[row] = dict(zip(others, found.round(_DECIMALS).tolist(), strict=True))
            update(advance=len(step))
    return [
        Attribution(
            **{name: getattr(prediction, name) for name in _FIELDS},
            read_text=texts[row],
            offsets=words[row],
            by_label=by_label[row],
            context=contexts[row],
            document_size=sizes[row],
            explanation=None if type(prediction) is Prediction else prediction,
        )
        for row, prediction in enumerate(predictions)
    ]


def _excerpts(rows: list[int]) -> Iterator[tuple[int, list[int]]]:
    """Each of a document's sentences, with those that are read with it. They overlap by half."""
    half = _EXCERPT // 2
    for first in range(0, len(rows), half):
        start = max(min(first - half // 2, len(rows) - _EXCERPT), 0)
        excerpt = rows[start : start + _EXCERPT]
        yield from ((row, excerpt) for row in rows[first : first + half])
