"""The parity check that every SavedModel passes before it is published."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.predictions import Prediction
from keras_sscls.data.text.clean_up import cleaned_documents
from keras_sscls.export import probes, processes, saved_model, session
from keras_sscls.export.signatures import names_of
from keras_sscls.inference.engines.engine import LocalEngine
from keras_sscls.inference.engines.served_rows import Row, outputs_of, texts_of
from keras_sscls.runs.run import Run

# These must fail no request, and change no other row.
_MALFORMED = [b"", b"\xff\xfe broken \xc3\n\xed\xa0\x80", b"x" * 2**20, b"\n" * 2**12]


def verify(folder: Path, engine: LocalEngine) -> None:
    """Raise unless a new process, loading `folder` as the server does, answers as `engine`."""
    for fault in _faults(folder, engine):
        raise SsclsError(f"the parity check failed: {fault}.")


def _faults(folder: Path, engine: LocalEngine) -> Iterator[str]:
    run, description, documents = engine.run, engine.description, probes.probes_for(engine.run)
    expected = probes.answers(engine, documents)
    batch = [text.encode() for text in texts_of(documents, description)] + _MALFORMED
    # The first probe goes alone too, as most requests do.
    compared = [(name, sent) for name in names_of(run) for sent in (batch, batch[:1])]
    only_run = [*saved_model.read_warm_up(folder), *((name, [b""]) for name in names_of(run))]
    for (name, _), answer in zip(compared, ask(folder, compared + only_run), strict=False):
        if name == "embed":
            yield from _embedding_faults(answer, documents, engine)
        elif name != "describe":
            served = predictions_of(run, documents[: len(answer)], answer, name == "explain")
            yield from probes.faults(served, expected, name)
        elif answer[0] != {"description": description.model_dump_json()}:
            yield "describe does not give the run's description"


def _embedding_faults(
    answer: Sequence[Row], documents: Sequence[Document], engine: LocalEngine
) -> Iterator[str]:
    """Of each probe's first sentence."""
    expected = engine.embed([document.sentences[0] for document in documents])
    for row, ours in zip(answer, expected, strict=False):
        theirs = np.ravel(row["embedding"])[: len(ours)]
        if not np.allclose(theirs, ours, rtol=0, atol=probes.TOLERANCE):
            yield "embed gives another vector than Keras"


def predictions_of(
    run: Run, documents: Sequence[Document], answer: Sequence[Row], explain: bool
) -> list[Prediction]:
    """From a row for each document. For a model of lone sentences, each is of one."""
    read = cleaned_documents(documents, run.description.clean_up)
    outputs = outputs_of(answer[: len(documents)], read, run.description)
    return run.parts.task.records(documents, outputs, explain)


def ask(
    folder: Path, requests: Sequence[tuple[str, list[bytes]]], python: str = sys.executable
) -> list[list[Row]]:
    """The rows for each signature and its texts, from `session.py` in a new process."""
    given = json.dumps([(name, [t.decode("latin-1") for t in sent]) for name, sent in requests])
    command = [python, session.__file__, str(folder.absolute())]
    return json.loads(processes.run_python(command, "the parity check", given))
