"""The work of `plot`: a method for each `--kind`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path
from typing import Any

from keras_sscls import plots
from keras_sscls.core import console, files
from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError
from keras_sscls.data import datasets, readers
from keras_sscls.inference import preparation
from keras_sscls.inference.classifier import load_run
from keras_sscls.inference.predictor import Reasons
from keras_sscls.plots import attention, document, pages, wording, words
from keras_sscls.plots.confusion import Confusion
from keras_sscls.plots.heatmap import heatmaps_of
from keras_sscls.plots.picture import Picture
from keras_sscls.runs.run import Run
from keras_sscls.tasks.scores import check_scores

_FEW, _MANY = 8, 5000  # the defaults of --limit
_MOST_IN_PAGE = 10_000  # sentences


@dataclass(frozen=True)
class Drawing:
    """The command's arguments. `source` is its FILE or its --data."""

    run: Run
    out: Path
    source: str | None
    texts: Sequence[str]
    label: str | None
    limit: int | None
    precision: str
    reading: Mapping[str, Any]

    def attention(self) -> None:
        in_context = self.run.description.in_context
        self._explain(
            Reasons(True), plots.document_figure if in_context else plots.attention_figure
        )

    def attribution(self) -> None:
        self._explain(Reasons(False, True, self.label), plots.attribution_figure)

    def _explain(self, reasons: Reasons, draw: Callable[..., Any]) -> None:
        reasons.checked(self.run.description, self.run.name)
        in_context = self.run.description.in_context
        items, labels = self._documents() if in_context else self._sentences(_FEW)
        sizes = [len(item.sentences) if in_context else 1 for item in items]
        if self._as_page and sum(sizes) > _MOST_IN_PAGE:
            raise SsclsError(f"a page holds at most {_MOST_IN_PAGE:,} sentences. Give fewer.")
        if not (self._as_page and items):
            document.check_sizes(sizes) if in_context else attention.check_count(len(items))
        explanations = load_run(self.run, self.precision).explain(
            items, attribution=reasons.attribution, label=reasons.label
        )
        if self._as_page:
            plots.save_page(explanations, self.out, labels)
        else:
            plots.save_figure(draw(explanations, labels), self.out)

    def words(self) -> None:
        if self.run.description.in_context:
            raise SsclsError("this model attends to sentences, not to words. Use --kind attention.")
        self.run.description.require_attention(self.run.name)
        texts, _ = self._sentences(_MANY)
        explanations = load_run(self.run, self.precision).explain(texts) if texts else []
        if self._as_page and (heatmaps := heatmaps_of(explanations)):
            note = f"{words.caption(len(heatmaps))} {wording.CAUTION * heatmaps[0].doubted}"
            self._write_page("Most attended words", "words", words.most_attended(heatmaps), note)
        else:
            plots.save_figure(plots.words_figure(explanations), self.out)

    def stability(self) -> None:
        self._write(plots.stability_figure(self.run.history()), "Stability")

    def history(self) -> None:
        figure = plots.history_figure(self.run.history(), self.run.metrics()["best_epoch"])
        self._write(figure, "Training curves")

    def confusion(self) -> None:
        name, scores = self._scores()
        if self._as_page:  # a table, which needs no picture
            self._write_page(f"Confusion matrix on {name}", "confusion", Confusion.of(scores))
        else:
            plots.save_figure(plots.confusion_figure(scores), self.out)

    def calibration(self) -> None:
        name, scores = self._scores()
        figure = plots.calibration_figure(scores)
        view = {"picture": figure, "scores": scores}
        self._write(figure, f"Calibration on {name}", "calibration", view)

    @property
    def _as_page(self) -> bool:
        return self.out.suffix.lower() in files.PAGES

    def _write_page(self, title: str, part: str, view: Any, note: str = "") -> None:
        files.write_text(self.out, pages.page(title, part, [view], note))

    def _write(self, figure: Picture, title: str, part: str = "chart", view: Any = None) -> None:
        if self._as_page:
            self._write_page(title, part, view or figure)
        else:
            plots.save_figure(figure, self.out)

    def _scores(self) -> tuple[str, Mapping[str, Any]]:
        description = self.run.description
        if self.source:
            options = preparation.read_options(description, **self.reading)
            documents = datasets.read_test([self.source], options, description.labels)
            name, classifier = datasets.name_of([self.source]), load_run(self.run, self.precision)
            return name, classifier.evaluate(
                documents, name=name, several_labels=options.several_labels
            )
        metrics = self.run.metrics()
        split = "test" if metrics["test"] else "dev"
        check_scores(metrics[split])
        console.note(f"drawing the run's own scores on its {split} data")
        return f"{split} data", metrics[split]

    def _documents(self) -> tuple[list[Any], list[Any]]:
        """With their labels, where all of a document's are known."""
        description = self.run.description
        options = replace(
            preparation.read_options(description, **self.reading), partly_labelled=True
        )
        first = self._first(self._read(options), _FEW, "documents")
        documents = [preparation.split(each, description, options.heading_table) for each in first]
        return documents, [each.labels for each in documents]

    def _sentences(self, usual_limit: int) -> tuple[list[Any], list[Any]]:
        """With their labels, where those come unasked: a file's might only bring faults."""
        documents = self._read(preparation.text_options(self.run.description, **self.reading))
        pairs = [
            pair
            for each in documents
            for pair in zip_longest(each.sentences, each.labels or ())
            if pair[0].strip()
        ]
        pairs = self._first(pairs, usual_limit, "texts")
        return [text for text, _ in pairs], [label for _, label in pairs]

    def _read(self, options: readers.ReadOptions) -> list[Document]:
        corpus = (
            datasets.read(self.source, options, "test")
            if self.source
            else readers.read(self.texts, readers.ReadOptions())
        )
        console.warn(*corpus.notes)
        return corpus.documents

    def _first(self, items: list[Any], usual_limit: int, kind: str) -> list[Any]:
        limit = self.limit or (usual_limit if self.source else len(items))
        if len(items) > limit:
            console.note(f"drawing the first {limit:,} of {len(items):,} {kind}; see --limit")
        return items[:limit]
