import numpy as np
import pytest
from numpy.testing import assert_allclose

from keras_sscls import Document
from keras_sscls.inference.engines import keras as keras_engine
from keras_sscls.runs.run import open_run
from keras_sscls.training.inputs.examples import SentenceExamples
from tests import support
from tests.support.exports import write_random_run


@pytest.mark.parametrize("bulk_tokens", [1, 10**9], ids=["compiled", "eager"])
def test_a_frozen_encoder_gives_each_sentence_its_own_vectors(tmp_path, monkeypatch, bulk_tokens):
    monkeypatch.setattr(keras_engine, "PACKED_BULK_TOKENS", bulk_tokens)
    run = open_run(write_random_run(tmp_path, "pooled", "bert", freeze=True))
    engine = keras_engine.KerasEngine(run, "float32")
    documents = [Document("1", [text], ["007"]) for text, _ in support.topic_rows(12)]
    examples = SentenceExamples(engine, documents, "texts")
    [[batch]] = examples.plan(1)
    inputs, _, _ = examples.feed(batch, np.random.default_rng(0))
    expected = engine.model.encoder(inputs["token_ids"], inputs["padding_mask"])
    real = inputs["padding_mask"] > 0
    assert_allclose(inputs["token_vectors"][real], np.array(expected)[real], atol=1e-5)
