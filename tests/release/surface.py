"""The public surface as lines of text. The files in `surface/` hold them as they were promised."""

import importlib
import inspect
from functools import cached_property
from pathlib import Path

import click
import keras

import keras_sscls as sscls
from keras_sscls.commands import main
from keras_sscls.runs import recipes
from keras_sscls.runs.config import setting_names

PINNED = Path(__file__).parent / "surface"

# Members through which the package's own parts work together. They are no promise.
INTERNAL = set(
    """
    description label_sentences has_text place rows running word_offsets nearby nearby_window
    document_size engine tag forward_packed attend encode contextualize example_results
    step_by_batch packs special_ids word_mask freeze perturbed int8_kernels bucket
    arguments from_settings frozen_weights weights_beside_probe token_windows
    window_tokens text_tokens has_answer context strongest explanation set_score_request
    """.split()
)
# Keras documents its other methods, and ours keep to that.
OURS_TOO = {"call", "compile"}


def assert_pinned(name, lines):
    """A line may gain an optional argument or a field. None may lose anything, or go."""
    assert list(lines) == (PINNED / f"{name}.txt").read_text().splitlines()


def python_lines(module=sscls):
    for name in sorted(module.__all__):
        value, path = getattr(module, name), f"{module.__name__}.{name}"
        if inspect.ismodule(value):
            yield from python_lines(value)
        elif inspect.isclass(value):
            yield from _class_lines(path, value)
        else:
            yield path + (_signature(value) if callable(value) else "")


def beam_lines():
    module = importlib.import_module("keras_sscls.beam")
    return (f"{module.__name__}.{n}{_signature(getattr(module, n))}" for n in module.__all__)


def sklearn_lines():
    estimator = importlib.import_module("keras_sscls.sklearn").TextClassifier
    return _class_lines("keras_sscls.sklearn.TextClassifier", estimator)


def command_lines(command=main, path="sscls"):
    for param in command.params:
        words = ["/".join(param.opts) if isinstance(param, click.Option) else param.metavar]
        words += ["|".join(param.type.choices)] if isinstance(param.type, click.Choice) else []
        words += [kind for kind in ("is_flag", "multiple", "required") if getattr(param, kind, 0)]
        yield " ".join([path, *words])
    for name, own in sorted(getattr(command, "commands", {}).items()):
        yield from command_lines(own, f"{path} {name}")


def setting_lines():
    stated = recipes.read_recipe("default")
    assert sorted(stated) == sorted(setting_names())
    return list(stated)


def _class_lines(path, cls):
    made_for_users = (sscls.Classifier, sscls.Prediction, sscls.SsclsError)
    yield path + ("" if issubclass(cls, made_for_users) else _signature(cls.__init__, cls))
    ours = [base for base in cls.__mro__ if base.__module__.startswith("keras_sscls")]
    members = (name for base in ours for name in (*vars(base), *inspect.get_annotations(base)))
    names = {name for name in members if not name.startswith("_")}
    if issubclass(cls, keras.Layer):
        is_model = issubclass(cls, keras.Model | sscls.encoders.Encoder)
        names -= set(dir(keras.Model)) - (OURS_TOO - {"call"} if is_model else OURS_TOO)
    for name in sorted(names - INTERNAL):
        member = getattr(cls, name, None)
        is_method = callable(member) and not isinstance(member, cached_property)
        yield f"{path}.{name}" + (_signature(member) if is_method else "")


def _signature(function, cls=None):
    found = inspect.signature(cls if cls and issubclass(cls, tuple) else function)
    parameters = [
        each.replace(annotation=each.empty)
        for each in found.parameters.values()
        if each.name != "self" and not (each.kind is each.KEYWORD_ONLY and each.name in INTERNAL)
    ]
    return str(inspect.Signature(parameters))
