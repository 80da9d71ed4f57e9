"""JSON Lines: an object a line, with `text` and `label`, or `sentences` and `labels`."""

import io
import json
import re

from keras_sscls.documents import Corpus
from keras_sscls.errors import SsclsError
from keras_sscls.formats import rows
from keras_sscls.formats.source import Source


def read(source: Source) -> Corpus:
    lines = io.StringIO(source.text(json.detect_encoding(source.content)), newline=None)
    body: list[rows.Row] = []
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            values = json.loads(line)
        except (ValueError, RecursionError) as error:
            cause = f"not valid JSON ({getattr(error, 'msg', 'too large')})"
            raise _not_an_object(source, number, line, cause) from error
        if not isinstance(values, dict):
            raise _not_an_object(source, number, line, "not an object")
        body.append((f"line {number}", values))
    return rows.to_corpus(source, rows.keys_of(body), body)


def starts_with_object(content: bytes) -> bool:
    return bool(re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"', content))


def _not_an_object(source: Source, number: int, line: str, cause: str) -> SsclsError:
    cause = "a JSON array" if line.lstrip().startswith("[") else cause
    return SsclsError(
        f"{source.name}, line {number}: {cause}. "
        'Write an object a line, such as {"text": "Where is my card?", "label": "billing"}.'
    )
