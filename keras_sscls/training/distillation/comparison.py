"""A student beside its teacher: their scores, agreement, size and speed."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from keras_sscls.core import console
from keras_sscls.core.documents import Document
from keras_sscls.inference.classifier import load_run
from keras_sscls.runs.run import GRAPHS, INDEX, METRICS, SCOPE, WEIGHTS, Run, write_json
from keras_sscls.runs.tokenizer_files import path_in
from keras_sscls.tasks.scores import headline
from keras_sscls.tasks.task import Outputs
from keras_sscls.training.distillation.source import Distillation
from keras_sscls.training.setup.job import Job

KEY = "distillation"  # in `metrics.json`
_TRAINING_TEXTS = 1000  # that are compared where none is held out


def compare(source: Distillation, student: Run, job: Job) -> None:
    """On the test data, or else the dev data. It goes into the student's `metrics.json`."""
    split = next(name for name in ("test", "dev", "train") if getattr(job.splits, name))
    documents = getattr(job.splits, split)[: _TRAINING_TEXTS if split == "train" else None]
    task, labels = student.parts.task, student.manifest.labels
    is_scored = split == "test" or (split == "dev" and source.has_labels)
    found: dict[str, Any] = {"split": split}
    given = []
    for name, run in (("teacher", source.run), ("student", student)):
        outputs, seconds = _timed(run, documents)
        given.append(list(map(frozenset, task.given(outputs, labels))))
        found[name] = {"bytes": _size(run), "sentences_per_second": round(len(given[0]) / seconds)}
        if is_scored:
            # After a refit, only its recorded score is from before it learned the dev texts.
            is_same = run.manifest.data_fingerprint.get(split) == job.data_fingerprint[split]
            scores = (is_same and run.metrics()[split]) or task.scores(documents, outputs, labels)
            found[name] |= {key: scores[key] for key in headline(scores)}
    same = [ours == theirs for ours, theirs in zip(*given, strict=True)]
    found |= {"sentences": len(same), "agreement": sum(same) / len(same)}
    write_json(student.folder / METRICS, student.metrics() | {KEY: found})


def table(found: Mapping[str, Any]) -> Iterator[str]:
    """The lines that show what `compare` found."""
    both, split = (found["teacher"], found["student"]), found["split"]
    scores = {key: name for key, name in headline(both[0]).items() if key in both[0]}
    rows = [
        [f"{found['sentences']:,} {split} sentences", "teacher", "student"],
        *([name, *(f"{own[key]:.1%}" for own in both)] for key, name in scores.items()),
        ["agreement", "", f"{found['agreement']:.1%}"],
        ["size", *(f"{own['bytes'] / 1e6:,.1f} MB" for own in both)],
        ["sentences a second", *(f"{own['sentences_per_second']:,}" for own in both)],
    ]
    width = max(len(row[0]) for row in rows)
    return (f"{name:{width}}  {teacher:>9}  {student:>9}" for name, teacher, student in rows)


def _timed(run: Run, documents: Sequence[Document]) -> tuple[Outputs, float]:
    """From texts to predictions, once the model is loaded."""
    with console.quietly():
        engine = load_run(run, "float32").engine
        engine.predict(documents[:1], explain=False)
        started = time.perf_counter()
        outputs = engine.predict(documents, explain=False)
        run.parts.task.predictions(documents, outputs)
    return outputs, time.perf_counter() - started


def _size(run: Run) -> int:
    """That of the files that a prediction reads."""
    paths = [run.folder / name for name in (WEIGHTS, SCOPE, INDEX, *GRAPHS)]
    paths.append(path_in(run.folder, run.vocabulary.style))
    return sum(path.stat().st_size for path in paths if path.exists())
