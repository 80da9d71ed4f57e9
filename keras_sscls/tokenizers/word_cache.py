"""Token ids by the word: most words of a text have been cut into pieces before."""

import re
from array import array
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Any

from keras_sscls.tokenizers.vocabulary import Step, Vocabulary

_MOST_BYTES, _ENTRY_BYTES = 30_000_000, 150
_BY_CHARACTER = ("BertNormalizer", "Lowercase", "StripAccents", "NFC", "NFD", "NFKC", "NFKD")
_SPLIT_AT_SPACES = ("BertPreTokenizer", "Whitespace", "WhitespaceSplit")
_ONE_CHARACTER = re.compile(r"\w|\[(?:\\p\{C[cf]\})+\]")  # and never a space


def reads_by_word(vocabulary: Vocabulary) -> bool:
    """Whether a text's ids are those of its parts between spaces, end to end."""
    first, *others = [step["type"] for step in vocabulary.steps("pre_tokenizer")] or [""]
    added = vocabulary.library.get_added_tokens_decoder().values()
    return (
        first in _SPLIT_AT_SPACES
        and "Metaspace" not in others  # it may mark only a text's first word
        and all(map(_keeps_to_words, vocabulary.steps("normalizer")))
        and not any(character.isspace() for each in added for character in each.content)
    )


def _keeps_to_words(step: Step) -> bool:
    if step["type"] == "Replace":
        return bool(_ONE_CHARACTER.fullmatch(step["pattern"].get("Regex", "")))
    return step["type"] in _BY_CHARACTER


class WordCache:
    """Any thread may call it. It starts afresh when it is full."""

    def __init__(self) -> None:
        self._ids: dict[str, bytes] = {}
        self._size = 0

    def look_up(
        self, texts: Sequence[str], encode: Callable[[list[str]], Iterable[Any]]
    ) -> list[bytes]:
        """Each text's ids as int32. `encode` gives the library's encodings of the new words."""
        if self._size > _MOST_BYTES:
            self._ids, self._size = {}, 0
        known, found, waiting = self._ids, [], {}
        for text in texts:
            words = text.split(" ")
            try:
                found.append(b"".join(map(known.__getitem__, words)))
            except KeyError:
                waiting[len(found)] = words
                found.append(b"")
        if waiting:
            new = list(set(chain.from_iterable(waiting.values())).difference(known))
            known.update(zip(new, [as_bytes(each.ids) for each in encode(new)], strict=True))
            self._size += _ENTRY_BYTES * len(new) + 4 * sum(map(len, new))
            for row, words in waiting.items():
                found[row] = b"".join(map(known.__getitem__, words))
        return found


def as_bytes(ids: Iterable[int]) -> bytes:
    return array("i", ids).tobytes()
