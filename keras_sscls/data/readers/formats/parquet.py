"""Parquet files."""

import datetime
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from keras_sscls.core import install
from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.data.readers.cells import ArrowTime, NamedRow
from keras_sscls.data.readers.opening import Source
from keras_sscls.data.readers.tables import nested, rows

_BATCH = 256  # rows


def read(source: Source) -> Iterator[Document]:
    install.PARQUET.require(f"reading {source.name}")
    source.make_seekable()
    return rows.to_documents(source, _rows(source))


def _rows(source: Source) -> Iterator[NamedRow]:
    import pyarrow.parquet

    try:
        with source.open() as file:
            schema = pyarrow.parquet.read_schema(file)
            names = schema.names
            source.layout.columns = {name: name for name in names}
            source.layout.types = dict(zip(names, schema.types, strict=True))
            source.layout.class_names = _class_names(schema.metadata or {})
            table = pyarrow.parquet.ParquetFile(file, buffer_size=1_000_000, pre_buffer=False)
            batches = table.iter_batches(_BATCH, use_threads=False)
            records = (row for b in batches for row in zip(*map(_values, b.columns), strict=True))
            for number, values in enumerate(records, start=1):
                yield f"row {number}", dict(zip(names, values, strict=True))
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise SsclsError(
            f"{source.name} is no Parquet file that can be read ({first_line(error)}). "
            "Get it again, or save it as CSV."
        ) from error


def _class_names(metadata: dict[bytes, bytes]) -> dict[str, list[str]]:
    """Of each column that Hugging Face calls a `ClassLabel`, or a list of them."""
    try:
        features = nested.value_at(json.loads(metadata[b"huggingface"]), "info.features")
    except (KeyError, ValueError, RecursionError):
        return {}
    found = {
        column: nested.value_at(feature, "names") or nested.value_at(feature, "feature.names")
        for column, feature in (features.items() if isinstance(features, dict) else ())
    }
    return {column: list(map(str, own)) for column, own in found.items() if isinstance(own, list)}


def _values(array: Any) -> list[Any]:
    if "[ns" not in str(array.type):  # Arrow would need pandas for nanoseconds, or drop them
        with suppress(OverflowError):  # a year past 9999
            return list(array.to_pylist())
    return list(map(_value, array))


def _value(scalar: Any) -> Any:
    import pyarrow

    if not scalar.is_valid:
        return None
    if isinstance(scalar, pyarrow.StructScalar):
        return {name: _value(each) for name, each in scalar.items()}
    if isinstance(scalar, pyarrow.MapScalar):
        return list(zip(*map(_values, scalar.values.flatten()), strict=True))
    if isinstance(scalar, pyarrow.ListScalar):
        return _values(scalar.values)
    if isinstance(scalar, pyarrow.DictionaryScalar | pyarrow.ExtensionScalar):
        return _value(scalar.value)
    try:
        return _nanoseconds(scalar) if getattr(scalar.type, "unit", "") == "ns" else scalar.as_py()
    except OverflowError:
        return ArrowTime(scalar.value, str(scalar.value))


def _nanoseconds(scalar: Any) -> Any:
    import pyarrow

    microseconds, rest = divmod(scalar.value, 1000)
    if pyarrow.types.is_duration(scalar.type):
        value = datetime.timedelta(microseconds=microseconds)
        text = str(value) + ".000000" * (not value.microseconds)
    else:
        is_time = pyarrow.types.is_time(scalar.type)
        kind = pyarrow.time64("us") if is_time else pyarrow.timestamp("us", scalar.type.tz)
        value = pyarrow.scalar(microseconds, kind).as_py()
        text = value.isoformat(timespec="microseconds").replace("T", " ")
    return ArrowTime(scalar.value, re.sub(r"(?<=\.\d{6})", f"{rest:03}", text)) if rest else value
