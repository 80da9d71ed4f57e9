"""Writing rows as a table file: CSV, TSV, .xlsx or Parquet."""

from collections.abc import Callable
from pathlib import Path

from keras_sscls.core import console, files
from keras_sscls.core.errors import quoted
from keras_sscls.data.writers import delimited, parquet, workbook
from keras_sscls.data.writers.table import Table

_WRITERS: dict[str, Callable[[Table, Path], None]] = {
    ".csv": delimited.write,
    ".tsv": delimited.write,
    ".xlsx": workbook.write,
    ".parquet": parquet.write,
}
SUFFIXES = tuple(_WRITERS)


def write(table: Table) -> None:
    """The file at `table.path` appears whole, or stays as it was."""
    with files.replacing(table.path) as scratch:
        _WRITERS[table.path.suffix.lower()](table, scratch)
    hidden = [column.heading for column in table.columns.values() if column.hidden]
    if (hidden or table.hidden_rows) and not table.is_sheet:
        rows = [f"{len(table.hidden_rows):,} row(s)"] * bool(table.hidden_rows)
        shown = " and ".join(filter(None, [quoted(hidden), *rows]))
        console.warn(f"{table.path} shows what the input hides ({shown}); .xlsx keeps it hidden")
