"""The sentences a second of DARLM's train step, with `paper-trec`'s settings: `words`, batch 16.

python benchmarks/words_step.py FOLDER

It times a whole epoch once compiled, with the making of its batches. It leaves the model and
the sentences in FOLDER, for `peers/darlm.py`.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from keras_sscls import hardware
from keras_sscls.batches.sentences import own_shapes
from keras_sscls.classifier import Classifier
from keras_sscls.commands import allocator
from keras_sscls.documents import labels_of
from keras_sscls.models import factory
from keras_sscls.training import trainer
from keras_sscls.training.examples import SentenceExamples
from keras_sscls.training.job import Job, prepare
from keras_sscls.training.optimizer import compile_model, learning_rate


def write_for_peer(folder: Path, job: Job, classifier: Classifier) -> None:
    config, weights = classifier.config, classifier.model.weights
    np.savez(folder / "darlm.npz", **{weight.path: weight.numpy() for weight in weights})
    ids = classifier.tokenize(job.splits.train).ids
    labels = np.array([job.labels.index(label) for label in labels_of(job.splits.train)])
    [batch] = own_shapes([len(own) for own in ids[: config.batch_size]], config.batch_size)
    with hardware.detect("float32").building():
        exact = factory.rebuild_model(classifier._run)
    exact.set_weights(classifier.model.get_weights())
    terms = exact.loss_terms(labels[batch.members], exact(batch.inputs(ids)))
    data = {"ids": [own.tolist() for own in ids], "labels": labels.tolist()}
    settings = config.model_dump() | data | {"loss": float(sum(terms.values()))}
    (folder / "darlm.json").write_text(json.dumps(settings))


def main() -> None:
    allocator.keep_freed_memory()
    folder, job = Path(sys.argv[1]), prepare("paper-trec", {}, {})
    run, model = trainer._build(job, folder, None, hardware.detect("auto"))
    classifier, config, rng = Classifier(run, model), run.config, np.random.default_rng(0)
    write_for_peer(folder, job, classifier)
    examples = SentenceExamples(classifier, job.splits.train, "texts")
    compile_model(model, config)
    for plan in examples.plan(config.epochs or 2)[:2]:  # the first compiles
        started = time.perf_counter()
        for step, batch in enumerate(plan):
            model.optimizer.learning_rate = learning_rate(config, step, len(plan))
            model.train_on_batch(*examples.feed(batch, rng), return_dict=True)
    print(json.dumps({"rate": len(examples) / (time.perf_counter() - started)}))


if __name__ == "__main__":
    main()
