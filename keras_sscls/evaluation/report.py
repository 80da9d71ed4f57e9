"""One HTML page that says how good a model is, and how far to trust it."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from keras_sscls import plots
from keras_sscls.core import console, files
from keras_sscls.evaluation import deletion, mistakes, paths
from keras_sscls.evaluation.mistakes import Mistake
from keras_sscls.evaluation.split import Examined, Split
from keras_sscls.plots import pages
from keras_sscls.plots.confusion import Confusion
from keras_sscls.runs import partial
from keras_sscls.runs.run import CONFIG, Run
from keras_sscls.tasks import scores

__all__ = ["FEW_FOR_CONFIDENCE", "Findings", "Split", "examine", "write"]

FEW_FOR_CONFIDENCE = 100  # dev sentences
_MOST_LABELS = 500  # in the table of their scores


@dataclass(frozen=True)
class Findings:
    """All in a report that needs the model. `attention_test` is `None` where there can be none."""

    split: Split
    mistakes: list[Mistake]
    attention_test: dict[str, Any] | None


def examine(classifier: Examined, split: Split) -> Findings:
    with console.quietly(), console.unwarned():
        attends = classifier.description.attends
        test = deletion.measure(classifier, split.documents) if attends else None
        return Findings(split, mistakes.most_confident(classifier, split), test)


def write(
    path: Path,
    run: Run,
    findings: Findings,
    warnings: Sequence[str],
    others: Mapping[str, Mapping[str, Any]] | None = None,
) -> None:
    """`others` are the scores of further splits, by name, for the first table alone."""
    split, history, metrics = findings.split, run.history(), run.metrics()
    folder = Path(partial.out_of(run.folder.resolve()).name)
    commonest = _commonest_label(run)
    curves = [plots.history_figure(history, metrics["best_epoch"])]
    by_support = sorted(split.scores["per_label"].items(), key=lambda pair: -pair[1]["support"])
    page = pages.render(
        "report.html",
        title=f"{folder} on {split.name}",
        run=run,
        folder=folder,
        config=paths.with_names(run.config),
        metrics=metrics,
        split=split,
        splits={split.name: split.scores, **(others or {})},
        commonest=commonest,
        baseline=scores.constant_scores(commonest, split.scores),
        per_label=by_support[:_MOST_LABELS],
        confusion=Confusion.of(split.scores),
        calibration=plots.calibration_figure(split.scores),
        curves=curves + ([plots.stability_figure(history)] if "stability" in history[0] else []),
        few=FEW_FOR_CONFIDENCE,
        test=findings.attention_test,
        mistakes=findings.mistakes,
        warnings=list(dict.fromkeys(map(paths.without_folders, warnings))),
        command=shlex.join(["sscls", "train", "--config", str(folder / CONFIG)]),
    )
    files.write_text(path, page)


def _commonest_label(run: Run) -> str:
    """In training, so that the baseline knows no more than the model."""
    counts = dict(zip(run.manifest.labels, run.manifest.label_counts, strict=True))
    return max(counts, key=counts.__getitem__)
