"""The normalizers of a `tokenizer.json`."""

import functools
from collections.abc import Callable

import tensorflow as tf
import tensorflow_text

from keras_sscls.export.tokenizer import probing
from keras_sscls.export.tokenizer.characters import ITSELF, Characters
from keras_sscls.export.tokenizer.flat import after, count, decode, run_numbers
from keras_sscls.export.tokenizer.tables import positions_in
from keras_sscls.tokenizers.charsmap import short_rules
from keras_sscls.tokenizers.vocabulary import Step

_LONGEST_RULE = 5  # bytes


def by_character(step: Step, text: Characters) -> Characters:
    return text.mapped(probing.normalized(step))


def unicode_form(step: Step, text: Characters) -> Characters:
    """The library's own decompositions, which ICU then only orders and composes."""
    form, marks = step["type"], probing.combining()
    text = by_character({"type": form[:-1] + "D"}, text)
    base = probing.for_re2(r"\P{M}") + f"{marks}*|" if form[-1] == "C" else ""
    clusters = text.split(text.matches(rf"{base}{marks}+|[\s\S]"))
    strings = clusters.strings()
    normal = tensorflow_text.normalize_utf8(strings, f"NF{form[-1]}")
    is_alone = clusters.bounds[1:] - clusters.bounds[:-1] == 1  # ICU may know more of it
    bounds, codes = decode(tf.where(is_alone, strings, normal))
    return _regrouped(text, clusters.bounds, codes, bounds[:-1], bounds[1:] - bounds[:-1])


def replace(step: Step, text: Characters) -> Characters:
    return _replaced(text, probing.pattern_of(step), step["content"])


def strip(step: Step, text: Characters) -> Characters:
    sides = [r"\A\s+"] * step["strip_left"] + [r"\s+\z"] * step["strip_right"]
    return _replaced(text, probing.for_re2("|".join(sides)), "")


def precompiled(step: Step, text: Characters) -> Characters:
    """SentencePiece's rules, as the library applies them.

    A grapheme of under 6 bytes gives way, whole, to the rule for the shortest start of it that has
    one. In any other, each character goes by its own rule.
    """
    rules = short_rules(step["precompiled_charsmap"])
    graphemes = text.split(text.matches(probing.grapheme()))
    strings = graphemes.strings()
    is_whole = tf.strings.length(strings) <= _LONGEST_RULE
    is_whole &= _rule_numbers(list(rules), strings) >= 0
    groups = graphemes.split(count(~tf.gather(is_whole, run_numbers(graphemes.bounds))))
    rule = _rule_numbers(list(rules), groups.strings())
    ends, codes = decode(tf.constant(["", *rules.values()]))
    starts, limits = tf.gather(ends, rule + 1), tf.gather(ends, rule + 2)
    starts, sizes = tf.where(rule < 0, 0, starts + 1), tf.where(rule < 0, 1, limits - starts)
    return _regrouped(text, groups.bounds, tf.concat([[ITSELF], codes], 0), starts, sizes)


NORMALIZERS: dict[str, Callable[[Step, Characters], Characters]] = {
    **dict.fromkeys(["BertNormalizer", "Lowercase", "StripAccents", "Nmt"], by_character),
    **dict.fromkeys(["NFC", "NFD", "NFKC", "NFKD"], unicode_form),
    "Precompiled": precompiled,
    "Replace": replace,
    "Strip": strip,
}


def _rule_numbers(keys: list[str], groups: tf.Tensor) -> tf.Tensor:
    """For each string, that of the rule for the shortest start of it, or -1."""
    lengths = range(1, 1 + max(map(len, keys)))
    starts = [tf.strings.substr(groups, 0, length, unit="UTF8_CHAR") for length in lengths]
    found = tf.unstack(positions_in(keys, tf.stack(starts)), len(lengths))
    return functools.reduce(lambda short, long: tf.where(short < 0, long, short), found)


def _replaced(text: Characters, pattern: str, content: str) -> Characters:
    """What takes a match's place has the origin of its last character."""
    matches = text.matches(pattern)
    sizes = tf.where(matches == 0, 1, len(content) * tf.cast(matches != after(matches), tf.int32))
    table = tf.constant([ITSELF, *map(ord, content)])
    return text.rewritten(table, tf.minimum(matches, 1), sizes)


def _regrouped(
    text: Characters, bounds: tf.Tensor, table: tf.Tensor, starts: tf.Tensor, sizes: tf.Tensor
) -> Characters:
    """Put a stretch of `table` in each group's place: one for one, and the rest for its last."""
    group = run_numbers(bounds)
    position = tf.range(tf.size(group)) - tf.gather(bounds, group)
    left = tf.maximum(tf.gather(sizes, group) - position, 0)
    own = tf.where(group != after(group), left, tf.minimum(left, 1))
    return text.rewritten(table, tf.gather(starts, group) + position, own)
