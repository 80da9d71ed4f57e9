"""Which texts a run was trained or tuned on."""

from collections.abc import Sequence

from keras_sscls.core.documents import Document
from keras_sscls.data.datasets import overlap
from keras_sscls.runs.run import Run


def seen_by(run: Run, documents: Sequence[Document]) -> list[Document]:
    """With no hashes, it knows its data only as a whole."""
    manifest = run.manifest
    if manifest.text_hashes:
        return overlap.among(documents, manifest.text_hashes)
    is_all = overlap.is_whole_data(documents, manifest.data_fingerprint, run.config.dev_fraction)
    return list(documents) if is_all else []
