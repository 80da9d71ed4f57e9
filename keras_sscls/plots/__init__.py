"""Pictures, from plain records. They are matplotlib figures and need no display."""

from keras_sscls.plots.attention import attention_figure
from keras_sscls.plots.document_map import document_figure
from keras_sscls.plots.saving import save_figure

__all__ = ["attention_figure", "document_figure", "save_figure"]
