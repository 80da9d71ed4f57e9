"""A classifier that lives in TF Serving. Nothing here imports TensorFlow."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Self

from keras_sscls.core import console
from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.core.predictions import Prediction
from keras_sscls.core.printable import encodable
from keras_sscls.inference.engines import rows
from keras_sscls.inference.engines.rest import Endpoint, Outputs
from keras_sscls.inference.predictor import Predictor
from keras_sscls.runs.description import Description

BATCH_SIZE = 32  # an export's batching config allows this many
TIMEOUT = 60.0
_PADDED_SENTENCES = 512  # in a request of several documents


class Client(Predictor):
    """Labels text through TF Serving's REST API, as `Classifier` does in this process.

    Args:
        url: `http://HOST:8501/v1/models/NAME`, with `/versions/N` or `/labels/L` if you like.
        timeout: How many seconds the server may stay silent in a request.
        batch_size: The most texts or documents in a request.
        headers: HTTP headers for each request, such as a proxy's `Authorization`.

    Example:

    ```python
    client = sscls.Client("http://localhost:8501/v1/models/darlm-trec")
    client.predict(["Who painted the Night Watch?"])[0].label
    ```
    """

    url: str

    def __init__(
        self,
        url: str,
        *,
        timeout: float = TIMEOUT,
        batch_size: int = BATCH_SIZE,
        headers: Mapping[str, str] | None = None,
    ) -> None:
        if not (timeout and 0 < timeout < 1e6 and batch_size >= 1):
            raise SsclsError("the timeout must be a number of seconds, and the batch size above 0.")
        self._endpoint = Endpoint(url, timeout, headers)
        self._batch_size = batch_size
        self.url = self._name = self._endpoint.name

    @cached_property
    def description(self) -> Description:
        """What the served model says of itself. It is asked once."""
        [answer] = self._endpoint.predict("describe", [""])
        with self._reading_answers():
            return Description.model_validate_json(answer)

    def close(self) -> None:
        """Close the connections that are kept open for the next request."""
        self._endpoint.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _predict(self, documents: Sequence[Document], explain: bool) -> list[Any]:
        ask = self._ask_documents if self.description.in_context else self._ask_sentences
        return ask(documents, "explain" if explain else "serving_default")

    def _ask_sentences(self, documents: Sequence[Document], signature: str) -> list[Prediction]:
        places = [(d, index) for d in documents for index in range(len(d.sentences))]
        texts = [encodable(document.sentences[index]) for document, index in places]
        answers = self._ask(signature, texts, [1] * len(texts))
        with self._reading_answers():
            return [rows.read_sentence(*p, row) for p, row in zip(places, answers, strict=True)]

    def _ask_documents(self, documents: Sequence[Document], signature: str) -> list[Prediction]:
        texts = [self._within_limits(document) for document in documents]
        answers = self._ask(signature, texts, [len(document.sentences) for document in documents])
        with self._reading_answers():
            pairs = zip(documents, answers, strict=True)
            return [each for pair in pairs for each in rows.read_document(*pair, self.description)]

    def _within_limits(self, document: Document) -> str:
        """Its text. The graph would cut a longer one, and leave sentences with no label."""
        text, limits = rows.document_text(document), self.description
        sentences = sum(bool(line.strip()) for line in text.encode().split(b"\n"))
        for size, limit, unit in (
            (sentences, limits.max_sentences, "sentences"),
            (len(text.encode()), limits.max_document_bytes, "bytes"),
        ):
            if size > limit:
                raise SsclsError(
                    f"document {document.id} has {size:,} {unit}, and a served model reads "
                    f"{limit:,}. Split it, or predict with the run folder, which reads far more."
                )
        return text

    def _ask(self, signature: str, texts: Sequence[str], sizes: Sequence[int]) -> Iterator[Outputs]:
        """Each text's row. `sizes` counts their sentences."""
        with console.progress("asking", len(texts)) as update:
            for batch in _batches(sizes, self._batch_size):
                yield from self._endpoint.predict(signature, texts[batch])
                update(completed=batch.stop)

    @contextmanager
    def _reading_answers(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError) as error:
            raise SsclsError(
                f"{self.url} gave an answer of another form ({first_line(error)}).\nServe a model "
                "that `sscls export` wrote; if its kind has just changed, make a new Client."
            ) from error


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
