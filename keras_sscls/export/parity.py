"""The check that every export passes before it is published."""

import json
import math
import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.predictions import Prediction
from keras_sscls.export import assets, probes, processes, session
from keras_sscls.export.saved_model import signatures_of
from keras_sscls.inference.engines import rows
from keras_sscls.inference.engines.rest import Outputs
from keras_sscls.runs.description import Description
from keras_sscls.runs.run import Run

TOLERANCE = 1e-4


def prove(
    folder: Path, run: Run, documents: Sequence[Document], expected: Sequence[Prediction]
) -> None:
    """Raise unless a new process, loading `folder` as the server does, answers as `expected`.

    `expected` is what the classifier says of each sentence, with its attention if it has any.
    """
    description = run.description
    batch = texts_of(documents, description) + probes.HOSTILE
    # The first probe goes alone too, as most requests do.
    compared = [(name, sent) for name in signatures_of(run) for sent in (batch, batch[:1])]
    only_run = [*assets.read_warm_up(folder), *((name, [b""]) for name in signatures_of(run))]
    for (name, _), answer in zip(compared, ask(folder, compared + only_run), strict=False):
        if name == "describe":
            if answer[0] != {"description": description.model_dump_json()}:
                raise SsclsError("the proof failed: describe does not give the run's description.")
            continue
        served = predictions_of(documents, answer, description)
        for ours, theirs in zip(expected, served, strict=False):
            for fault in _differences(_of_model(theirs), _of_model(ours), ""):
                raise SsclsError(f"the proof failed: for {ours.text[:30]!r}, {name} gives {fault}.")


def ask(
    folder: Path, requests: Sequence[tuple[str, list[bytes]]], python: str = sys.executable
) -> list[list[Outputs]]:
    """The rows for each signature and its texts, from `session.py` in a new process."""
    given = json.dumps([(name, [t.decode("latin-1") for t in sent]) for name, sent in requests])
    command = [python, session.__file__, str(folder.absolute())]
    return json.loads(processes.run_python(command, "the proof", given))


def texts_of(documents: Sequence[Document], description: Description) -> list[bytes]:
    """A row for each document. For a model of lone sentences, each document is of one."""
    if description.in_context:
        return [rows.document_text(document).encode() for document in documents]
    return [document.sentences[0].encode() for document in documents]


def predictions_of(
    documents: Sequence[Document], answer: Sequence[Outputs], description: Description
) -> list[Prediction]:
    pairs = zip(documents, answer, strict=False)
    if description.in_context:
        return [each for pair in pairs for each in rows.read_document(*pair, description)]
    return [rows.read_sentence(document, 0, row) for document, row in pairs]


def _of_model(prediction: Prediction) -> dict[str, Any]:
    """`doubted` comes from the description, and not from a row."""
    return {name: value for name, value in asdict(prediction).items() if name != "doubted"}


def _differences(served: Any, expected: Any, field: str) -> Iterator[str]:
    """Where a served value departs from the classifier's. `field` is empty for a whole record."""
    if isinstance(served, dict) and (not field or served.keys() == expected.keys()):
        for key, value in served.items():
            yield from _differences(value, expected[key], field or key)
    elif isinstance(served, list | tuple) and len(served) == len(expected):
        for pair in zip(served, expected, strict=True):
            yield from _differences(pair[0], pair[1], field)
    elif served != expected and not (
        isinstance(served, float) and math.isclose(served, expected, abs_tol=TOLERANCE)
    ):
        yield f"{field} {served!r:.60} where predict gives {expected!r:.60}"
