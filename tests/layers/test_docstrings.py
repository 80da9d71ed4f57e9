"""The layers that `sscls.layers` does not name. `tests/test_package.py` has the others."""

import inspect
import re

import numpy as np
import pytest

from keras_sscls.encoders.block import TransformerBlock
from keras_sscls.layers.attention_pooling import AttentionPooling
from keras_sscls.layers.dropout import HashedDropout
from keras_sscls.layers.linear_probe import LinearProbe
from keras_sscls.layers.relative_position_bias import RelativePositionBias
from keras_sscls.layers.sentence_vectors import TokenPooling


@pytest.mark.parametrize(
    "cls",
    [
        AttentionPooling,
        HashedDropout,
        LinearProbe,
        RelativePositionBias,
        TokenPooling,
        TransformerBlock,
    ],
)
def test_the_docstrings_example_runs(cls):
    [example] = re.findall(r"```python\n(.*?)```", inspect.getdoc(cls), re.DOTALL)
    exec(example, {"np": np, cls.__name__: cls})
