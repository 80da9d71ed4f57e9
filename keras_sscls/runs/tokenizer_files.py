"""A run's `tokenizer.json`, or the `vocab.txt` that stands for it in format 1."""

from dataclasses import replace
from pathlib import Path
from typing import Self

import pydantic

from keras_sscls.core import files
from keras_sscls.registry.tokenizers import TOKENIZERS
from keras_sscls.tokenizers import definitions
from keras_sscls.tokenizers.vocabulary import Vocabulary, read_pieces, to_json

TOKENIZER, PIECES = "tokenizer.json", "vocab.txt"


class TokenizerSettings(pydantic.BaseModel):
    """What the manifest records of it."""

    style: str
    lowercase: bool
    pieces: int
    fingerprint: str
    min_texts: int = 1

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Self:
        return cls(
            style=vocabulary.style,
            lowercase=vocabulary.lowercase,
            pieces=len(vocabulary.pieces),
            fingerprint=files.digest(vocabulary.listed or vocabulary.definition),
            min_texts=vocabulary.min_texts,
        )


def path_in(folder: Path, style: str) -> Path:
    return folder / (PIECES if TOKENIZERS[style].upgrade else TOKENIZER)


def write(folder: Path, vocabulary: Vocabulary) -> None:
    content = "\n".join(vocabulary.listed) + "\n" if vocabulary.listed else vocabulary.definition
    files.write_text(path_in(folder, vocabulary.style), content)


def read(path: Path, settings: TokenizerSettings, special_tokens: bool) -> Vocabulary:
    """Raises `OSError` or `ValueError`. Only format 1 needs to be told of `special_tokens`."""
    content = read_pieces(path) if path.name == PIECES else path.read_text(encoding="utf-8")
    if files.digest(content) != settings.fingerprint:
        raise ValueError("it is not the one that the manifest records")
    if isinstance(content, str):
        return Vocabulary(content, settings.style, settings.min_texts)
    if TOKENIZERS[settings.style].learned:
        definition = definitions.learned_vocabulary(content, settings.lowercase).definition
    else:
        around = {"post_processor": definitions.bert_template(content) if special_tokens else None}
        definition = to_json(definitions.bert_definition(content, settings.lowercase) | around)
    return Vocabulary(definition, settings.style, settings.min_texts, content)


def upgraded(vocabulary: Vocabulary) -> Vocabulary:
    """What a new run takes over from an old one. Each piece keeps its id."""
    style = TOKENIZERS[vocabulary.style].upgrade
    return replace(vocabulary, style=style, listed=None) if style else vocabulary
