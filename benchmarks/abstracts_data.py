"""Structured abstracts, divided as for `pretrained:abstracts`: a fifth is held out by id.

A .json file is PubMedQA's `ori_pqal.json`. Any other is an export that `sscls` reads.
"""

import hashlib
import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.data import datasets, readers

CORPORA = ("nicta", "csabstruct")  # of which no abstract is trained on
_OPENING = 60  # letters: a shorter sentence may be a stock phrase


def convert_pubmedqa(path: Path, out: Path) -> Path:
    """Its conclusions are kept apart from the other sections, with no heading."""
    with out.open("w", encoding="utf-8") as file:
        for pmid, record in json.loads(path.read_bytes()).items():
            sections = [*zip(record["LABELS"], record["CONTEXTS"], strict=True)]
            sections.append(("CONCLUSIONS", record["LONG_ANSWER"]))
            parts = [f"{heading}: {text}" for heading, text in sections]
            print(json.dumps({"pmid": pmid, "abstract": parts}), file=file)
    return out


def is_held_out(document: Document) -> bool:
    return int(hashlib.sha256(document.id.encode()).hexdigest(), 16) % 5 == 0


def openings(documents: Iterable[Document]) -> set[str]:
    """The first letters of each long sentence, which no tokenization changes."""
    letters = ("".join(filter(str.isalpha, s)).casefold() for s in sentences_of(documents))
    return {each[:_OPENING] for each in letters if len(each) >= _OPENING}


def split(files: Sequence[Path], folder: Path) -> tuple[list[Document], list[Document]]:
    """The abstracts to train on, and the fifth. Repeats are dropped across all the files first."""
    files = [convert_pubmedqa(f, folder / "qa.jsonl") if f.suffix == ".json" else f for f in files]
    options = readers.ReadOptions()
    documents = datasets.read_test(files, options)
    splits = [(name, part) for name in CORPORA for part in ("train", "dev", "test")]
    theirs = openings(
        each for name, part in splits for each in datasets.read(name, options, part).documents
    )
    rest = [each for each in documents if not is_held_out(each)]
    train = [each for each in rest if theirs.isdisjoint(openings([each]))]
    test = list(filter(is_held_out, documents))
    print(f"{len(rest) - len(train)} abstracts share a sentence with {' or '.join(CORPORA)}")
    for name, own in (("train", train), ("held out", test)):
        print(f"{name}: {len(own):,} abstracts, {len(sentences_of(own)):,} sentences", flush=True)
    return train, test


def write(documents: Iterable[Document], path: Path) -> Path:
    """As an export with its headings, from which `sscls train` takes the labels again."""
    rows = ({"id": each.id, "title": "", "abstract": each.text} for each in documents)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path
