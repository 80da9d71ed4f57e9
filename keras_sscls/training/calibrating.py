"""What a trained model takes from its dev data: a temperature, and the scale of its novelty."""

import numpy as np

from keras_sscls.core import console
from keras_sscls.core.documents import labels_of
from keras_sscls.evaluation import report
from keras_sscls.evaluation.calibration import fit_temperature
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.runs.scope import Scale
from keras_sscls.training import novelty
from keras_sscls.training.examples import Examples


def calibrate(engine: KerasEngine, train: Examples, dev: Examples, is_seen: bool) -> report.Split:
    """Give the engine's run both, and score the dev data.

    If that `is_seen` by the run of a warm start, it would pass for surer and more familiar than
    new texts. So that run's calibration is kept.
    """
    manifest, dev_at = engine.run.manifest, dev.decoder()
    temperature = manifest.start_temperature
    if is_seen:
        carry_scope(engine, train, manifest.start_scale)
    else:
        truth, firm = labels_of(dev.documents), manifest.small_update
        temperature = fit_temperature(dev_at, truth, manifest.labels, temperature, firm)
        _add_scope(engine, train, dev)
        if len(dev) < report.FEW_FOR_CONFIDENCE:
            what = "confidence and novelty are" if engine.run.scope else "confidence is"
            console.note(f"{what} fitted on only {len(dev)} dev sentences, and so only roughly")
    engine.run = engine.run.noting(temperature=temperature)
    outputs = dev_at(temperature)
    return report.Split("dev data", dev.documents, outputs, dev.scores(outputs))


def carry_scope(engine: KerasEngine, train: Examples, scale: Scale | None) -> None:
    """Summarize the texts as the model now reads them, on the scale of another like it."""
    if scale and (scope := novelty.summarize_texts(train, engine.run.config.seed)):
        knots, shares = np.array([scale.knots, scale.shares], "float32")
        scaled = scope._replace(knots=knots, shares=shares)
        engine.run = engine.run.with_scope(scaled, scale.held_out)


def _add_scope(engine: KerasEngine, train: Examples, dev: Examples) -> None:
    if engine.description.in_context:
        return
    vectors = dev.sentence_vectors()
    in_scope = vectors[vectors.any(axis=1) & (dev.targets >= 0)]  # with a word, and a known label
    if len(in_scope) and (scope := novelty.summarize_texts(train, engine.run.config.seed)):
        engine.run = engine.run.with_scope(novelty.calibrated(scope, in_scope), len(in_scope))
