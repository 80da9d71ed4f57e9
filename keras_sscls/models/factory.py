"""A run's encoder and model, from its settings."""

from typing import Any

import keras

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.settings import Config
from keras_sscls.encoders import Encoder
from keras_sscls.encoders.arguments import parameters_of
from keras_sscls.models.train_step import LossTermModel
from keras_sscls.registry.encoders import ENCODERS
from keras_sscls.runs import weights
from keras_sscls.runs.config import Parts
from keras_sscls.runs.manifest import Plain
from keras_sscls.runs.run import MANIFEST, WEIGHTS, Run, unreadable
from keras_sscls.tokenizers.vocabulary import Vocabulary
from keras_sscls.tokenizers.windows import TokenWindows

_ENCODER_NAME = "encoder"  # the first part of its weights' names in a run folder


def start_encoder(config: Config, vocabulary: Vocabulary, pretrained: Any) -> Encoder:
    cls = Parts.of(config).encoder.load()
    own = {name: getattr(config, name) for name in own_parameters(cls)}
    return _built(cls.from_settings(config, vocabulary, pretrained, name=_ENCODER_NAME, **own))


def describe_encoder(config: Config, encoder: Encoder) -> dict[str, Plain]:
    """The plain values from which `rebuild_encoder` makes the same shape again."""
    plain = {name: value for name, value in encoder.arguments.items() if is_plain(value)}
    return {"kind": Parts.of(config).encoder.name} | plain


def rebuild_encoder(run: Run, **changes: Any) -> Encoder:
    """A run's encoder with fresh weights, and those of the `changes` that it has arguments for."""
    arguments = {name: changes.get(name, value) for name, value in run.manifest.encoder.items()}
    kind = ENCODERS[str(arguments.pop("kind"))]
    known = parameters_of(kind.load(), is_ours=True) | parameters_of(kind.load(), is_ours=False)
    try:
        if unknown := sorted(arguments.keys() - known):  # such as Keras's own `dtype`
            raise ValueError(f"the encoder {kind.name} has no {unknown[0]!r}")
        return _built(kind.load()(**arguments, name=_ENCODER_NAME))
    except (TypeError, ValueError) as error:
        if kind.is_custom:
            raise SsclsError(
                f"the class of {kind.name} does not fit {run.folder}: {error}"
            ) from error
        raise unreadable(run.folder / MANIFEST, error, run.manifest) from error


def build_model(
    config: Config, encoder: Encoder, vocabulary: Vocabulary, num_labels: int
) -> LossTermModel:
    task, _, _, kind = Parts.of(config)
    encoder.freeze(config)
    if config.text_tokens > config.window_tokens and not encoder.reads_any_length:
        special = map(len, vocabulary.special_tokens)
        encoder.token_windows = TokenWindows(config.window_tokens, *special)
    settings = {name: getattr(config, name) for name in kind.settings.model_fields}
    model = kind.load()(encoder, num_labels, name=kind.name, **task.model_arguments, **settings)
    if (attends := "attention" in model.output) != kind.attends_under(config):
        raise SsclsError(
            f"the model {kind.name} has {'an' if attends else 'no'} output `attention`. "
            f"Register it with attends={attends}."
        )
    for name, fits, shape in (
        ("logits", lambda found: found[1:] == (num_labels,), f"[B, {num_labels}]"),
        ("attention", lambda found: len(found) == 3, "[B, rows, T]"),
    ):
        if name in model.output and not fits(found := tuple(model.output[name].shape)):
            raise SsclsError(f"the model {kind.name} gives `{name}` of {found}. Make it {shape}.")
    return model


def rebuild_model(run: Run) -> LossTermModel:
    """A run's model, before its weights are loaded."""
    return build_model(run.config, rebuild_encoder(run), run.vocabulary, len(run.manifest.labels))


def load_model(run: Run, content: bytes | None = None) -> LossTermModel:
    """`content` is that of its weights' file, where that was read earlier."""
    model = rebuild_model(run)
    weights.load(run.folder / WEIGHTS, weights.by_path(model.weights), run.manifest.run_id, content)
    return model


def copy_model(run: Run, model: LossTermModel) -> LossTermModel:
    """A new model of the run with `model`'s weights, in the precision now in force."""
    copy = rebuild_model(run)
    copy.set_weights(model.get_weights())
    return copy


def own_parameters(cls: type) -> dict[str, Any]:
    """Those of a user's class that are settings: it has plain values, and training gives none."""
    given = {"encoder", "num_labels"}
    if issubclass(cls, Encoder):
        of_base = parameters_of(Encoder, is_ours=True)
        ours = parameters_of(cls, is_ours=True)
        given = {"vocabulary_size", "dropout", *(ours if ours != of_base else ())}
    return {
        name: each
        for name, each in parameters_of(cls, is_ours=False).items()
        if name not in given and (each.default is each.empty or is_plain(each.default))
    }


def is_plain(value: object) -> bool:
    """Whether a run folder may hold it. Keras would read a mapping as an object to import."""
    items = value if isinstance(value, list | tuple) else [value]
    return all(isinstance(item, bool | int | float | str | None) for item in items)


def _built(encoder: Encoder) -> Encoder:
    """With all of its weights, since freezing and loading reach only those that exist."""
    encoder(*(keras.Input((None,), dtype="int32") for _ in range(2)))
    return encoder
