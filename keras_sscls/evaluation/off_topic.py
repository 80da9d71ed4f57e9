"""How well novelty tells off-topic texts from those in scope."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from keras_sscls.core import console
from keras_sscls.core.documents import Document, label_sets_of
from keras_sscls.core.errors import SsclsError
from keras_sscls.data import datasets, readers
from keras_sscls.inference import preparation
from keras_sscls.inference.engines.engine import LocalEngine
from keras_sscls.runs.run import Run
from keras_sscls.tasks.label_sets import exact_matches
from keras_sscls.tasks.task import Outputs, in_scope

_THRESHOLDS = (0.8, 0.9, 0.95, 0.99)


def read_off_topic(data: readers.Data, run: Run, flags: Mapping[str, Any]) -> list[Document]:
    """As `predict` reads its input, less the rows with no text."""
    run.description.require_novelty(run.name)
    corpus = datasets.read(data, preparation.text_options(run.description, **flags), "test")
    console.warn(*corpus.notes)
    if documents := [document for document in corpus.records if document.has_text]:
        return documents
    raise SsclsError(f"{corpus.name} has no text. Give some that none of the labels fits.")


def off_topic_scores(
    engine: LocalEngine, labelled: Sequence[Document], outputs: Outputs, others: Sequence[Document]
) -> dict[str, Any]:
    """`off_topic` of `evaluate --json`. `outputs` are those of the `labelled` documents.

    One whose label the run lacks is not in its scope, and is left out.
    """
    truth, labels = label_sets_of(labelled), engine.description.labels
    if not (known := in_scope(truth, labels)).any():
        raise SsclsError("no row of the data has one of the run's labels. Give some in its scope.")
    is_right = exact_matches(truth, engine.run.parts.task.given(outputs, labels))[known]
    own = _novelty(outputs)[known]
    theirs = _novelty(engine.predict(others, explain=False))
    below, up_to = (np.searchsorted(np.sort(own), theirs, side) for side in ("left", "right"))
    return {
        "texts": len(theirs),
        "auroc": float(np.mean(below + up_to) / (2 * len(own))),
        "thresholds": [
            {
                "max_novelty": most,
                "caught": float(np.mean(theirs > most)),
                "kept": float(np.mean(kept := own <= most)),
                "accuracy": float(is_right[kept].mean()) if kept.any() else None,
            }
            for most in _THRESHOLDS
        ],
    }


def _novelty(outputs: Outputs) -> np.ndarray:
    """A text that gets no label counts as turned away."""
    return np.where(outputs["label_id"] < 0, 1.0, outputs["novelty"]).astype("float64")
