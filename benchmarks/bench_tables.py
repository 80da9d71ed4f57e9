"""The Markdown tables of `bench.py`'s records."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from timing import spread

BACKENDS = {"tensorflow": "TensorFlow", "jax": "JAX"}
# A row's title, its benchmark, its baseline, and what follows the backend in our name.
_ROWS = (
    ("`train` on TREC", "trec", "transformers", ""),
    ("that with `--epochs 2`", "trec", "transformers", " 2 epochs"),
    ("`train` on MR", "mr", "transformers", ""),
    ("a `words` train step", "step", "PyTorch", ""),
    ("`predict`, 50,000 sentences", "predict", "ONNX Runtime float32", ""),
    ("that in `int8`", "predict", "ONNX Runtime float32", " int8"),
    ("that in `int8`", "predict", "ONNX Runtime int8", " int8"),
    ("that in `float32`: useful FLOP/s", "predict", "matrix product", " float32"),
    ("`predict`, one sentence", "sentence", "import tensorflow", ""),
    ("`predict` with `words`", "words", "fastText", ""),
    ("`predict` with `words`", "words", "SVM", ""),
)

Record = Mapping[str, Any]  # a `benchmark`'s `results` in one round, by system


def ratios(records: Sequence[Record]) -> Iterator[str]:
    """Our speed over the baseline's. Each ratio is from one round."""
    yield _line("benchmark", "baseline", *BACKENDS.values(), "rounds")
    yield _line(*["---"] * 5)
    for title, benchmark, baseline, suffix in _ROWS:
        rounds = [record["results"] for record in records if record["benchmark"] == benchmark]
        columns = [
            [(own[name], own[baseline]) for own in rounds if name in own]
            for name in (backend + suffix for backend in BACKENDS)
        ]
        if rounds:
            cells = (_ratio(column, benchmark) if column else "" for column in columns)
            counts = dict.fromkeys(str(len(column)) for column in columns if column)
            yield _line(title, baseline, *cells, ", ".join(counts))


def details(records: Sequence[Record]) -> Iterator[str]:
    """Each system's time or rate and its most memory, and its scores in every round."""
    yield _line("benchmark", "system", "time or rate", "GB", "dev", "test", "float32's labels")
    yield _line(*["---"] * 7)
    by_system: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        for name, found in record["results"].items():
            repeated = record["benchmark"] == "predict" and name in BACKENDS  # listed by precision
            if not repeated:
                by_system[record["benchmark"]][name].append(found)
    for benchmark, systems in by_system.items():
        for name, rounds in systems.items():
            scores = (
                ", ".join(f"{100 * own[key]:.1f}" for own in rounds if key in own)
                for key in ("dev", "test", "same labels")
            )
            memory = f"{max(own['memory'] for own in rounds):.2f}"
            yield _line(benchmark, name, _pace(rounds, benchmark), memory, *scores)


def _ratio(pairs: Sequence[tuple[Record, Record]], benchmark: str) -> str:
    """With what the speed cost: mean test accuracy less the baseline's, or float32's labels."""
    speedups = [_speed(ours, benchmark) / _speed(baseline, benchmark) for ours, baseline in pairs]
    cell = spread(speedups, "#.3g")
    if "test" in pairs[0][0]:
        difference = statistics.mean(ours["test"] - baseline["test"] for ours, baseline in pairs)
        return f"{cell}; accuracy {100 * difference:+.1f}"
    same = min(ours.get("same labels", 1) for ours, _ in pairs)
    return f"{cell}; keeps {same:.2%}" if same < 1 else cell


def _pace(rounds: Sequence[Record], benchmark: str) -> str:
    if benchmark == "step":
        return f"{spread([own['rate'] for own in rounds], ',.0f')} sentences/s"
    if "rate" in rounds[0]:
        return f"{spread([own['rate'] / 1e9 for own in rounds], '.0f')} GFLOP/s"
    return f"{spread([own['seconds'] for own in rounds], '.1f')} s"


def _speed(found: Record, benchmark: str) -> float:
    return float(found["rate"] if benchmark == "step" else 1 / found["seconds"])


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
