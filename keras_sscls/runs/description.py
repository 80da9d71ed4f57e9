"""What a caller must know of a model to prepare its text, wherever that model runs."""

from typing import Any

import pydantic

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.settings import CleanUp
from keras_sscls.core.version import __version__
from keras_sscls.registry.models import MODELS
from keras_sscls.registry.tasks import TASKS


class Description(pydantic.BaseModel):
    """A run in brief. An export gives it as JSON, through its `describe` signature.

    Attributes:
        model, task: The names of those parts.
        labels: The labels, in the order of the probabilities.
        thresholds: Of a multi-label model, the probability from which it gives each label.
        pico: The PICO elements that it gives too, if any.
        attends: Whether it has attention to show.
        clean_up: What is done to a text first. `None` for a run of 0.1.0.
        max_tokens, max_characters: Where a sentence is then cut.
        window_tokens: The size of the windows in which a longer one is read, if it is.
        text_columns, label_column, id_column: The columns that it was trained on.
        headings: The table of headings that it was trained with, if not the built-in one.
        attention_beats_random: The verdict of its report's test, if that was run.
        novelty_texts: How many held-out texts its novelty was calibrated on. At 0 it gives none.
        max_sentences, max_document_bytes: Where an export of `sdla` cuts a document.
        package_version: The keras-sscls that wrote this.
    """

    model: str
    task: str
    labels: list[str]
    attends: bool
    max_tokens: int
    max_characters: int
    text_columns: list[str]
    label_column: str | None
    id_column: str | None
    headings: dict[str, str] | None = None
    attention_beats_random: bool | None = None
    novelty_texts: int = 0
    clean_up: list[CleanUp] | None = None
    window_tokens: int | None = None
    thresholds: list[float] | None = None
    pico: list[str] = []
    max_sentences: int = 1000
    max_document_bytes: int = 500_000
    package_version: str = __version__

    @pydantic.model_validator(mode="before")
    @classmethod
    def _with_task(cls, stated: Any) -> Any:
        """An export of 0.1.0 names only its model."""
        if isinstance(stated, dict) and "task" not in stated and stated.get("model") in MODELS:
            return stated | {"task": MODELS[stated["model"]].tasks[0]}
        return stated

    @property
    def in_context(self) -> bool:
        """Whether it reads documents, and not lone sentences."""
        return TASKS[self.task].in_context

    @property
    def multi_label(self) -> bool:
        return TASKS[self.task].multi_label

    @property
    def thresholds_by_label(self) -> dict[str, float] | None:
        return dict(zip(self.labels, self.thresholds, strict=True)) if self.thresholds else None

    @property
    def reads_html(self) -> bool:
        return "html" in (self.clean_up or ())

    def require_novelty(self, name: object) -> None:
        if self.in_context:
            raise SsclsError(f"{name} reads documents, and only a lone sentence has a novelty.")
        if not self.novelty_texts:
            raise SsclsError(
                f"{name} gives no novelty: it had no held-out texts or too few others, or is of "
                "release 0.1.0. Train it again: with the default dev split and no --init, or "
                "with --dev FILE."
            )

    def require_attention(self, name: object) -> None:
        """`name` is what the message calls the model."""
        if not self.attends:
            way_out = "--set local_attention=true" if self.in_context else "--model darlm or arlm"
            raise SsclsError(
                f"{name} is a {self.model} model with no attention to show. Use --kind "
                f"attribution or --attribution, or train with {way_out}."
            )
