"""The folds of a training's data, which a warm start's earlier run has a part in."""

from collections.abc import Sequence
from typing import NamedTuple

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.settings import Config
from keras_sscls.data.datasets.folds import fold_numbers, group_numbers
from keras_sscls.runs.run import Run
from keras_sscls.runs.seen import seen_by

NO_FOLD = -1  # of a document that every fold trains on


class Folds(NamedTuple):
    """Each document's fold, and what the user should know of them."""

    numbers: list[int]
    warnings: list[str]


def divide(documents: Sequence[Document], config: Config, start: Run | None) -> Folds:
    """A text that the run of a warm start has seen would score too well, so it is in no fold."""
    assert config.folds
    seen = set(map(id, seen_by(start, documents))) if start else set()
    new = [document for document in documents if id(document) not in seen]
    if seen and (count := len(set(group_numbers(new).tolist()))) < config.folds:
        raise SsclsError(
            f"the run of --init has seen all but {count:,} of these texts, and {config.folds} "
            "folds need one that is new to it each. Add new texts, or drop --folds or --init."
        )
    numbers = iter(fold_numbers(new, config.folds, config.seed).tolist())
    warnings = []
    if seen:
        warnings.append(
            f"the run of --init has seen {len(seen):,} of the {len(documents):,} texts, so every "
            f"fold trains on those, and only the other {len(new):,} are cross-validated"
        )
    elif start and not start.manifest.text_hashes:
        warnings.append(
            "the run of --init kept no record of its texts: if it was trained on some of these, "
            "the cross-validated scores run high"
        )
    return Folds([NO_FOLD if id(d) in seen else next(numbers) for d in documents], warnings)
