"""The tools, and telling which one wrote a file.

A tool is a subclass of `Tool`, and an entry of `TOOLS`.
"""

from collections.abc import Sequence

from keras_sscls.data.readers.cells import Values
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tools.doccano import Doccano
from keras_sscls.data.readers.tools.label_studio import LabelStudioTable, LabelStudioTasks
from keras_sscls.data.readers.tools.prodigy import Prodigy
from keras_sscls.data.readers.tools.spacy import Spacy
from keras_sscls.data.readers.tools.tool import Tool

TOOLS: tuple[type[Tool], ...] = (LabelStudioTasks, LabelStudioTable, Prodigy, Spacy, Doccano)


def recognize(source: Source, rows: Sequence[Values]) -> Tool:
    """The tool that wrote these first rows, or else the one of plain tables."""
    return next((tool for kind in TOOLS if (tool := kind(source)).matches(rows)), Tool(source))
