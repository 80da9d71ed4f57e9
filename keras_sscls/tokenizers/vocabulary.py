"""A tokenizer's pieces, and how to learn them from text."""

import io
import re
import string
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from keras_sscls.core.errors import SsclsError

PAD, UNKNOWN, START, END, MASK = "[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"
CHARACTERS_PER_TOKEN = 32  # text beyond `max_tokens` times this is never looked at

# The ideographs that BERT's tokenizer sets apart, as it does punctuation.
_IDEOGRAPH = re.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df"
    "\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f]"
)


class _Spacing(dict[int, str]):
    """A table for `str.translate` that puts spaces between words. It fills as it is used."""

    def __missing__(self, code: int) -> str:
        spaced = character = chr(code)
        if unicodedata.category(character) in ("Cc", "Cf"):
            spaced = " "
        elif is_punctuation(character) or _IDEOGRAPH.match(character):
            spaced = f" {character} "
        return self.setdefault(code, spaced)


_SPACING = _Spacing()


@dataclass(frozen=True)
class Vocabulary:
    """Word pieces in the order of their ids. `##x` goes on from another piece.

    Attributes:
        pieces: The pieces.
        lowercase: Whether text is lower-cased first.
        style: `bert` normalizes as BERT does, where lower-casing also strips accents.
            `words` keeps every accent and mark.
        min_texts: Each piece that is from training text, and longer than a character, stood in
            at least this many distinct texts. An export holds the pieces, so it shows them.
    """

    pieces: list[str]
    lowercase: bool
    style: Literal["bert", "words"]
    min_texts: int = 1

    @property
    def hiding_id(self) -> int:
        """The id that stands in for a token which training hides."""
        return self.pieces.index(MASK if MASK in self.pieces else UNKNOWN)

    @cached_property
    def ascii_share(self) -> float:
        return sum(piece.isascii() for piece in self.pieces) / len(self.pieces)

    @cached_property
    def known(self) -> list[bool]:
        """For each piece, whether it tells anything of a text.

        Special tokens and punctuation do not, nor a lone mark, such as an emoji's variant sign.
        """
        return [
            piece not in (PAD, UNKNOWN, START, END)
            and any(unicodedata.category(c)[0] in "LNS" and not is_punctuation(c) for c in piece)
            for piece in self.pieces
        ]


def read_pieces(path: Path) -> list[str]:
    """Read a `vocab.txt`. Only a line end parts two pieces, and not U+2028 as in `splitlines`."""
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def is_punctuation(character: str) -> bool:
    """As BERT has it: ASCII's symbols count too."""
    return unicodedata.category(character)[0] == "P" or character in string.punctuation


def split_words(text: str, lowercase: bool) -> list[str]:
    """The words that the tokenizer will cut into pieces."""
    return (text.replace("İ", "i").lower() if lowercase else text).translate(_SPACING).split()


def count_words(texts: Iterable[str], lowercase: bool) -> Counter[str]:
    return Counter(split_words("\n".join(texts), lowercase))


def learn(texts: Sequence[str], size: int, lowercase: bool, min_texts: int = 1) -> Vocabulary:
    """Learn up to about `size` subword pieces, with every character of `texts` among them."""
    counts = count_words(texts, lowercase)
    if not counts:
        raise SsclsError("the training text has no visible character. Check --text-column.")
    alphabet = sorted(set("".join(counts)))
    merged = [
        piece[1:] if piece.startswith("▁") else f"##{piece}"
        for piece in _byte_pair_pieces(counts, size + len(alphabet) + 2)
        if piece != "▁"
    ]
    rare = rare_pieces(merged, texts, lowercase, min_texts)
    pieces = [PAD, UNKNOWN, *alphabet, *(f"##{character}" for character in alphabet)]
    pieces += [piece for piece in merged if piece not in rare]
    return Vocabulary(list(dict.fromkeys(pieces)), lowercase, "words", min_texts)


def rare_words(texts: Iterable[str], lowercase: bool, min_texts: int) -> set[str]:
    """Those longer than a character that fewer than `min_texts` distinct texts have."""
    if min_texts == 1:
        return set()
    found = _texts_by_word(texts, lowercase, min_texts)
    return {word for word, numbers in found.items() if len(word) > 1 and len(numbers) < min_texts}


def rare_pieces(
    pieces: Iterable[str], texts: Iterable[str], lowercase: bool, min_texts: int
) -> set[str]:
    """The same of pieces. One counts where it starts a word, or as `##x` within one."""
    if min_texts == 1:
        return set()
    texts_with: dict[str, set[int]] = {
        piece: set()
        for piece in pieces
        if len(piece.removeprefix("##")) > 1 and not piece.startswith("[")
    }
    prefixes = {piece[: end + 1] for piece in texts_with for end in range(len(piece))}
    for word, numbers in _texts_by_word(texts, lowercase, min_texts).items():
        for start in range(len(word)):
            piece, end = "##" if start else "", start
            while end < len(word) and (piece := piece + word[end]) in prefixes:
                if piece in texts_with and len(texts_with[piece]) < min_texts:
                    texts_with[piece] |= numbers
                end += 1
    return {piece for piece, numbers in texts_with.items() if len(numbers) < min_texts}


def _texts_by_word(texts: Iterable[str], lowercase: bool, enough: int) -> dict[str, set[int]]:
    """The numbers of up to `enough` texts that have each word.

    A line counts once, whatever its case, spacing and punctuation. So a copy of a text adds
    nothing, and nor does a signature or a quotation that stands in many.
    """
    found: defaultdict[str, set[int]] = defaultdict(set)
    seen = set()
    for number, text in enumerate(texts):
        for line in text.split("\n"):
            words = split_words(line, lowercase)
            key = "".join(word for word in words if word[1:] or not is_punctuation(word)).casefold()
            for word in words:
                numbers = found[word]  # a copy may spell a word of its own, which then has none
                if key not in seen and len(numbers) < enough:
                    numbers.add(number)
            seen.add(key)
    return found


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
