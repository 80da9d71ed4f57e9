"""The settings with another encoder, which a linear probe may prefer to a training's own."""

from collections.abc import Mapping, Sequence
from typing import Any

from keras_sscls.core.documents import Document, fingerprint, sentences_of
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.settings import Config
from keras_sscls.pretrained.delta import ABSTRACTS
from keras_sscls.runs import recipes
from keras_sscls.runs.config import Parts
from keras_sscls.runs.run import Run

OTHER_ENGLISH = "minilm"


def rival_of(
    config: Config, is_default: bool, train: Sequence[Document], given: Mapping[str, Any]
) -> dict[str, Any]:
    """Empty if it has none. `is_default` is whether its encoder is the default for English."""
    parts = Parts.of(config)
    if not parts.task.in_context:
        return {"encoder": OTHER_ENGLISH} if is_default and parts.probes(config) else {}
    if len(sentences_of(train)) > config.document_window * len(train):
        return {}  # the ready-made encoder has read nothing like a judgment or a transcript
    if not config.rival:
        return {"encoder": ABSTRACTS} if is_default else {}
    stated = recipes.read_recipe(config.rival)
    if not (
        "encoder" in stated and all(Parts.of(x).encoder.takes_weights for x in (config, stated))
    ):
        raise SsclsError(f"a training and its rival, {config.rival}, must each name a checkpoint.")
    changes = {k: v for k, v in stated.items() if k == "encoder" or k not in given}
    return recipes.resolve(dict(config) | changes).model_dump(include=set(changes))


def has_won(rival: Mapping[str, Any], train: Sequence[Document], started: Sequence[Run]) -> bool:
    """Whether one of the trainings that may be resumed began with it."""
    return any(
        "encoder" in run.manifest.automatic
        and run.config.model_dump(include=set(rival)) == rival
        and run.manifest.data_fingerprint.get("train") == fingerprint(train)
        for run in started
    )
