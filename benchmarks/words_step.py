"""The sentences a second of DARLM's train step, with `paper-trec`'s settings: `words`, batch 16.

python benchmarks/words_step.py FOLDER

It times a whole epoch once compiled, with the making of its batches. It leaves the model and
the sentences in FOLDER, for `baselines/darlm.py`.
"""

import json
import sys
import time
from pathlib import Path

import numpy as np

from keras_sscls.core import machine
from keras_sscls.core.documents import labels_of, sentences_of
from keras_sscls.inference.batches import own_shapes
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.models import factory, hardware
from keras_sscls.training import trainer
from keras_sscls.training.inputs.examples import SentenceExamples
from keras_sscls.training.loop.optimizer import compile_model, learning_rate
from keras_sscls.training.setup.job import Job
from keras_sscls.training.setup.preparing import prepare


def write_for_baseline(folder: Path, job: Job, engine: KerasEngine) -> None:
    config, weights = engine.run.config, engine.model.weights
    np.savez(folder / "darlm.npz", **{weight.path: weight.numpy() for weight in weights})
    ids = engine.tokenizer.encode(sentences_of(job.splits.train)).ids
    labels = np.array([job.labels.index(label) for label in labels_of(job.splits.train)])
    [batch] = own_shapes([len(own) for own in ids[: config.batch_size]], config.batch_size)
    with hardware.detect("float32").building():
        exact = factory.copy_model(engine.run, engine.model)
    terms = exact.loss_terms(labels[batch.members], exact(batch.inputs(ids)))
    data = {"ids": [own.tolist() for own in ids], "labels": labels.tolist()}
    settings = config.model_dump() | data | {"loss": float(sum(terms.values()))}
    (folder / "darlm.json").write_text(json.dumps(settings))


def main() -> None:
    machine.keep_freed_memory()
    folder, job = Path(sys.argv[1]), prepare("paper-trec", {}, {})
    run, model = trainer._build(job, folder, None, hardware.detect("auto"))
    engine = KerasEngine(run, model=model)
    config, rng = run.config, np.random.default_rng(0)
    write_for_baseline(folder, job, engine)
    examples = SentenceExamples(engine, job.splits.train, "texts")
    compile_model(model, config)
    for plan in examples.plan(config.epochs or 2)[:2]:  # the first compiles
        started = time.perf_counter()
        for step, batch in enumerate(plan):
            model.optimizer.learning_rate = learning_rate(config, step, len(plan))
            model.train_on_batch(*examples.feed(batch, rng), return_dict=True)
    print(json.dumps({"rate": len(examples) / (time.perf_counter() - started)}))


if __name__ == "__main__":
    main()
