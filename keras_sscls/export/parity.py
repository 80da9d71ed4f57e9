"""The parity check that every export passes before it is published."""

import json
import math
import random
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.predictions import Prediction
from keras_sscls.export import saved_model, session
from keras_sscls.export.signatures import names_of
from keras_sscls.inference.engines.engine import LocalEngine
from keras_sscls.inference.engines.serving import Row, outputs_of, texts_of
from keras_sscls.runs.run import Run

_TOLERANCE = 1e-4
_SENTENCES = [
    "Where is my order?",
    "We enrolled 120 patients (mean age 54.3 yrs; p < 0.001).",
    "Le café de Zoë coûte 3½ € à İSTANBUL, und die Straße ist groß…",
    "Thanks 🙏🏽 👩‍👩‍👧 :-)",
    "Сколько стоит доставка?",
    "我的订单在哪里。注文はどこですか",
    "मेरा ऑर्डर कहाँ है",
    "คำสั่งซื้อของฉันอยู่ที่ไหน",
    "أين طلبي؟",
    "🛸?!",
    "5 µm², ein Trenn\N{SOFT HYPHEN}strich, \N{FULLWIDTH LATIN CAPITAL LETTER E}, cafe\u0301",
    "ΣΟΦΟΣ σοφός, [SEP] <s> !!!!! \u0645\u06cc\N{ZERO WIDTH NON-JOINER}\u0631\u0648\u0645",
    "",
    " \t\N{ZERO WIDTH SPACE} ",
    'A "line\r\nbreak",\ta tab and \x00 a NUL',
]

# These must fail no request, and change no other row.
_MALFORMED = [b"", b"\xff\xfe broken \xc3\n\xed\xa0\x80", b"x" * 2**20, b"\n" * 2**12]


def verify(folder: Path, engine: LocalEngine) -> None:
    """Raise unless a new process, loading `folder` as the server does, answers as `engine`."""
    for fault in _faults(folder, engine):
        raise SsclsError(f"the parity check failed: {fault}.")


def _faults(folder: Path, engine: LocalEngine) -> Iterator[str]:
    run, description, documents = engine.run, engine.description, probes_for(engine.run)
    attends = description.attends
    expected = run.parts.task.records(documents, engine.predict(documents, attends), attends)
    batch = [text.encode() for text in texts_of(documents, description)] + _MALFORMED
    # The first probe goes alone too, as most requests do.
    compared = [(name, sent) for name in names_of(run) for sent in (batch, batch[:1])]
    only_run = [*saved_model.read_warm_up(folder), *((name, [b""]) for name in names_of(run))]
    for (name, _), answer in zip(compared, ask(folder, compared + only_run), strict=False):
        if name != "describe":
            served = predictions_of(run, documents[: len(answer)], answer, name == "explain")
            for ours, theirs in zip(expected, served, strict=False):
                for fault in _differences(asdict(theirs), asdict(ours), ""):
                    yield f"for {ours.text[:30]!r}, {name} gives {fault}"
        elif answer[0] != {"description": description.model_dump_json()}:
            yield "describe does not give the run's description"


def probes_for(run: Run) -> list[Document]:
    """Some texts are made of the run's own pieces, so that a model of any language knows them."""
    rng = random.Random(0)
    pieces = [piece for piece in run.vocabulary.spellings if _is_plain(piece)]

    def words(count: int) -> str:
        return "".join(rng.choices(pieces, k=count))

    limit = run.config.max_tokens
    sentences = [*_SENTENCES, *(words(count) for count in (1, 5, 20, limit // 2, 2 * limit))]
    groups = [[sentence] for sentence in sentences]
    if run.description.in_context:
        several_windows = min(2 * run.config.document_window + 3, run.description.max_sentences)
        groups = [sentences, [words(3) for _ in range(several_windows)], [words(8)], [""]]
    return [Document(f"probe {number}", group) for number, group in enumerate(groups, start=1)]


def _is_plain(piece: str) -> bool:
    """No special token, nor a mark: `offsets` may differ by one where Unicode reorders two."""
    return "[" not in piece and not unicodedata.category(f"{piece} "[0]).startswith("M")


def predictions_of(
    run: Run, documents: Sequence[Document], answer: Sequence[Row], explain: bool
) -> list[Prediction]:
    """From a row for each document. For a model of lone sentences, each is of one."""
    outputs = outputs_of(answer[: len(documents)], documents, run.description)
    return run.parts.task.records(documents, outputs, explain)


def ask(
    folder: Path, requests: Sequence[tuple[str, list[bytes]]], python: str = sys.executable
) -> list[list[Row]]:
    """The rows for each signature and its texts, from `session.py` in a new process."""
    given = json.dumps([(name, [t.decode("latin-1") for t in sent]) for name, sent in requests])
    command = [python, session.__file__, str(folder.absolute())]
    return json.loads(saved_model.run_python(command, "the parity check", given))


def _differences(served: Any, expected: Any, field: str) -> Iterator[str]:
    """Where a served value departs from the classifier's. `field` is empty for a whole record."""
    if isinstance(served, dict) and (not field or served.keys() == expected.keys()):
        for key, value in served.items():
            yield from _differences(value, expected[key], field or key)
    elif isinstance(served, list | tuple) and len(served) == len(expected):
        for one, other in zip(served, expected, strict=True):
            yield from _differences(one, other, field)
    elif served != expected and not (
        isinstance(served, float) and math.isclose(served, expected, abs_tol=_TOLERANCE)
    ):
        yield f"{field} {served!r:.60} where predict gives {expected!r:.60}"
