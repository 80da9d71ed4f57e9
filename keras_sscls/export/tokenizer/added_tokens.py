"""The tokens that are matched in a text as they stand, such as a typed [SEP]."""

from typing import Any

import tensorflow as tf

from keras_sscls.export.tokenizer import probing
from keras_sscls.export.tokenizer.characters import Characters
from keras_sscls.export.tokenizer.flat import after, before, indices_of, run_numbers
from keras_sscls.export.tokenizer.tables import positions_in

Found = tuple[tf.Tensor, tf.Tensor, tf.Tensor]  # ids, and origins of first and last characters


def take_added(library: Any, text: Characters, normalized: bool) -> tuple[Characters, list[Found]]:
    """The rest of the text, and those that are sought before or after it is `normalized`."""
    normalize = library.normalizer.normalize_str if normalized and library.normalizer else str
    added = {
        content: (index, token)
        for index, token in sorted(library.get_added_tokens_decoder().items(), reverse=True)
        if token.normalized == normalized and (content := normalize(token.content))
    }
    if not added:
        return text, []
    contents = sorted(added, key=len, reverse=True)
    matches = text.matches("|".join(map(probing.literal, contents)))
    spaces = tf.where(matches > 0, 0, text.matches(probing.for_re2(r"\s+")))

    # From here on a row is a part: a match, a run of white space, or what lies between those.
    parts = text.split(matches).split(spaces)
    firsts, lasts = parts.bounds[:-1], parts.bounds[1:] - 1
    found = positions_in(contents, parts.strings())
    is_space, follows = tf.gather(spaces, firsts) > 0, ~tf.gather(text.opens, firsts)

    def having(option: str) -> tf.Tensor:
        return tf.gather([False, *(getattr(added[c][1], option) for c in contents)], found + 1)

    if any(token.single_word for _, token in added.values()):
        in_word = text.matches(probing.word_characters()) > 0
        touches = before(tf.gather(in_word, lasts), False) & follows
        touches |= after(tf.gather(in_word, firsts) & follows, False)
        found = tf.where(having("single_word") & touches, -1, found)
    trails = is_space & follows & before(having("rstrip"), False)
    leads = is_space & ~trails & after(having("lstrip") & follows, False)
    firsts = tf.where(before(leads, False), before(firsts), firsts)
    lasts = tf.where(after(trails, False), after(lasts), lasts)

    tokens = indices_of(found >= 0)
    ids = tf.gather([added[content][0] for content in contents], tf.gather(found, tokens))
    first, last = (tf.gather(text.origins, tf.gather(each, tokens)) for each in (firsts, lasts))
    is_taken = tf.gather((found >= 0) | trails | leads, run_numbers(parts.bounds))
    return text.split(tf.cast(is_taken, tf.int32)).only(~is_taken), [(ids, first, last)]
