"""On long texts, a linear SVM on the tokens votes beside the fine-tuned model.

The two err on different texts. It is added only at the end, since it fits the training texts so
closely that it would leave the encoder nothing to learn.
"""

import numpy as np
from sklearn.svm import LinearSVC

from keras_sscls.core import console
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.layers.linear_probe import LinearProbe
from keras_sscls.training import regression
from keras_sscls.training.examples import Examples
from keras_sscls.training.sampling import sample_rows

_LONG = 128  # tokens of the median text
_TOKENS = 512  # of a text that count, or its logs and lists would outweigh its words
_ROWS, _ROWS_PER_LABEL = 20_000, 5
_WEIGHT = 2.0  # from the SVM's margins to logits


def add_to_probe(engine: KerasEngine, examples: Examples) -> bool:
    """Whether it did. The run of a warm start has had its own."""
    probe, config = getattr(engine.model, "probe", None), engine.run.config
    is_long = np.median([len(own) for own in examples.ids]) > _LONG
    if config.init or not (is_long and isinstance(probe, LinearProbe) and probe.built):
        return False
    idf, targets = probe.idf.numpy(), examples.targets
    if not idf.any() or len(set(targets)) < 2:
        return False
    console.note("long texts: adding a linear SVM on their tokens to the probe")
    rows = sample_rows(targets, _ROWS, _ROWS_PER_LABEL, config.seed)
    words = [engine.tokenizer.without_special(examples.ids[row])[:_TOKENS] for row in rows]
    features = regression.tf_idf(regression.count_tokens(words, probe.buckets), idf)
    weights = examples.class_weights[targets[rows]]
    svm = regression.fitted(LinearSVC(random_state=0), features, targets[rows], weights)

    sides = np.array([[-1], [1]]) if len(svm.classes_) == 2 else 1
    kernel, bias = np.zeros(probe.token_kernel.shape), np.full(probe.bias.shape, -1.0)
    kernel[np.ix_(idf > 0, svm.classes_)] = (sides * svm.coef_).T
    bias[svm.classes_] = (sides * svm.intercept_[:, None])[:, 0]
    probe.token_kernel.assign_add(_WEIGHT * kernel)
    probe.bias.assign_add(_WEIGHT * bias)
    return True
