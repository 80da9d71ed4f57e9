"""How well a tokenizer suits some texts, judged from a sample of them."""

import math
import unicodedata
from collections.abc import Sequence

from keras_sscls.registry.tokenizers import TOKENIZERS
from keras_sscls.tokenizers.tokenizer import Tokenizer
from keras_sscls.tokenizers.vocabulary import UNKNOWN

SAMPLE = 2000  # texts
_MOST_UNKNOWN = 0.05  # of the letters
_FEW_UNKNOWN = 4  # letters, as in a name
_MOST_PIECES = 1.55  # a word. With MiniLM, English has 1.1 to 1.3, and its neighbours 1.6 or more.
_ONE_LANGUAGE = 0.8  # the share of ASCII pieces above which a vocabulary is not multilingual
_MULTILINGUAL = "hf://google-bert/bert-base-multilingual-cased"


def sample_of(texts: Sequence[str]) -> Sequence[str]:
    return texts[:: len(texts) // SAMPLE + 1]


def cut_warnings(tokenizer: Tokenizer, sample: Sequence[str]) -> list[str]:
    if not (cut := int(tokenizer.encode(sample).truncated.sum())):
        return []
    return [
        f"{cut:,} of {len(sample):,} sampled texts would be cut at {tokenizer.max_tokens} tokens; "
        "a larger --max-tokens reads more, and --encoder words is the fastest on long texts"
    ]


def vocabulary_warnings(
    tokenizer: Tokenizer, sample: Sequence[str], name: str, advice: str = "Use"
) -> list[str]:
    """`name` is what the message calls the encoder, and `advice` starts its way out."""
    vocabulary = tokenizer.vocabulary
    letters = unknown = words = pieces = 0
    tokenized = zip(sample, tokenizer.encode(sample).ids, tokenizer.offsets(sample), strict=True)
    for text, ids, offsets in tokenized:
        for token, (start, end) in zip(tokenizer.without_special(ids), offsets, strict=True):
            piece = vocabulary.pieces[token]
            own = sum(unicodedata.category(character)[0] in "LM" for character in text[start:end])
            letters, unknown = letters + own, unknown + own * (piece == UNKNOWN)
            pieces, words = pieces + bool(own), words + bool(own and not piece.startswith("##"))
    monolingual = sum(map(str.isascii, vocabulary.pieces)) / len(vocabulary.pieces) > _ONE_LANGUAGE
    is_learned = TOKENIZERS[vocabulary.style].learned
    by_chance = 2 * math.sqrt(words)  # or a name or two in a short text would do
    if unknown > max(_MOST_UNKNOWN * letters, min(_FEW_UNKNOWN, letters / 2)):
        cause = f"{unknown / letters:.0%} of the letters in a sample are unknown to it"
    elif monolingual and not is_learned and pieces > _MOST_PIECES * words + by_chance:
        cause = f"it cuts a word of a sample into {pieces / max(words, 1):.1f} pieces on average"
    else:
        return []
    return [
        f"the vocabulary of {name} does not cover this text: {cause}. {advice} --encoder words"
        + (f", or --encoder {_MULTILINGUAL}" if monolingual else "")
    ]
