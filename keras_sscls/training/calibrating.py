"""What a trained model takes from its dev data: its calibration, and the scale of its novelty."""

import numpy as np

from keras_sscls.core import console
from keras_sscls.core.documents import label_sets_of
from keras_sscls.evaluation import report
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.runs.scope import Scale, Scope
from keras_sscls.tasks.task import in_scope
from keras_sscls.training import novelty
from keras_sscls.training.inputs.examples import Examples


def calibrate(engine: KerasEngine, train: Examples, dev: Examples, is_seen: bool) -> report.Split:
    """Give the engine's run both, and score the dev data.

    If that `is_seen` by the run of a warm start, it would pass for surer and more familiar than
    new texts. So that run's calibration is kept.
    """
    manifest, dev_at = engine.run.manifest, dev.decoder()
    if is_seen:
        fitted = {"temperature": manifest.start_temperature} | dev.objective.without_dev(engine.run)
        carry_scope(engine, train, manifest.start_scale)
    else:
        fitted = dev.objective.calibration(dev_at, dev.documents, engine.run)
        _add_scope(engine, train, dev)
        if len(dev) < report.FEW_FOR_CONFIDENCE:
            console.note(f"with only {len(dev)} dev sentences, its calibration is rough")
    engine.run = engine.run.noting(**fitted)
    outputs = dev_at(engine.run.temperature)
    return report.Split("dev data", dev.documents, outputs, dev.scores(outputs))


def carry_scope(engine: KerasEngine, train: Examples, scale: Scale | None) -> None:
    """Summarize the texts as the model now reads them, on the scale of another like it."""
    if scale and (scope := novelty.summarize_texts(train, engine.run.config.seed)):
        engine.run = engine.run.with_scope(scope.on(scale), scale.held_out)


def held_out_distances(held_out: Examples, scope: Scope) -> np.ndarray:
    """Of the texts that have a word and a known label, as the model now reads them."""
    vectors = held_out.sentence_vectors()
    is_usable = vectors.any(axis=1) & in_scope(label_sets_of(held_out.documents), held_out.labels)
    return novelty.distances_of(vectors, scope)[is_usable]


def _add_scope(engine: KerasEngine, train: Examples, dev: Examples) -> None:
    if engine.description.in_context:
        return
    scope = novelty.summarize_texts(train, engine.run.config.seed)
    if scope and len(found := held_out_distances(dev, scope)):
        engine.run = engine.run.with_scope(scope.on(novelty.scale_of(found)), len(found))
