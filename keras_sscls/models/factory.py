"""Models, encoders and tokenizers from a run's settings."""

import inspect
from typing import Any

from keras_sscls.config import Config
from keras_sscls.encoders import Encoder, TransformerEncoder, WordsEncoder
from keras_sscls.layers.tokenizer import Tokenizer
from keras_sscls.models import ARLM, DARLM, SDLA, Pooled
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.runs import weights
from keras_sscls.runs.run import MANIFEST, WEIGHTS, Run, unreadable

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
    if isinstance(encoder, TransformerEncoder):
        encoder.freeze(config.freeze_tables, config.freeze_blocks)
    return model_class(encoder, num_labels, name=config.model, **settings)


def build_tokenizer(run: Run, model: EncoderModel) -> Tokenizer:
    return Tokenizer(run.vocabulary, run.config.max_tokens, bool(model.encoder.frame_ids))


def describe_encoder(encoder: Encoder) -> dict[str, Any]:
    """The plain values from which `rebuild_model` makes the same shape again."""
    [kind] = [kind for kind, cls in _ENCODERS.items() if isinstance(encoder, cls)]
    arguments = _own_arguments(_ENCODERS[kind])
    return {"kind": kind} | {k: v for k, v in encoder.get_config().items() if k in arguments}


def load_model(run: Run) -> EncoderModel:
    model = rebuild_model(run)
    weights.load(run.folder / WEIGHTS, weights.by_path(model.weights), run.manifest.run_id)
    return model


def rebuild_model(run: Run) -> EncoderModel:
    """A run's model, before its weights are loaded."""
    return build_model(run.config, rebuild_encoder(run), len(run.manifest.labels))


def copy_model(run: Run, model: EncoderModel) -> EncoderModel:
    """A new model of the run with `model`'s weights, in the precision now in force."""
    copy = rebuild_model(run)
    copy.set_weights(model.get_weights())
    return copy


def rebuild_encoder(run: Run, **changes: Any) -> Encoder:
    """A run's encoder with fresh weights. Keras's own arguments, such as `dtype`, are refused."""
    arguments: dict[str, Any] = run.manifest.encoder | changes
    try:
        encoder_class = _ENCODERS[arguments.pop("kind")]
        if unknown := sorted(arguments.keys() - _own_arguments(encoder_class)):
            raise ValueError(f"no encoder has {unknown[0]!r}")
        encoder = encoder_class(**arguments, name=ENCODER_NAME)
        encoder.build((None, None))  # freezing reaches only the sublayers that exist
    except (KeyError, TypeError, ValueError) as error:
        raise unreadable(run.folder / MANIFEST, error, run.manifest) from error
    return encoder


def _own_arguments(encoder_class: Any) -> set[str]:
    return inspect.signature(encoder_class.__init__).parameters.keys() - {"self", "kwargs"}
