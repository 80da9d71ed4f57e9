"""spaCy's records, and those of doccano's intent projects."""

from collections.abc import Mapping, Sequence

from keras_sscls.data.readers.cells import Values, as_list, decoded
from keras_sscls.data.readers.tables import names
from keras_sscls.data.readers.tools.tool import Tool


class Spacy(Tool):
    """`cats` has a score for each label, or lists the labels."""

    def matches(self, rows: Sequence[Values]) -> bool:
        if "cats" not in self.columns or names.among(self.columns, names.LABEL):
            return False
        cells = (decoded(row.get("cats")) for row in rows)
        return any(isinstance(cell, Mapping) or as_list(cell) for cell in cells)

    def label_columns(self, rows: Sequence[Values], text: Sequence[str]) -> list[str]:
        return ["cats"]
