"""What the rows of `sscls suggest` teach, beside as many random rows.

python benchmarks/active_learning.py ../shared/data/clinc/{train,test}.csv.gz --seeds 0 1 2
"""

import argparse
import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from keras_sscls.core.documents import labels_of, sentences_of
from keras_sscls.data import datasets, readers

PER_LABEL, ROUNDS = 2, 3


def sscls(*words: object) -> None:
    command = [sys.executable, "-m", "keras_sscls", *map(str, words), "-q"]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def write(path: Path, **columns: np.ndarray) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
    return path


class Loop:
    """Trainings on some rows of a pool, whose labels stand in for a person's."""

    def __init__(self, pool: str, test: str, folder: Path, seed: int) -> None:
        documents = datasets.labelled([datasets.read(pool, readers.ReadOptions(), "train")])
        self.texts, self.labels = np.array(sentences_of(documents)), np.array(labels_of(documents))
        self._test, self._folder, self._seed, self._run = test, folder, seed, folder / "run"

    def train(self, rows: np.ndarray) -> float:
        """The test accuracy."""
        data = write(self._folder / "data.csv", text=self.texts[rows], label=self.labels[rows])
        flags = ["--seed", self._seed, "--set", "report=false", "--set", "baselines=false"]
        sscls(
            "train", "--data", data, "--test", self._test, "--out", self._run, "--overwrite", *flags
        )
        return float(json.loads((self._run / "metrics.json").read_text())["test"]["accuracy"])

    def suggest(self, count: int) -> list[int]:
        """By the last training, from the whole pool."""
        pool = write(self._folder / "pool.csv", row=np.arange(len(self.texts)), text=self.texts)
        sscls("suggest", self._run, pool, "--count", count, "--out", self._folder / "next.csv")
        with (self._folder / "next.csv").open(newline="", encoding="utf-8-sig") as sheet:
            return [int(row["row"]) for row in csv.DictReader(sheet)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pool", help="a file of lone sentences with one label each, or a dataset")
    parser.add_argument("test")
    parser.add_argument("--rows", type=int, default=1500, help="that are labelled in the end")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    given = parser.parse_args()
    for seed in given.seeds:
        with tempfile.TemporaryDirectory() as folder:
            loop = Loop(given.pool, given.test, Path(folder), seed)
            order = np.random.default_rng(seed).permutation(len(loop.texts))
            of_label = (order[loop.labels[order] == label] for label in np.unique(loop.labels))
            rows = first = np.concatenate([own[:PER_LABEL] for own in of_label])
            for _ in range(ROUNDS):
                print(f"seed {seed}, {len(rows)} rows: {loop.train(rows):.2%}", flush=True)
                rows = np.r_[rows, loop.suggest((given.rows - len(first)) // ROUNDS)]
            at_random = np.r_[first, order[~np.isin(order, first)]][: len(rows)]
            for name, own in (("suggested", rows), ("random", at_random)):
                print(f"seed {seed}, {len(own)} rows, {name}: {loop.train(own):.2%}", flush=True)


if __name__ == "__main__":
    main()
