"""A tokenizer's pieces, and the words that it cuts into them."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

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
    """Word pieces in the order of their ids. `##x` continues a word.

    Attributes:
        pieces: The pieces.
        lowercase: Whether text is lower-cased first.
        style: The name of its tokenizer.
        min_texts: Each piece that is from training text, and longer than a character, stood in
            at least this many distinct texts. An export holds the pieces, so it shows them.
    """

    pieces: list[str]
    lowercase: bool
    style: str
    min_texts: int = 1

    @property
    def special_ids(self) -> tuple[int, ...]:
        return self.pieces.index(START), self.pieces.index(END)

    @property
    def mask_token_id(self) -> int:
        return self.pieces.index(MASK if MASK in self.pieces else UNKNOWN)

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
