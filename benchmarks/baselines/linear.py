"""fastText and a TF-IDF SVM.

python linear.py train fasttext|svm MODEL SPLITS.json
python linear.py predict fasttext|svm MODEL TEXTS.txt OUT.jsonl

fastText's epochs, rate and n-grams are the best of a small grid on the dev split.
"""

import itertools
import json
import pickle
import re
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any


def new_svm() -> Any:
    """A linear one, untuned, on word and character n-grams."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return make_pipeline(make_union(words, characters), LinearSVC(random_state=0))


def spaced(text: str) -> str:
    return " ".join(re.findall(r"\w+|\S", text.lower()))


def label(kind: str, model: Any, texts: Sequence[str]) -> list[str]:
    if kind == "svm":
        return list(model.predict(texts))
    return [own[0].removeprefix("__label__") for own in model.predict(list(map(spaced, texts)))[0]]


def train(kind: str, path: str, splits_path: str) -> None:
    splits = json.loads(Path(splits_path).read_bytes())

    def accuracy(model: Any, split: str) -> float:
        texts, truth = zip(*splits[split], strict=True)
        return sum(map(str.__eq__, truth, label(kind, model, texts))) / len(texts)

    if kind == "svm":
        model = new_svm().fit(*zip(*splits["train"], strict=True))
        Path(path).write_bytes(pickle.dumps(model))
    else:
        import fasttext

        lines = Path(f"{path}.txt")
        lines.write_text("".join(f"__label__{y} {spaced(x)}\n" for x, y in splits["train"]))
        # Each thread initializes a tenth of the table. With too few, the rest may hold NaN.
        fixed = {"input": str(lines), "bucket": 200_000, "thread": 12, "verbose": 0}
        models = (
            fasttext.train_supervised(epoch=epochs, lr=rate, wordNgrams=size, **fixed)
            for epochs, rate, size in itertools.product((10, 25, 50), (0.2, 0.5), (1, 2, 3))
        )
        model = max(models, key=lambda each: accuracy(each, "dev"))
        model.save_model(path)
    print(json.dumps({split: accuracy(model, split) for split in ("dev", "test")}))


def predict(kind: str, path: str, texts_path: str, out: str) -> None:
    if kind == "svm":
        model = pickle.loads(Path(path).read_bytes())
    else:
        import fasttext

        model = fasttext.load_model(path)
    texts = Path(texts_path).read_text(encoding="utf-8").splitlines()
    pairs = zip(texts, label(kind, model, texts), strict=True)
    Path(out).write_text("".join(f"{json.dumps({'text': x, 'label': y})}\n" for x, y in pairs))


if __name__ == "__main__":
    {"train": train, "predict": predict}[sys.argv[1]](*sys.argv[2:])  # type: ignore[operator]
