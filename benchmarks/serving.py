"""An export's speed through the session loader, as ratios to `predict` in the same run."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np

import keras_sscls as sscls
from keras_sscls.core.documents import sentences_of
from keras_sscls.data import datasets
from keras_sscls.export.session import Session
from keras_sscls.inference.engines.served_rows import texts_of
from keras_sscls.inference.preparation import read_options
from keras_sscls.registry.engines import BATCH_SIZE

SINGLES = 500
ROUNDS = 3


def seconds(call: Callable[[], object]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def milliseconds(times: list[float]) -> str:
    median, slowest = np.percentile(times, [50, 99]) * 1000
    return f"median {median:.1f} ms, 99th percentile {slowest:.1f} ms"


@click.command()
@click.argument("run", type=Path)
@click.argument("version", type=Path)
@click.option("--data", required=True, help="A dataset, of which the test split is read.")
def main(run: Path, version: Path, data: str) -> None:
    """Time the run folder RUN and its export VERSION, such as savedmodels/darlm-trec/1."""
    classifier = sscls.load(run, precision="float32")
    description = classifier.description
    documents = datasets.read_test([data], read_options(description))
    sentences = sentences_of(documents)
    serve = partial(Session(str(version)).run, "serving_default")

    def predict_one(sentence: str) -> object:
        return classifier.predict([[sentence] if description.in_context else sentence])

    serve(sentences[:1]), predict_one(sentences[0])  # as the warm-up requests do
    served = [seconds(partial(serve, [sentence])) for sentence in sentences[:SINGLES]]
    local = [seconds(partial(predict_one, sentence)) for sentence in sentences[:SINGLES]]
    print(f"one sentence, export:  {milliseconds(served)}")
    print(f"one sentence, predict: {milliseconds(local)}")
    print(f"  the export's median is {np.median(served) / np.median(local):.3f} of predict's")

    size = BATCH_SIZE
    full = [" ".join(sentences[: description.max_tokens])] * size
    padded = np.median([seconds(partial(serve, full)) for _ in range(ROUNDS)])
    print(f"  and {np.median(served) / padded:.3f} of a full batch's ({size} texts at the limit)")

    texts = texts_of(documents, description)

    def serve_all() -> object:
        return [serve(texts[start : start + size]) for start in range(0, len(texts), size)]

    predict_all = partial(classifier.predict, documents)
    predict_all()  # it opens a session
    rates = len(sentences) / np.array(
        [(seconds(serve_all), seconds(predict_all)) for _ in range(ROUNDS)]
    )
    ratios = rates[:, 0] / rates[:, 1]
    print(
        f"batches of {size}: {np.median(rates[:, 0]):.0f} sentences/s, "
        f"{np.median(ratios):.2f} times predict's ({min(ratios):.2f} to {max(ratios):.2f})"
    )


if __name__ == "__main__":
    main()
