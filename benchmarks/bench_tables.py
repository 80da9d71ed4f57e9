"""The Markdown tables of `bench.py`'s records."""

import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from timing import spread

BACKENDS = {"tensorflow": "TensorFlow", "jax": "JAX"}
# A row's title, its work, its peer, what follows the backend in our name, and its target.
_ROWS = (
    ("`train` on TREC", "trec", "transformers", "", "1.5"),
    ("that with `--epochs 2`", "trec", "transformers", " 2 epochs", ""),
    ("`train` on MR", "mr", "transformers", "", "1.5"),
    ("a `words` train step", "step", "PyTorch", "", "2"),
    ("`predict`, 50,000 sentences", "predict", "ONNX Runtime float32", "", "0.8"),
    ("that in `int8`", "predict", "ONNX Runtime float32", " int8", "1.2"),
    ("that in `int8`", "predict", "ONNX Runtime int8", " int8", ""),
    ("that in `float32`: useful FLOP/s", "predict", "matrix product", " float32", "0.6"),
    ("`predict`, one sentence", "sentence", "import tensorflow", "", "0.5"),
    ("`predict` with `words`", "words", "fastText", "", ""),
    ("`predict` with `words`", "words", "SVM", "", ""),
)

Record = Mapping[str, Any]  # a `work`'s `results` in one round, by contender


def ratios(records: Sequence[Record]) -> Iterator[str]:
    """Our speed over the peer's. Each ratio is from one round."""
    yield _line("work", "peer", "target", *BACKENDS.values(), "rounds")
    yield _line(*["---"] * 6)
    for title, work, peer, suffix, target in _ROWS:
        rounds = [record["results"] for record in records if record["work"] == work]
        columns = [
            [(own[name], own[peer]) for own in rounds if name in own]
            for name in (backend + suffix for backend in BACKENDS)
        ]
        if rounds:
            cells = (_ratio(column, work) if column else "" for column in columns)
            counts = dict.fromkeys(str(len(column)) for column in columns if column)
            yield _line(title, peer, target, *cells, ", ".join(counts))


def details(records: Sequence[Record]) -> Iterator[str]:
    """Each contender's time or rate and its most memory, and its scores in every round."""
    yield _line("work", "contender", "time or rate", "GB", "dev", "test", "float32's labels")
    yield _line(*["---"] * 7)
    by_contender: dict[str, dict[str, list[Record]]] = defaultdict(lambda: defaultdict(list))
    for record in records:
        for name, found in record["results"].items():
            if not (record["work"] == "predict" and name in BACKENDS):  # it is there by precision
                by_contender[record["work"]][name].append(found)
    for work, contenders in by_contender.items():
        for name, rounds in contenders.items():
            scores = (
                ", ".join(f"{100 * own[key]:.1f}" for own in rounds if key in own)
                for key in ("dev", "test", "same labels")
            )
            memory = f"{max(own['memory'] for own in rounds):.2f}"
            yield _line(work, name, _pace(rounds, work), memory, *scores)


def _ratio(pairs: Sequence[tuple[Record, Record]], work: str) -> str:
    """With what the speed cost: mean test accuracy less the peer's, or float32's labels."""
    cell = spread([_speed(ours, work) / _speed(peer, work) for ours, peer in pairs], "#.3g")
    if "test" in pairs[0][0]:
        lead = statistics.mean(ours["test"] - peer["test"] for ours, peer in pairs)
        return f"{cell}; accuracy {100 * lead:+.1f}"
    same = min(ours.get("same labels", 1) for ours, _ in pairs)
    return f"{cell}; keeps {same:.2%}" if same < 1 else cell


def _pace(rounds: Sequence[Record], work: str) -> str:
    if work == "step":
        return f"{spread([own['rate'] for own in rounds], ',.0f')} sentences/s"
    if "rate" in rounds[0]:
        return f"{spread([own['rate'] / 1e9 for own in rounds], '.0f')} GFLOP/s"
    return f"{spread([own['seconds'] for own in rounds], '.1f')} s"


def _speed(found: Record, work: str) -> float:
    return float(found["rate"] if work == "step" else 1 / found["seconds"])


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
