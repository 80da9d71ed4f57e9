"""A run folder as Beam's `RunInference` wants it."""

import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems
from apache_beam.metrics import Metrics
from apache_beam.ml.inference.base import ModelHandler

from keras_sscls.core import code, console
from keras_sscls.core.documents import Document
from keras_sscls.core.predictions import is_unknown
from keras_sscls.inference.classifier import load
from keras_sscls.inference.predictor import Predictor
from keras_sscls.runs.run import FILES

NAMESPACE = "keras_sscls"
Part = tuple[str, list[Document]]  # some documents, with their file's name


class _Model:
    """A worker's classifier. Its threads take turns, since one of them can use every core."""

    def __init__(self, classifier: Predictor, min_confidence: float) -> None:
        self._classifier, self._min_confidence = classifier, min_confidence
        self._turn = threading.Lock()
        self._is_new = True

    def label(self, name: str, documents: list[Document]) -> list[dict[str, Any]]:
        with self._turn, console.quietly():
            # Counted here, because Beam drops what is counted while a worker is set up.
            is_new, self._is_new = self._is_new, False
            predictions = self._classifier.label_sentences(documents, False, self._min_confidence)
        count(
            model_loads=int(is_new),
            sentences=sum(p.status != "empty" for p in predictions),
            unknown=sum(map(is_unknown, predictions)),
            truncated=sum(p.truncated for p in predictions),
        )
        return [{"source_file": name} | prediction.to_dict() for prediction in predictions]


class RunHandler(ModelHandler):
    """Turns a `Part` into the lines that `predict` gives. Beam loads the model once a worker."""

    def __init__(self, run: str, precision: str, min_confidence: float) -> None:
        super().__init__()
        self._code = {path.name: path.read_bytes() for path in code.LOADED}  # a worker lacks them
        self._run, self._precision, self._min_confidence = run, precision, min_confidence

    def load_model(self) -> _Model:
        if not code.LOADED:
            with tempfile.TemporaryDirectory() as scratch:
                for name, source in self._code.items():
                    Path(scratch, name).write_bytes(source)
                code.load(*(Path(scratch, name) for name in self._code))
        with local_folder(self._run) as folder:
            return _Model(load(folder, precision=self._precision), self._min_confidence)

    def batch_elements_kwargs(self) -> dict[str, int]:
        return {"min_batch_size": 1, "max_batch_size": 1}  # a part is a batch already

    def run_inference(
        self, batch: Sequence[Part], model: _Model, inference_args: Any = None
    ) -> Iterable[list[dict[str, Any]]]:
        return [model.label(*part) for part in batch]


def count(**amounts: int) -> None:
    """Add to the job's counters."""
    for name, amount in amounts.items():
        Metrics.counter(NAMESPACE, name).inc(amount)


def open_bytes(name: str) -> IO[bytes]:
    """A file on any of Beam's file systems, as it is stored."""
    return FileSystems.open(name, compression_type=CompressionTypes.UNCOMPRESSED)


@contextmanager
def local_folder(run: str) -> Iterator[Path]:
    """The run folder, or a copy of one that is in a bucket."""
    if FileSystems.get_scheme(run) is None:
        yield Path(run)
        return
    with tempfile.TemporaryDirectory() as folder:
        for name in FILES:
            if FileSystems.exists(remote := FileSystems.join(run, name)):
                with open_bytes(remote) as file, Path(folder, name).open("wb") as copy:
                    shutil.copyfileobj(file, copy)
        yield Path(folder)
