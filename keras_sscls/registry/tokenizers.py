"""The tokenizers, named as a `Vocabulary`'s `style`."""

import pkgutil
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import PositiveInt

from keras_sscls.core.kinds import Kind, Registry
from keras_sscls.core.settings import Architecture, Settings
from keras_sscls.tokenizers.tokenizer import Tokenizer
from keras_sscls.tokenizers.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class TokenizerKind(Kind):
    """A tokenizer.

    Attributes:
        served: Its class in a served graph.
        learned: Whether it takes its pieces from the training data.
        upgrade: For one of run format 1, the kind that takes its place in a warm start.
    """

    needs_tensorflow: bool = False
    served: str = "keras_sscls.export.tokenizer:ServedTokenizer"
    learned: bool = False
    upgrade: str | None = None


class LearnedSettings(Settings):
    vocabulary_size: PositiveInt
    min_texts: PositiveInt = 1
    lowercase: Annotated[bool, Architecture()]


_OLD = "keras_sscls.tokenizers.format_1:Format1Tokenizer"
_OLD_BERT = "keras_sscls.layers.format_1_tokenizers:BertWordPiece"
_OLD_WORDS = "keras_sscls.layers.format_1_tokenizers:LearnedWordPiece"
TOKENIZERS = Registry(
    "tokenizer",
    TokenizerKind("checkpoint", Tokenizer),
    TokenizerKind("learned", Tokenizer, LearnedSettings, learned=True),
    TokenizerKind("pruned", Tokenizer, learned=True),
    TokenizerKind("bert", _OLD, served=_OLD_BERT, upgrade="checkpoint"),
    TokenizerKind("words", _OLD, served=_OLD_WORDS, learned=True, upgrade="learned"),
)


def build_tokenizer(vocabulary: Vocabulary, max_tokens: int) -> Tokenizer:
    return TOKENIZERS[vocabulary.style].load()(vocabulary, max_tokens)


def build_served_tokenizer(vocabulary: Vocabulary, max_tokens: int) -> Any:
    return pkgutil.resolve_name(TOKENIZERS[vocabulary.style].served)(vocabulary, max_tokens)
