"""What comes before the first step: the linear baselines, and a model that starts as one."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache, partial

import keras
import numpy as np

from keras_sscls.core import console
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.layers.linear_probe import LinearProbe
from keras_sscls.training.inputs.examples import Examples
from keras_sscls.training.linear import baselines, regression
from keras_sscls.training.linear.regression import Rows
from keras_sscls.training.sampling import sample_rows
from keras_sscls.training.setup.job import MOST_PROBE_LABELS, Job

_ROWS, _ROWS_PER_LABEL, _MOST_ROWS = 5000, 100, 20_000  # a linear model gains little from more


def begin(
    engine: KerasEngine,
    job: Job,
    train: Examples,
    held_out: Mapping[str, Examples] | None = None,
    refits: bool = False,
) -> None:
    """Fit the model's probe, and note in the run how the baselines score on the `held_out` splits.

    A warm start keeps its probe, unless it has new labels or another task.
    """
    config, model, labels = engine.run.config, engine.model, train.label_count
    old = job.start_of_same_task
    probe = getattr(model, "probe", None)
    fits = (
        isinstance(probe, LinearProbe)
        and probe.built
        and not (old and old.manifest.labels == job.labels)
    )
    per_label = max(min(_ROWS_PER_LABEL, _MOST_ROWS // labels), 1)
    rows, seed = sample_rows(train.strata, _ROWS, per_label, config.seed), config.seed
    vectors = cache(partial(train.sentence_vectors, rows))
    if fits and not old:
        for weight in model.weights_beside_probe():
            weight.assign(np.zeros(weight.shape))
    if not (probe or old):
        for bias in _label_biases(model, len(job.labels)):
            bias.assign_add(train.objective.base_logits(train.targets))
    if fits and labels > 1:
        _fit_probe(engine, train, rows, vectors())
    if held_out is None or not config.baselines or labels < 2:
        return
    if labels > MOST_PROBE_LABELS:
        return console.note(f"no baselines: they are too slow with {labels:,} labels")
    found = {}
    if engine.run.parts.encoder.pretrained:
        found["probe"] = baselines.of_probe(train, rows, vectors(), held_out, refits)
    else:
        console.note(f"no probe among the baselines, since {config.encoder} is not pretrained")
    found["tf_idf"] = baselines.of_tf_idf(train, held_out, refits, seed)
    engine.run = engine.run.noting(baselines=found)


def _label_biases(model: keras.Model, num_labels: int) -> list[keras.Variable]:
    dense = (layer for layer in model.layers if isinstance(layer, keras.layers.Dense))
    return [layer.bias for layer in dense if layer.units == num_labels and layer.use_bias]


def _fit_probe(
    engine: KerasEngine, examples: Examples, rows: np.ndarray, vectors: np.ndarray
) -> None:
    """Fit the model's probe to these `rows`, with their `vectors`, and to the labels' names."""
    model, run, tokenizer = engine.model, engine.run, engine.tokenizer

    def counts(ids: list[np.ndarray]) -> np.ndarray:
        words = [tokenizer.without_special(own) for own in ids]
        return regression.count_tokens(words, model.probe.buckets)

    real = Rows(vectors, counts([examples.ids[row] for row in rows]), examples.targets[rows])
    names = list(map(as_words, run.manifest.labels))
    sharing = Counter(names)
    if named := [label for label, name in enumerate(names) if name and sharing[name] == 1]:
        ids = list(tokenizer.encode([names[label] for label in named]).ids)
        targets = examples.task.targets(
            [examples.labels[label] for label in named], examples.labels
        )
        extra = Rows(engine.encode(ids)["vectors"], counts(ids), targets)
        real = Rows(*map(np.concatenate, zip(real, extra, strict=True)))
    weights = regression.fit(real, examples.objective, examples.class_weights)
    for name, value in weights._asdict().items():
        getattr(model.probe, name).assign(value)


def as_words(label: str) -> str:
    """`card_arrival` or `CardArrival` as "card arrival". A code such as `C12` has none."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[_/:.|>-]", " ", label).lower()
    words = [word for word in spaced.split() if not re.search(r"\d", word)]
    return " ".join(word for word in words if len(word) > 1 or not word.isascii())
