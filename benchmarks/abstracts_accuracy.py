"""Sentence accuracy of `sdla` and `darlm`, trained on structured abstracts with no labelling.

python benchmarks/abstracts_accuracy.py FILE... [--seeds 0 1 2] [--models sdla darlm] [FLAG...]

A .json FILE is PubMedQA's `ori_pqal.json`. Any other is an export that `sscls` reads.
Each FLAG, such as `--freeze`, goes to `sscls train`.
"""

import argparse
import hashlib
import json
import tempfile
from pathlib import Path

from timing import SSCLS, measure

from keras_sscls.core.documents import Document
from keras_sscls.data import datasets, readers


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


def write_splits(files: list[Path], folder: Path) -> None:
    """Repeats are dropped across all the files before the split."""
    files = [convert_pubmedqa(f, folder / "qa.jsonl") if f.suffix == ".json" else f for f in files]
    documents = datasets.read_test(files, readers.ReadOptions())
    for name, held_out in (("train", False), ("test", True)):
        own = [document for document in documents if is_held_out(document) == held_out]
        lines = (json.dumps(document.to_dict()) + "\n" for document in own)
        (folder / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
        print(f"{name}: {len(own):,} abstracts, {sum(len(d.sentences) for d in own):,} sentences")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--seeds", nargs="+", type=int, default=[0])
    parser.add_argument("--models", nargs="+", default=["sdla", "darlm"])
    given, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_splits(given.files, folder)
        for model in given.models:
            for seed in given.seeds:
                run = folder / f"{model}-{seed}"
                seconds, memory, _ = measure(
                    *(SSCLS, "train", "--model", model, "--seed", seed, "--out", run, "-q"),
                    *("--data", folder / "train.jsonl", "--test", folder / "test.jsonl"),
                    *flags,
                )
                metrics = json.loads((run / "metrics.json").read_bytes())
                test = metrics["test"]
                f1 = ", ".join(f"{k} {own['f1']:.1%}" for k, own in test["per_label"].items())
                print(
                    f"{model}, seed {seed}: dev {metrics['dev']['accuracy']:.1%}, test "
                    f"{test['accuracy']:.1%} in {seconds:.0f} s and {memory:.1f} GB; F1: {f1}",
                    flush=True,
                )


if __name__ == "__main__":
    main()
