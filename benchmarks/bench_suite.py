"""The benchmarks of `bench.py`. Each runs its baselines, and then us."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from bench_tables import DATA
from timing import SSCLS, measure

ENCODER = "minilm"  # of the default's shape, and a whole checkpoint, as the baselines need
SENTENCES, MANY = 50_000, 500_000  # in texts.txt and in many.txt
PEERS = ("fastText", "SVM", "model2vec")
HERE = Path(__file__).parent
# A system's name, and its `seconds` and `memory` with whatever else it found.
Results = Iterator[tuple[str, dict[str, Any]]]


def sources_of(data: str) -> dict[str, str]:
    """A training's settings. CLINC150 is not built in, and without its files it has none."""
    if data != "clinc":
        return {"data": data}
    folder = Path(os.environ.get("SSCLS_DATA_DIR", ""), data)
    splits = {"data": "train", "dev": "dev", "test": "test"} if folder.is_dir() else {}
    return {key: str(folder / f"{split}.csv.gz") for key, split in splits.items()}


def _run(*command: object, backend: str = "tensorflow") -> dict[str, Any]:
    seconds, memory, output = measure(
        *command, env={"KERAS_BACKEND": backend, "ORT_DISABLE_TELEMETRY": "1"}
    )
    last = output.rstrip().rpartition("\n")[2]
    found = json.loads(last) if last.startswith("{") else {}
    return {"seconds": seconds} | found | {"memory": memory}


def _loaded(*arguments: object) -> dict[str, Any]:
    return _run(sys.executable, HERE / "loaded.py", *arguments)


def _accuracy(run: Path) -> dict[str, float]:
    metrics = json.loads((run / "metrics.json").read_bytes())
    return {split: metrics[split]["accuracy"] for split in ("dev", "test")}


def _labels(path: Path) -> list[str]:
    with path.open("rb") as file:
        return [json.loads(line)["label"] for line in file]


@dataclass
class Benchmarks:
    """`folder` holds their inputs and outputs, and `python` is the baselines' interpreter."""

    folder: Path
    python: str
    backends: Sequence[str]

    @cached_property
    def facts(self) -> dict[str, Any]:
        return _run(sys.executable, HERE / "bench_inputs.py", self.folder)

    def trec(self, seed: int) -> Results:
        yield from self._fine_tune("trec", seed)
        yield "its ONNX graph", _loaded("conversion", self._trec_run())

    def mr(self, seed: int) -> Results:
        return self._fine_tune("mr", seed)

    def step(self, seed: int) -> Results:
        for backend in self.backends:
            script = HERE / "words_step.py"
            yield backend, _run(sys.executable, script, self.folder, backend=backend)
        yield (
            "PyTorch",
            self._baseline("darlm", self.folder / "darlm.npz", self.folder / "darlm.json"),
        )

    def predict(self, seed: int) -> Results:
        run, checkpoint = self._trec_run(), self._bare_encoder()
        blocks = json.loads((run / "manifest.json").read_bytes())["encoder"]["num_layers"]
        assert blocks == self.facts["blocks"], "we would run a shorter encoder than the baseline"
        product = self._baseline("matmul")
        yield "matrix product", product | {"seconds": self.facts["flops"] / product["rate"]}
        for precision in ("float32", "int8"):
            files = self.folder / f"{precision}.onnx", self.folder / "texts.txt"
            yield (
                f"ONNX Runtime {precision}",
                self._baseline("onnx_encoder", "run", checkpoint, *files),
            )
        # `auto` and `bfloat16` differ from `float32` only on a CPU that has the instructions.
        rounded = ["auto", "bfloat16"] * (self.facts["precision"] == "bfloat16")
        for precision in ("float32", "int8", *rounded):
            found = self._predict(run, precision)
            both = (_labels(self.folder / f"{each}.jsonl") for each in ("float32", precision))
            same = [ours == exact for ours, exact in zip(*both, strict=True)]
            yield precision, found | {"same labels": sum(same) / len(same)}

    def sentence(self, seed: int) -> Results:
        run, splits, checkpoint = self._trec_run(), self.folder / "trec.json", self._bare_encoder()
        command = SSCLS, "predict", run, "--text", "Who painted the Night Watch?"
        importing = sys.executable, "-c", "import tensorflow"
        _run(*command), _run(*importing)  # to warm the disk cache
        yield "import tensorflow", _run(*importing)
        yield "command", _run(*command)
        graph = self.folder / "float32.onnx"
        yield "ONNX Runtime", self._baseline("onnx_encoder", "sentence", checkpoint, graph, splits)
        yield "loaded", _loaded("sentence", run, splits)

    def documents(self, seed: int) -> Results:
        """One epoch over a frozen encoder gives a model that is as fast as any."""
        if not (run := self.folder / "nicta").exists():
            assert self.facts
            self._train(run, "nicta", 0, "--freeze", "--epochs", "1", backend="tensorflow")
        found = _loaded("documents", run, self.folder / "nicta.json")
        yield "100 documents of 10", found | {"seconds": found["short"]}
        yield "one document", found | {"seconds": found["long"]}

    def install(self, seed: int) -> Results:
        with tempfile.TemporaryDirectory() as home:
            _run(sys.executable, "-m", "venv", home)
            found = _run(Path(home, "bin", "pip"), "install", HERE.parent / "lite")
            blocks = sum(path.lstat().st_blocks for path in Path(home).rglob("*"))
        yield "light", found | {"megabytes": 512 * blocks / 1e6}

    def words(self, seed: int) -> Results:
        run, splits = self.folder / "words", self.folder / "trec.json"
        test = self._train(run, "trec", seed, backend="tensorflow", encoder="words")["test"]
        for name in ("fastText", "SVM"):
            model = name.lower(), self.folder / name
            theirs = self._baseline("linear", "train", *model, splits, seed)["test"]
            files = self.folder / "texts.txt", self.folder / "linear.jsonl"
            yield name, self._baseline("linear", "predict", *model, *files) | {"test": theirs}
        yield "ours", self._predict(run, "auto") | {"test": test}

    def student(self, seed: int) -> Results:
        """Each training on each data, and then the speed of TREC's models."""
        assert self.facts
        for data in filter(sources_of, DATA):
            yield from ((f"{name} on {data}", own) for name, own in self._distill(data, seed))
        runs = {name: self.folder / f"trec-{name}" for name in ("default", "student")}
        for name in PEERS:
            texts, count = ("texts.txt", SENTENCES) if name == "SVM" else ("many.txt", MANY)
            files = self.folder / f"trec-{name}", self.folder / texts, self.folder / "linear.jsonl"
            yield name, self._baseline("linear", "predict", name.lower(), *files) | {"count": count}
        yield "student", self._predict(runs["student"], "auto", "many.txt") | {"count": MANY}
        for name, precision in (("default", "auto"), ("int8", "int8")):
            yield name, self._predict(runs["default"], precision) | {"count": SENTENCES}
        for name, run in runs.items():
            yield f"{name}, one sentence", _loaded("sentence", run, self.folder / "trec.json")

    def _distill(self, data: str, seed: int) -> Results:
        teacher, student = (self.folder / f"{data}-{name}" for name in ("default", "student"))
        sources, flags = sources_of(data), ("--seed", seed, "--overwrite", "--out")
        given = (word for key, value in sources.items() for word in (f"--{key}", value))
        yield "default", _run(SSCLS, "train", *given, *flags, teacher) | _accuracy(teacher)
        yield "student", _run(SSCLS, "distill", teacher, *flags, student) | _accuracy(student)
        splits = self.folder / f"{data}.json"
        yield "int8", _loaded("int8", teacher, splits)
        with tempfile.TemporaryDirectory() as out:
            found = _run(SSCLS, "export", student, "--format", "onnx", "--out", out)
            size = sum(path.stat().st_size for path in Path(out).rglob("*") if path.is_file())
        yield "the student's ONNX export", found | {"megabytes": size / 1e6}
        checkpoint = _loaded("checkpoint", teacher)["folder"]
        for name in PEERS:
            model = name.lower(), self.folder / f"{data}-{name}", splits, seed
            yield (
                name,
                self._baseline("linear", "train", *model, *[checkpoint] * (name == "model2vec")),
            )

    def _fine_tune(self, data: str, seed: int) -> Results:
        paths = self.facts["checkpoint"], self.folder / f"{data}.json", self.folder / "finetuned"
        flags = "--precision", self.facts["precision"], "--seed", seed
        yield "transformers", self._baseline("finetune", *paths, *flags)
        for backend in self.backends:
            yield (
                backend,
                self._train(self.folder / f"{data}-{backend}", data, seed, backend=backend),
            )

    def _train(
        self, run: Path, data: str, seed: int, *more: str, backend: str, encoder: str = ENCODER
    ) -> dict[str, Any]:
        flags = "--data", data, "--encoder", encoder, "--seed", seed, "--out", run, "--overwrite"
        return _run(SSCLS, "train", *flags, *more, backend=backend) | _accuracy(run)

    def _trec_run(self) -> Path:
        if not (run := self.folder / "trec-tensorflow").exists():
            self._train(run, "trec", 0, backend="tensorflow")
        return run

    def _bare_encoder(self) -> str:
        """Write the baseline's graphs, and give its checkpoint."""
        if not (self.folder / "int8.onnx").exists():
            self._baseline("onnx_encoder", "export", self.facts["checkpoint"], self.folder)
        return str(self.facts["checkpoint"])

    def _predict(self, run: Path, precision: str, texts: str = "texts.txt") -> dict[str, Any]:
        flags = "--precision", precision, "--out", self.folder / f"{precision}.jsonl"
        return _run(SSCLS, "predict", run, self.folder / texts, *flags)

    def _baseline(self, script: str, *arguments: object) -> dict[str, Any]:
        assert self.facts  # their inputs are written
        return _run(self.python, HERE / "baselines" / f"{script}.py", *arguments)
