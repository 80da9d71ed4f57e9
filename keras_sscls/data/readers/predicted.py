"""A table that `predict` wrote, when it is read back."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from keras_sscls.data.readers import names


@dataclass(frozen=True)
class SentenceColumns:
    """Those of a table with a row for each sentence of a text that was split.

    Attributes:
        text, index, id: The sentence, its place, and its record's id.
        origin: Those that tell two records of one id, or of none, apart.
        of_articles: Whether the records are articles, whose `id` beats their DOI.
    """

    text: str | None
    index: str
    id: str | None
    origin: list[str]
    of_articles: bool


def is_output(columns: Iterable[str]) -> bool:
    return "predicted_confidence" in columns


def sentence_columns(columns: Sequence[str]) -> SentenceColumns | None:
    """Ours stand last, and are renamed where the input had their names."""

    def last(pattern: str) -> str | None:
        return next((c for c in reversed(columns) if re.fullmatch(rf"{pattern}(_\d+)?", c)), None)

    text, index = last("sentence_text"), last("sentence_index")
    origin = [c for name in ("source_file", "duplicate_of") if (c := last(f"(article_)?{name}"))]
    if len(origin) == 2 and index and (own_id := last("(article_)?id")):
        return SentenceColumns(text, index, own_id, origin, True)
    own_id = next((column for column in columns if names.plain(column) == "id"), None)
    if text and index and (own_id or is_output(columns)):
        return SentenceColumns(text, index, own_id, names.among(columns, names.TEXT), False)
    return None
