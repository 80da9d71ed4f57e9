import pytest

import keras_sscls as sscls
from keras_sscls.inference.engines import keras as keras_engine
from tests import support
from tests.support.exports import assert_same, in_keras, write_random_run

TEXTS = [*(text for text, _ in support.topic_rows(6, seed=9)), "", "Жук"]


@pytest.mark.parametrize(("model", "encoder"), [("darlm", "bert"), ("sdla", "words")])
def test_bulk_prediction_agrees_with_one_at_a_time(tmp_path, monkeypatch, model, encoder):
    classifier = in_keras(write_random_run(tmp_path, model, encoder))
    given = [TEXTS[:3], TEXTS[1:]] if model == "sdla" else TEXTS
    documents = [
        sscls.Document(str(number), each if model == "sdla" else [each])
        for number, each in enumerate(given)
    ]
    alone = [classifier.explain([document])[0] for document in documents]
    monkeypatch.setattr(keras_engine, "BULK_TOKENS", 0)
    monkeypatch.setattr(keras_engine, "PACKED_BULK_TOKENS", 0)
    monkeypatch.setattr(keras_engine, "BATCH_SIZE", 2)  # so that threads share the batches
    assert_same(list(classifier.explain(documents)), alone)
