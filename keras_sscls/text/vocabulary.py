"""A tokenizer's pieces, and how to learn them from text."""

import io
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from keras_sscls.errors import SsclsError

PAD, UNKNOWN, START, END, MASK = "[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"
CHARACTERS_PER_TOKEN = 32  # text beyond `max_tokens` times this is never looked at

# The ideographs that BERT's tokenizer sets apart, as it does punctuation.
_IDEOGRAPH = re.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df"
    "\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f]"
)


@dataclass(frozen=True)
class Vocabulary:
    """Word pieces in the order of their ids. `##x` goes on from another piece.

    Attributes:
        pieces: The pieces.
        lowercase: Whether text is lower-cased first.
        style: `bert` normalizes as BERT does, where lower-casing also strips accents.
            `words` keeps every accent and mark.
    """

    pieces: list[str]
    lowercase: bool
    style: Literal["bert", "words"]

    @property
    def hiding_id(self) -> int:
        """The id that stands in for a token which training hides."""
        return self.pieces.index(MASK if MASK in self.pieces else UNKNOWN)


def read_pieces(path: Path) -> list[str]:
    """Read a `vocab.txt`. Only a line end parts two pieces, and not U+2028 as in `splitlines`."""
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def count_words(texts: Iterable[str], lowercase: bool) -> Counter[str]:
    """Count the words that the tokenizer will cut into pieces."""
    text = "\n".join(texts)
    if lowercase:
        text = text.replace("İ", "i").lower()
    spaced = {}
    for character in set(text):
        category = unicodedata.category(character)
        if category in ("Cc", "Cf"):
            spaced[ord(character)] = " "
        elif category[0] == "P" or character in string.punctuation or _IDEOGRAPH.match(character):
            spaced[ord(character)] = f" {character} "
    return Counter(text.translate(spaced).split())


def learn(texts: Iterable[str], size: int, lowercase: bool) -> Vocabulary:
    """Learn about `size` subword pieces, with every character of `texts` among them."""
    counts = count_words(texts, lowercase)
    if not counts:
        raise SsclsError("the training text has no visible character. Check --text-column.")
    alphabet = sorted(set("".join(counts)))
    pieces = [PAD, UNKNOWN, *alphabet, *(f"##{character}" for character in alphabet)]
    for merged in _byte_pair_pieces(counts, size + len(alphabet) + 2):
        piece = merged[1:] if merged.startswith("▁") else f"##{merged}"
        if piece:
            pieces.append(piece)
    return Vocabulary(list(dict.fromkeys(pieces)), lowercase, "words")


def _byte_pair_pieces(counts: Mapping[str, int], size: int) -> list[str]:
    import sentencepiece

    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(
            word[:1000] for word, count in sorted(counts.items()) for _ in range(count)
        ),
        model_writer=model,
        model_type="bpe",
        vocab_size=size,
        hard_vocab_limit=False,
        character_coverage=1.0,
        normalization_rule_name="identity",
        bos_id=-1,
        eos_id=-1,
        num_threads=1,
        minloglevel=2,
    )
    learned = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    return [learned.id_to_piece(index) for index in range(1, learned.get_piece_size())]
