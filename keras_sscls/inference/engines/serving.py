"""The engine that asks TF Serving over REST, and says what a failure means."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import requests

from keras_sscls.core import console
from keras_sscls.core.documents import Document, has_text, lone
from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.core.words import Span
from keras_sscls.data.text import markup
from keras_sscls.data.text.clean_up import cleaned, cleaned_documents
from keras_sscls.inference.engines.engine import Engine
from keras_sscls.inference.engines.served_rows import outputs_of, texts_of
from keras_sscls.runs.description import Description
from keras_sscls.tasks.task import Outputs

_PADDED_SENTENCES = 512  # in a request of several documents
_SENTENCE_CHARACTERS = 200
_MODEL_URL = re.compile(
    r"(?P<model>https?://[^?#]+/v1/models/[^/:?#]+(/(versions/\d+|labels/[^/:?#]+))?)(:predict|/)?",
    re.IGNORECASE,
)
# What to do about a failure, by a phrase of the server's message, or else by its HTTP status.
_BY_PHRASE = {
    "maximum input batch size": "Lower --batch-size, or raise the server's max_batch_size.",
    "not found in signature def": "Serve a model that `sscls export` of this release wrote.",
}
_BY_STATUS = {
    401: "A proxy in front of it wants credentials.",
    403: "A proxy in front of it wants credentials.",
    404: "Check the model's name and version, and that the server's log says it has loaded.",
    413: "Lower --batch-size.",
    429: "It is overloaded: try again later.",
    503: "It is overloaded or still loading: try again later.",
    504: "Lower --batch-size, or raise the server's --rest_api_timeout_in_ms.",
}
_NO_SERVER = "Check that it runs, and that this is its REST port (8501), not that of gRPC (8500)."
_NO_TLS = "TF Serving's own port takes http://. For a proxy's, check its certificate."


class ServingEngine(Engine):
    """The arguments are `Client`'s. Its `name` is the URL without any password."""

    def __init__(
        self, url: str, timeout: float, batch_size: int, headers: Mapping[str, str] | None
    ) -> None:
        if not (timeout and 0 < timeout < 1e6 and batch_size >= 1):
            raise SsclsError("the timeout must be a number of seconds, and the batch size above 0.")
        found = _MODEL_URL.fullmatch(url.strip())
        self.name = re.sub(r"^(\w+://)?.*@", r"\1", found["model"] if found else url)
        self._url = f"{found['model']}:predict" if found else ""
        self._timeout, self._batch_size = timeout, batch_size
        self._session = requests.Session()
        self._session.headers.update(headers or {})
        self.close = self._session.close
        # These errors are not passed on, since they quote passwords and tokens.
        try:
            requests.Request("POST", self._url).prepare()
        except ValueError:
            raise SsclsError(
                f"{self.name} is not a model's URL. Write http://HOST:8501/v1/models/NAME."
            ) from None
        for name, value in (headers or {}).items():
            if not (isinstance(value, str) and re.fullmatch(r"([!-~][ -~]*)?", value)):
                raise SsclsError(f"the header {name} must be ASCII text, with no line break.")

    @cached_property
    def description(self) -> Description:
        """What the served model says of itself. It is asked once."""
        [answer] = self._ask("describe", [""])
        with self._reading_answers():
            return Description.model_validate_json(answer)

    def predict(self, documents: Sequence[Document], explain: bool, clean: bool = True) -> Outputs:
        read = cleaned_documents(documents, self.description.clean_up if clean else ())
        rows = self._ask_in_batches("explain" if explain else "serving_default", read)
        with self._reading_answers():
            return outputs_of(rows, read, self.description)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        rows = self._ask_in_batches("embed", lone(cleaned(texts, self.description.clean_up)))
        with self._reading_answers():
            return np.array(rows, "float32").reshape(len(texts), -1)

    def offsets(self, texts: Sequence[str]) -> list[list[Span]]:
        """Only `explain` tells a served model's tokens. Without that, each character is one."""
        if self.description.attends and not self.description.in_context:
            return list(self.predict(lone(texts), explain=True, clean=False)["offsets"])
        cut = (text[: self.description.max_characters] for text in texts)
        return [[(i, i + 1) for i, each in enumerate(text) if has_text(each)] for text in cut]

    def _ask_in_batches(self, signature: str, documents: Sequence[Document]) -> list[Any]:
        sent = [_sent(each, self.description) for each in documents]
        texts, rows = texts_of(sent, self.description), []
        with console.progress("asking", len(texts)) as update:
            sizes = [_size_of(text, self.description) for text in texts]
            for batch in _batches(sizes, self._batch_size):
                rows += self._ask(signature, texts[batch])
                update(completed=batch.stop)
        return rows

    def _ask(self, signature: str, texts: Sequence[str]) -> list[Any]:
        """A row for each text. That of a signature with one output is the bare value."""
        response = self._post({"signature_name": signature, "instances": list(texts)})
        try:
            content = dict(response.json())
        except (ValueError, TypeError):
            content = {}
        if response.status_code != requests.codes.ok:
            raise self._refusal(response, content.get("error"))
        rows = content.get("predictions")
        if not isinstance(rows, list) or len(rows) != len(texts):
            raise SsclsError(
                f"{self.name} did not answer with a prediction for each text. "
                "Check that it is TF Serving's REST port."
            )
        return rows

    def _post(self, body: Mapping[str, Any]) -> requests.Response:
        try:
            # Following a redirect would turn the POST into a GET.
            return self._session.post(
                self._url, json=body, timeout=self._timeout, allow_redirects=False
            )
        except requests.RequestException as error:
            cause: BaseException = error
            while deeper := cause.__cause__ or cause.__context__:
                cause = deeper
            if isinstance(cause, TimeoutError):  # in mid-answer too, which is no `requests.Timeout`
                raise SsclsError(
                    f"{self.name} did not answer within {self._timeout:g} s. "
                    "Raise --timeout, or lower --batch-size."
                ) from error
            remedy = _NO_TLS if isinstance(error, requests.exceptions.SSLError) else _NO_SERVER
            raise SsclsError(
                f"cannot reach {self.name} ({_one_line(first_line(cause))}).\n{remedy}"
            ) from error

    def _refusal(self, response: requests.Response, message: object) -> SsclsError:
        status, said = response.status_code, str(message or response.reason)
        remedy = next(
            (text for phrase, text in _BY_PHRASE.items() if phrase in said),
            _BY_STATUS.get(status, "See the server's log."),
        )
        if response.is_redirect:
            remedy = f"Use the address that it points to: {_one_line(response.headers['location'])}"
        return SsclsError(f"{self.name} answered {status}: {_one_line(said)}.\n{remedy}")

    @contextmanager
    def _reading_answers(self) -> Iterator[None]:
        try:
            yield
        except (LookupError, TypeError, ValueError) as error:
            raise SsclsError(
                f"{self.name} gave an answer of another form ({first_line(error)}).\nServe a model "
                "that `sscls export` wrote; if its kind has just changed, make a new Client."
            ) from error


def _sent(document: Document, description: Description) -> Document:
    """No more than the graph reads, and escaped, so that its own clean-up changes nothing."""
    cut = (sentence[: description.max_characters + 1] for sentence in document.sentences)
    return replace(
        document, sentences=list(map(markup.escaped, cut) if description.reads_html else cut)
    )


def _size_of(text: str, description: Description) -> int:
    """In sentences. A long text costs as much as several."""
    return 1 + (text.count("\n") if description.in_context else len(text) // _SENTENCE_CHARACTERS)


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


def _one_line(text: str) -> str:
    """A server's words, short, and with nothing that could steer a terminal."""
    return "".join(filter(str.isprintable, " ".join(text.split())))[:200].rstrip(".")
