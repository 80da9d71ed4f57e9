"""One HTML page that says how good a model is, and how far to trust it."""

import functools
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from keras_sscls import plots
from keras_sscls.core import console, files
from keras_sscls.core.documents import Document, label_sets_of
from keras_sscls.core.settings import PLACES, Config
from keras_sscls.evaluation import deletion
from keras_sscls.evaluation.costs import Budget
from keras_sscls.evaluation.deletion import ATTENTION, ATTRIBUTION
from keras_sscls.evaluation.mistakes import Mistake, most_confident
from keras_sscls.inference.engines.engine import LocalEngine
from keras_sscls.inference.predictor import Predictor
from keras_sscls.plots import pages
from keras_sscls.plots.confusion import Confusion
from keras_sscls.runs import partial
from keras_sscls.runs.run import CONFIG, Run
from keras_sscls.tasks import scores
from keras_sscls.tasks.label_sets import set_scores
from keras_sscls.tasks.task import Outputs

FEW_FOR_CONFIDENCE = 100  # dev sentences
_MOST_LABELS = 500  # in the table of their scores
_PATH_START = re.compile(r"""(?<![^\s'"(=])(?=/|\.\./)""")


@dataclass(frozen=True)
class Split:
    """Labelled documents, what the model said of them, and its scores.

    `mistakes` are those that were found earlier, by each method of explaining them.
    """

    name: str
    documents: Sequence[Document]
    outputs: Outputs
    scores: dict[str, Any]
    mistakes: Mapping[str, list[Mistake]] | None = None


@dataclass(frozen=True)
class Findings:
    """All in a report that needs the model."""

    split: Split
    mistakes: list[Mistake]
    tests: dict[str, deletion.Test]


def examine(engine: LocalEngine, split: Split) -> Findings:
    with console.quietly(), console.unwarned():
        tests = deletion.measure(Predictor(engine), split.documents, _budget(engine))
    method = deletion.more_faithful(tests)
    found = find_mistakes(engine, split, [method]) if split.mistakes is None else split.mistakes
    return Findings(split, found.get(method, []), tests)


def find_mistakes(
    engine: LocalEngine, split: Split, methods: Sequence[str] = ()
) -> dict[str, list[Mistake]]:
    """With each of these `methods`, or with each that the model has."""
    methods = methods or [ATTRIBUTION, *[ATTENTION] * engine.description.attends]
    with console.quietly(), console.unwarned():
        find = functools.partial(most_confident, Predictor(engine), split.documents, split.outputs)
        return {own: find(_budget(engine) if own == ATTRIBUTION else None) for own in methods}


def _budget(engine: LocalEngine) -> Budget:
    return Budget(engine.run.manifest.encoder.get("width"))


def write(
    path: Path,
    run: Run,
    findings: Findings,
    warnings: Sequence[str],
    others: Mapping[str, Mapping[str, Any]] | None = None,
) -> None:
    """`others` are the scores of further splits, by name, for the first table alone.

    A training gives them, and its report shows its baselines too.
    """
    split, history, metrics = findings.split, run.history(), run.metrics()
    folder = Path(partial.out_of(run.folder.resolve()).name)
    counts = run.manifest.label_counts  # in training, or the baseline would know the answers
    majority, truth = run.manifest.labels[counts.index(max(counts))], label_sets_of(split.documents)
    curves = [plots.history_figure(history, metrics["best_epoch"])]
    by_support = sorted(split.scores["per_label"].items(), key=lambda pair: -pair[1]["support"])
    code = ["--code", "FILE.py"] * any(kind.is_custom for kind in run.parts)
    page = pages.render(
        "report.html",
        title=f"{run.alias or folder} on {split.name}",
        run=run,
        folder=folder,
        config=_with_names(run.config),
        metrics=metrics,
        split=split,
        splits={split.name: split.scores, **(others or {})},
        linear={} if others is None else metrics["baselines"],
        cross_validation=None if others is None else metrics.get("cross_validation"),
        commonest=majority,
        baseline=set_scores(truth, [(majority,)] * len(truth)),
        headline=scores.headline(split.scores),
        thresholds=run.description.thresholds_by_label,
        per_label=by_support[:_MOST_LABELS],
        confusion=Confusion.of(split.scores),
        calibration=plots.calibration_figure(split.scores),
        curves=curves + ([plots.stability_figure(history)] if "stability" in history[0] else []),
        few=FEW_FOR_CONFIDENCE,
        tests=findings.tests,
        test=deletion.attention_test(findings.tests),
        method=deletion.more_faithful(findings.tests),
        mistakes=findings.mistakes,
        warnings=list(dict.fromkeys(map(_without_folders, warnings))),
        command=shlex.join(["sscls", "train", "--config", str(folder / CONFIG), *code]),
    )
    files.write_text(path, page)


def _with_names(config: Config) -> Config:
    """A report is for sharing, so it holds no path that leads out of the current folder."""

    def name_of(place: Any) -> Any:
        if isinstance(place, list):
            return list(map(name_of, place))
        return place if place is None or "://" in place else Path(place).name or place

    return config.model_copy(update={key: name_of(getattr(config, key)) for key in PLACES})


def _without_folders(message: str) -> str:
    """A path may hold spaces, so only the disk can tell where its folders end."""
    first, *rest = _PATH_START.split(message)
    for part in rest:
        ends = (slash.end() for slash in re.finditer("/", part))
        start = max((end for end in ends if end > 1 and os.path.isdir(part[:end])), default=0)
        first += part[start:]
    return first
