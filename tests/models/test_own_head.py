"""What `SentenceModel` does for a head of the user's."""

import keras
import numpy as np
import pytest
from keras import ops

from keras_sscls.core.errors import first_line
from keras_sscls.encoders import WordsEncoder
from keras_sscls.models import SentenceModel
from keras_sscls.models.hardware import Hardware

IDS = np.array([[3, 4, 5, 0]])
INPUTS = {"token_ids": IDS, "padding_mask": (IDS > 0).astype("int32")}


class Query(SentenceModel):
    def __init__(self, encoder, **kwargs):
        self.query, self.dense = keras.layers.Dense(1), keras.layers.Dense(2)
        super().__init__(encoder, **kwargs)

    def head(self, vectors, token_ids, padding_mask):
        attention = ops.softmax(ops.transpose(self.query(vectors), (0, 2, 1)))
        return {"logits": self.dense(ops.matmul(attention, vectors)[:, 0]), "attention": attention}


def test_its_attention_takes_the_loss_of_distractors_in_bfloat16():
    with Hardware("CPU", "bfloat16", "tensorflow").building():
        model = Query(WordsEncoder(9, 4))
    outputs = model(INPUTS | {"distractor_mask": np.array([[1, 0, 0, 0]], "float32")})
    assert model.query.compute_dtype == "bfloat16"
    assert float(outputs["added_loss"][0]) > 0


def test_an_error_within_a_layer_keeps_its_cause():
    class Faulty(keras.layers.Layer):
        def call(self, inputs):
            raise ValueError("the wrong width\nand more")

    with pytest.raises(ValueError, match="width") as raised:
        Faulty()(np.ones(2))
    assert first_line(raised.value).endswith("Faulty.call(): the wrong width")
