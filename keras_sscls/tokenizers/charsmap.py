"""SentencePiece's table of normalization rules, which `tokenizer.json` holds as `Precompiled`."""

import base64
from functools import cache


@cache
def short_rules(charsmap: str) -> dict[str, str]:
    """The rules that the `tokenizers` library can apply: those for fewer than 6 bytes."""
    import sentencepiece
    from google.protobuf.any_pb2 import Any

    # SentencePiece's own messages need a later protobuf than Beam allows. The table is the second
    # field of its `NormalizerSpec`, as `value` is of this message.
    spec = Any(value=base64.b64decode(charsmap)).SerializeToString()
    rules = sentencepiece.SentencePieceNormalizer(normalizer_spec=spec).decompile()
    return {old: new for old, new in rules if len(old.encode()) < 6}
