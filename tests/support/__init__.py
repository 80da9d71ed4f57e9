"""Small data, and ways to run the command line."""

import csv
import json
import os
import random
import subprocess
import sys
import textwrap
from pathlib import Path

import lxml.html
import pytest
from click.testing import CliRunner

from keras_sscls.commands import main
from tests.support.checkpoints import FILLERS, TOPICS
from tests.support.checkpoints import PIECES as PIECES
from tests.support.checkpoints import write_checkpoint as write_checkpoint

ROOT = Path(__file__).parents[2]
SSCLS = [sys.executable, str(ROOT / "cli.py")]
# The tests' models are tiny, so most of their time would go into optimizing the compiled code.
JAX = {"KERAS_BACKEND": "jax", "JAX_DISABLE_MOST_OPTIMIZATIONS": "1"}

TINY = {"filters": 8, "units": 12, "windows": [1, 2], "embedding_size": 12, "batch_size": 16}
TINY |= {"teacher_copies": 0, "report": False, "baselines": False, "refit_rows": 0}
TINY |= {"distractors": 0.0}
QUICK = TINY | {
    "epochs": 15,
    "dropout": 0.1,
    "encoder_dropout": 0.1,
    "learning_rate": 0.02,
    "precision": "float32",
}
# A generated BERT is random, so all of it must learn, and fast.
TUNED = QUICK | {"encoder_learning_rate": 0.005, "freeze_tables": False, "freeze_blocks": 0}


def examples(count):
    """How many a property test tries. JAX compiles each operation anew for each one's shapes."""
    return 3 if os.environ.get("KERAS_BACKEND") == "jax" else count


def set_flags(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def topic_rows(count, seed=0):
    """(text, label) pairs whose label is told by one word."""
    rng = random.Random(seed)
    rows = []
    for index in range(count):
        label = list(TOPICS)[index % len(TOPICS)]
        words = rng.choices(FILLERS, k=rng.randint(2, 8))
        words.insert(rng.randint(0, len(words)), rng.choice(TOPICS[label]))
        rows.append((" ".join(words), label))
    return rows


def topic_sets(count, seed=0):
    """(text, labels) pairs, with a word for each of from none to all of the topics."""
    rng = random.Random(seed)
    rows = []
    for _ in range(count):
        labels = [label for label in TOPICS if rng.random() < 0.4]
        words = rng.choices(FILLERS, k=rng.randint(2, 6)) + [rng.choice(TOPICS[x]) for x in labels]
        rng.shuffle(words)
        rows.append((" ".join(words), labels))
    return rows


def write_sheet(path, rows):
    """With a 0/1 column for each topic."""
    marked = [(text, *(int(label in labels) for label in TOPICS)) for text, labels in rows]
    return write_csv(path, marked, ("text", *TOPICS))


def topic_documents(sizes, seed=0):
    """(sentences, labels) pairs. A segment's last sentence names its topic, and no other does.

    So neither a sentence alone nor the CRF's transitions can tell most labels.
    """
    rng = random.Random(seed)
    documents = []
    for size in sizes:
        sentences, labels = [], []
        while len(labels) < size:
            label, length = rng.choice(list(TOPICS)), min(rng.randint(3, 4), size - len(labels))
            sentences += [" ".join(rng.choices(FILLERS, k=3)) for _ in range(length - 1)]
            sentences.append(f"{rng.choice(FILLERS)} {rng.choice(TOPICS[label])}")
            labels += [label] * length
        documents.append(([f"{sentence.capitalize()}." for sentence in sentences], labels))
    return documents


def write_documents(path, documents):
    """A table with a row a sentence."""
    rows = [(f"d{i}", *row) for i, each in enumerate(documents) for row in zip(*each, strict=True)]
    return write_csv(path, rows, ("doc_id", "text", "label"))


def write_csv(path, rows, header=("text", "label")):
    with open(path, "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def json_lines(text):
    return [json.loads(line) for line in text.split("\n") if line]


def history_of(folder):
    with open(Path(folder, "history.csv"), newline="") as file:
        return [{k: float(v) for k, v in row.items()} for row in csv.DictReader(file)]


def invoke(*args, stdin=None):
    """Run the command line in this process, which pays for its imports only once."""
    return CliRunner().invoke(main, [str(arg) for arg in args], input=stdin)


def run(*args, **options):
    """`invoke`, for a command that must succeed."""
    done = invoke(*args, **options)
    assert done.exit_code == 0, done.stderr
    return done


def run_exactly(*args, **options):
    return run(*args, "--precision", "float32", **options)


def spawn(*args, env=None, text=True, **options):
    """Run the command line in a new process."""
    return subprocess.run(
        [*SSCLS, *map(str, args)],
        capture_output=True,
        text=text,
        env=os.environ | (env or {}),
        **options,
    )


def warnings_in(stderr):
    return [line for line in stderr.splitlines() if line.startswith("warning: ")]


def python(code, *args, env=None, **options):
    """Run code in a new process, which has imported nothing yet, and return what it prints."""
    command = [sys.executable, "-c", textwrap.dedent(code), *map(str, args)]
    env = os.environ | {"PYTHONPATH": str(ROOT)} | (env or {})
    done = subprocess.run(command, capture_output=True, text=True, env=env, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def missing_data(what):
    """Skip a test for want of data. CI has the data, so there it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(what)


def import_transformers():
    try:
        import torch  # noqa: F401
        import transformers
    except ImportError:
        missing_data("transformers and PyTorch: the `oracles` extra is not installed")
    return transformers


def read_page(path):
    return lxml.html.fromstring(path.read_text(encoding="utf-8"))
