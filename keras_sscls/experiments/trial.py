"""One training of an experiment, and what makes two of them the same."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from keras_sscls import config as configs
from keras_sscls.config import Config
from keras_sscls.errors import SsclsError
from keras_sscls.experiments.experiment import Column, Experiment
from keras_sscls.storage.run import digest
from keras_sscls.training.job import configure

_OF_MEMORY = {"windows", "filters", "batch_norm", "units", "init_range"}
# The settings that only some models read, and those that only one kind of encoder does.
OF_MODEL = {
    "darlm": _OF_MEMORY
    | {"beta_a", "beta_b", "entropy_weight", "discriminator_weight", "detach", "connected"},
    "arlm": _OF_MEMORY | {"hops", "hop_pooling"},
    "pooled": {"pooling", "init_range"},
    "sdla": {"pooling", "units", "local_attention", "window_form", "project_values"}
    | {"attention_weight", "span_weight", "sentence_norm", "sentence_places", "shortcut"},
}
_OF_WORDS = {
    *("vectors", "vocabulary_size", "embedding_size", "lowercase"),
    *("positions", "pair_buckets", "teacher_copies"),
}
_OF_FINE_TUNING = {"freeze_tables", "freeze_blocks", "adversarial"}
_OF_LENGTH = {"min_steps", "min_epochs", "max_epochs"}


@dataclass(frozen=True)
class Trial:
    """A training to do, or to find among the records."""

    config: Config

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Those that have a part in its result, so that no other default outdates its record."""
        config = self.config
        assert config.model
        idle = set().union(*OF_MODEL.values()) - OF_MODEL[config.model] | set(configs.OUTPUTS)
        idle |= {"encoder_depth"} if config.encoder == "words" else _OF_WORDS
        idle |= set() if config.tunes_transformer else _OF_FINE_TUNING
        idle |= _OF_LENGTH if config.epochs else set()
        idle |= {"batch_tokens" if config.model == "sdla" else "document_window"}
        idle |= {key for key, value in config.reading.items() if not value}
        return config.model_dump(exclude=idle)

    @property
    def name(self) -> str:
        return f"{self.config.run_name}-{digest(self.settings)[:8]}"


def trials_of(
    experiment: Experiment, corpus: Column, variant: str, seeds: int, given: Mapping[str, Any]
) -> list[Trial]:
    """`given` are the user's settings, which come last."""
    settings: dict[str, Any] = {"report": False}
    for layer in (experiment.settings, corpus.settings, experiment.variants[variant], given):
        settings = configs.overlay(settings, layer)
    trials = [Trial(configure(corpus.config, settings | {"seed": seed})) for seed in range(seeds)]
    if not (trials[0].config.model and trials[0].config.data):
        raise SsclsError("it needs the settings `model` and `data`.")
    return trials
