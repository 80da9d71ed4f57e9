"""`csv.reader`, with a field size limit of its own.

`csv.field_size_limit()` is state of the C module `_csv`, which the whole process shares. A second
instance of that module has separate state (PEP 489), so neither limit ever affects the other.
"""

import importlib.util
from typing import Any

from keras_sscls.core import limits

_spec: Any = importlib.util.find_spec("_csv")
_csv = importlib.util.module_from_spec(_spec)
_spec.loader.exec_module(_csv)
_csv.field_size_limit(limits.RECORD_CHARACTERS)

reader = _csv.reader
Error: type[Exception] = _csv.Error  # not `csv.Error`
