"""What a caller must know of a model to prepare its text, wherever that model runs."""

from dataclasses import replace
from typing import Any

import pydantic

from keras_sscls import formats
from keras_sscls.errors import SsclsError
from keras_sscls.explanations import Explanations
from keras_sscls.formats import ReadOptions
from keras_sscls.version import __version__


class Description(pydantic.BaseModel):
    """A run in brief. An export gives it as JSON, through its `describe` signature.

    Attributes:
        model: `darlm`, `arlm`, `pooled` or `sdla`.
        labels: The labels, in the order of the probabilities.
        attends: Whether it has attention to show.
        max_tokens, max_characters: Where a sentence is cut.
        text_columns, label_column, id_column: The columns that it was trained on.
        headings: The table of headings that it was trained with, if not the built-in one.
        attention_beats_random: The verdict of its report's test, if that was run.
        max_sentences, max_document_bytes: Where an export of `sdla` cuts a document.
        package_version: The keras-sscls that wrote this.
    """

    model: str
    labels: list[str]
    attends: bool
    max_tokens: int
    max_characters: int
    text_columns: list[str]
    label_column: str | None
    id_column: str | None
    headings: dict[str, str] | None = None
    attention_beats_random: bool | None = None
    max_sentences: int = 1000
    max_document_bytes: int = 500_000
    package_version: str = __version__

    @property
    def in_context(self) -> bool:
        """Whether it reads documents, and not lone sentences."""
        return self.model == "sdla"

    def flatten(self, results: list[Any]) -> list[Any]:
        """What `predict` or `explain` gave, as one list with an item a sentence."""
        return [each for document in results for each in document] if self.in_context else results

    def finish(self, results: list[Any], min_confidence: float, explained: bool) -> list[Any]:
        """A model's answers as the caller gets them: with abstentions, and any doubt marked."""
        kind = Explanations if explained else list
        doubted = explained and self.attention_beats_random is False

        def finished(own: list[Any]) -> list[Any]:
            kept = (prediction.abstaining(min_confidence) for prediction in own)
            return kind(replace(each, doubted=True) if doubted else each for each in kept)

        return kind(map(finished, results)) if self.in_context else finished(results)

    def read_options(self, **options: Any) -> ReadOptions:
        """Options that look first for the columns that the model was trained on."""
        return formats.read_options(
            **options | {"headings": options.get("headings") or self.headings},
            splits_text=self.in_context,
            remembered_text=self.text_columns,
            remembered_label=self.label_column,
            remembered_id=self.id_column,
        )

    def require_attention(self, name: object) -> None:
        """`name` is what the message calls the model."""
        if self.attends:
            return
        if self.in_context:
            raise SsclsError(
                f"{name} has no attention to show. Train with --set local_attention=true."
            )
        raise SsclsError(
            f"{name} is a pooled model, which has no attention to show. "
            "Train with --model darlm or arlm."
        )
