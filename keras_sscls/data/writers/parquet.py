"""A Parquet file, whose columns keep the types that their source stated."""

import itertools
from pathlib import Path
from typing import Any

from keras_sscls.data.readers.cells import JsonFloat
from keras_sscls.data.writers.table import Column, Table, as_cell

_GROUP = 20_000  # rows


def write(table: Table, path: Path) -> None:
    import pyarrow
    import pyarrow.parquet

    # Parquet's names must differ, and a source's own name for a column does.
    names = [
        as_cell(key) if isinstance(key, str) else c.heading for key, c in table.columns.items()
    ]
    types = [_arrow_type(column) for column in table.columns.values()]
    schema, rows = pyarrow.schema(zip(names, types, strict=True)), iter(table)
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        while group := list(itertools.islice(rows, _GROUP)):
            columns = [
                [None if v is None else as_cell(v) for v in values] if kind == "string" else values
                for kind, values in zip(types, zip(*group, strict=True), strict=True)
            ]
            writer.write_table(pyarrow.table(columns, schema=schema))


def _arrow_type(column: Column) -> Any:
    if column.arrow_type is not None:
        return column.arrow_type
    if column.types in ({bool}, {int}) and column.largest < 2**63:
        return "bool" if bool in column.types else "int64"
    are_numbers = column.types and column.types <= {int, float, JsonFloat}
    return "float64" if are_numbers and column.largest <= 2**53 else "string"
