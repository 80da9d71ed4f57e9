"""The transform: names of files in, predictions and errors out."""

import heapq
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import apache_beam as beam
from apache_beam.ml.inference.base import RunInference

from keras_sscls.beam.model import Part, RunHandler, count, local_folder, open_bytes
from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.core.spool import Spool
from keras_sscls.data import readers
from keras_sscls.data.corpus import Stream
from keras_sscls.data.datasets import repeats
from keras_sscls.data.datasets.repeats import Fingerprint, Placed
from keras_sscls.data.readers import opening
from keras_sscls.data.text import splitting
from keras_sscls.inference import preparation, streaming
from keras_sscls.inference.predictor import check_min_confidence
from keras_sscls.runs.description import Description
from keras_sscls.runs.run import open_run

Repeat = tuple[int, Any, str]  # a record's number, and the place and id of one that it repeats


class LabelFiles(beam.PTransform):
    """Labels the files whose names it is given, as `sscls predict` would in the names' order.

    A file is read twice: first whole, to find its faults and its repeats, and then to be
    labelled. So one that cannot be read gives no predictions at all.

    Args:
        run: A run folder that every worker can reach, on any of Beam's file systems.
        precision: `auto`, `float32`, `bfloat16` or `int8`.
        min_confidence: Below this, a sentence gets no label.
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
        self, run: Any, *, precision: str = "auto", min_confidence: float = 0.0, **read_options: Any
    ) -> None:
        super().__init__()
        check_min_confidence(min_confidence)
        with local_folder(str(run)) as folder:
            self._description = open_run(folder).description
        self._options = preparation.text_options(self._description, **read_options)
        self._handler = RunHandler(str(run), precision, min_confidence)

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
    return readers.stream(opening.open_bytes(name, partial(open_bytes, name), options), options)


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
        count(unread_files=1)
        yield _error(name, "file", message)
        return
    if stream.damaged:
        yield _error(name, "records", f"{name}: damaged records at {', '.join(stream.damaged)}")
    count(files=1, records=number, no_text=bare, damaged=len(stream.damaged))
    yield name, True
    for number, fingerprint in fingerprints:
        for key in fingerprint.look_up_keys():
            yield beam.pvalue.TaggedOutput("keys", (key, ((name, number), tuple(fingerprint))))


def _error(name: str, skipped: str, message: str) -> Any:
    return beam.pvalue.TaggedOutput("errors", {"file": name, "skipped": skipped, "error": message})


def _repeats_among(key: str, alike: Iterable[Any]) -> Iterator[tuple[str, Repeat]]:
    placed: list[Placed] = [(place, Fingerprint(*fields)) for place, fields in alike]
    firsts = heapq.nsmallest(repeats.MOST_ALIKE, placed)
    for place, fingerprint in placed:
        if first := repeats.first_of(fingerprint, (each for each in firsts if each[0] < place)):
            yield place[0], (place[1], first[0], first[1].id)


def _parts(file: Any, description: Description, options: readers.ReadOptions) -> Iterator[Part]:
    name, found = file
    originals = {number: first for number, _, first in sorted(found["repeats"], reverse=True)}
    count(repeats=len(originals))
    records = enumerate(_open(name, options).records, start=1)
    documents = (repeats.marked(document, originals.get(number)) for number, document in records)
    for part in streaming.parts_of(documents, description, options.heading_table):
        yield name, part
