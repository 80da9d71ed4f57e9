"""The transform: names of files in, predictions and errors out."""

import heapq
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

import apache_beam as beam
from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems
from apache_beam.metrics import Metrics
from apache_beam.ml.inference.base import ModelHandler, RunInference

from keras_sscls.core import code, console
from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.core.predictions import is_unknown
from keras_sscls.core.spool import Spool
from keras_sscls.data import readers
from keras_sscls.data.corpus import Stream
from keras_sscls.data.datasets import repeats
from keras_sscls.data.datasets.repeats import Fingerprint, Positioned
from keras_sscls.data.readers import opening
from keras_sscls.data.text import splitting
from keras_sscls.inference import preparation, streaming
from keras_sscls.inference.abstention import Thresholds
from keras_sscls.inference.classifier import load
from keras_sscls.inference.predictor import Predictor
from keras_sscls.runs.description import Description
from keras_sscls.runs.exports import open_model
from keras_sscls.runs.run import FILES, GRAPHS, INDEX, SCOPE
from keras_sscls.runs.tokenizer_files import PIECES

NAMESPACE = "keras_sscls"
Part = tuple[str, list[Document]]  # some documents, with their file's name
Repeat = tuple[int, Any, str]  # a record's number, and the position and id of one that it repeats


class LabelFiles(beam.PTransform):
    """Labels the files whose names it is given, as `sscls predict` would in the names' order.

    A file is read twice: first whole, to find its faults and its repeats, and then to be
    labelled. So one that cannot be read gives no predictions at all.

    Args:
        run: A run folder that every worker can reach, on any of Beam's file systems.
        precision: `auto`, `float32`, `bfloat16` or `int8`.
        min_confidence: Below this, a sentence gets no label.
        max_novelty: Nor above this.
        **read_options: The flags of a command that reads a file, such as `encoding`.

    Returns:
        A dict of two collections of dicts. `predictions` has the lines of `sscls predict`.
        `errors` has `file`, `error`, and `skipped`, which is `file` or `records`.

    Example:

    ```python
    with beam.Pipeline(runner="FnApiRunner") as pipeline:
        found = pipeline | beam.Create(["a.xml.gz", "b.xml.gz"]) | LabelFiles("runs/mine")
        found["predictions"] | beam.Map(print)
    ```
    """

    def __init__(
        self,
        run: Any,
        *,
        precision: str = "auto",
        min_confidence: float = 0.0,
        max_novelty: float = 1.0,
        **read_options: Any,
    ) -> None:
        super().__init__()
        thresholds = Thresholds(min_confidence, max_novelty)
        with _local_folder(str(run)) as folder:
            self._description = open_model(folder).description
        thresholds.check(self._description, run)
        self._options = preparation.text_options(self._description, **read_options)
        self._handler = _RunHandler(str(run), precision, thresholds)

    def expand(self, names: Any) -> Any:
        surveyed = (
            names
            | "Names" >> beam.Map(str)
            | "Once each" >> beam.Distinct()
            | "Share out" >> beam.Reshuffle()
            | "Survey"
            >> beam.FlatMap(_survey, self._options).with_outputs("keys", "errors", main="files")
        )
        found = surveyed.keys | "Alike" >> beam.GroupByKey() | beam.FlatMapTuple(_repeats_among)
        predictions = (
            {"file": surveyed.files, "repeats": found}
            | "By file" >> beam.CoGroupByKey()
            | "Read" >> beam.FlatMap(_parts, self._description, self._options)
            | "Label" >> RunInference(self._handler)
            | "Lines" >> beam.FlatMap(iter)
        )
        return {"predictions": predictions, "errors": surveyed.errors}


def _open(name: str, options: readers.ReadOptions) -> Stream:
    return readers.stream(opening.open_bytes(name, partial(_open_bytes, name), options), options)


def _survey(name: str, options: readers.ReadOptions) -> Iterator[Any]:
    """The file's name and its articles' keys; or an error, and nothing else."""
    fingerprints: Spool[tuple[int, Fingerprint]] = Spool()
    number = bare = 0
    try:
        stream = _open(name, options)
        for number, document in enumerate(stream.records, start=1):
            splitting.split(document, options.heading_table)  # which may refuse it
            bare += not document.has_text
            if document.article:
                fingerprints.append((number, Fingerprint.of(document)))
    except Exception as error:  # each file system has errors of its own
        message = str(error) if isinstance(error, SsclsError) else f"{name}: {first_line(error)}"
        _count(unread_files=1)
        yield _error(name, "file", message)
        return
    if stream.damaged:
        yield _error(name, "records", f"{name}: damaged records at {', '.join(stream.damaged)}")
    _count(files=1, records=number, no_text=bare, damaged=len(stream.damaged))
    yield name, True
    for number, fingerprint in fingerprints:
        for key in fingerprint.look_up_keys():
            yield beam.pvalue.TaggedOutput("keys", (key, ((name, number), tuple(fingerprint))))


def _error(name: str, skipped: str, message: str) -> Any:
    return beam.pvalue.TaggedOutput("errors", {"file": name, "skipped": skipped, "error": message})


def _repeats_among(key: str, alike: Iterable[Any]) -> Iterator[tuple[str, Repeat]]:
    records: list[Positioned] = [(position, Fingerprint(*fields)) for position, fields in alike]
    firsts = heapq.nsmallest(repeats.MOST_ALIKE, records)
    for position, fingerprint in records:
        if first := repeats.first_of(fingerprint, (each for each in firsts if each[0] < position)):
            yield position[0], (position[1], first[0], first[1].id)


def _parts(file: Any, description: Description, options: readers.ReadOptions) -> Iterator[Part]:
    name, found = file
    originals = {number: first for number, _, first in sorted(found["repeats"], reverse=True)}
    _count(repeats=len(originals))
    records = enumerate(_open(name, options).records, start=1)
    documents = (repeats.marked(document, originals.get(number)) for number, document in records)
    for part in streaming.parts_of(documents, description, options.heading_table):
        yield name, part


class _Model:
    """A worker's classifier. Its threads take turns, since one of them can use every core."""

    def __init__(self, classifier: Predictor, thresholds: Thresholds) -> None:
        self._classifier, self._thresholds = classifier, thresholds
        self._turn = threading.Lock()
        self._is_new = True

    def label(self, name: str, documents: list[Document]) -> list[dict[str, Any]]:
        with self._turn, console.quietly():
            # Counted here, because Beam drops what is counted while a worker is set up.
            is_new, self._is_new = self._is_new, False
            predictions = self._thresholds.apply(self._classifier.label_sentences(documents))
        _count(
            model_loads=int(is_new),
            sentences=sum(p.status != "empty" for p in predictions),
            unknown=sum(map(is_unknown, predictions)),
            truncated=sum(p.truncated for p in predictions),
        )
        return [{"source_file": name} | prediction.to_dict() for prediction in predictions]


class _RunHandler(ModelHandler):
    """Turns a `Part` into the lines that `predict` gives. Beam loads the model once a worker."""

    def __init__(self, run: str, precision: str, thresholds: Thresholds) -> None:
        super().__init__()
        self._code = {path.name: path.read_bytes() for path in code.LOADED}  # a worker lacks them
        self._run, self._precision, self._thresholds = run, precision, thresholds

    def load_model(self) -> _Model:
        if not code.LOADED:
            with tempfile.TemporaryDirectory() as scratch:
                for name, source in self._code.items():
                    Path(scratch, name).write_bytes(source)
                code.load(*(Path(scratch, name) for name in self._code))
        with _local_folder(self._run) as folder:
            return _Model(load(folder, precision=self._precision), self._thresholds)

    def batch_elements_kwargs(self) -> dict[str, int]:
        return {"min_batch_size": 1, "max_batch_size": 1}  # a part is a batch already

    def run_inference(
        self, batch: Sequence[Part], model: _Model, inference_args: Any = None
    ) -> Iterable[list[dict[str, Any]]]:
        return [model.label(*part) for part in batch]


def _count(**amounts: int) -> None:
    """Add to the job's counters."""
    for name, amount in amounts.items():
        Metrics.counter(NAMESPACE, name).inc(amount)


def _open_bytes(name: str) -> IO[bytes]:
    """A file on any of Beam's file systems, as it is stored."""
    return FileSystems.open(name, compression_type=CompressionTypes.UNCOMPRESSED)


@contextmanager
def _local_folder(run: str) -> Iterator[Path]:
    """The run folder, or a copy of one that is in a bucket."""
    if FileSystems.get_scheme(run) is None:
        yield Path(run)
        return
    with tempfile.TemporaryDirectory() as folder:
        for name in (*FILES, *GRAPHS, INDEX, PIECES, SCOPE):
            if FileSystems.exists(remote := FileSystems.join(run, name)):
                with _open_bytes(remote) as file, Path(folder, name).open("wb") as copy:
                    shutil.copyfileobj(file, copy)
        yield Path(folder)
