"""OpenAlex's works: JSON Lines, an array, or pages of its API's results."""

import json
import re
from collections.abc import Iterator
from typing import Any

from keras_sscls.core import limits
from keras_sscls.core.documents import Article, Document
from keras_sscls.data.literature import articles
from keras_sscls.data.literature.articles import Damaged, Record
from keras_sscls.data.readers.cells import decoded
from keras_sscls.data.readers.formats import json_values
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.text.splitting import Part

_INDEX = "abstract_inverted_index"  # each word of the abstract, with its positions


def read(source: Source) -> Iterator[Document]:
    return articles.to_documents(source, _records(source))


def matches(source: Source) -> bool:
    """Works that have another text to read are an ordinary table."""
    if source.options.text_column or not json_values.matches(source):
        return False
    start = source.first_bytes.decode(json.detect_encoding(source.first_bytes), "replace")
    texts = "|".join(map(re.escape, ("text", "abstract", *source.options.remembered_text)))
    return f'"{_INDEX}"' in start and not re.search(rf'"(?:{texts})"\s*:\s*"', start)


def _records(source: Source) -> Iterator[Record | Damaged]:
    for place, value in json_values.values(source, "Download it again."):
        if isinstance(value, dict) and isinstance(works := value.get("results"), list):
            yield from (_record(f"{place} (result {n})", w) for n, w in enumerate(works, start=1))
        else:
            yield _record(place, value)


def _record(place: str, work: Any) -> Record | Damaged:
    if not isinstance(work, dict):
        return Damaged(place, "it is no object")
    index, ids = decoded(work.get(_INDEX)) or {}, work.get("ids")
    if not isinstance(index, dict) or not all(map(_are_positions, index.values())):
        return Damaged(place, f"its {_INDEX} does not map words to positions")
    words = sorted((at, word) for word, positions in index.items() for at in positions)
    ids = ids if isinstance(ids, dict) else {}
    article = Article(
        next(iter(_texts(work, "title", "display_name")), None),
        articles.find_year(_texts(work, "publication_year", "publication_date")),
        articles.find_doi([*_texts(work, "doi"), *_texts(ids, "doi")]),
        articles.find_pmid(_texts(ids, "pmid"), _texts(ids, "pmid")),
    )
    if sum(len(word) + 1 for _, word in words) > limits.RECORD_CHARACTERS:
        return Damaged(place, f"its abstract is over {limits.RECORD_CHARACTERS:,} characters")
    return Record(place, [Part(" ".join(word for _, word in words))], article)


def _are_positions(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(at, int) for at in value)


def _texts(values: dict[str, Any], *keys: str) -> list[str]:
    return [str(values[key]) for key in keys if values.get(key)]
