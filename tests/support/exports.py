"""Runs with random weights, whose answers are far from sure and so show any difference."""

import dataclasses
import tempfile
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from keras_sscls import Classifier, __version__
from keras_sscls.encoders import TransformerEncoder, WordsEncoder
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.models import factory
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.runs import recipes, weights
from keras_sscls.runs.manifest import Manifest
from keras_sscls.runs.run import FORMAT_VERSION, WEIGHTS, Run, open_run
from keras_sscls.runs.scope import Scope
from keras_sscls.runs.tokenizer_files import TokenizerSettings
from keras_sscls.tokenizers import learning
from tests import support

LABELS = ["007", "café", 'say "no"']
TEMPERATURE = 0.6


def write_random_run(folder, model, encoder, labels=LABELS, columns=("text",), **settings):
    """`encoder` is `words`, or a `model_type`."""
    given = {"model": model, "data": "notes.csv", "max_tokens": 24} | support.TINY | settings
    config = recipes.resolve(given | ({"encoder": "words"} if encoder == "words" else {}))
    if encoder == "words":
        vocabulary = learning.learn([*support.PIECES[5:], "café नमस्ते"], 60, True)
        layer = WordsEncoder(len(vocabulary.pieces), 12, 24, pair_buckets=31, name="encoder")
    else:
        with tempfile.TemporaryDirectory() as scratch:
            support.write_checkpoint(Path(scratch), encoder)
            vocabulary = Checkpoint(scratch).vocabulary
        options = {"frame_ids": vocabulary.special_ids, "relative_positions": encoder == "mpnet"}
        layer = TransformerEncoder(len(vocabulary.pieces), 12, 1, 2, 16, **options, name="encoder")
    network = factory.build_model(config, layer, vocabulary, len(labels))
    rng = np.random.default_rng(0)
    for variable in network.weights:
        if "normalization" not in variable.path:
            variable.assign(rng.normal(0, 0.4, variable.shape))
    manifest = Manifest(
        format_version=FORMAT_VERSION,
        package_version=__version__,
        labels=labels,
        label_counts=[1] * len(labels),
        temperature=TEMPERATURE,
        start_temperature=1.0,
        data_fingerprint={},
        text_columns=list(columns),
        label_column="label",
        tokenizer=TokenizerSettings.of(vocabulary),
        encoder=factory.describe_encoder(config, layer),
        run_id="random",
        train_size=0,
        small_update=False,
        backend="tensorflow",
        automatic=[],
        **dict.fromkeys(["attention_beats_random", "id_column", "headings", "start_fingerprint"]),
    )
    run = Run(folder, manifest, config, vocabulary)
    if run.parts.task.multi_label:
        offsets, thresholds = rng.normal(size=len(labels)), rng.uniform(0.3, 0.7, len(labels))
        run = run.noting(offsets=offsets.tolist(), thresholds=thresholds.tolist())
    (run if run.description.in_context else run.with_scope(random_scope(rng), 40)).write()
    weights.save(
        folder / WEIGHTS, weights.by_path(network.weights), run_id="random", labels=len(labels)
    )
    return folder


def random_scope(rng):
    """Its knots span the distances of any unit vector."""
    whitening, centroids = rng.normal(0, 0.2, (12, 12)), rng.normal(0, 0.2, (4, 12))
    arrays = whitening, centroids, [0, 0.3, 0.8, 4], [0, 0.2, 0.7, 1]
    return Scope(*(np.array(each, "float32") for each in arrays))


def in_keras(folder, precision="float32"):
    """Its classifier on the Keras engine, with no conversion."""
    return Classifier(KerasEngine(open_run(folder), precision))


def stub_run(num_labels, vocabulary_size=1, **settings):
    """As much of a run as a prediction graph reads. Every token but id 0 is known."""
    return SimpleNamespace(
        config=SimpleNamespace(**settings),
        scope=None,
        manifest=SimpleNamespace(labels=range(num_labels)),
        vocabulary=SimpleNamespace(known=[index > 0 for index in range(vocabulary_size)]),
    )


def assert_same(served, local):
    """The same records, of the same types, with numbers within 1e-5, or for novelty 1e-3."""
    assert type(served) is type(local)
    if dataclasses.is_dataclass(local):
        served, local = dict(vars(served)), dict(vars(local))
        assert served.pop("novelty", None) == pytest.approx(local.pop("novelty", None), abs=1e-3)
    if isinstance(local, dict):
        served, local = list(served.items()), list(local.items())
    if isinstance(local, list | tuple):
        for pair in zip(served, local, strict=True):
            assert_same(*pair)
    else:
        assert served == (pytest.approx(local, abs=1e-5) if isinstance(local, float) else local)
