"""The encoder for English data, where the user names none: the one whose probe scores best."""

from dataclasses import replace

import numpy as np

from keras_sscls.core import machine
from keras_sscls.core.documents import Truth, as_set, sentences_of, truths_of
from keras_sscls.data.text.clean_up import cleaned_documents
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.pretrained.sources import DownloadError
from keras_sscls.runs.config import Parts
from keras_sscls.training.linear import frozen, regression
from keras_sscls.training.objectives import objective_of
from keras_sscls.training.sampling import sample_rows
from keras_sscls.training.setup.job import Job

_ROWS, _MOST_LABELS, _CHARACTERS = 1000, 100, 250_000
# With more rows, fine-tuning decides more than the probe does, and the default gains more from it.
_MANY_ROWS, _MARGIN = 2000, 0.02


def choose(job: Job) -> Job:
    """The job with the better of its encoder and its `rival`. A tie keeps its own."""
    if not job.rival:
        return job
    own, (texts, truths, strata) = job.config.encoder, _sample(job)
    if len(set(strata)) == len(strata):
        return _noting(job, f"kept --encoder {own}: to try another, a label needs two rows")
    try:
        rival = Checkpoint(job.rival).with_weights()
    except DownloadError:
        return _noting(job, f"kept --encoder {own}, since {job.rival} could not be downloaded")
    other = replace(job, config=job.config.model_copy(update={"encoder": job.rival}))
    other = replace(other, pretrained=rival, chose_encoder=True)
    ours, theirs = (_probe_score(each, texts, truths) for each in (job, other))
    machine.release_freed_memory()
    in_context = Parts.of(job.config).task.in_context  # of which a probe sees nothing
    margin = _MARGIN * (in_context or len(sentences_of(job.splits.train)) > _MANY_ROWS)
    chosen = other if theirs > ours + margin else job
    aside = "; so small a difference does not last in training" * (ours < theirs <= ours + margin)
    return _noting(
        chosen,
        f"chose --encoder {chosen.config.encoder}, since a linear probe on {len(texts):,} rows "
        f"scores {ours:.1%} with {own} and {theirs:.1%} with {job.rival} (cross-validated){aside}",
    )


def _sample(job: Job) -> tuple[list[str], list[Truth], np.ndarray]:
    """Texts, their labels and their strata. Of the commonest, so that each has some rows."""
    config, dev = job.config, job.splits.dev if job.is_small else []
    documents = [*job.clean_train, *cleaned_documents(dev, config.clean_up)]
    task, texts, truths = Parts.of(config).task, sentences_of(documents), truths_of(documents)
    strata = objective_of(task, len(job.labels)).strata(task.targets(truths, job.labels))
    commonest = np.argsort(-np.bincount(strata), kind="stable")[:_MOST_LABELS]
    pool = np.flatnonzero(np.isin(strata, commonest))
    length = np.mean([min(len(texts[row]), 4 * config.window_tokens) for row in pool])
    rows = pool[sample_rows(strata[pool], min(_ROWS, int(_CHARACTERS / length)), 3, config.seed)]
    return [texts[row] for row in rows], [truths[row] for row in rows], strata[rows]


def _probe_score(job: Job, texts: list[str], truths: list[Truth]) -> float:
    assert isinstance(job.pretrained, Checkpoint)
    vectors = frozen.sentence_vectors(job.config, job.pretrained, texts)
    task, labels = Parts.of(job.config).task, sorted({x for own in truths for x in as_set(own)})
    objective = objective_of(task, len(labels))
    return regression.cross_validate(vectors, task.targets(truths, labels), objective)


def _noting(job: Job, note: str) -> Job:
    return replace(job, notes=[note, *job.notes])
