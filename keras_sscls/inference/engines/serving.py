"""The engine that asks TF Serving: the strings that go in, and the rows that come out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from keras_sscls.core import console
from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.core.printable import encodable
from keras_sscls.inference.engines.engine import Engine
from keras_sscls.inference.engines.rest import Endpoint
from keras_sscls.runs.description import Description
from keras_sscls.tasks.task import Outputs

Row = Mapping[str, Any]  # a signature's outputs for one string

_PADDED_SENTENCES = 512  # in a request of several documents


class ServingEngine(Engine):
    """The arguments are `Client`'s. Nothing here imports TensorFlow."""

    def __init__(
        self, url: str, timeout: float, batch_size: int, headers: Mapping[str, str] | None
    ) -> None:
        if not (timeout and 0 < timeout < 1e6 and batch_size >= 1):
            raise SsclsError("the timeout must be a number of seconds, and the batch size above 0.")
        self._endpoint, self._batch_size = Endpoint(url, timeout, headers), batch_size
        self.name, self.close = self._endpoint.name, self._endpoint.close

    @cached_property
    def description(self) -> Description:
        """What the served model says of itself. It is asked once."""
        [answer] = self._endpoint.predict("describe", [""])
        with self._reading_answers():
            return Description.model_validate_json(answer)

    def predict(self, documents: Sequence[Document], explain: bool) -> Outputs:
        texts, rows = texts_of(documents, self.description), []
        with console.progress("asking", len(texts)) as update:
            sizes = [text.count("\n") * self.description.in_context + 1 for text in texts]
            for batch in _batches(sizes, self._batch_size):
                signature = "explain" if explain else "serving_default"
                rows += self._endpoint.predict(signature, texts[batch])
                update(completed=batch.stop)
        with self._reading_answers():
            return outputs_of(rows, documents, self.description)

    @contextmanager
    def _reading_answers(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError) as error:
            raise SsclsError(
                f"{self.name} gave an answer of another form ({first_line(error)}).\nServe a model "
                "that `sscls export` wrote; if its kind has just changed, make a new Client."
            ) from error


def texts_of(documents: Sequence[Document], description: Description) -> list[str]:
    """A string for each sentence or, for a model that reads in context, for each document.

    Half a surrogate pair becomes `?`, as in the local tokenizer. The server would refuse it.
    """
    if description.in_context:
        return [_document_text(document, description) for document in documents]
    return list(map(encodable, sentences_of(documents)))


def outputs_of(
    rows: Sequence[Row], documents: Sequence[Document], description: Description
) -> Outputs:
    """From the answers to `texts_of`. Each has its own labels, as versions may change meanwhile."""
    sentences: Iterable[Row] = map(_of_sentence, rows)
    if description.in_context:
        pairs = zip(rows, documents, strict=True)
        sentences = (each for pair in pairs for each in _of_document(*pair, description))
    columns: defaultdict[str, list[Any]] = defaultdict(list)
    for own in sentences:
        columns["label_id"].append(
            own["label_names"].index(own["label"]) if own["label"] else NO_LABEL
        )
        for name, value in own.items():
            columns[name].append(value)
    return dict(columns)


def _document_text(document: Document, limits: Description) -> str:
    """A line for each sentence, the empty ones too, so that a line's number is its index."""
    text = "\n".join(encodable(sentence).replace("\n", " ") for sentence in document.sentences)
    sentences = sum(bool(line.strip()) for line in text.encode().split(b"\n"))
    for size, limit, unit in (
        (sentences, limits.max_sentences, "sentences"),
        (len(text.encode()), limits.max_document_bytes, "bytes"),
    ):
        if size > limit:  # the graph would cut it, and leave sentences with no label
            raise SsclsError(
                f"document {document.id} has {size:,} {unit}, and a served model reads "
                f"{limit:,}. Split it, or predict with the run folder, which reads far more."
            )
    return text


def _of_sentence(row: Row) -> Row:
    if "count" in row:
        raise ValueError("it is of a document")
    if "attention" not in row:
        return row
    size = sum(map(bool, row["tokens"]))
    return dict(row) | {
        "tokens": row["tokens"][:size],
        "offsets": [(start, end) for start, end in row["offsets"][:size]],
        "attention": [weights[:size] for weights in row["attention"]],
    }


def _of_document(row: Row, document: Document, description: Description) -> Iterator[Row]:
    """The row leaves out the empty sentences, and `line` has the indices of the others."""
    labels, lines = row["label_names"], row["line"][: row["count"]]
    slot_of = {line: slot for slot, line in enumerate(lines)}
    for index, sentence in enumerate(document.sentences):
        own = {"label": "", "confidence": 0.0, "probabilities": [0.0] * len(labels)}
        truncated, others = len(sentence) > description.max_characters, range(0)
        if (slot := slot_of.get(index)) is not None:
            own = {name: row[name][slot] for name in own}
            truncated = row["sentence_truncated"][slot]
            others = range(*row["window"][slot]) if "attention" in row else others
        for column, name in (("nearby", "attention"), ("nearby_window", "learned_window")):
            own[column] = {lines[other]: row[name][slot][other] for other in others}
        yield own | {"label_names": labels, "truncated": truncated}


def _batches(sizes: Sequence[int], most: int) -> Iterator[slice]:
    """Runs of texts. The server pads each answer to the longest, so a long one goes with few."""
    start = longest = 0
    for index, size in enumerate(sizes):
        count, longest = index - start + 1, max(longest, size)
        if count > most or (count > 1 and longest > 1 and count * longest > _PADDED_SENTENCES):
            yield slice(start, index)
            start, longest = index, size
    if sizes:
        yield slice(start, len(sizes))
