"""A classifier for scikit-learn's pipelines, searches and cross-validation."""

import random
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np

from keras_sscls.core import console, install

try:
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError:
    install.SKLEARN.require(__name__)
    raise

from keras_sscls.core.errors import suggestion
from keras_sscls.core.predictions import NO_LABEL
from keras_sscls.data.arrays import Classes, InvalidValueError, read_labelled, read_texts
from keras_sscls.inference.classifier import Classifier, load
from keras_sscls.runs import recipes
from keras_sscls.runs.config import Parts, setting_names
from keras_sscls.runs.snapshot import Snapshot
from keras_sscls.tasks.task import Outputs
from keras_sscls.training.train import asked_precision, train

__all__ = ["TextClassifier"]

_ARGUMENTS = ("out", "config", "resume", "overwrite", "quiet", "callbacks")  # of `sscls.train`
_NAMED = ("model", "encoder", "epochs", "seed")


class TextClassifier(ClassifierMixin, BaseEstimator):
    """`sscls.train` as a scikit-learn classifier. It keeps its run in memory.

    Args:
        model, encoder, epochs, seed: The settings of those names. `None` leaves the default.
        quiet: Show warnings only.
        **settings: Any other keyword of `sscls.train`. `set_params` takes them all, given here
            or not. With no `out`, `report` and `baselines` are off unless you set them.

    Attributes:
        classes_: The classes, sorted. For an indicator matrix, its column numbers.

    Example:

    ```python
    search = GridSearchCV(TextClassifier(encoder="words"), {"dropout": [0.1, 0.3]})
    search.fit(texts, labels).best_estimator_.save("runs/tickets")
    ```
    """

    def __init__(
        self,
        *,
        model: str | None = None,
        encoder: str | Path | None = None,
        epochs: int | None = None,
        seed: int | None = None,
        quiet: bool = True,
        **settings: Any,
    ) -> None:
        self.model, self.encoder, self.epochs, self.seed = model, encoder, epochs, seed
        self.quiet = quiet
        self.__dict__.update(settings)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Of the other settings, only those that were given: a default depends on the data."""
        return {key: value for key, value in vars(self).items() if "_" not in (key[0], key[-1])}

    def set_params(self, **params: Any) -> Self:
        known = [*_ARGUMENTS, *setting_names()]
        for key in params.keys() - {*known, *self.get_params()}:
            hint = suggestion(key, known) or " configs/default.yaml lists the settings."
            raise InvalidValueError(f"Invalid parameter {key!r} for TextClassifier.{hint}")
        self.__dict__.update(params)
        return self

    def fit(self, X: Any, y: Any) -> Self:
        """Train anew on texts `X`, with a class for each in `y`, or with an indicator matrix."""
        install.TENSORFLOW.require("TextClassifier.fit")
        documents, classes = read_labelled(X, y)
        arguments = self._arguments(classes)
        with tempfile.TemporaryDirectory() as scratch, _random_state_kept():
            out = arguments.pop("out", None)
            classifier = train(documents, out=out or Path(scratch, "run"), **arguments)
            self._snapshot = Snapshot.of(classifier.folder)
            self._classifier: Classifier | None = _detached(classifier)
        self._out: Path | None = Path(out).absolute() if out else None
        self._precision = asked_precision(classifier.engine.run)
        self._classes, self.classes_ = classes, classes.values
        return self

    def predict(self, X: Any) -> np.ndarray:
        """Each text's class [N], or an indicator matrix [N, K] by the run's thresholds."""
        check_is_fitted(self)
        if not self._classes.multi_label:
            return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])
        labels, ids = self.classifier_.labels, self._outputs(X)["label_ids"]
        marks = np.zeros((len(ids), len(labels)), self._classes.indicator_dtype)
        marks[(ids != NO_LABEL).nonzero()[0], ids[ids != NO_LABEL]] = 1
        return self._classes.columns(marks, labels)

    def predict_proba(self, X: Any) -> np.ndarray:
        """[N, K], in the order of `classes_`. Unless `y` was a matrix, each row sums to 1.

        A text that is empty, or has no known word, gets the classes' shares in `y`; or 0s if
        that was a matrix.
        """
        outputs = self._outputs(X)
        found = self._classes.columns(outputs["probabilities"], self.classifier_.labels)
        found = found.astype(float) * (outputs["label_id"] != NO_LABEL)[:, None]
        if self._classes.multi_label:
            return np.asarray(found)
        found[~found.any(axis=1)] = self._classes.shares
        return np.asarray(found / found.sum(axis=1, keepdims=True))

    @property
    def classifier_(self) -> Classifier:
        """The fitted `Classifier`. What you change in it is neither pickled nor saved.

        Its `folder` is gone, so for a report or a warm start, `save` the run first.
        """
        check_is_fitted(self)
        if self._classifier is None:
            with self._snapshot.unpacked() as folder, console.quietly(self.quiet):
                self._classifier = _detached(load(folder, precision=self._precision))
        return self._classifier

    def save(self, out: str | Path, *, overwrite: bool = False) -> Path:
        """Write the run folder, for `sscls.load`, `sscls export` and the other commands."""
        check_is_fitted(self)
        self._snapshot.save(Path(out), overwrite)
        return Path(out)

    def __getstate__(self) -> dict[str, Any]:
        """The run's files stand for the `Classifier`, which is opened again on first use."""
        return {k: None if k == "_classifier" else v for k, v in super().__getstate__().items()}

    def __sklearn_is_fitted__(self) -> bool:
        return "classes_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        inputs = tags.input_tags
        inputs.string = inputs.one_d_array = inputs.allow_nan = True
        inputs.two_d_array = False
        tags.classifier_tags.multi_label = True
        return tags

    def _arguments(self, classes: Classes) -> dict[str, Any]:
        """The keywords of `sscls.train`."""
        params = self.get_params().items()
        given = {k: _plain(v) for k, v in params if v is not None or k not in _NAMED}
        stated = recipes.read_recipe(given.get("config")) | given
        _check(given, stated)
        if not given.get("out"):
            given |= {key: False for key in ("report", "baselines") if key not in stated}
        elif Path(given["out"]).absolute() == getattr(self, "_out", None):  # its own last run
            given |= {"overwrite": True, "resume": False}
        if isinstance(weights := given.get("class_weight"), Mapping):
            given["class_weight"] = {classes.name_of(k): _plain(v) for k, v in weights.items()}
        return given | {"several_labels": "all" if classes.multi_label else "keep"}

    def _outputs(self, X: Any) -> Outputs:
        engine, documents = self.classifier_.engine, read_texts(X)
        if not documents:
            raise InvalidValueError("X has no rows. Give one text or more.")
        with console.quietly(self.quiet):
            return engine.predict(documents, explain=False)


def _check(given: Iterable[str], stated: Mapping[str, Any]) -> None:
    for key in {"data", "several_labels"}.intersection(given):
        raise InvalidValueError(f"{key} follows from the X and y of `fit`. Leave it out.")
    if (parts := Parts.of({"model": stated.get("model")})).task.in_context:
        raise InvalidValueError(
            f"{parts.model.name} labels each sentence in its document, and scikit-learn's rows "
            "stand alone. Use sscls.train, whose folds=K cross-validates it."
        )


def _plain(value: object) -> Any:
    """A search's grid may hold NumPy's numbers."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value


def _detached(classifier: Classifier) -> Classifier:
    """With the files that it reads only on demand, so that its folder may go."""
    _ = classifier.metrics, classifier.history
    return classifier


@contextmanager
def _random_state_kept() -> Iterator[None]:
    """Keras seeds the global generators, from which an unseeded splitter draws its next split."""
    python, numpy = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)
