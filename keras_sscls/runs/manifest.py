"""The fields of a run's `manifest.json`."""

from typing import Annotated, Any, NamedTuple, Self

import pydantic
from pydantic import StrictBool, StrictFloat, StrictInt, StrictStr

from keras_sscls.runs.scope import Scale, ScopeFacts
from keras_sscls.runs.tokenizer_files import TokenizerSettings

TEMPERATURES = (0.01, 100)
Temperature = Annotated[float, pydantic.Field(ge=TEMPERATURES[0], le=TEMPERATURES[1])]
_Threshold = Annotated[float, pydantic.Field(gt=0, le=1)]
_Hashes = Annotated[str, pydantic.Field(pattern="^([A-Za-z0-9+/]{8})*$")]
# No mapping, since Keras reads one as an object to import.
_Scalar = StrictBool | StrictInt | StrictFloat | StrictStr | None
Plain = _Scalar | list[_Scalar]


class PerLabel(NamedTuple):
    """A multi-label run gives a label if sigmoid(logit / temperature + offset) >= threshold."""

    offsets: list[float]
    thresholds: list[float]


class Manifest(pydantic.BaseModel):
    """What a run learned of its data and its encoder, beside its settings.

    As in `Config`, only a field that is newer than format version 1 may have a default.

    Attributes:
        sentences, label_counts: How many training sentences it had, and each label.
        temperature: What divides the model's scores before they become probabilities.
        start_temperature: That of the run of `--init`, towards which its own is drawn.
        offsets, thresholds: A multi-label run's `per_label`, once it is calibrated.
        start_offsets, start_thresholds: The same of the run of `--init`.
        attention_beats_random: The verdict of the report's test, if that was run.
        headings: The table of headings that it was trained with, if not the built-in one.
        run_id: Tells its weights from those of any other job.
        start_fingerprint: That of the encoder, vectors or run that it started from.
        train_size: The most training sentences that it, or a run before its warm start, had.
        small_update: Whether it had fewer than the run of `--init`, and no new label.
        ready_made: Whether it is `pretrained:abstracts`, or came of it by small updates alone.
        automatic: The settings that the training chose, and not the user.
        text_hashes: Of the train and dev texts that it, or a run before that, has seen.
        checkpoint: The `hf://OWNER/NAME@COMMIT` that it, or a run before that, started from.
        held_none_out: Whether it, or a run before that, trained on texts that the dev split
            of its `data` would hold out.
        learned_dev: The hashes of the held-out texts that the run of `--init` was trained on.
        start_scale: That run's scale of novelty, if those texts leave this one no other.
        baselines: The scores of two linear models, as in `metrics.json`.
        scope: What tells its `scope.safetensors`, if it has one.
    """

    format_version: int
    package_version: str
    labels: list[str]
    label_counts: list[int]
    temperature: Temperature
    start_temperature: Temperature
    attention_beats_random: bool | None
    data_fingerprint: dict[str, str]
    text_columns: list[str]
    label_column: str | None
    id_column: str | None
    headings: dict[str, str] | None
    tokenizer: TokenizerSettings
    encoder: dict[str, Plain]
    run_id: str | None
    start_fingerprint: str | None
    train_size: int
    small_update: bool
    backend: str
    automatic: list[str]
    text_hashes: _Hashes = ""
    checkpoint: str | None = None
    held_none_out: bool = False
    ready_made: bool = False
    learned_dev: _Hashes = ""
    start_scale: Scale | None = None
    baselines: dict[str, dict[str, Any]] = {}
    scope: ScopeFacts | None = None
    sentences: int | None = None
    offsets: list[pydantic.FiniteFloat] | None = None
    thresholds: list[_Threshold] | None = None
    start_offsets: list[pydantic.FiniteFloat] | None = None
    start_thresholds: list[_Threshold] | None = None

    @property
    def per_label(self) -> PerLabel:
        start = self.start_per_label
        return PerLabel(self.offsets or start.offsets, self.thresholds or start.thresholds)

    @property
    def start_per_label(self) -> PerLabel:
        count = len(self.labels)
        return PerLabel(self.start_offsets or [0.0] * count, self.start_thresholds or [0.5] * count)

    @pydantic.model_validator(mode="after")
    def _one_for_each_label(self) -> Self:
        if any(len(own) != len(self.labels) for own in (*self.per_label, *self.start_per_label)):
            raise ValueError("it must have an offset and a threshold for each label")
        return self

    @pydantic.field_validator("labels")
    @classmethod
    def _two_or_more_and_distinct(cls, labels: list[str]) -> list[str]:
        if len(set(labels)) < max(len(labels), 2):
            raise ValueError("one is repeated or missing")
        return labels
