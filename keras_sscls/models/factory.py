"""Models and encoders from a run's settings."""

import inspect
from typing import Any

from keras_sscls.config import Config
from keras_sscls.encoders import Encoder, TransformerEncoder, WordsEncoder
from keras_sscls.models import ARLM, DARLM, SDLA, Pooled
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.storage import weights
from keras_sscls.storage.run import MANIFEST, WEIGHTS, Run, damaged

_MODELS: dict[str, Any] = {"darlm": DARLM, "arlm": ARLM, "pooled": Pooled, "sdla": SDLA}
_ENCODERS: dict[str, Any] = {"words": WordsEncoder, "transformer": TransformerEncoder}
ENCODER_NAME = "encoder"  # the first part of its weights' names in a run folder


def build_model(config: Config, encoder: Encoder, num_labels: int) -> EncoderModel:
    """Build `config.model`. Its keyword-only arguments are the settings of the same names."""
    assert config.model
    model_class = _MODELS[config.model]
    parameters = inspect.signature(model_class.__init__).parameters.values()
    settings = {p.name: getattr(config, p.name) for p in parameters if p.kind is p.KEYWORD_ONLY}
    encoder.trainable = not config.freeze
    if config.freeze_tables and isinstance(encoder, TransformerEncoder):
        encoder.tokens.trainable = encoder.positions.trainable = False
    return model_class(encoder, num_labels, name=config.model, **settings)


def describe_encoder(encoder: Encoder) -> dict[str, Any]:
    """The plain values from which `rebuild_model` makes the same shape again."""
    [kind] = [kind for kind, cls in _ENCODERS.items() if isinstance(encoder, cls)]
    arguments = inspect.signature(_ENCODERS[kind].__init__).parameters
    return {"kind": kind} | {k: v for k, v in encoder.get_config().items() if k in arguments}


def load_model(run: Run) -> EncoderModel:
    model = rebuild_model(run)
    weights.load(run.folder / WEIGHTS, weights.by_path(model.weights))
    return model


def rebuild_model(run: Run) -> EncoderModel:
    """A run's model, before its weights are loaded."""
    arguments = dict(run.manifest.encoder)
    try:
        encoder = _ENCODERS[arguments.pop("kind")](**arguments, name=ENCODER_NAME)
    except (KeyError, TypeError, ValueError) as error:
        raise damaged(run.folder / MANIFEST, error) from error
    return build_model(run.config, encoder, len(run.manifest.labels))
