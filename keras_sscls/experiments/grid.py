"""An experiment laid out: a row for each variant on each corpus, with the records that it has."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.data import datasets
from keras_sscls.experiments.experiment import CorpusPlan, Experiment, Figures
from keras_sscls.experiments.records import Record, Records, Trial
from keras_sscls.runs.config import Parts
from keras_sscls.runs.recipes import overlay, read_recipe
from keras_sscls.training.setup.data import source_of
from keras_sscls.training.setup.settings import configure


@dataclass(frozen=True)
class Row:
    """A variant on a corpus. `trials` has one for each seed, from 0."""

    corpus: str
    variant: str
    plan: CorpusPlan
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
        return self.first.examples.get(self.plan.example or "") if self.first else None

    @property
    def paper(self) -> Figures:
        return self.plan.paper.get(self.variant, {})

    @property
    def target(self) -> Figures:
        return self.plan.target.get(self.variant, {})

    @property
    def absent_data(self) -> list[str]:
        """The datasets that an optional row lacks, so that it is not run."""
        found = map(datasets.find, self.trials[0].config.data if self.plan.optional else ())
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
    def swept(self) -> str | None:
        """The one setting that is varied, if it is a number in every row."""
        if len(self.experiment.varied) != 1:
            return None
        [key] = self.experiment.varied
        values = (getattr(row.trials[0].config, key) for row in self.rows)
        return key if all(isinstance(value, int | float) for value in values) else None

    @property
    def by_corpus(self) -> dict[str, list[Row]]:
        return {
            row.corpus: [own for own in self.rows if own.corpus == row.corpus] for row in self.rows
        }


def only(experiments: Sequence[Experiment], corpora: Sequence[str]) -> list[Experiment]:
    """Those that have any of these corpora, with no others."""
    asked, met, narrowed = set(map(str.casefold, corpora)), set[str](), []
    for experiment in experiments:
        kept = {}
        for name, corpus in experiment.corpora.items():
            if matches := asked & _names_of(experiment, name):
                kept[name] = corpus
                met |= matches
        if kept:
            narrowed.append(experiment.model_copy(update={"corpora": kept}))
    for name in corpora:
        if name.casefold() not in met:
            known = dict.fromkeys(each for own in experiments for each in own.corpora)
            raise SsclsError(f"--corpus {name} matches no row. Use {listing(known, 12)}.")
    return narrowed


def _names_of(experiment: Experiment, name: str) -> set[str]:
    """What a user may call a corpus: its name in the tables, or its data's."""
    corpus = experiment.corpora[name]
    stated = experiment.settings | corpus.settings
    given = {"data": stated["data"]} if "data" in stated else {}
    data = configure(read_recipe(corpus.config), given).data
    return set(map(str.casefold, (name, *data)))


def lay_out(
    experiment: Experiment, records: Records, given: Mapping[str, Any], seeds: int | None = None
) -> Grid:
    if fixed := sorted(given.keys() & {"seed", "data", *experiment.varied}):
        raise SsclsError(
            f"{experiment.name} sets {fixed[0]} itself, for each run. Drop that setting, "
            "or give a copy of the experiment's YAML file."
        )
    experiment.check_scores()
    rows = []
    for name, corpus in experiment.corpora.items():
        count, seen = seeds or experiment.seeds_on(corpus), dict[str, str]()
        for variant in experiment.variants_on(corpus):
            try:
                trials = _trials_of(experiment, corpus, variant, count, given)
                if (twin := seen.setdefault(trials[0].name, variant)) != variant:
                    raise SsclsError(
                        f"it is the same training as {twin}. Vary a setting that counts."
                    )
            except SsclsError as error:
                raise SsclsError(f"{experiment.name}, {variant} on {name}: {error}") from error
            rows.append(Row(name, variant, corpus, trials, records))
    grid = Grid(experiment, rows, given)
    _check_parts(grid)
    return grid


def _trials_of(
    experiment: Experiment, corpus: CorpusPlan, variant: str, seeds: int, given: Mapping[str, Any]
) -> list[Trial]:
    """`given` are the user's settings, which come last."""
    settings: dict[str, Any] = {"report": False}
    for layer in (experiment.settings, corpus.settings, experiment.variants[variant], given):
        settings = overlay(settings, layer)
    recipe = read_recipe(corpus.config)
    trials = [Trial(configure(recipe, settings | {"seed": seed})) for seed in range(seeds)]
    if not (trials[0].config.model and trials[0].config.data):
        raise SsclsError("it needs the settings `model` and `data`.")
    return trials


def _check_parts(grid: Grid) -> None:
    """Refuse a table or a picture that would stay empty with every run done."""
    experiment, show = grid.experiment, set(grid.experiment.show)
    if "sweep" in show and not grid.swept:
        raise SsclsError(f"{experiment.name}: a sweep's variants must differ in just one number.")
    parts = [Parts.of(row.trials[0].config) for row in grid.rows]
    for part, model, is_met in (
        ("stability", "darlm", any(each.model.has_subnets for each in parts)),
        ("spans", "sdla", any(each.task.in_context for each in parts)),
    ):
        if part in show and not is_met:
            raise SsclsError(f"{experiment.name}: `{part}` needs a variant such as {model}.")
    reads_test = "spans" in show or experiment.shows_example or experiment.needs_attention
    for row in grid.rows if experiment.compares_on_test or reads_test else ():
        if not source_of(row.trials[0].config, "test"):
            raise SsclsError(
                f"{experiment.name}: {row.corpus} has no test data. Add the setting `test`"
                + ("." if reads_test else ", or start `scores` with dev_accuracy.")
            )
