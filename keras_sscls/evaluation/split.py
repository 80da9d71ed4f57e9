"""What a report is made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from keras_sscls.core.documents import Document
from keras_sscls.inference.documents import DocumentResults
from keras_sscls.inference.sentences import Results
from keras_sscls.runs.description import Description


class Examined(Protocol):
    """What a report asks of a `Classifier`."""

    model: Any

    @property
    def description(self) -> Description: ...

    def predict(self, texts: Any) -> list[Any]: ...

    def explain(self, texts: Any) -> list[Any]: ...


@dataclass(frozen=True)
class Split:
    """Labelled documents, what the model said of them, and its scores."""

    name: str
    documents: Sequence[Document]
    results: Results | DocumentResults
    scores: dict[str, Any]
