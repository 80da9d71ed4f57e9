"""Training again from the start on all of the data, once its dev part has done its work."""

import os
from collections.abc import Callable, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
from keras import ops

from keras_sscls.core import console
from keras_sscls.core.documents import Document
from keras_sscls.data.datasets.folds import fold_numbers, group_numbers
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.runs import weights
from keras_sscls.runs.partial import START, TUNED
from keras_sscls.runs.run import WEIGHTS
from keras_sscls.runs.scope import Scale
from keras_sscls.training import novelty
from keras_sscls.training.calibrating import held_out_distances
from keras_sscls.training.inputs.examples import Examples, SentenceExamples
from keras_sscls.training.loop.state import keep_weights, unfrozen_weights
from keras_sscls.training.loop.steps import Steps

Fit = Callable[[list[Document]], Examples]

_FEW = 20  # held-out texts, under which none is past a novelty of 0.95
_FOLDS, _HELD_FOLDS = 4, 2


def save_start(engine: KerasEngine) -> None:
    weights.save(engine.run.folder / START, unfrozen_weights(engine.model), run_id=None)


def has_start(engine: KerasEngine) -> bool:
    return (engine.run.folder / START).exists()


def go_back(engine: KerasEngine) -> None:
    """Put the model and its optimizer as they were at `save_start`. Its step stays compiled."""
    weights.load(engine.run.folder / START, unfrozen_weights(engine.model), None)
    optimizer: Any = engine.model.optimizer
    for variable in optimizer.variables:
        variable.assign(ops.zeros_like(variable))
    optimizer.learning_rate = engine.run.config.learning_rate


def train_again(engine: KerasEngine, examples: Examples, epochs: int) -> None:
    """The first `epochs` of the same schedule."""
    steps = Steps(engine.model, engine.run.config, examples, [])
    with console.progress("refitting", sum(map(len, steps.plans[:epochs]))) as update:
        for epoch in range(1, epochs + 1):
            steps.run(epoch, partial(update, advance=1))


def scale_by_folds(
    engine: KerasEngine, train: Sequence[Document], dev: Examples, fit: Fit
) -> Scale | None:
    """Novelty's scale. Where `dev` has too few texts to show their tail, more are held out.

    `fit` trains the model anew on some documents.
    """
    scope, scale, seed = engine.run.scope, engine.run.scale, engine.run.config.seed
    if not (scope and scale and scale.held_out < _FEW and group_numbers(train).max() >= _FEW):
        return scale
    console.note(f"training {_HELD_FOLDS} more times, so that more texts set the scale of novelty")
    found, numbers = [held_out_distances(dev, scope)], fold_numbers(train, _FOLDS, seed)
    for fold in range(_HELD_FOLDS):
        rest = fit([*compress(train, numbers != fold), *dev.documents])
        if scope := novelty.summarize_texts(rest, seed):
            with console.unwarned():
                held_out = SentenceExamples(engine, list(compress(train, numbers == fold)), "texts")
            found.append(held_out_distances(held_out, scope))
    return novelty.scale_of(np.concatenate(found))


def keep(engine: KerasEngine) -> None:
    """A resumed training goes back to the weights of before, and does the refit anew."""
    os.replace(engine.run.folder / WEIGHTS, engine.run.folder / TUNED)
    keep_weights(engine.run, engine.model)
