"""Reading in int8, and again in float32 where the rounding could change the label."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import keras
import numpy as np
from scipy.special import softmax

from keras_sscls.inference.sentences import OUTPUTS, Results, run_model

# A gap between two probabilities. docs/performance.md has what it costs and buys.
NEAR_TIE = 0.1


def run_quantized(
    quantized: keras.Model, exact: keras.Model, sequences: Sequence[np.ndarray], temperature: float
) -> Results:
    """`run_model`'s results: from `quantized`, but from `exact` for its near ties."""
    rough = run_model(quantized, sequences, temperature=temperature)
    rows = np.flatnonzero(closest_call(rough) < NEAR_TIE).tolist()
    if not rows:
        return rough
    again = run_model(exact, [sequences[row] for row in rows])
    merged: dict[str, Any] = {}
    for name in OUTPUTS:
        if (values := getattr(rough, name)) is not None:
            merged[name] = values.copy()
            for row, value in zip(rows, getattr(again, name), strict=True):
                merged[name][row] = value
    return replace(rough, **merged)


def closest_call(results: Results) -> np.ndarray:
    """The gap between the two likeliest labels [N], or between DARLM's subnets if that is less."""
    choices = [results.probabilities]
    if results.choice_logits is not None:
        choices.append(softmax(results.choice_logits, axis=-1))
    return np.min([np.diff(np.sort(each))[:, -1] for each in choices], axis=0)
