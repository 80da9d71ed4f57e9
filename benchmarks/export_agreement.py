"""An export against `predict`, on a whole test set, through the session loader."""

import sys
from pathlib import Path

import click

import keras_sscls as sscls
from keras_sscls.data import datasets
from keras_sscls.export import parity
from keras_sscls.inference.engines.served_rows import texts_of
from keras_sscls.inference.preparation import read_options
from keras_sscls.registry.engines import BATCH_SIZE


@click.command()
@click.argument("run", type=Path)
@click.argument("version", type=Path)
@click.option("--data", required=True, help="A dataset, of which the test split is read.")
@click.option(
    "--python",
    "pythons",
    multiple=True,
    default=[sys.executable],
    help="A Python with the tensorflow and tensorflow-text to load it in. May repeat.",
)
def main(run: Path, version: Path, data: str, pythons: list[str]) -> None:
    """Compare the run folder RUN with its export VERSION, such as savedmodels/darlm-trec/1."""
    classifier = sscls.load(run, precision="float32")
    description = classifier.description
    documents = datasets.read_test([data], read_options(description))
    local = classifier.label_sentences(documents)
    texts, size = [text.encode() for text in texts_of(documents, description)], BATCH_SIZE
    for python in pythons:
        for signature in ["serving_default", *["explain"] * description.attends]:
            requests = [(signature, texts[i : i + size]) for i in range(0, len(texts), size)]
            rows = [row for answer in parity.ask(version, requests, python) for row in answer]
            answers = parity.predictions_of(classifier.engine.run, documents, rows, explain=False)
            pairs = list(zip(local, answers, strict=True))
            same = sum(ours.label == served.label for ours, served in pairs)
            gap = max(
                abs(value - served.probabilities[label])
                for ours, served in pairs
                for label, value in ours.probabilities.items()
            )
            print(
                f"{python}, {signature}: {same:,} of {len(pairs):,} labels are the same; "
                f"probabilities differ by at most {gap:.1e}"
            )


if __name__ == "__main__":
    main()
