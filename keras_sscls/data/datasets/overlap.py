"""Whether evaluation data overlaps a run's training data. The run keeps hashes, and no text."""

import base64
from collections.abc import Iterable, Mapping, Sequence

from keras_sscls.core.documents import Document, fingerprint
from keras_sscls.data.datasets.splits import HASH_BYTES, hold_out, text_digest


def pack(documents: Iterable[Document], earlier: str = "") -> str:
    """A short hash of each text, with those that were packed `earlier`, as base64."""
    digests = {*map(text_digest, documents), *_unpack(earlier)}
    return base64.b64encode(b"".join(sorted(digests))).decode()


def among(documents: Sequence[Document], packed: str) -> list[Document]:
    digests = _unpack(packed)
    return [document for document in documents if text_digest(document) in digests]


def is_whole_data(
    documents: Sequence[Document], fingerprints: Mapping[str, str], dev_fraction: float
) -> bool:
    """Whether they are, in order, a run's train or dev split, or what it divided into those."""
    splits = fingerprints.get("train"), fingerprints.get("dev")
    divided = tuple(map(fingerprint, hold_out(documents, dev_fraction)))
    return fingerprint(documents) in splits or divided == splits


def _unpack(packed: str) -> set[bytes]:
    joined = base64.b64decode(packed)
    return {joined[start : start + HASH_BYTES] for start in range(0, len(joined), HASH_BYTES)}
