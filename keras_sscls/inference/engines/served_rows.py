"""The strings that a SavedModel's signatures take, and their rows as an engine's outputs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.core.printable import encodable
from keras_sscls.data.text.pico import ELEMENTS
from keras_sscls.runs.description import Description
from keras_sscls.tasks.task import Outputs

Row = Mapping[str, Any]  # a signature's outputs for one string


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
    """From the answers for documents, which are given after their clean-up.

    Each answer has its own labels, as versions may change meanwhile.
    """
    sentences: Iterable[Row] = map(_of_sentence, rows)
    if description.in_context:
        pairs = zip(rows, documents, strict=True)
        sentences = (each for pair in pairs for each in _of_document(*pair, description))
    columns: defaultdict[str, list[Any]] = defaultdict(list)
    for own in sentences:
        names = own["label_names"]
        columns["label_id"].append(names.index(own["label"]) if own["label"] else NO_LABEL)
        if ("labels" in own) != description.multi_label:
            raise ValueError("it is of another task")
        columns["label_ids"].append([names.index(each) for each in own.get("labels", ()) if each])
        for name, value in ({"novelty": None} | dict(own)).items():
            columns[name].append(value)
    return {**columns, "read_text": sentences_of(documents)}


def _document_text(document: Document, limits: Description) -> str:
    """A line for each sentence, the empty ones too, so that a line's number is its index."""
    newline = "&#10;" if limits.reads_html else " "  # byte-level BPE tells it from a space
    text = "\n".join(encodable(sentence).replace("\n", newline) for sentence in document.sentences)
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
        if "pico" in row:
            own["pico"] = [0.0] * len(ELEMENTS)
        truncated, others = len(sentence) > description.max_characters, range(0)
        if (slot := slot_of.get(index)) is not None:
            own = {name: row[name][slot] for name in own}
            truncated = row["sentence_truncated"][slot]
            others = range(*row["window"][slot]) if "attention" in row else others
        for column, name in (("nearby", "attention"), ("nearby_window", "learned_window")):
            own[column] = {lines[other]: row[name][slot][other] for other in others}
        yield own | {"label_names": labels, "truncated": truncated}
