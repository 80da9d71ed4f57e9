"""Scoring a run on labelled data."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from keras_sscls.core import console, files
from keras_sscls.core.documents import Document, count_labels, label_sets_of, sentences_of
from keras_sscls.core.errors import listing
from keras_sscls.data import datasets, readers
from keras_sscls.data.corpus import places_of
from keras_sscls.data.datasets import audit
from keras_sscls.data.text.clean_up import cleaned
from keras_sscls.evaluation.off_topic import off_topic_scores, read_off_topic
from keras_sscls.inference import preparation
from keras_sscls.inference.engines.engine import LocalEngine
from keras_sscls.runs.outputs import check_output
from keras_sscls.runs.run import Run
from keras_sscls.runs.seen import seen_by
from keras_sscls.tasks.task import Outputs, Task
from keras_sscls.tokenizers import coverage


class Evaluation(NamedTuple):
    """A run's `scores`, and what they were made of."""

    task: Task
    labels: Sequence[str]
    documents: Sequence[Document]
    outputs: Outputs
    scores: dict[str, Any]


def score_run(
    engine: LocalEngine,
    data: readers.Data,
    flags: Mapping[str, Any],
    off_topic: readers.Data | None = None,
    page: str | Path | None = None,
    name: str | None = None,
) -> Evaluation:
    """`flags` say how to read the data, and `page` is the report to write, if any."""
    run, labels = engine.run, engine.description.labels
    options = preparation.read_options(run.description, **flags)
    options = replace(options, learned_numbers=run.manifest.format_version == 1)
    sources = data if isinstance(data, list | tuple) and readers.are_files(data) else [data]
    name = name or datasets.name_of(sources)
    if page is not None:
        files.check_page_name(Path(page))
        check_output(Path(page), [*sources, off_topic], "report")
    with console.recorded() as warnings:
        documents = datasets.read_test(sources, options, labels)
        run.parts.task.check_labels(documents, name)
        others = None if off_topic is None else read_off_topic(off_topic, run, flags)
        unseen, seen = _unseen_labels(run, documents), _seen_in_training(run, documents)
        if run.description.in_context:
            preparation.warn_of_lone_sentences(documents)
        outputs = engine.predict(documents, explain=False)
        scores = run.parts.task.scores(documents, outputs, labels)
        total = scores["sentences"]
        preparation.warn_of_cuts(outputs["truncated"].sum(), total, run.description)
        texts = sentences_of(documents)
        preparation.warn_of_html(preparation.count_html(texts, run.description), total)
        preparation.warn_of_unknown(scores["abstained"], total, " and count as wrong")
        sample = cleaned(coverage.sample_of(texts), run.config.clean_up)
        console.warn(*engine.coverage_warnings(sample))
    scores |= {"unseen_labels": unseen, "seen_in_training": seen}
    if others:
        scores["off_topic"] = off_topic_scores(engine, documents, outputs, others)
    if page is not None:
        from keras_sscls.evaluation import report  # matplotlib is slow to import

        split = report.Split(name, documents, outputs, scores)
        found = [*warnings, *audit.copies_in(documents)]
        report.write(Path(page), run, report.examine(engine, split), found)
    return Evaluation(run.parts.task, labels, documents, outputs, scores)


def _unseen_labels(run: Run, documents: Sequence[Document]) -> dict[str, int]:
    unseen = {k: n for k, n in count_labels(documents).items() if k not in run.manifest.labels}
    if unseen:
        count = sum(not unseen.keys().isdisjoint(own) for own in label_sets_of(documents))
        console.warn(
            f"{count:,} sentence(s) have labels that {run.name} never saw, "
            f"and count as wrong: {listing(unseen)}"
        )
    return unseen


def _seen_in_training(run: Run, documents: Sequence[Document]) -> int:
    """In sentences."""
    if seen := seen_by(run, documents):
        console.warn(
            f"{run.name} was trained or tuned on {len(seen):,} of these {len(documents):,} "
            f"texts ({places_of(seen)}), so its scores run high; a fair test needs other data"
        )
    return len(sentences_of(seen))
