"""TF Serving's REST protocol, and what its failures mean to a user."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import requests

from keras_sscls.core.errors import SsclsError, first_line

_MODEL_URL = re.compile(
    r"(?P<model>https?://[^?#]+/v1/models/[^/:?#]+(/(versions/\d+|labels/[^/:?#]+))?)(:predict|/)?",
    re.IGNORECASE,
)
# What to do about a failure, by a phrase of the server's message, or else by its HTTP status.
_BY_PHRASE = {
    "maximum input batch size": "Lower --batch-size, or raise the server's max_batch_size.",
    "not found in signature def": "Serve a model that `sscls export` wrote.",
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


class Endpoint:
    """One model of a server.

    Attributes:
        name: Its URL without any password, for messages.
    """

    def __init__(self, url: str, timeout: float, headers: Mapping[str, str] | None) -> None:
        found = _MODEL_URL.fullmatch(url.strip())
        self.name = re.sub(r"^(\w+://)?.*@", r"\1", found["model"] if found else url)
        self._url = f"{found['model']}:predict" if found else ""
        self._timeout = timeout
        self._session = requests.Session()
        self._session.headers.update(headers or {})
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

    def predict(self, signature: str, texts: Sequence[str]) -> list[Any]:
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

    def close(self) -> None:
        self._session.close()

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


def _one_line(text: str) -> str:
    """A server's words, short, and with nothing that could steer a terminal."""
    return "".join(filter(str.isprintable, " ".join(text.split())))[:200].rstrip(".")
