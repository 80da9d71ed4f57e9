"""The tasks. Each one's class here is its prediction graph."""

from typing import Annotated

from pydantic import Field, PositiveInt

from keras_sscls.core.kinds import Registry
from keras_sscls.core.settings import Fraction, Settings
from keras_sscls.tasks.multi_label import MultiLabel
from keras_sscls.tasks.sequential import Sequential
from keras_sscls.tasks.single_label import SingleLabel
from keras_sscls.tasks.task import Task


class SingleLabelSettings(Settings):
    batch_tokens: PositiveInt | None
    distractors: Fraction = 0.0


class SequentialSettings(Settings):
    document_window: Annotated[int, Field(ge=2, le=512)]
    shorten: Fraction = 0.0


TASKS = Registry[Task](
    "task",
    SingleLabel(
        "single-label", "keras_sscls.models.graph.single_label:SentenceGraph", SingleLabelSettings
    ),
    MultiLabel(
        "multi-label",
        "keras_sscls.models.graph.multi_label:MultiLabelGraph",
        SingleLabelSettings,
        recipe="multi-label",
    ),
    Sequential(
        "sequential", "keras_sscls.models.graph.sequential:DocumentGraph", SequentialSettings
    ),
)
