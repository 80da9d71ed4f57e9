"""The texts on which an export must agree with `predict`, and those that must not hurt it."""

import random

from keras_sscls.core.documents import Document
from keras_sscls.runs.run import Run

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
    "",
    " \t\N{ZERO WIDTH SPACE} ",
    'A "line\r\nbreak",\ta tab and \x00 a NUL',
]

HOSTILE = [b"", b"\xff\xfe broken \xc3\n\xed\xa0\x80", b"x" * 2**20, b"\n" * 2**12]


def documents_for(run: Run) -> list[Document]:
    """Some texts are made of the run's own pieces, so that a model of any language knows them."""
    rng = random.Random(0)
    pieces = [piece for piece in run.vocabulary.pieces if not piece.startswith("[")]

    def words(count: int) -> str:
        return " ".join(rng.choices(pieces, k=count)).replace(" ##", "")

    limit = run.config.max_tokens
    sentences = [*_SENTENCES, *(words(count) for count in (1, 5, 20, limit // 2, 2 * limit))]
    groups = [[sentence] for sentence in sentences]
    if run.description.in_context:
        several_windows = min(2 * run.config.document_window + 3, run.description.max_sentences)
        groups = [sentences, [words(3) for _ in range(several_windows)], [words(8)], [""]]
    return [Document(f"probe {number}", group) for number, group in enumerate(groups, start=1)]
