"""How well a tokenizer suits some texts, judged from a sample of them."""

import math
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from keras_sscls.core import limits
from keras_sscls.core.words import split_words
from keras_sscls.registry.tokenizers import TOKENIZERS
from keras_sscls.tokenizers.tokenizer import Tokenizer
from keras_sscls.tokenizers.vocabulary import Vocabulary

SAMPLE = 2000  # texts
CHARACTERS = 1000  # of each, to judge a vocabulary by
_MOST_UNKNOWN = 0.05  # of the letters
_FEW_UNKNOWN = 4  # letters, as in a name
_MOST_PIECES = 1.55  # a word. With MiniLM, English has 1.1 to 1.3, and its neighbours 1.6 or more.
_ONE_LANGUAGE = 0.8  # the share of ASCII pieces above which a vocabulary is not multilingual


@dataclass(frozen=True)
class Coverage:
    """Counts of letters, of the `unknown` ones, and of the words and pieces that have any."""

    letters: int
    unknown: int
    words: int
    pieces: int
    vocabulary: Vocabulary

    @classmethod
    def of(cls, tokenizer: Tokenizer, sample: Sequence[str]) -> Self:
        vocabulary = tokenizer.vocabulary
        letters = unknown = words = pieces = 0
        found = zip(sample, tokenizer.encode(sample).ids, tokenizer.offsets(sample), strict=True)
        for text, ids, offsets in found:
            for token, (start, end) in zip(tokenizer.without_special(ids), offsets, strict=True):
                own = _count_letters(text[start:end])
                letters, pieces = letters + own, pieces + bool(own)
                unknown += own * (token == vocabulary.unknown_id)
            read = split_words(text[: offsets[-1][1]], False) if offsets else []
            words += sum(map(bool, map(_count_letters, read)))
        return cls(letters, int(unknown), words, pieces, vocabulary)

    @property
    def is_monolingual(self) -> bool:
        is_learned = TOKENIZERS[self.vocabulary.style].learned
        return not is_learned and self.vocabulary.ascii_share > _ONE_LANGUAGE

    @property
    def lacks_letters(self) -> bool:
        return self.unknown > max(_MOST_UNKNOWN * self.letters, min(_FEW_UNKNOWN, self.letters / 2))

    @property
    def fault(self) -> str | None:
        """Why the vocabulary does not cover the texts, if it does not."""
        if self.lacks_letters:
            return f"{self.unknown / self.letters:.0%} of the letters in a sample are unknown to it"
        return self.cutting if self.has_more_pieces(_MOST_PIECES) and self.is_monolingual else None

    @property
    def cutting(self) -> str:
        mean = self.pieces / max(self.words, 1)
        return f"it cuts a word of a sample into {mean:.1f} pieces on average"

    def has_more_pieces(self, a_word: float) -> bool:
        return self.pieces > _most_pieces(self.words, a_word)


def sample_of(texts: Sequence[str]) -> Sequence[str]:
    return texts[:: len(texts) // SAMPLE + 1]


def cut_warnings(tokenizer: Tokenizer, sample: Sequence[str]) -> list[str]:
    if not (cut := int(tokenizer.encode(sample).truncated.sum())):
        return []
    return [
        f"{cut:,} of {len(sample):,} sampled texts would be cut at {tokenizer.max_tokens:,} tokens"
        + "; with no --max-tokens, more is read" * (tokenizer.max_tokens < limits.TEXT_TOKENS)
    ]


def vocabulary_warnings(
    tokenizer: Tokenizer, sample: Sequence[str], name: str, advice: str = "Use"
) -> list[str]:
    """`name` is what the message calls the encoder, and `advice` starts its way out."""
    sample = [text[:CHARACTERS] for text in sample]
    if _is_plainly_covered(tokenizer, sample):
        return []
    if not (coverage := Coverage.of(tokenizer, sample)).fault:
        return []
    ways = "--encoder multilingual, or " * coverage.is_monolingual + "--encoder words"
    return [f"the vocabulary of {name} does not cover this text: {coverage.fault}. {advice} {ways}"]


def knows_letters(tokenizer: Tokenizer, texts: Sequence[str]) -> bool:
    """At least half of them."""
    if not any(tokenizer.vocabulary.unknown_id in ids for ids in tokenizer.encode(texts).ids):
        return True
    coverage = Coverage.of(tokenizer, texts)
    return 2 * coverage.unknown <= coverage.letters


def _is_plainly_covered(tokenizer: Tokenizer, sample: Sequence[str]) -> bool:
    """A quick test for the usual case, with too many pieces counted and too few words."""
    found = tokenizer.encode(sample)
    ids = [token for own in found.ids for token in own.tolist()]
    if True in found.truncated.tolist() or tokenizer.vocabulary.unknown_id in ids:
        return False
    words = sum([word[0].isalpha() for text in sample for word in text.split()])
    return len(ids) - len(sample) * len(tokenizer.special_ids) <= _most_pieces(words, _MOST_PIECES)


def _most_pieces(words: int, a_word: float) -> float:
    return a_word * words + 2 * math.sqrt(words)  # or a name or two in a short text would be more


def _count_letters(text: str) -> int:
    return sum(unicodedata.category(character)[0] in "LM" for character in text)
