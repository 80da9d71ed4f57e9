"""The Stanford Sentiment Treebank: whole sentences, read off the leaves of its trees."""

import re
import zipfile
from pathlib import Path

from keras_sscls.core.documents import Document
from keras_sscls.data.datasets.splits import Splits

_LABELS = ("very negative", "negative", "neutral", "positive", "very positive")
_LEAF = re.compile(r"\(\d ([^()]+)\)")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "\\/": "/", "\\*": "*", "\N{NO-BREAK SPACE}": " "}


def parse(archive_file: Path) -> Splits:
    with zipfile.ZipFile(archive_file) as archive:
        return Splits(*(_sentences(archive, split) for split in ("train", "dev", "test")))


def _sentences(archive: zipfile.ZipFile, split: str) -> list[Document]:
    sentences = []
    for number, line in enumerate(archive.read(f"trees/{split}.txt").splitlines(), start=1):
        tree = line.decode()
        text = " ".join(_LEAF.findall(tree))
        for escape, character in _ESCAPES.items():
            text = text.replace(escape, character)
        sentences.append(Document(f"{split}-{number}", [text], [_LABELS[int(tree[1])]]))
    return sentences
