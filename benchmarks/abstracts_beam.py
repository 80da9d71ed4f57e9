"""`sscls beam` on two local processes, beside `predict` on the same files: rates and agreement.

python benchmarks/abstracts_beam.py RUN FILE FILE...
"""

import argparse
import json
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from timing import SSCLS, measure

TWO_PROCESSES = ("--direct_num_workers=2", "--direct_running_mode=multi_processing")


def read_lines(paths: Iterable[Path]) -> list[dict[str, Any]]:
    """In an order that does not depend on the model's answers."""
    lines = [json.loads(line) for path in paths for line in path.read_bytes().splitlines()]
    return sorted(lines, key=question)


def question(line: dict[str, Any]) -> str:
    answers = ("label", "confidence", "probabilities")
    return json.dumps({key: line[key] for key in sorted(line) if key not in answers})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("files", nargs="+", type=Path)
    given = parser.parse_args()
    files = sorted(path.resolve() for path in given.files)
    inputs = (given.run, *files, "--precision=float32")  # bfloat16's near ties vary with the batch
    with tempfile.TemporaryDirectory() as folder:
        alone = Path(folder, "alone.jsonl")
        baseline = measure(SSCLS, "predict", *inputs, "--out", alone, "-q").seconds
        seconds = measure(SSCLS, "beam", *inputs, "--out", folder, *TWO_PROCESSES).seconds
        expected, found = read_lines([alone]), read_lines(Path(folder).glob("predictions-*"))
    if [*map(question, expected)] != [*map(question, found)]:
        raise SystemExit("The two commands give different sentences.")
    pairs = [(a, b) for a, b in zip(expected, found, strict=True) if a["status"] != "empty"]
    abstracts = sum(line["index"] == 0 for line, _ in pairs)
    same = sum(a["label"] == b["label"] for a, b in pairs)
    gap = max(
        abs(p - b["probabilities"][k]) for a, b in pairs for k, p in a["probabilities"].items()
    )
    print(f"{abstracts:,} abstracts, {len(pairs):,} sentences")
    print(f"labels that agree: {same:,}; the largest difference in a probability: {gap:.1e}")
    print(
        f"beam: {seconds:.0f} s, {abstracts / seconds:.1f} abstracts a second; "
        f"{seconds / baseline:.2f} times the {baseline:.0f} s of predict"
    )


if __name__ == "__main__":
    main()
