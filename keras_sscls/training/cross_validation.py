"""`--folds`: a training for each fold, of which only the scores are kept."""

import gc
import json
import shutil
import statistics
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from keras_sscls.core import console, files, machine
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.settings import OUTPUTS, PLACES
from keras_sscls.runs.config import Parts
from keras_sscls.runs.partial import FOLD, FOLD_SCORES
from keras_sscls.runs.run import Run, write_json
from keras_sscls.tasks.scores import headline
from keras_sscls.training.setup.job import Job
from keras_sscls.training.setup.preparing import job_of_fold

Scores = dict[str, float]
Train = Callable[[Job, Path], Run]


def cross_validate(job: Job, folder: Path, train: Train, device: object) -> dict[str, Any]:
    """The field `cross_validation` of `metrics.json`. `folder` is the run's partial one.

    The scores of finished folds stay there for `--resume`. They hold only on the same `device`.
    """
    count, key = job.config.folds or 0, _fingerprint(job, device)
    scores = _saved_scores(folder / FOLD_SCORES, key)
    if scores:
        console.note(f"resuming after fold {len(scores)} of {count}")
    if len(scores) < count and not job.folds:
        raise SsclsError(f"--folds needs the run of --init, {job.config.init}. Restore it.")
    for fold in range(len(scores), count):
        console.note(f"fold {fold + 1}/{count}: training on the other folds")
        scores.append(own := _score(job_of_fold(job, fold), folder / FOLD, train))
        write_json(folder / FOLD_SCORES, {"job": key, "scores": scores})
        named = ", ".join(f"{name} {own[metric]:.1%}" for metric, name in headline(own).items())
        console.note(f"fold {fold + 1}/{count}: {named} ({own['sentences']:,} sentences)")
        gc.collect()  # a model and its compiled steps refer to each other
        machine.release_freed_memory()
    console.note("training the model to keep")
    return _summary(scores, Parts.of(job.config).task.metrics)


def _score(job: Job, folder: Path, train: Train) -> Scores:
    shutil.rmtree(folder, ignore_errors=True)  # which a kill has left
    folder.mkdir()
    try:
        with console.unwarned():  # the training on all the data gives them once
            run = train(job, folder)
        scores = run.metrics()["test"]
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    return {key: scores[key] for key in ("sentences", *run.parts.task.metrics)}


def _summary(scores: Sequence[Scores], metrics: Sequence[str]) -> dict[str, Any]:
    columns = {metric: [own[metric] for own in scores] for metric in metrics}
    return {
        "folds": len(scores),
        "sentences": sum(own["sentences"] for own in scores),
        "mean": {metric: statistics.fmean(values) for metric, values in columns.items()},
        "std": {metric: statistics.stdev(values) for metric, values in columns.items()},
        "scores": scores,
    }


def _fingerprint(job: Job, device: object) -> str:
    """Of all that the folds' scores depend on."""
    settings = job.config.model_dump(exclude={*PLACES, *OUTPUTS} - {"folds", "encoder"})
    return files.digest([settings, job.data_fingerprint, job.start_fingerprint, device])


def _saved_scores(path: Path, key: str) -> list[Scores]:
    with suppress(OSError, ValueError, KeyError, TypeError):
        saved = json.loads(path.read_bytes())
        if saved["job"] == key:
            return list(saved["scores"])
    return []
