"""doccano's exports of text classification."""

from collections.abc import Sequence

from keras_sscls.data.readers.cells import Values
from keras_sscls.data.readers.labels import separators
from keras_sscls.data.readers.tables import names
from keras_sscls.data.readers.tools.tool import Tool


class Doccano(Tool):
    """Its CSV joins a text's labels with `#`. Older versions call the text `data`."""

    separator = separators.HASH

    def matches(self, rows: Sequence[Values]) -> bool:
        return {"id", "label"}.issubset(self.columns) and bool(self.text_columns(rows))

    def text_columns(self, rows: Sequence[Values]) -> list[str]:
        if {"text", "Comments"}.issubset(self.columns):
            return ["text"]
        is_text = any(isinstance(row.get("data"), str) for row in rows[:1])
        is_named = names.has_text(self.columns, self.source.options)
        return ["data"] if is_text and not is_named else []
