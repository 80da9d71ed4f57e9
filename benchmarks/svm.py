"""A run's accuracy beside that of a TF-IDF SVM on word and character n-grams.

python benchmarks/svm.py RUN

The SVM trains on the run's own training split, and both are scored on its dev and test splits.
"""

import sys
from pathlib import Path

from baselines.linear import new_svm

from keras_sscls.core.documents import labels_of, sentences_of
from keras_sscls.runs.run import CONFIG, open_run
from keras_sscls.training.job import prepare


def main() -> None:
    run = open_run(Path(sys.argv[1]))
    splits = prepare(run.folder / CONFIG, {}, {}).splits
    svm = new_svm().fit(sentences_of(splits.train), labels_of(splits.train))
    for name in ("dev", "test"):
        if documents := getattr(splits, name):
            ours = run.metrics()[name]["accuracy"]
            theirs = svm.score(sentences_of(documents), labels_of(documents))
            print(f"{name}: {ours:.1%}; the SVM {theirs:.1%}; ratio {ours / theirs:.3f}")


if __name__ == "__main__":
    main()
