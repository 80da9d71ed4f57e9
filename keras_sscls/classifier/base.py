"""What the classifiers of sentences and of documents share."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from keras_sscls.config import Config
from keras_sscls.core import console, files
from keras_sscls.core.documents import Document, count_labels, labels_of, sentences_of
from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.data import datasets, readers
from keras_sscls.data.corpus import places_of
from keras_sscls.data.datasets import audit, overlap
from keras_sscls.inference.documents import DocumentResults
from keras_sscls.inference.predictor import Predictor
from keras_sscls.inference.preparation import warn_of_unknown
from keras_sscls.inference.sentences import Results
from keras_sscls.layers.tokenizer import Tokenizer
from keras_sscls.models import factory, hardware
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.runs import versions
from keras_sscls.runs.description import Description
from keras_sscls.runs.outputs import check_output
from keras_sscls.runs.run import TEMPERATURES, Run
from keras_sscls.tokenizers import coverage


class Classifier(Predictor):
    """A trained run. `sscls.train` and `sscls.load` make one.

    Attributes:
        model: The Keras model. It stays float32 under `int8`, which predicts with a copy.
        tokenizer: Its `encode(texts).ids` are the model's token ids.
    """

    model: EncoderModel
    tokenizer: Tokenizer

    def __init__(
        self, run: Run, model: EncoderModel, quantized: EncoderModel | None = None
    ) -> None:
        self._run, self._quantized, self._name = run, quantized, run.folder
        self.model = model
        self.tokenizer = factory.build_tokenizer(run, model)

    @property
    def description(self) -> Description:
        return self._run.description

    @property
    def folder(self) -> Path:
        """The run folder."""
        return self._run.folder

    @property
    def config(self) -> Config:
        """The run's settings."""
        return self._run.config

    @property
    def temperature(self) -> float:
        """What divides the model's scores. One that you set holds for an export too."""
        return self._run.manifest.temperature

    @temperature.setter
    def temperature(self, value: float) -> None:
        least, most = TEMPERATURES
        if not least <= value <= most:
            raise SsclsError(f"the temperature is {value!r}. Give one from {least} to {most}.")
        self._run = self._run.noting(temperature=float(value))

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """The run's `metrics.json`: its scores on `dev` and `test`, among others."""
        return self._run.metrics()

    @cached_property
    def history(self) -> list[dict[str, float]]:
        """The run's `history.csv`: a row an epoch."""
        return self._run.history()

    def evaluate(
        self,
        data: readers.Data,
        *,
        report: str | Path | None = None,
        name: str | None = None,
        **read_options: Any,
    ) -> dict[str, Any]:
        """Score the model on labelled data. A built-in dataset's name means its test split.

        Args:
            data: What `sscls.train` takes as `data`.
            report: An HTML file to write, like the run's own `report.html`.
            name: What that report calls the data.
            **read_options: The flags of a command that reads a file, such as `text_column`.

        Returns:
            The fields of `sscls evaluate --json`.
        """
        options = self.description.read_options(**read_options)
        sources = data if isinstance(data, list | tuple) and readers.are_files(data) else [data]
        if report is not None:
            files.check_page_name(Path(report))
            check_output(Path(report), sources, "report")
        with console.recorded() as warnings:
            documents = datasets.read_test(sources, options, self.labels)
            unseen, seen = self._unseen_labels(documents), self._seen_in_training(documents)
            results = self._read_labelled(documents)
            scores = results.score(labels_of(documents), self.labels)
            warn_of_unknown(scores["abstained"], scores["sentences"], " and count as wrong")
            console.warn(*self._coverage_warnings(coverage.sample_of(sentences_of(documents))))
        scores |= {"unseen_labels": unseen, "seen_in_training": seen}
        if report is not None:
            from keras_sscls.evaluation.report import Split, examine, write

            split = Split(name or datasets.name_of(sources), documents, results, scores)
            found = [*warnings, *audit.copies_in(documents)]
            write(Path(report), self._run, examine(self, split), found)
        return scores

    def export(self, out: str | Path | None = None, *, quiet: bool = False) -> Path:
        """Prove the model as a float32 SavedModel, and publish it as the next version in `out`.

        Args:
            out: The folder that TF Serving watches. By default `savedmodels/MODEL-DATA`.
            quiet: Show warnings only, and not the changed labels and the commands that serve it.

        Returns:
            The new version's folder.

        Raises:
            SsclsError: If the proof fails or the disk is full. Nothing is then published.
        """
        from keras_sscls.export import publish as export

        out = versions.choose_out(out, self.config)
        with console.quietly(quiet), hardware.as_served():
            model = factory.copy_model(self._run, self.model)
            version = export.publish(self._run, model, type(self)(self._run, model), out)
        if not quiet:
            print(export.summary(version, self.description))
        return version

    def _read_labelled(self, documents: Sequence[Document]) -> Results | DocumentResults:
        raise NotImplementedError

    def _unseen_labels(self, documents: Sequence[Document]) -> dict[str, int]:
        unseen = {k: n for k, n in count_labels(documents).items() if k not in self.labels}
        if unseen:
            console.warn(
                f"{sum(unseen.values()):,} sentence(s) have labels that {self.folder} never saw, "
                f"and count as wrong: {listing(unseen)}"
            )
        return unseen

    def _seen_in_training(self, documents: Sequence[Document]) -> int:
        """In sentences. A run that kept no hashes knows its data only as a whole."""
        manifest = self._run.manifest
        if manifest.text_hashes:
            seen = overlap.among(documents, manifest.text_hashes)
        else:
            is_all = overlap.is_whole_data(
                documents, manifest.data_fingerprint, self.config.dev_fraction
            )
            seen = list(documents) if is_all else []
        if seen:
            console.warn(
                f"{self.folder} was trained or tuned on {len(seen):,} of these {len(documents):,} "
                f"texts ({places_of(seen)}), so its scores run high; a fair test needs other data"
            )
        return len(sentences_of(seen))

    def _coverage_warnings(self, sample: Sequence[str]) -> list[str]:
        name = self.config.vectors or self.config.encoder
        return coverage.vocabulary_warnings(self.tokenizer, sample, name, "Train on it with")

    def _is_empty(self, ids: np.ndarray) -> bool:
        return self.tokenizer.unframed(ids).size == 0
