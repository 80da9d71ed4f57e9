"""From each built-in dataset's files to its splits."""

import random
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from keras_sscls.core.documents import Document
from keras_sscls.data import readers
from keras_sscls.data.datasets.splits import Splits, by_tenths, text_hash

_TREC_DEV_SIZE = 500

_SST_LABELS = ("very negative", "negative", "neutral", "positive", "very positive")
_SST_LEAF = re.compile(r"\(\d ([^()]+)\)")
_SST_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "\\/": "/", "\\*": "*", "\N{NO-BREAK SPACE}": " "}

_ZOO_SIZE = 10_000
_ZOO_ANIMALS = range(1, 17)
_ZOO_ADVERBS = {"fairly": 1, "pretty": 2, "quite": 3, "very": 5, "very very": 8}
_ZOO_SIGNS = {"big": 1, "small": -1}
_ZOO_LABELS = ("first", "second", "third", "fourth", "fifth")


def trec(train_file: Path, test_file: Path) -> Splits:
    """Lines of `COARSE:fine question`."""

    def questions(file: Path, split: str) -> Iterator[Document]:
        for number, line in _lines(file.read_bytes(), "latin-1"):
            types, _, text = line.partition(" ")
            yield Document(f"{split}-{number}", [text.strip()], [types.split(":")[0]])

    pool = list(questions(train_file, "train"))
    dev_ids = {question.id for question in sorted(pool, key=text_hash)[:_TREC_DEV_SIZE]}
    return Splits(
        train=[question for question in pool if question.id not in dev_ids],
        dev=[question for question in pool if question.id in dev_ids],
        test=list(questions(test_file, "test")),
    )


def sst(archive_file: Path) -> Splits:
    """The Stanford Sentiment Treebank: whole sentences, read off the leaves of its trees."""

    def sentences(split: str) -> Iterator[Document]:
        for number, tree in _lines(archive.read(f"trees/{split}.txt"), "utf-8"):
            text = " ".join(_SST_LEAF.findall(tree))
            for escape, character in _SST_ESCAPES.items():
                text = text.replace(escape, character)
            yield Document(f"{split}-{number}", [text], [_SST_LABELS[int(tree[1])]])

    with zipfile.ZipFile(archive_file) as archive:
        return Splits(*(list(sentences(split)) for split in ("train", "dev", "test")))


def pang_lee(labels: Sequence[str], *files: Path) -> Splits:
    """MR and SUBJ: a file a label, and a sentence a line."""

    def sentences(label: str, file: Path) -> Iterator[Document]:
        for number, line in _lines(file.read_bytes(), "cp1252"):
            yield Document(f"{label}-{number}", [line.strip()], [label])

    return by_tenths(*map(sentences, labels, files))


def label_tab(*files: Path) -> Splits:
    options = readers.ReadOptions("label-tab", "utf-8")
    return Splits(*(readers.read(file, options).records for file in files))


def json_lines(*files: Path) -> Splits:
    """The ids are ours, such as `train-1`, for files that have none of use."""

    def numbered(file: Path) -> list[Document]:
        records = readers.read(file, readers.ReadOptions("jsonl")).records
        return [replace(record, id=f"{file.stem}-{n}") for n, record in enumerate(records, start=1)]

    return Splits(*map(numbered, files))


def bundled(name: str) -> Splits:
    options = readers.ReadOptions(encoding="utf-8")
    return by_tenths(readers.read(Path(__file__).with_name(name), options).records)


def toy_zoo() -> Splits:
    """DARLM, section 4.2: which of a sentence's five animals is the biggest?

    The paper's table of sizes is unpublished, so this one is our own. `animal-N` has size
    2N, and an adverb says how much `big` adds or `small` takes away.
    """
    rng = random.Random(0)
    labels: dict[str, str] = {}
    while len(labels) < _ZOO_SIZE:
        animals = [
            (rng.choice(list(_ZOO_ADVERBS)), rng.choice(list(_ZOO_SIGNS)), number)
            for number in rng.sample(_ZOO_ANIMALS, len(_ZOO_LABELS))
        ]
        sizes = [2 * n + _ZOO_ADVERBS[adverb] * _ZOO_SIGNS[kind] for adverb, kind, n in animals]
        if sizes.count(max(sizes)) == 1:
            text = ", ".join(f"a {adverb} {kind} animal-{n}" for adverb, kind, n in animals)
            labels[text] = _ZOO_LABELS[sizes.index(max(sizes))]
    numbered = enumerate(labels, start=1)
    return by_tenths(Document(str(number), [text], [labels[text]]) for number, text in numbered)


def _lines(content: bytes, encoding: str) -> Iterator[tuple[int, str]]:
    """Split as bytes, since `str.splitlines` also splits at U+0085."""
    return enumerate((line.decode(encoding) for line in content.splitlines()), start=1)
