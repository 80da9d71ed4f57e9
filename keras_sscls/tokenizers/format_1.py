"""The tokenizers of run format 1, as far as they can do without TensorFlow."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

from keras_sscls.core import forks, startup
from keras_sscls.core.words import Span
from keras_sscls.registry.tokenizers import TOKENIZERS, build_served_tokenizer
from keras_sscls.tokenizers.definitions import replacing
from keras_sscls.tokenizers.tokenizer import Tokenized, Tokenizer
from keras_sscls.tokenizers.vocabulary import Vocabulary, to_json

# On these the library gives the same ids and offsets, unless a word is over 100 characters.
PLAIN = r"\t\n\r -~À-Þà-İ\u0400-\u045f\u2012-\u2014\u2018-\u201e€£\u4e00-\u9fa5"
_NOT_PLAIN = re.compile(rf"[^{PLAIN}]|(?<![^\s\u4e00-\u9fa5])[^\s\u4e00-\u9fa5]{{100}}")
_CASE_FOLDING = [
    replacing(r"\p{Default_Ignorable_Code_Point}", ""),
    {"type": "NFKD"},
    {"type": "Lowercase"},
    replacing("ß", "ss"),
    replacing("ς", "\N{GREEK SMALL LETTER SIGMA}"),
]


class Format1Tokenizer(Tokenizer):
    """The library reads plain texts, and only another starts the tokenizer of TensorFlow's ops."""

    _exact: Tokenizer | None = None

    def encode(self, texts: Sequence[str]) -> Tokenized:
        return super().encode(texts) if self._are_plain(texts) else self._ops().encode(texts)

    def offsets(self, texts: Sequence[str]) -> list[list[Span]]:
        return super().offsets(texts) if self._are_plain(texts) else self._ops().offsets(texts)

    def _are_plain(self, texts: Sequence[str]) -> bool:
        return not any(_NOT_PLAIN.search(text, 0, self.max_characters) for text in texts)

    def _ops(self) -> Tokenizer:
        forks.claim_keras()
        with forks.one_at_a_time():
            startup.import_tensorflow("for this text, the tokenizer of a run of 0.1.0")
            self._exact = self._exact or build_served_tokenizer(self.vocabulary, self.max_tokens)
        return self._exact


def portable(vocabulary: Vocabulary) -> Vocabulary:
    """One that the library reads alone. For format 1, it is the nearest that its steps can come."""
    if not (style := (kind := TOKENIZERS[vocabulary.style]).upgrade):
        return vocabulary
    definition = json.loads(vocabulary.definition)
    own = definition["normalizer"]
    if kind.learned:
        steps = [replacing(r"(?<=\p{L})Σ(?!\p{L})", "ς")] * vocabulary.lowercase
    else:
        steps = [*_CASE_FOLDING * vocabulary.lowercase, replacing(r"[\p{Cc}\p{Cf}]", " ")]
    definition["normalizer"] = {"type": "Sequence", "normalizers": [*steps, own]}
    return replace(vocabulary, definition=to_json(definition), style=style, listed=None)
