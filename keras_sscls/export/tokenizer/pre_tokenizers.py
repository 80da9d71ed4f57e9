"""The pre-tokenizers of a `tokenizer.json`, which part a text into words."""

from collections.abc import Callable

import tensorflow as tf
import tokenizers

from keras_sscls.export.tokenizer import probing
from keras_sscls.export.tokenizer.characters import Characters
from keras_sscls.export.tokenizer.flat import after, bytes_of, count, leads_character
from keras_sscls.tokenizers.vocabulary import Step

# GPT-2's words. RE2 cannot look ahead, so `byte_level` does that part of its pattern.
_WORD = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+"


def by_character(step: Step, text: Characters) -> Characters:
    removed, isolated = probing.parted(step)
    spaces = text.matches(f"{removed}+")
    return text.split(text.matches(isolated)).split(spaces).only(spaces == 0)


def whitespace(step: Step, text: Characters) -> Characters:
    text = by_character({"type": "WhitespaceSplit"}, text)
    return text.split(text.matches(f"{probing.word_characters()}+"))


def digits(step: Step, text: Characters) -> Characters:
    _, digit = probing.parted({**step, "individual_digits": True})
    return text.split(text.matches(digit if step["individual_digits"] else f"{digit}+"))


def split(step: Step, text: Characters) -> Characters:
    matches = text.matches(probing.pattern_of(step))
    words = text.split(matches)
    return words.only((matches > 0) == step["invert"]) if step["behavior"] == "Removed" else words


def metaspace(step: Step, text: Characters) -> Characters:
    mark = ord(step["replacement"])
    text = text._replace(codes=tf.where(text.codes == ord(" "), mark, text.codes))
    if step["prepend_scheme"] == "always":
        text = text.prefixed(step["replacement"], text.opens & (text.codes != mark))
    return text.split(count(text.codes == mark)) if step["split"] else text


def byte_level(step: Step, text: Characters) -> Characters:
    if step["add_prefix_space"]:
        text = text.prefixed(" ", text.opens & (text.codes != ord(" ")))
    if step["use_regex"]:
        is_space = text.matches(probing.for_re2(r"\s")) > 0
        leads_word = is_space & ~after(is_space, True) & ~after(text.opens, True)
        text = text.split(count(leads_word))
        text = text.split(text.matches(probing.for_re2(_WORD)))
    raw = bytes_of(text.strings())
    return text.take(count(leads_character(raw)) - 1)._replace(codes=tf.gather(_alphabet(), raw))


PRE_TOKENIZERS: dict[str, Callable[[Step, Characters], Characters]] = {
    **dict.fromkeys(["BertPreTokenizer", "WhitespaceSplit", "Punctuation"], by_character),
    "Whitespace": whitespace,
    "Digits": digits,
    "Split": split,
    "Metaspace": metaspace,
    "ByteLevel": byte_level,
}


def _alphabet() -> list[int]:
    """The code point that stands for each byte: its own if that is printable, or one from 256."""
    codes = set(map(ord, tokenizers.pre_tokenizers.ByteLevel.alphabet()))
    others = iter(sorted(code for code in codes if code >= 256))
    return [byte if byte in codes else next(others) for byte in range(256)]
