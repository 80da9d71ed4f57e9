"""How `predict` grows with its input, and `data inspect` beside Python's own CSV reader.

python benchmarks/scale.py RUN [--rows 100000] [--suffix .csv]
"""

import argparse
import csv
import random
import sys
import tempfile
from pathlib import Path

from timing import SSCLS, measure

from keras_sscls.data import datasets, readers

BASELINE = "import csv, sys; list(csv.DictReader(open(sys.argv[1], newline='', encoding='utf-8')))"


def write_tickets(path: Path, rows: int) -> Path:
    """The example tickets, each with a number of its own, so that no two are the same."""
    tickets = datasets.read("example-tickets", readers.ReadOptions()).records
    chosen = random.Random(0).choices(tickets, k=rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "label"])
        writer.writerows(
            [n, f"{ticket.sentences[0]} #{n}", *(ticket.labels or ())]
            for n, ticket in enumerate(chosen)
        )
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run")
    parser.add_argument("--rows", type=int, default=100_000, help="The smaller input's.")
    parser.add_argument("--suffix", default=".csv", help="That of predict's output.")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, f"out{given.suffix}")
        files = [write_tickets(Path(folder, f"{n}.csv"), n) for n in (given.rows, 10 * given.rows)]
        ours = measure(SSCLS, "data", "inspect", files[1], "--json")
        baseline = measure(sys.executable, "-c", BASELINE, files[1])
        print(
            f"data inspect, {10 * given.rows:,} rows: {ours.seconds:.1f} s, {ours.memory:.2f} GB; "
            f"{ours.seconds / baseline.seconds:.1f} times csv.DictReader's time"
        )
        small, large = (measure(SSCLS, "predict", given.run, f, "--out", out, "-q") for f in files)
    for rows, (seconds, memory, _) in ((given.rows, small), (10 * given.rows, large)):
        print(f"predict, {rows:,} rows: {seconds:.0f} s and {memory:.2f} GB")
    print(
        f"grown: time {large.seconds / small.seconds:.2f}, memory {large.memory / small.memory:.2f}"
    )


if __name__ == "__main__":
    main()
