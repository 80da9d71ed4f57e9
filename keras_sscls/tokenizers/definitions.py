"""Writing the `tokenizer.json` of a list of WordPiece pieces."""

import re
from collections.abc import Sequence
from typing import Any

from keras_sscls.tokenizers.vocabulary import (
    END,
    START,
    UNKNOWN,
    Step,
    Vocabulary,
    to_json,
    without_repeats,
)

_LONGEST_WORD = 100  # characters, as in BERT: WordPiece's time grows with the cube of this


def bert_definition(pieces: Sequence[str], lowercase: bool) -> dict[str, Any]:
    """BERT's tokenizer, in which lower-casing also strips accents."""
    return {
        "normalizer": _bert_normalizer(lowercase, clean_text=True, strip_accents=None),
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "model": _wordpiece(pieces),
    }


def learned_vocabulary(pieces: Sequence[str], lowercase: bool, min_texts: int = 1) -> Vocabulary:
    """For pieces that were learned from the data. It keeps every accent and mark.

    One unseen character would turn a whole unspaced run into [UNK], as would its length. So such
    a character is a word of its own, and a long run is read in parts.
    """
    alphabet = "".join(sorted(set("".join(piece for piece in pieces if " " not in piece))))
    known = re.sub(r"[ -~]", lambda found: rf"\x{ord(found[0]):02x}", alphabet)
    normalizers = [
        replacing(r"[\p{Cc}\p{Cf}]", " "),
        *[replacing("İ", "i")] * lowercase,  # its lower case is two characters
        _bert_normalizer(lowercase, clean_text=False, strip_accents=False),
    ]
    splits = [_isolating(f"[^{known}]"), _isolating(f".{{{_LONGEST_WORD}}}")]
    definition = {
        "normalizer": {"type": "Sequence", "normalizers": normalizers},
        "pre_tokenizer": {
            "type": "Sequence",
            "pretokenizers": [{"type": "BertPreTokenizer"}, *splits],
        },
        "model": _wordpiece(pieces),
    }
    return Vocabulary(to_json(definition), "learned", min_texts)


def template(before: Sequence[int], after: Sequence[int], pieces: Sequence[str]) -> Step:
    """The post-processor that puts these special tokens around a text."""

    def part(kind: str, name: str) -> Step:
        return {kind: {"id": name, "type_id": 0}}

    first, last = ([part("SpecialToken", pieces[i]) for i in side] for side in (before, after))
    single = [*first, part("Sequence", "A"), *last]
    return {
        "type": "TemplateProcessing",
        "single": single,
        "pair": [*single, part("Sequence", "B"), *last],
        "special_tokens": {
            pieces[i]: {"id": pieces[i], "ids": [i], "tokens": [pieces[i]]}
            for i in (*before, *after)
        },
    }


def bert_template(pieces: Sequence[str]) -> Step:
    return template([pieces.index(START)], [pieces.index(END)], pieces)


def replacing(pattern: str, content: str) -> Step:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


def _isolating(pattern: str) -> Step:
    return {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}


def _bert_normalizer(lowercase: bool, **options: bool | None) -> Step:
    return {
        "type": "BertNormalizer",
        "handle_chinese_chars": True,
        "lowercase": lowercase,
    } | options


def _wordpiece(pieces: Sequence[str]) -> Step:
    return {
        "type": "WordPiece",
        "unk_token": UNKNOWN,
        "continuing_subword_prefix": "##",
        "max_input_chars_per_word": _LONGEST_WORD,
        "vocab": {piece: index for index, piece in enumerate(without_repeats(pieces))},
    }
