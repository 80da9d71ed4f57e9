"""Our speed beside the baselines': `make bench`. docs/results/performance.md has the method.

A benchmark's finished round is kept in FOLDER, and is not run again for the same CPU and code.
"""

import argparse
import hashlib
import json
import os
import sys
from pathlib import Path

import bench_tables
from bench_suite import Benchmarks

from keras_sscls.core import machine

BENCHMARKS = (
    "trec",
    "sentence",
    "step",
    "words",
    "predict",
    "documents",
    "install",
    "mr",
    "student",
)
FEATURES = ("avx2", "avx512f", "avx_vnni", "avx512_vnni", "avx512_bf16", "amx_bf16", "asimddp")
ROOT = Path(__file__).parents[1]
TIMED_FILES = (
    "keras_sscls/**/*.py",
    "configs/*.yaml",
    "benchmarks/**/*.py",
    "benchmarks/baselines/*.txt",
    "requirements.txt",
)


def describe_cpu() -> str:
    name, cores, flags = machine.processor()
    features = ", ".join(feature for feature in FEATURES if feature in flags)
    return f"{name}, {cores} cores, with {features or 'no known features'}"


def fingerprint(cpu: str) -> str:
    """Of all that a time depends on."""
    files = {path for pattern in TIMED_FILES for path in ROOT.glob(pattern)}
    files -= {ROOT / "benchmarks" / name for name in ("bench_chart.py", "bench_tables.py")}
    contents = map(Path.read_bytes, sorted(files))
    setting = cpu + os.environ.get("XLA_FLAGS", "")
    return hashlib.sha256(b"".join([setting.encode(), *contents])).hexdigest()[:12]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="That of the baselines' environment.")
    parser.add_argument("--folder", type=Path, default=ROOT / "build" / "bench")
    parser.add_argument("--rounds", type=int, default=3, help="Round N trains with seed N - 1.")
    parser.add_argument("--works", nargs="+", choices=BENCHMARKS, default=BENCHMARKS)
    backends = list(bench_tables.BACKENDS)
    parser.add_argument("--backends", nargs="+", choices=backends, default=backends)
    given, cpu = parser.parse_args(), describe_cpu()
    folder = given.folder / fingerprint(cpu)
    folder.mkdir(parents=True, exist_ok=True)
    benchmarks = Benchmarks(folder, given.python, given.backends)
    for seed in range(given.rounds):
        for benchmark in given.works:
            kept = folder / f"round-{seed + 1}-{benchmark}.json"
            if kept.exists() and {*given.backends} <= {*json.loads(kept.read_bytes())["backends"]}:
                continue
            results = {}
            for name, results[name] in getattr(benchmarks, benchmark)(seed):
                print(f"round {seed + 1}, {benchmark}, {name}: {results[name]}", file=sys.stderr)
            record = {"benchmark": benchmark, "backends": given.backends, "results": results}
            kept.write_text(json.dumps(record))
    records = [json.loads(path.read_bytes()) for path in sorted(folder.glob("round-*.json"))]
    tables = bench_tables.training, bench_tables.prediction, bench_tables.students
    shown = ("\n".join(table(records)) for table in (*tables, bench_tables.details))
    print(cpu, *shown, sep="\n\n")
    if bench_tables.student_figures(records):
        import bench_chart  # only now, as a measured command's peak memory counts its parent's

        bench_chart.draw(records, chart := folder / "accuracy-and-speed.png")
        print(f"\nchart: {chart}")


if __name__ == "__main__":
    main()
