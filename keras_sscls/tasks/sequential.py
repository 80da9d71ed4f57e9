"""Sequential sentence classification: a label for each sentence of a document, in context."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, labels_of
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import ContextExplanation
from keras_sscls.core.predictions import label_of
from keras_sscls.data.corpus import Corpus
from keras_sscls.tasks import segmentation
from keras_sscls.tasks.task import Outputs, Task


class Sequential(Task):
    """An explanation takes the columns `nearby` and `nearby_window`."""

    in_context = True
    max_labels = limits.SDLA_LABELS

    def check(self, documents: Sequence[Document], corpus: Corpus, or_else: str) -> None:
        if any(len(document.sentences) > 1 for document in documents):
            return
        found = f" (no two rows share a {column})" if (column := corpus.layout.document) else ""
        if len({document.id for document in documents}) < len(documents):
            found = " (rows that share an `id` are joined only with --id-column id)"
        raise SsclsError(
            f"{corpus.name} has lone sentences{found}, and this model labels documents.\n"
            "Give each row its document's id in a `doc_id` column (or name yours with "
            f"--id-column), or {or_else}."
        )

    def scores(
        self, documents: Sequence[Document], outputs: Outputs, labels: Sequence[str]
    ) -> dict[str, Any]:
        scores = super().scores(documents, outputs, labels)
        left = (label_of(label_id, labels) for label_id in outputs["label_id"])
        predicted = [list(islice(left, len(document.sentences))) for document in documents]
        true = [labels_of([document]) for document in documents]
        overall, per_label = segmentation.span_scores(true, predicted)
        for label, own in per_label.items():
            scores["per_label"][label] |= own
        return scores | overall | {"pk": segmentation.mean_pk(true, predicted)}

    def explanations(
        self, documents: Sequence[Document], outputs: Outputs
    ) -> list[ContextExplanation]:
        sizes = [len(document.sentences) for document in documents for _ in document.sentences]
        return [
            ContextExplanation(
                **vars(prediction),
                nearby=outputs["nearby"][row],
                nearby_window=outputs["nearby_window"][row],
                document_size=sizes[row],
            )
            for row, prediction in enumerate(self.predictions(documents, outputs))
        ]
