"""The figure of an attribution, for any model."""

from collections.abc import Sequence
from typing import Any

from matplotlib.figure import Figure

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import Attribution
from keras_sscls.plots.attention import heatmaps_figure
from keras_sscls.plots.document import document_figure
from keras_sscls.plots.document_view import are_lone
from keras_sscls.plots.heatmap import as_list, heatmaps_of_effects


def attribution_figure(attributions: Any, labels: Sequence[Any] | None = None) -> Figure:
    """Draw what `explain(..., attribution=True)` gave. `labels` are the true ones."""
    given = as_list(attributions)
    parts = (each for own in given for each in (own if isinstance(own, Sequence) else [own]))
    if not all(isinstance(each, Attribution) for each in parts):
        raise SsclsError("this draws what `explain` gives with attribution=True.")
    if not are_lone(given):
        return document_figure(given, labels)
    return heatmaps_figure(heatmaps_of_effects(given, labels))
