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

from keras_sscls.tokenizers import charsmap
from keras_sscls.tokenizers.vocabulary import Step

END = 0x110000  # past the last code point
_SEPARATOR = "\N{SNOWMAN}"  # no step changes it, or makes it
_CLASS = re.compile(r"\[(?:\\.|[^\]\\])+\]|\\[pP]\{[^}]*\}|\\.", re.DOTALL)


@cache
def probed() -> str:
    """All the characters, but of a plane that is empty or private just the first and the last two.

    One that is left out is like the one before it.
    """
    codes = [*range(0xD800), *range(0xE000, 0x40000), *range(0xE0000, 0xF0000)]
    codes += [plane + end for plane in range(0, END, 0x10000) for end in (0, 0xFFFE, 0xFFFF)]
    return "".join(map(chr, sorted(set(codes))))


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
    decompose = tokenizers.normalizers.NFD().normalize_str
    last = "\N{COMBINING GREEK YPOGEGRAMMENI}"  # of all the marks, it is ordered last
    ordered = [c for c in probed() if not decompose(last + c).startswith(last)]
    wholes = normalized({"type": "NFD"}).values()
    parts = (whole if unicodedata.category(whole[0])[0] == "M" else whole[1:] for whole in wholes)
    return class_of([*ordered, *"".join(parts)])


@cache
def grapheme() -> str:
    """A pattern for the library's graphemes, where they are under 6 bytes.

    `Precompiled` takes such a one as a whole. If its first character has a rule, the rest is lost,
    and that shows which characters extend a grapheme, and which join the next one's.
    """
    probe, accent = "\N{FEMININE ORDINAL INDICATOR}", "\N{COMBINING ACUTE ACCENT}"
    rewrite = tokenizers.normalizers.Precompiled(charsmap.of_rules({probe: "a"})).normalize_str
    extending = class_of(c for c in probed() if rewrite(probe + accent + c)[:2] == "a" + accent)
    joining = class_of(c for c in probed() if rewrite(c + probe + accent).endswith(accent))
    plain = for_re2(r"[^\p{Cc}\p{Cf}\p{Zl}\p{Zp}]")
    return rf"\r\n|{joining}*(?:{plain}|{extending}|{joining}){extending}*|[\s\S]"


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
