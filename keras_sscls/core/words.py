"""The words of a text, as BERT parts them: at spaces, and around punctuation and ideographs."""

import re
import string
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Span = tuple[int, int]

_IDEOGRAPH = re.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df"
    "\U0002a700-\U0002ceaf\U0002f800-\U0002fa1f]"
)
# A mark within a word, as in co-op, isn't and 3.5.
_JOINER = re.compile("(?<=[^\\W_])[-'.,:/@&_\N{RIGHT SINGLE QUOTATION MARK}](?=[^\\W_])")
# A long run in a script with no spaces: Thai, Lao, Tibetan, Burmese, Khmer, Chinese or kana.
_PHRASE = re.compile("(?=.{24}).*?[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]")


class Group(NamedTuple):
    """A stretch of a text, and the numbers of the tokens that stand for it."""

    start: int
    end: int
    tokens: range


class _Spacing(dict[int, str]):
    """A table for `str.translate` that puts spaces between words. It fills as it is used."""

    def __missing__(self, code: int) -> str:
        spaced = character = chr(code)
        if unicodedata.category(character) in ("Cc", "Cf"):
            spaced = " "
        elif _stands_alone(character):
            spaced = f" {character} "
        return self.setdefault(code, spaced)


_SPACING = _Spacing()


def is_punctuation(character: str) -> bool:
    """ASCII's symbols count too."""
    return unicodedata.category(character)[0] == "P" or character in string.punctuation


def split_words(text: str, lowercase: bool) -> list[str]:
    """The words that a learned tokenizer will cut into pieces."""
    if lowercase:  # one character for one, whatever its neighbours
        text = text.replace("İ", "i").replace("Σ", "\N{GREEK SMALL LETTER SIGMA}").lower()
    return text.translate(_SPACING).split()


def count_words(texts: Iterable[str], lowercase: bool) -> Counter[str]:
    return Counter(split_words("\n".join(texts), lowercase))


def group_tokens(text: str, offsets: Sequence[Span]) -> list[Group]:
    """Each word as it was typed, with its tokens. It takes any tokenizer's offsets."""
    words: list[list[Group]] = []
    for part in _parts(text, offsets):
        if words and _continues(text, words[-1][-1].end, part.start):
            words[-1].append(part)
        else:
            words.append([part])
    groups = []
    for word in words:
        whole = _joined(word)
        groups += word if _PHRASE.match(text, whole.start, whole.end) else [whole]
    return groups


def only_words(text: str, spans: Sequence[Span], kept: Iterable[int]) -> str:
    """The text with those of its words whose numbers are `kept`, each after its own gap."""
    parts: list[str] = []
    last = -1
    for number in kept:
        start, end = spans[number]
        gap, word = text[spans[number - 1][1] : start] if parts else "", text[start:end]
        if parts and not gap and number > last + 1:  # two words must not become one
            before = parts[-1][-2:]
            gap = " " * _continues(before + word[:2], len(before), len(before))
        parts += gap, word
        last = number
    return "".join(parts)


def _parts(text: str, offsets: Sequence[Span]) -> list[Group]:
    """The smallest groups: one character's tokens go together, and a blank with the next."""
    parts: list[Group] = []
    first = 0
    for index, (start, end) in enumerate(offsets):
        if typed := text[start:end].strip():
            start = text.index(typed, start)
            part = Group(start, _past_marks(text, start + len(typed)), range(first, index + 1))
            overlaps = parts and start < parts[-1].end
            parts.append(_joined([parts.pop(), part]) if overlaps else part)
            first = index + 1
    if first < len(offsets):  # blanks at the end
        last = parts.pop() if parts else Group(*offsets[0], range(0))
        parts.append(last._replace(tokens=range(last.tokens.start, len(offsets))))
    return parts


def _joined(parts: Sequence[Group]) -> Group:
    tokens = range(parts[0].tokens.start, parts[-1].tokens.stop)
    return Group(parts[0].start, max(part.end for part in parts), tokens)


def _stands_alone(character: str) -> bool:
    return is_punctuation(character) or bool(_IDEOGRAPH.match(character))


def _past_marks(text: str, end: int) -> int:
    """A tokenizer's offsets leave out the accents that it strips or composes."""
    while end < len(text) and unicodedata.category(text[end])[0] == "M":
        end += 1
    return end


def _continues(text: str, end: int, start: int) -> bool:
    """Whether the token at `start` is of the same word as the one before, which has this `end`."""
    if any(each.isspace() or each == "\N{ZERO WIDTH SPACE}" for each in text[end:start]):
        return False
    joined = _JOINER.match(text, end - 1) or _JOINER.match(text, start)
    return bool(joined) or not (_stands_alone(text[end - 1]) or _stands_alone(text[start]))
