"""Between documents and an export's signatures: the strings that go in, the rows that come out."""

from collections.abc import Sequence
from dataclasses import replace

from keras_sscls.core.documents import Document
from keras_sscls.core.explanations import ContextExplanation, Explanation
from keras_sscls.core.predictions import NO_LABEL, Answer, Prediction, prediction_of, subnet_answers
from keras_sscls.core.printable import encodable
from keras_sscls.inference.engines.rest import Outputs
from keras_sscls.runs.description import Description


def document_text(document: Document) -> str:
    """A line for each sentence, the empty ones too, so that a line's number is its index.

    Half a surrogate pair becomes `?`, as in the local tokenizer. The server would refuse it.
    """
    return "\n".join(encodable(sentence).replace("\n", " ") for sentence in document.sentences)


def read_sentence(document: Document, index: int, row: Outputs) -> Prediction:
    """An `Explanation` if the row is of `explain`."""
    labels = row["label_names"]
    answer = _answer(labels, row["label"], row["probabilities"])
    prediction = prediction_of(document, index, labels, answer, row["truncated"])
    prediction = replace(prediction, confidence=row["confidence"])
    if "attention" not in row:
        return prediction
    size = sum(map(bool, row["tokens"]))
    return Explanation(
        **vars(prediction),
        tokens=row["tokens"][:size],
        offsets=[(start, end) for start, end in row["offsets"][:size]],
        attention=[weights[:size] for weights in row["attention"]],
        subnet=row["subnet"],
        answers=subnet_answers(labels, row.get("subnet_probabilities", []) if answer else []),
    )


def read_document(document: Document, row: Outputs, description: Description) -> list[Prediction]:
    """`ContextExplanation`s if the row is of `explain`."""
    labels, lines = row["label_names"], row["line"][: row["count"]]
    place_of = {line: place for place, line in enumerate(lines)}
    size = len(document.sentences)

    def read(index: int) -> Prediction:
        answer, confidence, nearby, window = None, 0.0, {}, {}
        truncated = len(document.sentences[index]) > description.max_characters  # if it has no row
        if (place := place_of.get(index)) is not None:
            answer = _answer(labels, row["label"][place], row["probabilities"][place])
            confidence, truncated = row["confidence"][place], row["sentence_truncated"][place]
            if "attention" in row:
                others = range(*row["window"][place])
                nearby = {lines[other]: row["attention"][place][other] for other in others}
                window = {lines[other]: row["learned_window"][place][other] for other in others}
        prediction = prediction_of(document, index, labels, answer, truncated)
        prediction = replace(prediction, confidence=confidence)
        if "attention" not in row:
            return prediction
        return ContextExplanation(
            **vars(prediction), nearby=nearby, nearby_window=window, document_size=size
        )

    return list(map(read, range(size)))


def _answer(labels: list[str], label: str, probabilities: Sequence[float]) -> Answer:
    if not any(probabilities):  # an empty row
        return None
    return labels.index(label) if label else NO_LABEL, probabilities
