"""What the classifiers of sentences and of documents share."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from keras_sscls import audit, console, datasets, files, formats, hardware, preparation
from keras_sscls.documents import Document, count_labels, labels_of, sentences_of
from keras_sscls.errors import listing
from keras_sscls.inference.documents import DocumentResults
from keras_sscls.inference.sentences import Results
from keras_sscls.models import factory
from keras_sscls.models.encoder_model import EncoderModel
from keras_sscls.predictions import Prediction, check_min_confidence
from keras_sscls.preparation import Texts
from keras_sscls.storage import versions
from keras_sscls.storage.run import Run
from keras_sscls.tokenizer import Tokenized, Tokenizer


class Classifier:
    """A trained run. `sscls.train` and `sscls.load` make one.

    Attributes:
        model: The Keras model. It stays float32 under `int8`, which predicts with a copy.
        tokenizer: What turns text into its token ids.
        labels: The labels, in the order of the model's probabilities.
        temperature: What divides the model's scores, so that confidence matches accuracy.
        folder: The run folder.
        config: The run's settings.
        description: The run in brief, as a `Client` has it too.
    """

    def __init__(
        self, run: Run, model: EncoderModel, quantized: EncoderModel | None = None
    ) -> None:
        self._run, self._quantized = run, quantized
        self.model = model
        self.labels = run.manifest.labels
        self.temperature = run.manifest.temperature
        self.folder = run.folder
        self.config = run.config
        self.description = run.description
        framed = bool(model.encoder.frame_ids)
        self.tokenizer = Tokenizer(run.vocabulary, run.config.max_tokens, framed)

    @cached_property
    def metrics(self) -> dict[str, Any]:
        """The run's `metrics.json`: its scores on `dev` and `test`, among others."""
        return self._run.metrics()

    @cached_property
    def history(self) -> list[dict[str, float]]:
        """The run's `history.csv`: a row an epoch."""
        return self._run.history()

    def predict(self, texts: Texts, *, min_confidence: float = 0.0) -> list[Any]:
        """Label texts, in order.

        For `sdla` an item is a document (running text, a list of sentences or a `Document`)
        and gives a list of `Prediction`. For the other models each text, or each sentence of
        a `Document`, gives one `Prediction`. A DataFrame is read as a table file is.

        Below `min_confidence` a prediction has no label, and keeps its probabilities.
        """
        check_min_confidence(min_confidence)
        return self.description.finish(self._label(texts, False), min_confidence, False)

    def explain(self, texts: Texts, *, min_confidence: float = 0.0) -> list[Any]:
        """Like `predict`, with attention: an `Explanation`, or SDLA's `ContextExplanation`."""
        self.description.require_attention(self.folder)
        check_min_confidence(min_confidence)
        return self.description.finish(self._label(texts, True), min_confidence, True)

    def evaluate(
        self,
        data: formats.Data,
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
        sources = data if isinstance(data, list | tuple) and formats.are_files(data) else [data]
        if report is not None:
            files.check_page_name(Path(report))
        with console.recorded() as warnings:
            documents = datasets.read_test(sources, options, self.labels)
            unseen = self._unseen_labels(documents)
            results = self._read_labelled(documents)
        scores = results.score(labels_of(documents), self.labels) | {"unseen_labels": unseen}
        if report is not None:
            from keras_sscls.report import Split, examine, write  # matplotlib is slow to import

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
        from keras_sscls import export

        out = versions.choose_out(out, self.config)
        with console.quietly(quiet), hardware.as_served():
            model = factory.copy_model(self._run, self.model)
            version = export.publish(self._run, model, type(self)(self._run, model)._probe, out)
        if not quiet:
            print(export.report(version, self.description))
        return version

    def tokenize(self, documents: Sequence[Document], kind: str = "texts") -> Tokenized:
        """The token ids of all their sentences, with a warning that counts those cut."""
        tokenized = self.tokenizer.encode(sentences_of(documents))
        cut = int(tokenized.truncated.sum())
        preparation.warn_of_cuts(cut, len(tokenized.ids), self.config.max_tokens, kind)
        return tokenized

    def _label(self, texts: Texts, explain: bool) -> list[Any]:
        raise NotImplementedError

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

    def _probe(self, documents: Sequence[Document]) -> list[Prediction]:
        """All that it can say of each sentence. Probes are long on purpose, so with no warning."""
        with console.unwarned():
            results = self._label(documents, self.description.attends)
        return self.description.flatten(results)

    def _is_empty(self, ids: np.ndarray) -> bool:
        return self.tokenizer.unframed(ids).size == 0
