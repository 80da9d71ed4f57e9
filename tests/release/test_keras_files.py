"""The `.keras` files that 0.1.0 saved load, and answer as they did then.

Each is a tiny model after one step of Adam. `outputs.json` has its inputs and probabilities.
"""

import json
from pathlib import Path

import keras
import numpy as np
import pytest

import keras_sscls.models

FOLDER = Path(__file__).with_name("keras-0.1.0")
RECORDED = json.loads((FOLDER / "outputs.json").read_text())


@pytest.mark.parametrize("name", ["DARLM", "ARLM", "Pooled", "SDLA"])
def test_it_loads_with_its_optimizer(name):
    model = keras.saving.load_model(FOLDER / f"{name}.keras")
    assert type(model) is getattr(keras_sscls.models, name)
    assert model.optimizer.iterations == 1
    ids = np.array(RECORDED[name]["token_ids"])
    outputs = model({"token_ids": ids, "padding_mask": (ids > 0).astype("int32")})
    np.testing.assert_allclose(outputs["probabilities"], RECORDED[name]["probabilities"], atol=1e-6)
