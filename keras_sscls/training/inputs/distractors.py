"""Greetings, small talk and signatures around a training text, which a model learns to ignore."""

import re
from collections.abc import Sequence, Set
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from keras_sscls.core.words import count_words, split_words
from keras_sscls.tokenizers.coverage import sample_of
from keras_sscls.tokenizers.vocabulary import Vocabulary

_ENGLISH = "en"
_CHATTY, _MOST_SMALL_TALK = 0.4, 8  # the share of messages with a preamble, and its sentences
_REPLACED = (0.0, 0.3, 0.6)  # shares of a sentence's words
_COMMON_WORDS = 15_000  # a vocabulary lists those first
_CARELESS = 0.15  # the share with no capitals or punctuation, as a training text may have none


class Distractors:
    """They are in English, and half of them in the language of `texts`, if that is another.

    Some small talk has random words of the `vocabulary`, so that a model learns to ignore any
    topic but its own, and not our sentences alone. None has any of the `cues`: words that would
    give a text one more label, as "thanks" would in data with a label for gratitude.
    """

    def __init__(self, texts: Sequence[str], vocabulary: Vocabulary, cues: Set[str]) -> None:
        words = [
            each[1:] for each in vocabulary.spellings if each[:1] == " " and each[1:].isalpha()
        ]
        self._words = [word for word in words if len(word) > 2][:_COMMON_WORDS]
        self._words = [word for word in self._words if word.lower() not in cues]
        languages, known = _lists()["languages"], count_words(sample_of(texts), lowercase=True)

        def overlap(language: str) -> float:
            words = split_words(" ".join(languages[language]["small_talk"]), lowercase=True)
            return float(np.mean([word in known for word in words if word.isalpha()]))

        def harmless(phrases: list[str]) -> list[str]:
            return [x for x in phrases if cues.isdisjoint(split_words(x, lowercase=True))] or [""]

        common = {kind: own for kind, own in _lists().items() if own is not languages}
        self._languages = [
            {kind: harmless(own) for kind, own in (common | languages[language]).items()}
            for language in (_ENGLISH, max(languages, key=overlap))
        ]

    def around(self, text: str, rng: np.random.Generator) -> tuple[str, str]:
        """What stands before it, and after it."""
        lists = self._languages[rng.integers(2)]

        def one(kind: str) -> str:
            return str(lists[kind][rng.integers(len(lists[kind]))])

        def maybe(kind: str, chance: float) -> list[str]:
            return [one(kind)] if kind in lists and rng.random() < chance else []

        chat = rng.integers(2, _MOST_SMALL_TALK + 1) if rng.random() < _CHATTY else rng.integers(2)
        talk = [self._varied(one("small_talk"), rng) for _ in range(chat)]
        split = len(talk) if rng.random() < 0.7 else rng.integers(len(talk) + 1)
        before = [*maybe("greetings", 0.75), *talk[:split], *maybe("lead_ins", 0.3 * bool(split))]
        after = [*talk[split:], *maybe("closings", 0.3)]
        if rng.random() < (0.4 if chat > 1 else 0.9):
            after += [*maybe("sign_offs", 0.85), *maybe("names", 0.85)]
            for kind in ("jobs", "jobs", "contacts", "contacts", "footers", "footers"):
                after += maybe(kind, 0.2)

        def written(parts: list[str]) -> str:
            joined = "".join(part + rng.choice([" ", " ", "\n", "\n\n"]) for part in parts)
            joined = re.sub("#", lambda _: str(rng.integers(10)), joined)
            joined = joined.replace("{name}", one("names"))
            return re.sub(r"[,.!?:]", "", joined).lower() if is_careless else joined

        is_careless = rng.random() < _CARELESS
        end = rng.choice(["", "", ".", "?"]) if text[-1:].isalnum() else ""
        return written(before).rstrip(" "), f"{end} {written(after)}".rstrip()

    def _varied(self, sentence: str, rng: np.random.Generator) -> str:
        share = rng.choice(_REPLACED) if self._words else 0

        def word(found: re.Match[str]) -> str:
            return self._words[rng.integers(len(self._words))] if rng.random() < share else found[0]

        return re.sub(r"\w{3,}", word, sentence)


@cache
def _lists() -> dict[str, Any]:
    def parted(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: parted(each) for key, each in value.items()}
        return value.split(" | ")

    return dict(parted(yaml.safe_load(Path(__file__).with_suffix(".yaml").read_bytes())))
