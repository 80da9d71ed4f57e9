"""The texts of a parity check, and how two engines' answers to them are compared."""

import math
import random
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from keras_sscls.core.documents import Document
from keras_sscls.core.predictions import Prediction
from keras_sscls.inference.engines.engine import Engine
from keras_sscls.registry.tasks import TASKS
from keras_sscls.runs.run import Run

TOLERANCE = 1e-4
_TOLERANCES = {"novelty": 0.02}  # a rank, which is steep where held-out texts lie close together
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
    '<div dir="ltr"><style>p {}</style><p>Caf&eacute; <b>bill</b>s &lt; 5&#8364;<br>Hi</p></div>',
    "",
    " \t\N{ZERO WIDTH SPACE} ",
    'A "line\r\nbreak",\ta tab and \x00 a NUL',
]


def probes_for(run: Run) -> list[Document]:
    """Some texts are made of the run's own pieces, so that a model of any language knows them."""
    rng = random.Random(0)
    pieces = [piece for piece in run.vocabulary.spellings if _is_plain(piece)]

    def words(count: int) -> str:
        return "".join(rng.choices(pieces, k=count))

    size = run.config.window_tokens  # a text of twice that is cut, or read in windows
    sentences = [*_SENTENCES, *(words(count) for count in (1, 5, 20, size // 2, 2 * size))]
    groups = [[sentence] for sentence in sentences]
    if run.description.in_context:
        several_windows = min(2 * run.config.document_window + 3, run.description.max_sentences)
        groups = [sentences, [words(3) for _ in range(several_windows)], [words(8)], [""]]
    return [Document(f"probe {number}", group) for number, group in enumerate(groups, start=1)]


def _is_plain(piece: str) -> bool:
    """No special token, nor a mark: `offsets` may differ by one where Unicode reorders two."""
    return "[" not in piece and not unicodedata.category(f"{piece} "[0]).startswith("M")


def answers(engine: Engine, documents: Sequence[Document]) -> list[Prediction]:
    """With their attention, if the model has any."""
    task, attends = TASKS[engine.description.task], engine.description.attends
    return task.records(documents, engine.predict(documents, attends), attends)


def faults(found: Sequence[Prediction], expected: Sequence[Prediction], name: str) -> Iterator[str]:
    """`found` may be of the first probes alone. `name` is what the message calls its source."""
    for theirs, ours in zip(found, expected, strict=False):
        for fault in _differences(_fields(theirs), _fields(ours), ""):
            yield f"for {ours.text[:30]!r}, {name} gives {fault}"


def _fields(prediction: Prediction) -> dict[str, Any]:
    """The order of its `labels` is that of their probabilities, which rounding may swap."""
    return asdict(prediction) | {"labels": sorted(prediction.labels or ())}


def _differences(served: Any, expected: Any, field: str) -> Iterator[str]:
    """Where a served value departs from the classifier's. `field` is empty for a whole record."""
    if isinstance(served, dict) and (not field or served.keys() == expected.keys()):
        for key, value in served.items():
            yield from _differences(value, expected[key], field or key)
    elif isinstance(served, list | tuple) and len(served) == len(expected):
        for one, other in zip(served, expected, strict=True):
            yield from _differences(one, other, field)
    elif served != expected and not (
        isinstance(served, float)
        and isinstance(expected, float)
        and math.isclose(served, expected, abs_tol=_TOLERANCES.get(field, TOLERANCE))
    ):
        yield f"{field} {served!r:.60} where Keras gives {expected!r:.60}"
