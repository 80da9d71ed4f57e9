"""What a trained model takes from its dev data: a temperature, and the scale of its novelty."""

from keras_sscls.core import console
from keras_sscls.core.documents import labels_of
from keras_sscls.evaluation import report
from keras_sscls.evaluation.calibration import fit_temperature
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.runs.run import Run
from keras_sscls.runs.scope import Scope
from keras_sscls.training import novelty
from keras_sscls.training.examples import Examples


def calibrate(
    engine: KerasEngine, train: Examples, dev: Examples, trained_on_dev: Run | None
) -> report.Split:
    """Give the engine's run both, and score the dev data.

    `trained_on_dev` is the run of a warm start, if it has seen these texts. They would then pass
    for surer and more familiar than new ones, so its own calibration is kept.
    """
    run, dev_at = engine.run, dev.decoder()
    temperature, firm = run.manifest.start_temperature, run.manifest.small_update
    if not trained_on_dev:
        truth = labels_of(dev.documents)
        temperature = fit_temperature(dev_at, truth, run.manifest.labels, temperature, firm)
    engine.run = run.noting(temperature=temperature)
    if not run.description.in_context:
        _add_scope(engine, train, dev, trained_on_dev)
    if len(dev) < report.FEW_FOR_CONFIDENCE and not trained_on_dev:
        what = "confidence and novelty are" if engine.run.scope else "confidence is"
        console.note(f"{what} fitted on only {len(dev)} dev sentences, and so only roughly")
    outputs = dev_at(temperature)
    return report.Split("dev data", dev.documents, outputs, dev.scores(outputs))


def carry_scope(engine: KerasEngine, train: Examples, source: Run) -> None:
    """Summarize the texts as the model now reads them, on the scale of another like it."""
    if source.scope and (scope := _summary(engine, train)):
        scaled = scope._replace(knots=source.scope.knots, shares=source.scope.shares)
        engine.run = engine.run.with_scope(scaled, source.description.novelty_texts)


def _add_scope(engine: KerasEngine, train: Examples, dev: Examples, source: Run | None) -> None:
    if source:
        return carry_scope(engine, train, source)
    vectors = dev.sentence_vectors()
    held_out = vectors[vectors.any(axis=1)]
    if len(held_out) and (scope := _summary(engine, train)):
        engine.run = engine.run.with_scope(novelty.calibrated(scope, held_out), len(held_out))


def _summary(engine: KerasEngine, train: Examples) -> Scope | None:
    return novelty.summarize_texts(train, engine.run.config.seed)
