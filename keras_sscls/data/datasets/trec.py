"""TREC's question types: lines of `COARSE:fine question`, in Latin-1."""

from pathlib import Path

from keras_sscls.core.documents import Document
from keras_sscls.data.datasets.splits import Splits, text_hash

_DEV_SIZE = 500


def parse(train_file: Path, test_file: Path) -> Splits:
    questions = _questions(train_file, "train")
    dev_ids = {question.id for question in sorted(questions, key=text_hash)[:_DEV_SIZE]}
    return Splits(
        train=[question for question in questions if question.id not in dev_ids],
        dev=[question for question in questions if question.id in dev_ids],
        test=_questions(test_file, "test"),
    )


def _questions(path: Path, prefix: str) -> list[Document]:
    questions = []
    for number, line in enumerate(path.read_bytes().splitlines(), start=1):
        types, _, text = line.decode("latin-1").partition(" ")
        questions.append(Document(f"{prefix}-{number}", [text.strip()], [types.split(":")[0]]))
    return questions
