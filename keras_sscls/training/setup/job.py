"""All that a training needs, and what follows from it for the run's manifest."""

import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from keras_sscls.core import files
from keras_sscls.core.documents import Document, fingerprint, sentences_of
from keras_sscls.core.settings import Config
from keras_sscls.data.datasets import overlap
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.pretrained.vectors import Vectors
from keras_sscls.runs.config import Parts
from keras_sscls.runs.run import Run
from keras_sscls.training.distillation.source import Distillation
from keras_sscls.training.setup import data
from keras_sscls.training.setup.warm_start import WarmStart, start_calibration

MOST_PROBE_LABELS = 1000  # its regression holds a probability of each for every row


@dataclass(frozen=True)
class Job(data.TrainingData):
    """A training that is ready to start: its data, and these.

    Attributes:
        pretrained: What its encoder, or its whole model, starts from, if anything.
        clean_train: The training split after its clean-up.
        notes: What the user should know of its settings.
        chose_encoder: Whether the data decided that, and not the user or a default.
        rival: An encoder that takes its place if a linear probe scores better on that.
        folds: The fold of each of its `documents`, if it cross-validates.
        is_fold: Whether it is one of those trainings, of which only the scores are kept.
    """

    config: Config
    pretrained: Checkpoint | Vectors | WarmStart | None
    clean_train: list[Document]
    notes: list[str]
    chose_encoder: bool
    rival: str | None
    folds: list[int]
    is_fold: bool = False

    @cached_property
    def data_fingerprint(self) -> dict[str, str]:
        more = {"unlabelled": self.distillation.unlabelled} if self.distillation else {}
        return {name: fingerprint(split) for name, split in (vars(self.splits) | more).items()}

    @property
    def warm_start(self) -> WarmStart | None:
        return self.pretrained if isinstance(self.pretrained, WarmStart) else None

    @property
    def distillation(self) -> Distillation | None:
        return self.pretrained if isinstance(self.pretrained, Distillation) else None

    @property
    def lineage(self) -> dict[str, Any]:
        """The fields of its manifest in which the run of a warm start has a part."""
        start = self.warm_start.run if self.warm_start else None
        old, alike = start.manifest if start else None, self.start_of_same_task
        size, seen = len(sentences_of(self.splits.train)), [*self.splits.train, *self.splits.dev]
        is_small = bool(
            alike and self.labels == alike.manifest.labels and size < alike.manifest.train_size
        )
        holds_out = self.holds_out and bool(self.splits.dev)
        return {
            "train_size": max(size, old.train_size if old else 0),
            "small_update": is_small,
            "ready_made": bool(is_small and old and old.ready_made),
            **start_calibration(alike, self.labels),
            "text_hashes": overlap.pack(seen, old.text_hashes if old else ""),
            "held_none_out": not holds_out or bool(self.learned_dev or (old and old.held_none_out)),
            "learned_dev": self.learned_dev,
            "start_scale": start.scale if start and self.dev_is_seen else None,
            "checkpoint": old.checkpoint if old else getattr(self.pretrained, "address", None),
        }

    @property
    def start_of_same_task(self) -> Run | None:
        """The run of a warm start, if its logits mean what this one's do."""
        start = self.warm_start.run if self.warm_start else None
        is_same = start and start.parts.task is Parts.of(self.config).task
        return start if is_same and not self.distillation else None

    @property
    def is_small(self) -> bool:
        """Whether its dev data is part of `data`, and worth a refit."""
        sentences = len(sentences_of([*self.splits.train, *self.splits.dev]))
        return self.holds_out and sentences <= self.config.refit_rows

    @cached_property
    def start_fingerprint(self) -> str | None:
        """Of the content of `pretrained`, wherever its files lie."""
        start = self.pretrained
        if start is None or isinstance(start, WarmStart):
            return start.fingerprint if start else None
        sums = (
            [zlib.crc32(start.table.tobytes())] if isinstance(start, Vectors) else start.checksums
        )
        return files.digest([sums, start.vocabulary.pieces, start.vocabulary.lowercase])
