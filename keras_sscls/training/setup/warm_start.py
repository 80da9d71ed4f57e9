"""The earlier run of a warm start, `--init`: what it fixes, and what it only suggests."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median_low
from typing import Any, ClassVar

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, fingerprint, labels_of, sentences_of
from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.core.files import digest
from keras_sscls.core.settings import OUTPUTS, READING, Config
from keras_sscls.data.corpus import places_of
from keras_sscls.data.datasets.splits import Splits, text_key
from keras_sscls.data.readers import ReadOptions
from keras_sscls.data.text import pico
from keras_sscls.inference import preparation
from keras_sscls.runs import partial, recipes, weights
from keras_sscls.runs.config import Parts, check_max_tokens, other_architecture
from keras_sscls.runs.run import METRICS, WEIGHTS, Run, absolute, open_run
from keras_sscls.runs.seen import seen_by

_SOURCES = ("data", "dev", "test", "init", "teacher", "unlabelled", "unlabelled_reading")
_NOT_INHERITED = {*_SOURCES, "epochs", "precision", *OUTPUTS, *READING}
SCHEDULE = {"min_steps", "min_epochs", "max_epochs", "batch_size", "batch_tokens"}
SCHEDULE |= {"learning_rate", "encoder_learning_rate"}


@dataclass(frozen=True)
class WarmStart:
    """The run to start from, the fingerprint of its model, and `learned`: the hashes of its
    texts, if it was trained on some that the dev split of its data would hold out.
    """

    run: Run
    fingerprint: str | None
    learned: str
    way_out: ClassVar[str] = "train without --init"  # for data that does not suit its model
    not_inherited: ClassVar[set[str]] = set()

    def configure(self, asked: Mapping[str, Any]) -> Config:
        """The run's settings under the user's, who may not change its architecture."""
        own = _NOT_INHERITED | self.not_inherited
        if self.run.config.teacher:  # its schedule would undo the distillation
            own |= SCHEDULE
        inherited = self.run.config.model_dump(exclude=own, exclude_unset=True)
        inherited["probe"] = self.run.config.probe  # an older run has none, and does not say so
        inherited.setdefault("token_limit", limits.TEXT_TOKENS)  # a run of 0.1.0 has no windows
        if self.run.parts.task.multi_label:
            inherited["several_labels"] = self.run.config.several_labels
        if Parts.of(inherited | dict(asked)).task is not self.run.parts.task:
            del inherited["stop_on"]
        if isinstance(inherited["class_weight"], dict):
            del inherited["class_weight"]
        for key in ("model", "encoder", "vectors"):  # first, as other settings' faults may follow
            name = asked.get(key)
            if name and inherited[key] not in (name, str(Path(str(name)).absolute())):
                raise _fixed(asked["init"], key, inherited[key])
        kept = {key: inherited[key] for key in ("model", "encoder", "vectors")}
        config = recipes.resolve(recipes.overlay(inherited, asked) | kept)
        self._check_fits(config)
        return config

    def fitted_to(
        self, config: Config, train: Sequence[Document], asked: Mapping[str, Any]
    ) -> Config:
        """The settings, once the training split is read and has had its clean-up.

        PICO elements go where the data would move the encoder far, and not their layer with it.
        """
        if not self.run.description.pico or "pico" in asked:
            return config
        is_small = len(sentences_of(train)) < self.run.manifest.train_size
        stays = pico.are_in(train) or (is_small and self.knows(train))
        return config.model_copy(update={"pico": stays})

    def knows(self, documents: Sequence[Document]) -> bool:
        """Whether the run has all of their labels."""
        return set(labels_of(documents)) <= set(self.run.manifest.labels)

    def read_options(self, **options: Any) -> ReadOptions:
        """As for a prediction with the run, except that a training splits no text."""
        return replace(preparation.read_options(self.run.description, **options), splits_text=False)

    def labels_with(self, documents: Sequence[Document]) -> list[str]:
        old = self.run.manifest.labels
        union = {*old, *labels_of(documents)}
        return sorted(union) if len(union) > len(old) else old

    def stand_in_data(self) -> list[Document]:
        """What to train on where no data is given."""
        return []

    def would_forget(self, train: Sequence[Document]) -> list[str]:
        """The labels that a training on these alone would unlearn."""
        present = set(labels_of(train))
        return [label for label in self.run.manifest.labels if label not in present]

    def learned_under(self, dev_fraction: float) -> str:
        """`learned`, for a dev split that may reach past the run's own."""
        is_wider = dev_fraction > self.run.config.dev_fraction
        return self.run.manifest.text_hashes if is_wider else self.learned

    def warnings(self, splits: Splits, holds_out: bool) -> list[str]:
        """`holds_out` is whether the dev split is part of the data, and so has been checked."""
        found = self.overlap_warnings("test", splits.test, splits.train)
        if not (holds_out or self.had_as_dev(splits.dev)):
            found += self.overlap_warnings("dev", splits.dev, splits.train)
        if absent := self.would_forget(splits.train):
            found.append(
                f"no rows of {listing(absent)} are found, in the new data or the old, so the model "
                "will forget those. If the old data has moved, give it with another --data. To "
                "retire a label, train without --init."
            )
        return found

    def had_as_dev(self, documents: Sequence[Document]) -> bool:
        return self.run.manifest.data_fingerprint.get("dev") == fingerprint(documents)

    def overlap_warnings(
        self, name: str, split: Sequence[Document], train: Sequence[Document] = ()
    ) -> list[str]:
        """Of the texts that the run has seen. Those in `train` have had their warning."""
        known = set(map(text_key, train))
        if seen := [each for each in seen_by(self.run, split) if text_key(each) not in known]:
            return [
                f"{self.run.name} has seen {len(seen):,} of the {len(split):,} {name} texts "
                f"({places_of(seen)}), so the {name} score runs high"
            ]
        return []

    def _check_fits(self, config: Config) -> None:
        old = self.run.config
        if changed := other_architecture(old, config):
            raise _fixed(config.init, changed[0], getattr(old, changed[0]))
        if self.run.parts.model.has_pico(config) and not self.run.description.pico:
            raise _fixed(config.init, "pico", False)
        if self.run.parts.encoder.pretrained:
            check_max_tokens(config, self.run.manifest.encoder.get("max_positions"), config.init)


def find_start(name: str, started: Sequence[Run]) -> WarmStart:
    """Open and check the run. If it is gone, a training that has its weights stands in."""
    for run in () if Path(name).exists() else started:
        has_model = partial.has_checkpoint(run.folder) or (run.folder / METRICS).exists()
        if has_model and run.config.init == absolute(name):
            return WarmStart(run, run.manifest.start_fingerprint, run.manifest.learned_dev)
    run = open_run(Path(name))
    stored = weights.read(run.folder / WEIGHTS, run.manifest.run_id)
    learned = run.manifest.text_hashes if run.manifest.held_none_out else ""
    return WarmStart(run, digest([stored.checksum, run.manifest.labels]), learned)


def start_calibration(run: Run | None, labels: Sequence[str]) -> dict[str, Any]:
    """The fields of a manifest that start from this run's. A new label takes the median."""
    fields: dict[str, Any] = {"start_temperature": run.temperature if run else 1.0}
    if run and run.parts.task.multi_label:
        for name, values in run.manifest.per_label._asdict().items():
            own, median = dict(zip(run.manifest.labels, values, strict=True)), median_low(values)
            fields[f"start_{name}"] = [own.get(label, median) for label in labels]
    return fields


def check_apart(config: Config, out: Path) -> None:
    """Refuse a training that would write to the run that it starts from."""
    folders = (out, partial.partial_of(out))
    for run, name in ((config.init, "the run of --init"), (config.teacher, "the teacher")):
        if run and any(each.resolve().is_relative_to(Path(run).resolve()) for each in folders):
            raise SsclsError(f"writing {out} would change {name}. Choose another --out.")


def _fixed(init: object, key: str, value: object) -> SsclsError:
    return SsclsError(
        f"--init {init} fixes the architecture, in which {key} is {value!r}. "
        f"Leave {key} out, or train without --init."
    )
