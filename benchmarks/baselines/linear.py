"""The quick classifiers: fastText, a TF-IDF SVM, and model2vec.

python linear.py train fasttext|svm|model2vec MODEL SPLITS.json SEED [CHECKPOINT]
python linear.py predict fasttext|svm|model2vec MODEL TEXTS.txt OUT.jsonl
python linear.py tune_fasttext SPLITS.json

A prediction writes each text, its label and every label's probability (for the SVM, its margin).
"""

import itertools
import json
import pickle
import re
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

Rows = Sequence[tuple[str, str]]
Scores = Iterable[dict[str, float]]  # for each text, by label
Scorer = Callable[[Sequence[str]], Scores]

_AT_ONCE = 10_000  # texts
_FEW_ROWS = 2000  # on which fastText needs more epochs
_WORD = re.compile(r"\w+|\S")


def new_svm() -> Any:
    """A linear one, untuned, on word and character n-grams."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_pipeline, make_union
    from sklearn.svm import LinearSVC

    words = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    characters = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    return make_pipeline(make_union(words, characters), LinearSVC(random_state=0))


def train_svm(path: str, train: Rows, dev: Rows, seed: int) -> None:
    Path(path).write_bytes(pickle.dumps(new_svm().fit(*zip(*train, strict=True))))


def load_svm(path: str) -> Scorer:
    model = pickle.loads(Path(path).read_bytes())

    def score(texts: Sequence[str]) -> Scores:
        margins = model.decision_function(texts).tolist()
        return _named(model.classes_, (m if isinstance(m, list) else [-m, m] for m in margins))

    return score


def _fit_fasttext(lines: Path, train: Rows, **settings: float) -> Any:
    import fasttext

    lines.write_text("".join(f"__label__{y} {_spaced(x)}\n" for x, y in train), encoding="utf-8")
    # Each thread initializes a tenth of the table. With too few, the rest may hold NaN.
    return fasttext.train_supervised(str(lines), bucket=200_000, thread=12, verbose=0, **settings)


def train_fasttext(path: str, train: Rows, dev: Rows, seed: int) -> None:
    """Its epochs, rate and n-grams are the best of a small grid on the dev split."""
    models = (
        _fit_fasttext(Path(f"{path}.txt"), train, epoch=epochs, lr=rate, wordNgrams=size, seed=seed)
        for epochs, rate, size in itertools.product((10, 25, 50), (0.2, 0.5), (1, 2, 3))
    )
    max(models, key=lambda each: accuracy(_fasttext_scorer(each), dev)).save_model(path)


def load_fasttext(path: str) -> Scorer:
    import fasttext

    return _fasttext_scorer(fasttext.load_model(path))


def _fasttext_scorer(model: Any) -> Scorer:
    names = {label: label.removeprefix("__label__") for label in model.labels}

    def score(texts: Sequence[str]) -> Scores:
        for labels, own in zip(*model.predict(list(map(_spaced, texts)), k=-1), strict=True):
            yield dict(zip(map(names.__getitem__, labels), own.tolist(), strict=True))

    return score


def _spaced(text: str) -> str:
    return " ".join(_WORD.findall(text.lower()))


def train_model2vec(path: str, train: Rows, dev: Rows, seed: int, checkpoint: str) -> None:
    """With its own defaults: embeddings distilled from the checkpoint, then tuned under a head."""
    from model2vec import StaticModel
    from model2vec.distill import distill
    from model2vec.train import StaticModelForClassification

    if not (kept := Path(path).with_name(f"model2vec-{Path(checkpoint).name}")).exists():
        static = distill(checkpoint)
        static.embedding = static.embedding.copy("C")  # or its file would have the rows scrambled
        static.save_pretrained(kept)
    model = StaticModelForClassification.from_static_model(model=StaticModel.from_pretrained(kept))
    (texts, labels), (dev_texts, dev_labels) = (
        map(list, zip(*x, strict=True)) for x in (train, dev)
    )
    model.fit(texts, labels, X_val=dev_texts, y_val=dev_labels, random_seed=seed)
    model.to_pipeline().save_pretrained(path)


def load_model2vec(path: str) -> Scorer:
    from model2vec.inference import StaticModelPipeline

    model = StaticModelPipeline.from_pretrained(path, trust_remote_code=True)
    return lambda texts: _named(model.classes_, model.predict_proba(list(texts)).tolist())


def _named(labels: Any, rows: Iterable[Sequence[float]]) -> Scores:
    names = labels.tolist()
    return (dict(zip(names, row, strict=True)) for row in rows)


def label_of(scores: dict[str, float]) -> str:
    return max(scores, key=scores.__getitem__)


def accuracy(score: Scorer, rows: Rows) -> float:
    texts, truth = zip(*rows, strict=True)
    return sum(map(str.__eq__, truth, map(label_of, score(texts)))) / len(texts)


def train(kind: str, path: str, splits_path: str, seed: str, *checkpoint: str) -> None:
    splits = json.loads(Path(splits_path).read_bytes())
    globals()[f"train_{kind}"](path, splits["train"], splits["dev"], int(seed), *checkpoint)
    score = globals()[f"load_{kind}"](path)
    print("\n" + json.dumps({split: accuracy(score, splits[split]) for split in ("dev", "test")}))


def predict(kind: str, path: str, texts_path: str, out: str) -> None:
    score = globals()[f"load_{kind}"](path)
    with open(texts_path, encoding="utf-8") as lines, open(out, "w", encoding="utf-8") as file:
        while texts := [line.rstrip("\n") for line in itertools.islice(lines, _AT_ONCE)]:
            file.writelines(
                json.dumps({"text": text, "label": label_of(own), "probabilities": own}) + "\n"
                for text, own in zip(texts, score(texts), strict=True)
            )


def tune_fasttext(splits_path: str) -> None:
    """For any language and size: the best of a grid on dev, trained again on the split `all`.

    Character n-grams stand in for words where a script has no spaces.
    """
    splits = json.loads(Path(splits_path).read_bytes())
    lengths = (25, 100, 400) if len(splits["train"]) < _FEW_ROWS else (25, 100)
    grid = (
        {"epoch": epochs, "lr": rate, "wordNgrams": size, "minn": min(most, 1), "maxn": most}
        for epochs, rate, size, most in itertools.product(lengths, (0.2, 1.0), (1, 2), (0, 4))
    )

    def score(train: str, test: str, settings: dict[str, float]) -> float:
        with tempfile.TemporaryDirectory() as scratch:
            model = _fit_fasttext(Path(scratch, "lines.txt"), splits[train], seed=0, **settings)
        return accuracy(_fasttext_scorer(model), splits[test])

    best = max(grid, key=lambda settings: score("train", "dev", settings))
    print("\n" + json.dumps({"test": score("all", "test", best)} | best))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
