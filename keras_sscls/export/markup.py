"""HTML as the text that it shows, in a served graph: `data/text/markup.py` by patterns alone."""

import html
from html.entities import html5

import tensorflow as tf

from keras_sscls.data.text import markup

MOST_BYTES = 2**22  # of a string, before its tags are stripped

_MARK = b"\xff"  # no UTF-8 has it
_REST = r"""(?:[ \t\r\n\f/](?:=[ \t\r\n]*"[^"]*"|=[ \t\r\n]*'[^']*'|[^>])*)?>"""
_UNSHOWN = (rf"<{name}{_REST}.*?(?:</{name}[ \t\r\n]*>|\z)" for name in markup.UNSHOWN)
_REPLACEMENTS = (
    (f"(?i)<(?:{'|'.join(markup.UNSHOWN)})(?: [^<>]*)?/>", ""),
    ("(?is)" + "|".join(["\\A\N{BOM}", r"<!--.*?(?:-->|\z)", *_UNSHOWN]), ""),
    (r"[ \t\r\n\f]+", " "),
    (f"(?i)</?(?:{'|'.join(markup.BLOCKS)}){_REST}", "\n"),
    (f"(?i)</?(?:{'|'.join(markup.CELLS)}){_REST}", " "),
    (f"</?{markup.TAG_NAME}{_REST}|<[!?][^>]*>", ""),
)
_TIDYING = (("[ \t\r\f\xa0]+", " "), (r"[ \n]*\n[ \n]*", "\n"), (r"\A[ \n]+|[ \n]+\z", ""))
_REMAPPED = 0xA0  # below this, a number may stand for another character or none


def without_markup(strings: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
    """The strings [B] as valid UTF-8 with no markup, and whether each was too long for that."""
    is_cut = tf.strings.length(strings) > MOST_BYTES
    texts = tf.strings.unicode_transcode(
        tf.strings.substr(strings, 0, MOST_BYTES), "UTF-8", "UTF-8"
    )
    may_have_some = tf.reduce_any(_has(texts, "[<&]"))
    return tf.cond(may_have_some, lambda: _shown(texts), lambda: texts), is_cut


def _shown(texts: tf.Tensor) -> tf.Tensor:
    is_page, has_breaks = _has(texts, markup.IS_PAGE), _has(texts, ".*".join([markup.BREAK] * 2))
    has_tags = has_breaks | (_has(texts, markup.CLOSING) & _has(texts, markup.OPENING))
    is_no_code = _has(texts, markup.STARTS_WITH_TAG) | ~_has(texts, markup.CODE)
    is_html = is_page | (has_tags & is_no_code & ~_has(texts, markup.FENCE))
    has_layout = is_html & (is_page | has_breaks | _has(texts, markup.CLOSES_BLOCK))

    bare = tf.where(is_html, _replaced(texts, ((markup.BREAK, "\n"), (markup.INLINE, ""))), texts)
    read = _with_entities_read(tf.where(has_layout, _replaced(texts, _REPLACEMENTS), bare))
    read = tf.where(has_layout, _replaced(read, _TIDYING), read)
    return tf.where(is_html | ~_has(texts, "`"), read, texts)


def _with_entities_read(texts: tf.Tensor) -> tf.Tensor:
    marked = tf.strings.regex_replace(texts, markup.ENTITY, _MARK + rb"\0" + _MARK)
    parts = tf.strings.split(marked, _MARK)
    is_entity = tf.ragged.range(parts.row_lengths()).values % 2 == 1
    indices = tf.where(is_entity)
    entities = tf.gather_nd(parts.values, indices)
    values = tf.tensor_scatter_nd_update(parts.values, indices, _characters(entities))
    return tf.strings.unsorted_segment_join(values, parts.value_rowids(), tf.size(texts))


def _characters(entities: tf.Tensor) -> tf.Tensor:
    names = [name for name in html5 if name.endswith(";")]
    _, numbers = tf.unique(tf.concat([[f"&{name}" for name in names], entities], 0))
    numbers = tf.minimum(numbers[len(names) :], len(names))
    named = tf.gather([*(html5[name] for name in names), ""], numbers)
    named = tf.where(numbers < len(names), named, entities)
    return tf.where(_has(entities, "#"), _numbered(entities), named)


def _numbered(entities: tf.Tensor) -> tf.Tensor:
    """The characters of `&#233;` and `&#xE9;`. For a named entity it is of no use."""
    digits = tf.strings.regex_replace(tf.strings.lower(entities), "[^0-9a-f]", "")
    padded = tf.strings.substr("0000000" + digits, -7, 7)
    raw = tf.cast(tf.io.decode_raw(padded, tf.uint8, fixed_length=7), tf.int32)
    values = tf.where(raw >= ord("a"), raw - ord("a") + 10, raw - ord("0"))
    bases = [[16**n for n in range(7)][::-1], [10**n for n in range(7)][::-1]]
    codes = tf.reduce_sum(values * tf.where(_has(entities, "[xX]")[:, None], *bases), axis=1)
    bounds = tf.range(tf.size(codes) + 1)
    own = tf.raw_ops.UnicodeEncode(input_values=codes, input_splits=bounds, output_encoding="UTF-8")
    remapped = [html.unescape(f"&#{code};") for code in range(_REMAPPED)]
    return tf.where(codes < _REMAPPED, tf.gather(remapped, tf.minimum(codes, _REMAPPED - 1)), own)


def _has(texts: tf.Tensor, pattern: str) -> tf.Tensor:
    return tf.strings.regex_full_match(texts, f"(?s).*(?:{pattern}).*")


def _replaced(texts: tf.Tensor, replacements: tuple[tuple[str, str], ...]) -> tf.Tensor:
    for pattern, replacement in replacements:
        texts = tf.strings.regex_replace(texts, pattern, replacement)
    return texts
