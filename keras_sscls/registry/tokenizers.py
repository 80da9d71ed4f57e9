"""The tokenizers, named as a `Vocabulary`'s `style`."""

from dataclasses import dataclass
from typing import Annotated

from pydantic import PositiveInt

from keras_sscls.core.kinds import Kind, Registry
from keras_sscls.core.settings import Architecture, Settings
from keras_sscls.tokenizers.tokenizer import Tokenizer
from keras_sscls.tokenizers.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class TokenizerKind(Kind):
    """A tokenizer. A `learned` one takes its pieces from the training data."""

    learned: bool = False


class LearnedSettings(Settings):
    vocabulary_size: PositiveInt
    min_texts: PositiveInt = 1
    lowercase: Annotated[bool, Architecture()]


TOKENIZERS = Registry(
    "tokenizer",
    TokenizerKind("bert", "keras_sscls.layers.wordpiece:BertWordPiece"),
    TokenizerKind(
        "words", "keras_sscls.layers.wordpiece:LearnedWordPiece", LearnedSettings, learned=True
    ),
)


def build_tokenizer(vocabulary: Vocabulary, max_tokens: int, special_tokens: bool) -> Tokenizer:
    return TOKENIZERS[vocabulary.style].load()(vocabulary, max_tokens, special_tokens)
