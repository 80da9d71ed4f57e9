"""When a training starts from `pretrained:abstracts`, and how far it then moves from it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, ClassVar

from keras_sscls.core.documents import Document, labels_of, sentences_of
from keras_sscls.core.settings import Config
from keras_sscls.pretrained import delta
from keras_sscls.registry.encoders import encoder_in
from keras_sscls.runs import recipes
from keras_sscls.runs.config import Parts, other_architecture
from keras_sscls.runs.run import Run, open_run
from keras_sscls.tokenizers.coverage import sample_of
from keras_sscls.training.setup.data import TrainingData
from keras_sscls.training.setup.language import reads_as_english
from keras_sscls.training.setup.warm_start import SCHEDULE, WarmStart

_RATES = ("learning_rate", "encoder_learning_rate")
NOTE = (
    f"starting from {delta.ABSTRACTS}, since these are abstracts with its labels; "
    "with --encoder NAME it would start from that alone"
)


@dataclass(frozen=True)
class ReadyStart(WarmStart):
    """The ready-made model, or a small update of it. Its schedule was for its own data alone."""

    not_inherited: ClassVar[set[str]] = {*SCHEDULE, "dev_fraction", "dev_margin", "shorten"}

    def fitted_to(
        self, config: Config, train: Sequence[Document], asked: Mapping[str, Any]
    ) -> Config:
        """With no new label, the steps shrink with the data's share of all that it has read.

        So a few dozen abstracts, too few to choose an epoch by, cannot undo what it knows.
        """
        config = super().fitted_to(config, train, asked)
        if not self.knows(train):
            return config
        size = len(sentences_of(train))
        share = math.sqrt(size / (size + self.run.manifest.train_size))
        gentle = {
            key: float(f"{share * getattr(config, key):.2g}") for key in _RATES if key not in asked
        }
        gentle |= {"min_steps": 1, "shorten": self.run.config.shorten}
        return config.model_copy(update={k: v for k, v in gentle.items() if k not in asked})

    def would_forget(self, train: Sequence[Document]) -> list[str]:
        return [] if self.knows(train) else super().would_forget(train)


def as_ready(start: WarmStart) -> WarmStart:
    """Any other run stays as it is."""
    if not start.run.manifest.ready_made:
        return start
    learned = start.learned or _unassembled().manifest.text_hashes
    return ReadyStart(start.run, start.fingerprint, learned)


def suits(config: Config, found: TrainingData, asked: Mapping[str, Any]) -> bool:
    """Whether the data is English abstracts with its labels, and no other model was asked for."""
    if "init" in asked or encoder_in(asked) or not Parts.of(config).task.in_context:
        return False
    ready, labels = _unassembled(), set(labels_of(found.splits.train))
    ours = set(ready.manifest.labels)
    is_alike = labels == ours or (labels < ours and bool(found.abstracts))
    is_default = config.encoder == recipes.with_defaults({"model": ready.config.model})["encoder"]
    has_its_layers = config.model == ready.config.model and not other_architecture(
        ready.config, config
    )
    sample = sample_of(sentences_of(found.splits.train))
    return is_alike and is_default and has_its_layers and reads_as_english(sample)


@cache
def _unassembled() -> Run:
    """All but its weights, which may take a download."""
    return open_run(delta.FOLDER)
