"""How many labels that were flipped on purpose `sscls audit` finds among as many top rows.

python benchmarks/wrong_labels.py ../shared/data/clinc/train.csv.gz --seeds 0 1 2
"""

import argparse
import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from keras_sscls.core.documents import labels_of, sentences_of
from keras_sscls.data import datasets, readers

SHARE = 0.05


def nearest_labels(texts: list[str], ids: np.ndarray) -> np.ndarray:
    """For each label, the other whose mean TF-IDF vector is nearest."""
    features = TfidfVectorizer(sublinear_tf=True).fit_transform(texts)
    means = normalize((features.T @ np.eye(ids.max() + 1)[ids]).T)
    return np.asarray((means @ means.T - 2 * np.eye(len(means))).argmax(axis=1))


def found(texts: list[str], labels: np.ndarray, flipped: np.ndarray) -> tuple[float, float]:
    """The share of the `flipped` rows among as many of the first, and the command's seconds."""
    with tempfile.TemporaryDirectory() as folder:
        data, out = Path(folder, "data.csv"), Path(folder, "audit.csv")
        with data.open("w", newline="", encoding="utf-8") as file:
            rows = zip(range(len(texts)), texts, labels, strict=True)
            csv.writer(file).writerows([("row", "text", "label"), *rows])
        command = [sys.executable, "-m", "keras_sscls", "audit", "--data", data, "--out", out, "-q"]
        start = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        with out.open(newline="", encoding="utf-8-sig") as sheet:
            order = [int(row["row"]) for row in csv.DictReader(sheet)]
    return float(np.isin(order[: len(flipped)], flipped).mean()), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="a file of lone sentences with one label each, or a dataset")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    given = parser.parse_args()
    documents = datasets.labelled([datasets.read(given.data, readers.ReadOptions(), "train")])
    texts = sentences_of(documents)
    names, ids = np.unique(labels_of(documents), return_inverse=True)
    for seed in given.seeds:
        rng = np.random.default_rng(seed)
        flipped = rng.permutation(len(ids))[: round(SHARE * len(ids))]
        flips = {
            "any other": (ids[flipped] + rng.integers(1, len(names), len(flipped))) % len(names),
            "the nearest": nearest_labels(texts, ids)[ids[flipped]],
        }
        for kind, new in flips.items():
            noisy = ids.copy()
            noisy[flipped] = new
            share, seconds = found(texts, names[noisy], flipped)
            print(
                f"seed {seed}, {len(flipped)} to {kind}: {share:.1%} in {seconds:.0f} s", flush=True
            )


if __name__ == "__main__":
    main()
