"""A `tokenizer.json` of the `tokenizers` library, and what can be read from it."""

import json
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from keras_sscls.core import limits
from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.core.words import is_punctuation

PAD, UNKNOWN, START, END, MASK = "[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"
_CHARACTERS_PER_TOKEN = 32
_NO_ID = 2**32 - 1

Step = Mapping[str, Any]  # a normalizer, a pre-tokenizer or a model, as the file states it


@dataclass(frozen=True)
class Vocabulary:
    """A tokenizer's pieces, and its rules for cutting a text into them.

    Attributes:
        definition: The text of its `tokenizer.json`.
        style: The name of its kind of tokenizer.
        min_texts: Each piece that is from training text, and longer than a character, stood in
            at least this many distinct texts. An export holds the pieces, so it shows them.
        listed: In run format 1, the lines of `vocab.txt`, which may repeat a piece.
    """

    definition: str = field(repr=False)
    style: str
    min_texts: int = 1
    listed: list[str] | None = field(default=None, repr=False)

    @cached_property
    def pieces(self) -> list[str]:
        """In the order of their ids."""
        if self.listed:
            return self.listed
        size = 1 + max(self.library.get_vocab().values(), default=-1)
        return [self.library.id_to_token(index) or "" for index in range(size)]

    def without_special_tokens(self) -> "Vocabulary":
        """For an encoder that reads none around a text."""
        bare = json.loads(self.definition) | {"post_processor": None}
        return replace(self, definition=to_json(bare))

    @cached_property
    def library(self) -> Any:
        """The `tokenizers.Tokenizer`, which neither cuts nor pads."""
        import tokenizers

        try:
            library = tokenizers.Tokenizer.from_str(self.definition)
        except KeyboardInterrupt:
            raise
        except BaseException as error:  # it raises nothing narrower, and it may panic
            raise SsclsError(f"the tokenizer cannot be read ({first_line(error)}).") from error
        library.no_truncation()
        library.no_padding()
        return library

    @cached_property
    def special_tokens(self) -> tuple[list[int], list[int]]:
        """The ids of those before each text, such as [CLS], and of those after it."""
        text = self.library.encode("", add_special_tokens=False)
        text.pad(1, pad_id=_NO_ID)
        ids = self.library.post_process(text).ids
        middle = ids.index(_NO_ID)
        return ids[:middle], ids[middle + 1 :]

    @property
    def special_ids(self) -> tuple[int, ...]:
        return tuple(token for side in self.special_tokens for token in side)

    @cached_property
    def unknown_id(self) -> int | None:
        """A byte-level tokenizer has none."""
        return self.model.get("unk_id", self.library.token_to_id(self.model.get("unk_token") or ""))

    @property
    def mask_token_id(self) -> int:
        ids = (*map(self.library.token_to_id, (MASK, "<mask>")), self.unknown_id, 0)
        return next(each for each in ids if each is not None)

    @property
    def lowercase(self) -> bool:
        normalizer = self.library.normalizer
        return bool(normalizer) and "A" not in normalizer.normalize_str("A")

    @cached_property
    def model(self) -> Step:
        """As the library has read it: it may differ from Python in a score's last bit."""
        return json.loads(self.library.model.__getstate__())

    def steps(self, stage: str) -> list[Step]:
        """Those of the `normalizer` or the `pre_tokenizer`, with the library's defaults."""
        found = getattr(self.library, stage)
        return list(_flattened(json.loads(found.__getstate__()), stage)) if found else []

    @cached_property
    def spellings(self) -> list[str]:
        """The text that each piece stands for, after a space if it starts a word."""
        if "ByteLevel" in (step["type"] for step in self.steps("pre_tokenizer")):
            from tokenizers.decoders import ByteLevel

            decode = ByteLevel().decode
            return [decode([piece]) for piece in self.pieces]
        if prefix := self.model.get("continuing_subword_prefix"):
            return [
                p.removeprefix(prefix) if p.startswith(prefix) else f" {p}" for p in self.pieces
            ]
        suffix = self.model.get("end_of_word_suffix") or ""
        return [piece.removesuffix(suffix).replace("▁", " ") for piece in self.pieces]

    @cached_property
    def ascii_share(self) -> float:
        return sum(map(str.isascii, self.spellings)) / len(self.pieces)

    @cached_property
    def known(self) -> list[bool]:
        """For each piece, whether it tells anything of a text.

        Special tokens and punctuation do not, nor a lone mark, such as an emoji's variant sign.
        """
        added = self.library.get_added_tokens_decoder()
        special = {self.unknown_id, *self.special_ids, *(i for i in added if added[i].special)}
        return [
            index not in special
            and any(unicodedata.category(c)[0] in "LNS" and not is_punctuation(c) for c in spelling)
            for index, spelling in enumerate(self.spellings)
        ]


def to_json(definition: Mapping[str, Any]) -> str:
    """On one line, so that no change of line ends can touch it."""
    return json.dumps(definition, ensure_ascii=False, separators=(",", ":"))


def read_pieces(path: Path) -> list[str]:
    """Read a `vocab.txt`. Only a line end parts two pieces, and not U+2028 as in `splitlines`."""
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def without_repeats(pieces: Sequence[str]) -> list[str]:
    """Rename repeated and empty pieces to what no word can match, and so keep every id."""
    last = {piece: index for index, piece in enumerate(pieces) if piece}
    return [p if last.get(p) == i else f"[unused piece {i}]" for i, p in enumerate(pieces)]


def _flattened(step: Step, stage: str) -> Iterator[Step]:
    if step["type"] != "Sequence":
        yield step
    for inner in step.get(f"{stage.replace('_', '')}s", ()):
        yield from _flattened(inner, stage)


def characters_for(tokens: int) -> int:
    """How much of a text is looked at, to find so many."""
    return min(tokens * _CHARACTERS_PER_TOKEN, limits.TEXT_CHARACTERS)
