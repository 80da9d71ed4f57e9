"""What a caller must know of a model to prepare its text, wherever that model runs."""

from dataclasses import replace
from typing import Any

import pydantic

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.version import __version__
from keras_sscls.data import readers
from keras_sscls.data.readers import ReadOptions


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

    def read_options(self, **flags: Any) -> ReadOptions:
        """The options of these flags, which look first for the model's own columns."""
        return replace(
            readers.read_options(**flags | {"headings": flags.get("headings") or self.headings}),
            splits_text=self.in_context,
            remembered_text=self.text_columns,
            remembered_label=self.label_column,
            remembered_id=self.id_column,
            known_labels=self.labels,
        )

    def text_options(self, **flags: Any) -> ReadOptions:
        """The same, for texts to label, whose own labels are of no use."""
        return replace(self.read_options(**flags), read_labels=False)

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
