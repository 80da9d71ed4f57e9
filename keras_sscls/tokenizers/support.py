"""The parts of a `tokenizer.json` that `export/tokenizer/` has in TensorFlow ops."""

import re

from keras_sscls.tokenizers.vocabulary import Step, Vocabulary

NORMALIZERS = (
    *("BertNormalizer", "Lowercase", "StripAccents", "Nmt", "Precompiled"),
    *("NFC", "NFD", "NFKC", "NFKD", "Replace", "Strip"),
)
PRE_TOKENIZERS = (
    *("BertPreTokenizer", "Whitespace", "WhitespaceSplit", "Punctuation", "Digits"),
    *("Split", "Metaspace", "ByteLevel"),
)
MODELS = ("WordPiece", "Unigram", "BPE")

# What RE2 lacks, or reads otherwise than the library does. It is sought outside of brackets.
_FOREIGN = re.compile(r"\(\?[^:]|[*+?}]\+|\\[1-9bBGhHkKRXZ]|[$^]")
_FOREIGN_ANYWHERE = re.compile(r"\\[uhH]|&&|(?<!\\)\[[^\]]*(?<!\\)\[")
_BRACKETS = re.compile(r"\[(?:\\.|[^\]\\])+\]|\\[pP]\{[^}]*\}|\\\W")


def unsupported_part(vocabulary: Vocabulary) -> str | None:
    """The first, in words."""
    for stage, known in (("normalizer", NORMALIZERS), ("pre_tokenizer", PRE_TOKENIZERS)):
        for step in vocabulary.steps(stage):
            if step["type"] not in known:
                return f"the {stage} {step['type']}"
            if option := _unsupported_option(step):
                return f"{step['type']}'s {option}"
    if (kind := vocabulary.model["type"]) not in MODELS:
        return f"the model {kind}"
    for option in ("byte_fallback", "dropout", "ignore_merges"):
        if vocabulary.model.get(option):
            return f"{kind}'s {option}"
    if kind != "BPE" and vocabulary.unknown_id is None:
        return "no unknown token"
    return None


def _unsupported_option(step: Step) -> str | None:
    pattern = step.get("pattern", {}).get("Regex", "")
    if _FOREIGN.search(_BRACKETS.sub("x", pattern)) or _FOREIGN_ANYWHERE.search(pattern):
        return f"pattern {pattern!r:.80}"
    for option, value in (("behavior", "Isolated"), ("prepend_scheme", "always")):
        if step.get(option, value) not in (value, "Removed", "never"):
            return f"{option} {step[option]}"
    return None
