"""Write the tiny runs that pin the present format version, from generated text.

python -m tests.release.write_runs

Do it once, in the release that first writes that version. An older version's folder never changes.
"""

import contextlib
import json
import shutil
import tempfile
from pathlib import Path

import keras_sscls as sscls
from keras_sscls.runs.run import FORMAT_VERSION
from tests import support

HERE = Path(__file__).parent

SCRIPTS = ["Café İSTANBUL Straße", "मेरा ऑर्डर", "คำสั่งซื้อของฉัน", "我的订单"]
ROWS = [*support.topic_rows(240), *((f"{text} pear", "fruit") for text in SCRIPTS * 2)]
TEXTS = [
    *(text for text, _ in support.topic_rows(4, seed=2)),
    *("pear saw goat", "not here", "The HAMMER's otter-like, isn't it?", "", "plum drill " * 30),
    *(f"{text} saw Ж🙂" for text in SCRIPTS),
]
DOCUMENTS = [
    *(sentences for sentences, _ in support.topic_documents([1, 5, 19], seed=2)),
    ["Café İSTANBUL.", "", "A pear saw. " * 20, "我的 goat"],
]
# Briefly trained, so that their answers are far from sure, and show any change.
COMMON = {"epochs": 3, "learning_rate": 0.01, "max_tokens": 24, "precision": "float32"}
MEMORY = {"windows": [1, 2, 3], "filters": 6, "units": 8}
TUNED = {"freeze_tables": False, "encoder_learning_rate": 0.003}
WORDS = {"encoder": "words", "embedding_size": 8, "pair_buckets": 101, "positions": True}
SETTINGS = {
    "darlm": MEMORY | WORDS | {"teacher_copies": 1},
    "arlm": MEMORY | TUNED | {"encoder": "bert", "hops": 3, "hop_pooling": "avg"},
    "pooled": TUNED | {"encoder": "distilbert", "pooling": "cls"},
    "sdla": TUNED | {"encoder": "bert", "units": 8, "document_window": 8},
}


def lines_of(predictor, model, given):
    """All that it says of each sentence."""
    answers = (predictor.predict if model == "pooled" else predictor.explain)(given)
    flat = [each for own in answers for each in own] if model == "sdla" else answers
    return [each.to_dict() for each in flat]


def write(folder, model):
    train, test, given = ROWS, support.topic_rows(30, seed=1), TEXTS
    if model == "sdla":
        train, test = (support.topic_documents([4, 7, 10] * n, seed=n) for n in (20, 2))
        given = DOCUMENTS
    settings = COMMON | SETTINGS[model] | {"report": model == "darlm"}
    classifier = sscls.train(train, test=test, model=model, out=Path(model), **settings)
    config = classifier.folder / "config.yaml"
    config.write_text(config.read_text().replace(f"{Path.cwd()}/", ""))
    shutil.copytree(classifier.folder, folder / model)

    recorded = {"test": test, "given": given, "lines": lines_of(classifier, model, given)}
    (folder / f"{model}.json").write_text(json.dumps(recorded, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    folder = (HERE / f"format-{FORMAT_VERSION}").absolute()
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for kind in ("bert", "distilbert"):
            support.write_checkpoint(Path(kind), kind, positions=24)
        for model in SETTINGS:
            write(folder, model)
