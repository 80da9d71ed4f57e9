"""An experiment laid out: a row for each variant on each corpus, with the records that it has."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from keras_sscls import datasets
from keras_sscls.errors import SsclsError
from keras_sscls.experiments import figures
from keras_sscls.experiments.experiment import Column, Experiment, Figures
from keras_sscls.experiments.records import Record, Records
from keras_sscls.experiments.trial import Trial, trials_of


@dataclass(frozen=True)
class Row:
    """A variant on a corpus. `trials` has one for each seed, from 0."""

    corpus: str
    variant: str
    column: Column
    trials: list[Trial]
    records: Records

    @property
    def finished(self) -> dict[int, Record]:
        """By seed."""
        found = enumerate(map(self.records.find, self.trials))
        return {seed: record for seed, record in found if record}

    @property
    def first(self) -> Record | None:
        """That of seed 0, for what has no mean."""
        return self.records.find(self.trials[0])

    @property
    def example(self) -> dict[str, Any] | None:
        """Seed 0's answers on its corpus's example."""
        return self.first.examples.get(self.column.example or "") if self.first else None

    @property
    def paper(self) -> Figures:
        return self.column.paper.get(self.variant, {})

    @property
    def target(self) -> Figures:
        return self.column.target.get(self.variant, {})

    @property
    def absent_data(self) -> list[str]:
        """The datasets for want of which an optional row is not run."""
        found = map(datasets.find, self.trials[0].config.data if self.column.optional else ())
        return [dataset.name for dataset in found if dataset and not dataset.is_on_disk]

    def values(self, name: str) -> dict[int, float]:
        """A figure, by seed."""
        found = {seed: record.figure(name) for seed, record in self.finished.items()}
        return {seed: value for seed, value in found.items() if value is not None}


@dataclass(frozen=True)
class Grid:
    """An experiment's rows, under the user's own settings, `given`."""

    experiment: Experiment
    rows: list[Row]
    given: Mapping[str, Any]

    @property
    def by_corpus(self) -> dict[str, list[Row]]:
        return {
            row.corpus: [own for own in self.rows if own.corpus == row.corpus] for row in self.rows
        }


def lay_out(
    experiment: Experiment,
    records: Records,
    given: Mapping[str, Any],
    seeds: int | None = None,
    corpora: Collection[str] = (),
) -> Grid:
    """`corpora`, if any, are the only ones to keep, by their own names or their data's."""
    if fixed := sorted(given.keys() & {"seed", "data", *experiment.varied}):
        raise SsclsError(
            f"{experiment.name} sets {fixed[0]} itself, for each run. Drop that setting, "
            "or give a copy of the experiment's YAML file."
        )
    figures.check(experiment)
    rows = []
    for name, corpus in experiment.corpora.items():
        for variant in corpus.variants or experiment.variants:
            count = seeds or corpus.seeds or experiment.seeds
            trials = trials_of(experiment, corpus, variant, count, given)
            if not corpora or not {name, *trials[0].config.data}.isdisjoint(corpora):
                rows.append(Row(name, variant, corpus, trials, records))
    return Grid(experiment, rows, given)
