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
from tests.support import literature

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
MAIL = ["<p>My <b>pear</b> &amp; plum</p><p>is old</p>", "a saw\n\nOn 4 May, Ann wrote:\n> goat"]
# Briefly trained, so that their answers are far from sure, and show any change.
BRIEF = {"epochs": 3, "learning_rate": 0.01, "precision": "float32", "report": False}
WINDOWS = {"max_tokens": 24, "token_limit": 8192}
MEMORY = {"windows": [1, 2, 3], "filters": 6, "units": 8}
TUNED = {"freeze_tables": False, "encoder_learning_rate": 0.003}
WORDS = {"encoder": "words", "embedding_size": 8, "pair_buckets": 101, "positions": True}
CHECKPOINTS = ("bert", "roberta", "xlm-roberta", "mpnet")
# Between them: each task, tokenizer, encoder and model.
TRAINED = {
    "darlm": MEMORY | TUNED | {"model": "darlm", "encoder": "bert"},
    "arlm": MEMORY | WORDS | {"model": "arlm", "teacher_copies": 1, "hops": 3},
    "pooled": TUNED | {"model": "pooled", "encoder": "xlm-roberta", "pooling": "cls"},
    "sdla": TUNED | {"encoder": "roberta", "units": 8, "document_window": 8, "pico": True},
    "multi-label": MEMORY | TUNED | {"model": "darlm", "encoder": "mpnet"},
}
STUDENT = {"embedding_size": 8, "channels": 8, "teacher_copies": 1}
DISTILLED = {"student": ("darlm", STUDENT | {"heads": 2}), "student-sdla": ("sdla", STUDENT)}
EXPORTED = "multi-label"


def lines_of(predictor, given):
    """All that it says of each sentence."""
    about = predictor.description
    answers = (predictor.explain if about.attends else predictor.predict)(given)
    flat = [each for own in answers for each in own] if about.in_context else answers
    return [each.to_dict() for each in flat]


def examples(name):
    """The data to train on, that to score, and what to answer."""
    if "sdla" in name:
        export = literature.write(Path("a.ris"), "ris", literature.finer_papers(60))
        tested = literature.write(Path("b.ris"), "ris", literature.finer_papers(4, 99))
        return export, [(each.sentences, each.labels) for each in sscls.read(tested)], DOCUMENTS
    if name == "multi-label":
        return support.topic_sets(240), support.topic_sets(30, seed=1), TEXTS + MAIL
    return ROWS, support.topic_rows(30, seed=1), TEXTS + MAIL


def write(folder, name):
    train, test, given = examples(name)
    if name in TRAINED:
        settings = BRIEF | WINDOWS | TRAINED[name]
        classifier = sscls.train(train, test=test, out=Path(name), **settings)
    else:
        teacher, settings = DISTILLED[name]
        data = train if isinstance(train, list) else None
        classifier = sscls.distill(teacher, data, test=test, out=Path(name), **BRIEF | settings)
    shutil.copytree(classifier.folder, folder / name)
    config = folder / name / "config.yaml"
    config.write_text(config.read_text().replace(f"{Path.cwd()}/", ""))
    if name == EXPORTED:
        shutil.copytree(classifier.export("exported", format="onnx"), folder / "onnx-export")

    recorded = {"test": test, "given": given, "lines": lines_of(classifier, given)}
    (folder / f"{name}.json").write_text(json.dumps(recorded, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    folder = (HERE / f"format-{FORMAT_VERSION}").absolute()
    folder.mkdir()
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        for kind in CHECKPOINTS:
            support.write_checkpoint(Path(kind), kind, layers=1, positions=24)
        for name in (*TRAINED, *DISTILLED):
            write(folder, name)
