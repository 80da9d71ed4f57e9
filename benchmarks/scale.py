"""How `predict` grows with its input, and `data inspect` beside Python's own CSV reader.

python benchmarks/scale.py RUN [--rows 100000] [--suffix .csv]
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from keras_sscls import datasets, formats

SSCLS = str(Path(sys.executable).with_name("sscls"))
PEER = "import csv, sys; list(csv.DictReader(open(sys.argv[1], newline='', encoding='utf-8')))"


def write_tickets(path: Path, rows: int) -> Path:
    """The example tickets, each with a number of its own, so that no two are the same."""
    tickets = datasets.read("example-tickets", formats.ReadOptions()).records
    chosen = random.Random(0).choices(tickets, k=rows)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "text", "label"])
        writer.writerows(
            [n, f"{ticket.sentences[0]} #{n}", *(ticket.labels or ())]
            for n, ticket in enumerate(chosen)
        )
    return path


def measure(*command: object) -> tuple[float, float]:
    """Its seconds, and its peak resident memory in GB."""
    started = time.perf_counter()
    process = subprocess.Popen([str(part) for part in command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / (
        1e9 if sys.platform == "darwin" else 1e6
    )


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
        peer = measure(sys.executable, "-c", PEER, files[1])
        print(
            f"data inspect, {10 * given.rows:,} rows: {ours[0]:.1f} s and {ours[1]:.2f} GB; "
            f"{ours[0] / peer[0]:.1f} times csv.DictReader's time"
        )
        small, large = (measure(SSCLS, "predict", given.run, f, "--out", out, "-q") for f in files)
    for rows, (seconds, memory) in ((given.rows, small), (10 * given.rows, large)):
        print(f"predict, {rows:,} rows: {seconds:.0f} s and {memory:.2f} GB")
    print(f"ratios: time {large[0] / small[0]:.2f}, memory {large[1] / small[1]:.2f}")


if __name__ == "__main__":
    main()
