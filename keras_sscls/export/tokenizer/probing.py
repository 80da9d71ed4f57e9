"""What the `tokenizers` library does with each character, found by asking it.

The library, ICU, RE2 and Python each have their own version of Unicode. A graph that holds the
library's answers as tables agrees with it on every character.
"""

import itertools
import json
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Any

import tokenizers

from keras_sscls.tokenizers.vocabulary import Step

END = 0x110000  # past the last code point
_SEPARATOR = "\N{SNOWMAN}"  # no step changes it, or makes it
_CLASS = re.compile(r"\[(?:\\.|[^\]\\])+\]|\\[pP]\{[^}]*\}|\\.", re.DOTALL)


@cache
def probed() -> str:
    """All the characters, but of a plane that is empty or private just the first and the last two.

    One that is left out is like the one before it.
    """
    planes = (
        range(start, start + 0x10000) if start < 0x40000 or start == 0xE0000 else ends
        for start in range(0, END, 0x10000)
        for ends in [(start, start + 0xFFFE, start + 0xFFFF)]
    )
    return "".join(chr(code) for plane in planes for code in plane if not 0xD800 <= code < 0xE000)


def normalized(step: Step) -> dict[str, str]:
    """Each character that this normalizer changes, and to what."""
    return _normalized(json.dumps(step))


def parted(step: Step) -> tuple[str, str]:
    """The classes of the characters that this pre-tokenizer removes, and that it isolates."""
    return _parted(json.dumps(step))


def for_re2(pattern: str) -> str:
    """One of the library's regular expressions, with each class of characters spelled out."""
    return _CLASS.sub(lambda found: _spelled_out(found[0]), pattern)


def pattern_of(step: Step) -> str:
    pattern = step["pattern"]
    return for_re2(pattern["Regex"]) if "Regex" in pattern else literal(pattern["String"])


def literal(text: str) -> str:
    return "".join(rf"\x{{{ord(character):x}}}" for character in text)


@cache
def word_characters() -> str:
    """The class that `Whitespace` and added tokens take for `\\w`. A `Regex` has another."""
    words = tokenizers.pre_tokenizers.Whitespace().pre_tokenize_str(" a".join(["", *probed()]))
    return class_of(word[1] for word, _ in words if len(word) == 2)


@cache
def combining() -> str:
    """The class of those that it may reorder, or compose into what stands before them."""
    decompose, last = (
        tokenizers.normalizers.NFD().normalize_str,
        "\N{COMBINING GREEK YPOGEGRAMMENI}",
    )
    ordered = [c for c in probed() if not decompose(last + c).startswith(last)]
    wholes = normalized({"type": "NFD"}).values()
    parts = (whole if unicodedata.category(whole[0])[0] == "M" else whole[1:] for whole in wholes)
    return class_of([*ordered, *"".join(parts)])


@cache
def grapheme_marks(charsmap: str, probe: str, rule: str) -> tuple[str, str]:
    """The classes of those that extend a grapheme, and of those that join the next one's.

    `Precompiled` takes a grapheme of under 6 bytes as a whole. If its first character has a rule,
    as `probe` has, the rest is lost, and that shows where a grapheme ends.
    """
    step = _library("normalizer", {"type": "Precompiled", "precompiled_charsmap": charsmap})
    accent = "\N{COMBINING ACUTE ACCENT}"
    extending = [c for c in probed() if step.normalize_str(probe + accent + c)[:2] == rule + accent]
    joining = [c for c in probed() if step.normalize_str(c + probe + accent).endswith(accent)]
    return class_of(extending), class_of(joining)


def class_of(members: Iterable[str]) -> str:
    """In RE2's syntax. `members` are of those that were probed."""
    inside = set(members).__contains__
    edges = [(key, ord(next(run))) for key, run in itertools.groupby(probed(), inside)]
    ranges = itertools.pairwise([*edges, (False, END)])
    spelled = "".join(rf"\x{{{a:x}}}-\x{{{b - 1:x}}}" for (key, a), (_, b) in ranges if key)
    return f"[{spelled}]" if spelled else r"[^\x{0}-\x{10ffff}]"


@cache
def _normalized(step: str) -> dict[str, str]:
    characters = probed().replace(_SEPARATOR, "")
    results = _library("normalizer", json.loads(step)).normalize_str(_SEPARATOR.join(characters))
    pairs = zip(characters, results.split(_SEPARATOR), strict=True)
    return {old: new for old, new in pairs if old != new}


@cache
def _parted(step: str) -> tuple[str, str]:
    text = _SEPARATOR.join(["", *probed(), ""])
    words = [word for word, _ in _library("pre_tokenizer", json.loads(step)).pre_tokenize_str(text)]
    isolated = (word for word in words if len(word) == 1 and word != _SEPARATOR)
    return class_of(set(probed()) - set("".join(words))), class_of(isolated)


@cache
def _spelled_out(atom: str) -> str:
    if not re.search(r"\\[pPsSwWdD]", atom):  # an anchor, or characters that it lists itself
        return atom
    removing = tokenizers.normalizers.Replace(tokenizers.Regex(f"{atom}+"), "")
    return class_of(set(probed()) - set(removing.normalize_str(probed())))


def _library(stage: str, step: Step) -> Any:
    model = {"type": "WordLevel", "vocab": {}, "unk_token": ""}
    return getattr(tokenizers.Tokenizer.from_str(json.dumps({stage: step, "model": model})), stage)
