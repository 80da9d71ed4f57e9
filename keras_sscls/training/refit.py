"""Training again from the start on all of the data, once its dev part has done its work."""

import os
from functools import partial
from typing import Any

from keras import ops

from keras_sscls.core import console
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.runs import weights
from keras_sscls.runs.partial import START, TUNED
from keras_sscls.runs.run import WEIGHTS
from keras_sscls.training.inputs.examples import Examples
from keras_sscls.training.loop.state import keep_weights, unfrozen_weights
from keras_sscls.training.loop.steps import Steps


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
    """The first `epochs` of the same schedule. A resumed training does all of this anew."""
    run = engine.run
    steps = Steps(engine.model, run.config, examples, [])
    with console.progress("refitting", sum(map(len, steps.plans[:epochs]))) as update:
        for epoch in range(1, epochs + 1):
            steps.run(epoch, partial(update, advance=1))
    os.replace(run.folder / WEIGHTS, run.folder / TUNED)
    keep_weights(run, engine.model)
