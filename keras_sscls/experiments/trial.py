"""One training of an experiment, and what makes two of them the same."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.settings import OUTPUTS, Config
from keras_sscls.experiments.experiment import CorpusPlan, Experiment
from keras_sscls.runs import recipes
from keras_sscls.runs.config import in_effect
from keras_sscls.runs.run import digest
from keras_sscls.training.settings import configure


@dataclass(frozen=True)
class Trial:
    """A training to do, or to find among the records."""

    config: Config

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Those that have a part in its result, so that no other default outdates its record."""
        config = self.config
        unset = {key for key, value in config.reading.items() if not value}
        counted = in_effect(config) - {*OUTPUTS, *unset}
        return config.model_dump(include=counted, exclude_defaults=True)

    @property
    def name(self) -> str:
        return f"{self.config.run_name}-{digest(self.settings)[:8]}"


def trials_of(
    experiment: Experiment, corpus: CorpusPlan, variant: str, seeds: int, given: Mapping[str, Any]
) -> list[Trial]:
    """`given` are the user's settings, which come last."""
    settings: dict[str, Any] = {"report": False}
    for layer in (experiment.settings, corpus.settings, experiment.variants[variant], given):
        settings = recipes.overlay(settings, layer)
    recipe = recipes.read_recipe(corpus.config)
    trials = [Trial(configure(recipe, settings | {"seed": seed})) for seed in range(seeds)]
    if not (trials[0].config.model and trials[0].config.data):
        raise SsclsError("it needs the settings `model` and `data`.")
    return trials
