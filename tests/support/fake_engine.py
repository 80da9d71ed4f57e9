"""An engine in NumPy that labels by keyword, and run folders for it. It needs no TensorFlow."""

import json
import shutil
import sys
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from keras_sscls import commands
from keras_sscls.core.documents import Document
from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.data.datasets import overlap
from keras_sscls.inference.engines.engine import LocalEngine
from keras_sscls.registry.engines import ENGINES, EngineKind
from keras_sscls.runs.run import FORMAT_VERSION, HISTORY, METRICS, open_run, write_json
from keras_sscls.runs.tokenizer_files import TokenizerSettings
from keras_sscls.tokenizers.definitions import learned_vocabulary
from tests import support
from tests.support import literature
from tests.support.explained import AWKWARD

RECORDED = support.ROOT / "tests" / "release" / "format-1"
# The command line, for a new process in which this engine is to open the runs.
_START = f"import sys; sys.path.insert(0, {str(support.ROOT)!r}); from {__name__} import main"
SSCLS = [sys.executable, "-c", f"{_START}; main()"]
# The words that tell each label. Any other label is given only where it is a run's first.
KEYWORDS = {
    **support.TOPICS,
    **dict(zip(AWKWARD, support.TOPICS.values(), strict=True)),
    **{label: words.split() for label, words in literature.WORDS.items()},
}
TRAIN, TEST = support.topic_rows(240), support.topic_rows(60, seed=2)
SURE = 4.0  # the logit of a label whose keyword is there


class FakeEngine(LocalEngine):
    """In context, a sentence with no keyword takes the label of the next one that has any.

    The first subnet or hop attends to the keywords, and all other attention is even.
    """

    def __init__(self, run, precision="auto"):
        super().__init__(run)
        keywords = [KEYWORDS.get(label, ()) for label in run.manifest.labels]
        self._tells = np.array([[p in own for own in keywords] for p in run.vocabulary.pieces])

    def encode(self, ids):
        attention = np.empty(len(ids), object)
        for row, own in enumerate(ids):
            attention[row] = _softmax(np.outer([SURE, 0], self._tells[own].any(axis=1)))
        return {
            "logits": SURE * np.array([self._tells[own].any(axis=0) for own in ids]),
            "known": np.array([np.take(self.run.vocabulary.known, own).sum() for own in ids]),
            "attention": attention,
            "vectors": np.array([np.bincount(own, minlength=len(self._tells)) for own in ids]),
        }

    def label(self, encoded, sizes):
        scores = self.score(encoded, sizes)
        return scores | self.decode(scores, sizes, self.run.temperature)

    def score(self, encoded, sizes):
        if not self.description.in_context:
            return encoded
        logits, ends = encoded["logits"].copy(), set(np.cumsum(sizes))
        for row in reversed(range(len(logits))):
            if row + 1 not in ends and not logits[row].any():
                logits[row] = logits[row + 1]
        size = np.repeat(sizes, sizes)[:, None]
        window = (np.arange(sizes.max()) < size).astype(float)
        context = {"attention": window / size, "window": window, "bounds": size * [0, 1]}
        return encoded | context | {"logits": logits}

    def decode(self, scores, sizes, temperature):
        known = scores["known"] > 0
        probabilities = _softmax(scores["logits"] / temperature)
        outputs = {
            "label_id": np.where(known, probabilities.argmax(axis=1), NO_LABEL),
            "confidence": probabilities.max(axis=1),
            "probabilities": probabilities,
            "subnet": np.ones(len(known), int),
        }
        if self.run.parts.model.has_subnets:
            outputs["subnet_probabilities"] = np.stack([probabilities] * 2, axis=1)
        return outputs


def _softmax(logits):
    return np.exp(logits) / np.exp(logits).sum(axis=-1, keepdims=True)


@contextmanager
def installed():
    """Within, it opens every run folder, in any precision."""
    real = dict(ENGINES)
    precisions = tuple(each for kind in real.values() for each in kind.precisions)
    ENGINES.clear()
    ENGINES["fake"] = EngineKind("fake", FakeEngine, precisions=precisions, needs_tensorflow=False)
    ENGINES.update(real)
    try:
        yield
    finally:
        del ENGINES["fake"]


def main():
    with installed():
        commands.main()


def write_run(folder, model="darlm", labels=("animal", "fruit", "tool"), **manifest):
    """A run with no weights, as if trained on `TRAIN`, with its scores on `TEST`.

    Its settings and its history are those of the recorded run of that model.
    """
    recorded, vocabulary = open_run(RECORDED / model), learned_vocabulary(support.PIECES, True)
    config = recorded.config.model_copy(update={"max_tokens": 128})
    labels = list(labels)
    run = replace(recorded, folder=folder, config=config, vocabulary=vocabulary).noting(
        format_version=FORMAT_VERSION,
        labels=labels,
        label_counts=[1] * len(labels),
        temperature=1.0,
        tokenizer=TokenizerSettings.of(vocabulary),
        text_hashes=overlap.pack(Document("1", [text]) for text, _ in TRAIN),
    )
    run.noting(**manifest).write()
    shutil.copy(recorded.folder / HISTORY, folder)
    names = {word: label for label in labels for word in KEYWORDS.get(label, ())}
    test = [Document("1", [t], [names.get(support.TOPICS[y][0], labels[0])]) for t, y in TEST]
    scores = run.parts.task.scores(test, FakeEngine(run).predict(test, False), labels)
    metrics = json.loads((recorded.folder / METRICS).read_text())
    write_json(folder / METRICS, metrics | {"dev": scores, "test": scores})
    return folder
