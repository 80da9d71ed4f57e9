"""A training's data: read, checked, and divided into its splits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Self

from keras_sscls.core import console
from keras_sscls.core.documents import (
    Document,
    count_labels,
    has_context,
    is_multi_label,
    label_sets_of,
    labels_of,
)
from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.core.settings import Config
from keras_sscls.data import datasets, readers
from keras_sscls.data.corpus import Layout
from keras_sscls.data.datasets import audit, overlap
from keras_sscls.data.datasets.selection import Selection
from keras_sscls.data.datasets.splits import Splits, hold_out
from keras_sscls.data.text import pico
from keras_sscls.pretrained.delta import ABSTRACTS
from keras_sscls.registry.models import default_model
from keras_sscls.runs.config import Parts
from keras_sscls.training.setup import replay
from keras_sscls.training.setup.warm_start import WarmStart

_LEAST_ABSTRACTS, _FEW_ABSTRACTS = 20, 200
_READY_INSTEAD = (
    "Add exports with --data; or, for English, use the ready-made model:\n"
    f"  sscls predict {ABSTRACTS} FILE --by-document --out review.xlsx"
)
_ENOUGH_UNSEEN = 100  # dev texts
_DEV_IS_SEEN = (
    "the run of --init was trained on some of the dev texts, so the dev scores run high, "
    "and confidence and novelty are not calibrated anew; give new texts with --dev FILE"
)


@dataclass(frozen=True)
class TrainingData:
    """A training's `splits`, and the `settings` that they call for.

    Attributes:
        documents: All of `data`, in its order.
        holds_out: Whether the dev split is a part of `data`.
        learned_dev: The hashes of that part's texts that the run of a warm start was trained on.
            They go to the training split, unless that leaves too few: then `dev_is_seen`.
        labels: Those of the training split, and of the run of a warm start.
        layout, headings: The first file's columns, and any table of headings. The run keeps both.
        abstracts: How many of its `documents` have their labels from their headings.
        warnings: What the user should know of the data.
    """

    documents: list[Document]
    splits: Splits
    holds_out: bool
    learned_dev: str
    dev_is_seen: bool
    settings: dict[str, Any]
    labels: list[str]
    layout: Layout
    headings: dict[str, str] | None
    abstracts: int
    warnings: list[str]

    def divided(self, fraction: float, start: WarmStart | None) -> Self:
        """With its `documents` parted into a training and a dev split, if it `holds_out`."""
        if not self.holds_out:
            return self
        train, dev = hold_out(self.documents, fraction)
        seen = overlap.among(dev, start.learned_under(fraction)) if start else []
        is_seen = len(dev) - len(seen) < min(len(dev) / 2, _ENOUGH_UNSEEN)
        moved = set() if is_seen else set(map(id, seen))
        train += [document for document in dev if id(document) in moved]
        dev = [document for document in dev if id(document) not in moved]
        splits = Splits(train, dev, self.splits.test)
        return replace(self, splits=splits, learned_dev=overlap.pack(seen), dev_is_seen=is_seen)


def read(
    config: Config,
    objects: Mapping[str, readers.Data],
    start: WarmStart | None,
    implies_all: bool = False,
) -> TrainingData:
    """`objects` holds any split that is not a file. `implies_all` is as in `ReadOptions`."""
    options = (start.read_options if start else readers.read_options)(**config.reading)
    options = replace(options, implies_all=implies_all)
    sources: Sequence[readers.Data] = [objects["data"]] if "data" in objects else config.data
    if not sources and start and (stand_in := start.stand_in_data()):
        sources = [stand_in]
    if not sources:
        raise SsclsError("no data to train on. Pass --data FILE, or a name from `sscls data list`.")
    corpora = [datasets.read(source, options, "train") for source in sources]
    first, selection = corpora[0], Selection()
    train = datasets.labelled(corpora, start.run.manifest.labels if start else (), selection)
    if selection.abstracts and len(train) < (1 if start else 2):
        console.warn(*(note for corpus in corpora for note in corpus.notes))
        raise _too_few_abstracts(len(train))
    labels = start.labels_with(train) if start else list(count_labels(train))
    multi_label = is_multi_label(train) or options.several_labels == "all"
    model = config.model or default_model(has_context(train) and not multi_label)
    settings = {"model": model} | ({"several_labels": "all"} if multi_label else {})
    task = Parts.of(settings).task
    rule = settings.get("several_labels", options.several_labels)
    implied = implies_all or rule != options.several_labels  # for the other splits
    options = replace(options, several_labels=rule, implies_all=implied, known_labels=labels)
    _check_label_count(labels, model, task.max_labels, first.name)
    task.check(train, first, start.way_out if start else "use --model darlm")

    held_out: dict[str, list[Document]] = {}
    for split in ("dev", "test"):
        if (source := objects.get(split, source_of(config, split))) is not None:
            corpora.append(corpus := datasets.read(source, options, split))
            held_out[split] = datasets.labelled([corpus], labels)
            task.check(held_out[split], corpus, "leave it out")
            task.check_labels(held_out[split], corpus.name)
    notes = [note for corpus in corpora for note in corpus.notes]
    notes += audit.warnings(train, held_out)
    if start and (absent := start.would_forget(train)):
        earlier = replay.earlier_data(start.run, [*train, *chain(*held_out.values())])
        if kept := sorted(set(absent) & set(labels_of(earlier))):
            train = train + earlier
            notes.append(
                f"the new data has no rows of {listing(kept)}. So as not to forget those, the "
                f"model also learns {len(earlier):,} texts of {start.run.name}'s own data again"
            )
    found = TrainingData(
        documents=train,
        splits=Splits(train, held_out.get("dev", []), held_out.get("test", [])),
        holds_out="dev" not in held_out and config.dev_fraction > 0,
        learned_dev="",
        dev_is_seen=False,
        settings=settings,
        labels=labels,
        layout=first.layout,
        headings=None if options.headings is None else dict(options.headings),
        abstracts=selection.used,
        warnings=notes,
    ).divided(config.dev_fraction, start)
    if found.holds_out and not found.splits.dev:
        raise _nothing_to_tune_on(train, first.name)
    return found


def split_warnings(found: TrainingData, start: WarmStart | None) -> list[str]:
    """Those that depend on the run of a warm start, which the data itself may choose."""
    splits, warnings = found.splits, [_DEV_IS_SEEN] * found.dev_is_seen
    if unseen := sorted(set(labels_of(splits.dev + splits.test)) - set(found.labels)):
        warnings.append(f"labels that the training data lacks count as wrong: {listing(unseen)}")
    return warnings + (start.warnings(splits, found.holds_out) if start else [])


def check_enough(config: Config, found: TrainingData) -> None:
    """Whether any abstracts can teach a model that starts with no knowledge of them."""
    if Parts.of(config).model.has_pico(config) and not pico.are_in(found.splits.train):
        raise SsclsError(
            f"pico is learned from headings of the {pico.SECTION} such as PARTICIPANTS, and the "
            "data has none. Leave pico out, or train on an export of structured abstracts."
        )
    if found.abstracts and (count := len(found.documents)) < _FEW_ABSTRACTS:
        if count < _LEAST_ABSTRACTS:
            console.warn(*found.warnings)
            raise _too_few_abstracts(count)
        found.warnings.append(f"{count} abstracts are few to learn from. {_READY_INSTEAD}")


def multi_label_note(documents: Sequence[Document]) -> str:
    sizes = list(map(len, label_sets_of(documents)))
    return (
        f"multi-label: a training text has {sum(sizes) / len(sizes):.1f} labels on average, and "
        f"{sizes.count(0):,} have none; each label gets a threshold of its own"
    )


def source_of(config: Config, split: str) -> str | None:
    """What holds the dev or test split: the setting of that name, or a built-in dataset."""
    return getattr(config, split) or next(filter(datasets.find, config.data), None)


def _too_few_abstracts(count: int) -> SsclsError:
    return SsclsError(
        f"{count} abstract(s) with headings are too few to learn from: a new model takes "
        f"{_LEAST_ABSTRACTS}, and some hundreds to do well. {_READY_INSTEAD}"
    )


def _check_label_count(labels: Sequence[str], model: str, most: int, name: str) -> None:
    if len(labels) < 2:
        found = f"one label only, {labels[0]!r}" if labels else "no row with a label"
        raise SsclsError(
            f"{name} has {found}. "
            "Add rows with another, or name the right column with --label-column."
        )
    if len(labels) > most:
        raise SsclsError(
            f"{name} has {len(labels):,} labels, over {model}'s limit of {most:,}. "
            "Merge some, or name the right column with --label-column."
        )


def _nothing_to_tune_on(train: Sequence[Document], name: str) -> SsclsError:
    if has_context(train):
        return SsclsError(
            f"{name} has {len(train)} document(s), and none to spare for tuning. "
            "Add documents or pass --dev FILE; --id-column none keeps a table's rows apart."
        )
    return SsclsError(
        f"{name} has one text a label, which leaves none to tune on. "
        "Add rows, check --label-column, or use --set dev_fraction=0."
    )
