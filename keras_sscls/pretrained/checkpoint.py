"""A checkpoint in Hugging Face's layout."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from keras_sscls.core import files
from keras_sscls.core.errors import SsclsError, suggestion
from keras_sscls.pretrained.architectures import Architecture, read_architecture
from keras_sscls.pretrained.delta import ABSTRACTS, DELTA, FOLDER, Delta, Layer
from keras_sscls.pretrained.sources import DownloadError, Source
from keras_sscls.pretrained.tensors import TOKEN_TABLE, Tensors, find_weights
from keras_sscls.pretrained.tokenizer_files import read_vocabulary
from keras_sscls.tokenizers.vocabulary import Vocabulary

ALIASES = {
    "e5-half": "hf://intfloat/e5-small-v2@ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "minilm": "hf://sentence-transformers/all-MiniLM-L6-v2"
    "@1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "multilingual": "hf://sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
    "@e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
ALIASES[ABSTRACTS] = ALIASES["e5-half"]
_DELTAS = {ABSTRACTS: FOLDER / DELTA}  # what an alias adds to its checkpoint's weights
_BLOCKS = {"e5-half": 6}  # of 12, which leaves it MiniLM's shape


class Checkpoint:
    """An alias, `hf://OWNER/NAME[@REVISION]` or a folder. A file is fetched when first needed."""

    def __init__(self, name: str) -> None:
        if not names_checkpoint(name):
            from keras_sscls.registry.encoders import encoder_names

            names = [*ALIASES, *encoder_names()]
            raise SsclsError(
                f"unknown encoder {name!r}.{suggestion(name, names)} Use {', '.join(names)}, "
                "hf://OWNER/NAME or a checkpoint's folder; or register your own with "
                "--code FILE.py."
            )
        address = ALIASES.get(name, name)
        self.name, self.source = name, Source(address)
        if address.startswith("hf://"):
            from keras_sscls.pretrained import hub

            self.source = hub.Repository(name, address)
        self._weights: list[Path] = []

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return read_vocabulary(self.source)

    @cached_property
    def architecture(self) -> Architecture:
        return read_architecture(self.source)

    @property
    def stated_positions(self) -> object:
        """How many tokens it reads, if it says so, whatever its architecture."""
        return self.source.json("config.json").get("max_position_embeddings")

    @property
    def address(self) -> str | None:
        """For one on the Hub, `hf://OWNER/NAME@COMMIT`."""
        return self.source.address

    def with_weights(self) -> Self:
        """They download only if all else fits."""
        rows, pieces = self.architecture.vocabulary_size, len(self.vocabulary.pieces)
        if pieces > rows:
            raise self.source.refusal(f"has {pieces:,} tokens, but embeddings for only {rows:,}")
        if not self.vocabulary.special_ids:
            raise self.source.refusal("has a tokenizer with no special tokens, such as [CLS]")
        if not self._weights:
            self._weights = find_weights(self.source)
            if self._delta:
                self.check_is_base_of(self._delta)
        return self

    def check_is_base_of(self, delta: Delta) -> None:
        if self.with_weights().checksums[:2] != delta.base_checksums:
            raise DownloadError(
                f"{self.folder} has other weights than those that {ABSTRACTS} was trained from. "
                "Delete that folder, and try again with a network."
            )

    @property
    def folder(self) -> Path:
        """That of its weights."""
        return self.with_weights()._weights[0].parent

    @property
    def checksums(self) -> list[int]:
        """Of its weights and what describes them, if they are in use."""
        paths = [self.source.file("config.json"), *self._weights] if self._weights else []
        return [files.checksum(path) for path in (*paths, _DELTAS.get(self.name)) if path]

    def blocks_at(self, depth: float) -> int:
        """How many make that share of those that its name stands for, and at least one."""
        blocks = self.architecture.num_layers
        count = max(1, round(depth * min(blocks, _BLOCKS.get(self.name, blocks))))
        return min(count, self._delta.blocks) if self._delta else count

    @property
    def tensors(self) -> Tensors:
        return Tensors(self.with_weights()._weights)

    def layers(self, blocks: int) -> Iterator[Layer]:
        """Each layer of a `TransformerEncoder`: its block if any, its name and its weights."""
        stored = self._stored_layers(blocks)
        return map(self._delta.tuned, stored) if self._delta else stored

    @cached_property
    def _delta(self) -> Delta | None:
        return Delta.read(_DELTAS[self.name]) if self.name in _DELTAS else None

    def _stored_layers(self, blocks: int) -> Iterator[Layer]:
        tensors, family = self.tensors, self.architecture.family

        def joined(*names: str) -> list[np.ndarray]:
            kernel, bias = (
                np.concatenate([tensors[f"{name}.{part}"] for name in names])
                for part in ("weight", "bias")
            )
            return [kernel.T, bias]

        yield None, "tokens", [tensors[f"{TOKEN_TABLE}.weight"]]
        positions = tensors["embeddings.position_embeddings.weight"]
        if family.has_segments:  # every token is in segment 0, so its vector joins the positions
            positions = positions + tensors["embeddings.token_type_embeddings.weight"][0]
        yield None, "positions", [positions[self.architecture.first_position :]]
        yield None, "normalization", joined("embeddings.LayerNorm")
        if family.relative_bias:
            yield None, "relative_bias", [tensors[f"{family.relative_bias}.weight"]]
        for index in range(blocks):
            for ours, theirs in family.layers.items():
                names = (f"{family.block}.{index}.{name}" for name in theirs)
                yield index, ours, joined(*names)


def names_checkpoint(name: str) -> bool:
    return name in ALIASES or name.startswith("hf://") or Path(name).is_dir()
