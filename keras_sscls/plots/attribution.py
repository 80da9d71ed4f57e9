"""The figure of an attribution, for any model."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import Attribution
from keras_sscls.core.predictions import Prediction
from keras_sscls.plots import attention, wording
from keras_sscls.plots.document import document_figure
from keras_sscls.plots.document_view import are_lone
from keras_sscls.plots.heatmap import heatmaps_of_effects
from keras_sscls.plots.sheet import Sheet


def attribution_figure(attributions: Any, labels: Sequence[Any] | None = None) -> Figure:
    """Draw what `explain(..., attribution=True)` gave. `labels` are the true ones."""
    given: Any = [attributions] if isinstance(attributions, Prediction) else list(attributions)
    parts = (each for own in given for each in (own if isinstance(own, Sequence) else [own]))
    if not all(isinstance(each, Attribution) for each in parts):
        raise SsclsError("this draws what `explain` gives with attribution=True.")
    if not are_lone(given):
        return document_figure(given, labels)
    heatmaps = heatmaps_of_effects(given, labels)
    attention.check_count(len(heatmaps))
    attention.check_words(heatmaps)
    sheet = Sheet()
    sheet.paragraph(wording.HOW_TO_READ)
    attention.draw_heatmaps(sheet, heatmaps)
    return sheet.finish()
