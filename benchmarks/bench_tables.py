"""The Markdown tables of `bench.py`'s records."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from timing import spread

BACKENDS = {"tensorflow": "TensorFlow", "jax": "JAX"}
DATA = {"trec": "TREC", "mr": "MR", "clinc": "CLINC150"}  # of the benchmark `student`
SYSTEMS = {
    "default": "sscls train",
    "int8": "sscls in int8",
    "student": "sscls distill",
    "fastText": "fastText",
    "SVM": "TF-IDF SVM",
    "model2vec": "model2vec",
}
# A row's title, its benchmark and its baseline.
_TRAINING = (
    ("`train` on TREC", "trec", "transformers"),
    ("`train` on MR", "mr", "transformers"),
    ("a `words` train step", "step", "PyTorch"),
)
# Likewise, with our name. No backend has a part in these.
_PREDICTING = (
    ("one sentence in a loaded process", "sentence", "ONNX Runtime", "loaded"),
    ("`predict`, one sentence", "sentence", "import tensorflow", "command"),
    ("`predict`, 50,000 sentences", "predict", "ONNX Runtime float32", "float32"),
    ("that in `auto`", "predict", "ONNX Runtime float32", "auto"),
    ("that in `bfloat16`", "predict", "ONNX Runtime float32", "bfloat16"),
    ("that in `int8`", "predict", "ONNX Runtime float32", "int8"),
    ("that in `int8`", "predict", "ONNX Runtime int8", "int8"),
    ("that in `float32`: useful FLOP/s", "predict", "matrix product", "float32"),
    ("SDLA, one document of 1,000 sentences", "documents", "100 documents of 10", "one document"),
    ("`predict` with `words`", "words", "fastText", "ours"),
    ("`predict` with `words`", "words", "SVM", "ours"),
    ("writing the ONNX graph", "trec", "tensorflow", "its ONNX graph"),
    ("`predict` with a student, 500,000 sentences", "student", "fastText", "student"),
    ("`predict` with a student, 500,000 sentences", "student", "default", "student"),
    ("a student, one sentence", "student", "default, one sentence", "student, one sentence"),
    *(
        (f"`distill` on {title}", "student", f"default on {data}", f"student on {data}")
        for data, title in DATA.items()
    ),
)

Record = Mapping[str, Any]  # a `benchmark`'s `results` in one round, by system


def training(records: Sequence[Record]) -> Iterator[str]:
    """Our speed over the baseline's. Each ratio is from one round."""
    yield _line("benchmark", "baseline", *BACKENDS.values(), "rounds")
    yield _line(*["---"] * 5)
    for title, benchmark, baseline in _TRAINING:
        columns = [_pairs(records, benchmark, name, baseline) for name in BACKENDS]
        if any(columns):
            cells = (_ratio(column, benchmark) if column else "" for column in columns)
            counts = dict.fromkeys(str(len(column)) for column in columns if column)
            yield _line(title, baseline, *cells, ", ".join(counts))


def prediction(records: Sequence[Record]) -> Iterator[str]:
    yield _line("benchmark", "baseline", "ours", "rounds")
    yield _line(*["---"] * 4)
    for title, benchmark, baseline, name in _PREDICTING:
        if pairs := _pairs(records, benchmark, name, baseline):
            yield _line(title, baseline, _ratio(pairs, benchmark), str(len(pairs)))


def student_figures(records: Sequence[Record]) -> dict[str, tuple[dict[str, float], float]]:
    """Each system's mean test accuracy on each data, and its median sentences a second."""
    rounds = [record["results"] for record in records if record["benchmark"] == "student"]
    figures = {}
    for name in SYSTEMS if rounds else ():
        scores = {
            title: statistics.mean(own[f"{name} on {data}"]["test"] for own in rounds)
            for data, title in DATA.items()
            if all(f"{name} on {data}" in own for own in rounds)
        }
        figures[name] = scores, statistics.median(_speed(own[name], "student") for own in rounds)
    return figures


def students(records: Sequence[Record]) -> Iterator[str]:
    yield _line("system", *DATA.values(), "sentences a second")
    yield _line(*["---"] * (len(DATA) + 2))
    for name, (scores, rate) in student_figures(records).items():
        cells = (f"{100 * scores[title]:.1f}" if title in scores else "" for title in DATA.values())
        yield _line(SYSTEMS[name], *cells, f"{rate:,.0f}")


def details(records: Sequence[Record]) -> Iterator[str]:
    """Each system's time or rate and its most memory, and its scores in every round."""
    yield _line("benchmark", "system", "time or rate", "GB", "dev", "test", "float32's labels")
    yield _line(*["---"] * 7)
    by_system: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        for name, found in record["results"].items():
            by_system[record["benchmark"]][name].append(found)
    for benchmark, systems in by_system.items():
        for name, rounds in systems.items():
            scores = (
                ", ".join(f"{100 * own[key]:.1f}" for own in rounds if key in own)
                for key in ("dev", "test", "same labels")
            )
            memory = f"{max(own['memory'] for own in rounds):.2f}"
            yield _line(benchmark, name, _pace(rounds, benchmark), memory, *scores)


def _pairs(
    records: Sequence[Record], benchmark: str, name: str, baseline: str
) -> list[tuple[Record, Record]]:
    rounds = (record["results"] for record in records if record["benchmark"] == benchmark)
    return [(own[name], own[baseline]) for own in rounds if {name, baseline} <= own.keys()]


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
    if "megabytes" in rounds[0]:
        return f"{spread([own['megabytes'] for own in rounds], '.3g')} MB"
    unit, scale = ("s", 1) if rounds[0]["seconds"] > 0.1 else ("ms", 1000)
    return f"{spread([scale * own['seconds'] for own in rounds], '.4g')} {unit}"


def _speed(found: Record, benchmark: str) -> float:
    return float(found["rate"] if benchmark == "step" else found.get("count", 1) / found["seconds"])


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
