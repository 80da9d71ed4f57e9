"""SentencePiece's table of normalization rules, which `tokenizer.json` holds as `Precompiled`.

SentencePiece's own messages need a later protobuf than Beam allows. The table is the second field
of its `NormalizerSpec`, as `value` is of protobuf's `Any`, which so stands in for it.
"""

import base64
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any


@cache
def short_rules(encoded: str) -> dict[str, str]:
    """Of a table in base64, those that the `tokenizers` library can apply: for under 6 bytes."""
    from google.protobuf import any_pb2

    spec = any_pb2.Any(value=base64.b64decode(encoded)).SerializeToString()
    rules = _normalizer(normalizer_spec=spec).decompile()
    return {old: new for old, new in rules if len(old.encode()) < 6}


def of_model(path: Path) -> bytes:
    return _table(_normalizer(model_proto=path.read_bytes()))


def of_rules(rules: Mapping[str, str]) -> bytes:
    return _table(_normalizer(norm_map=list(rules.items())))


def _normalizer(**source: Any) -> Any:
    import sentencepiece

    sentencepiece.set_min_log_level(2)  # errors
    return sentencepiece.SentencePieceNormalizer(**source)


def _table(normalizer: Any) -> bytes:
    from google.protobuf import any_pb2

    return any_pb2.Any.FromString(normalizer.serialized_normalizer_spec()).value
