"""Parquet files."""

from collections.abc import Iterator
from contextlib import contextmanager

from keras_sscls.documents import Document
from keras_sscls.errors import SsclsError, first_line
from keras_sscls.formats import opening, rows
from keras_sscls.formats.source import Named, Source

_BATCH = 256  # rows


def read(source: Source) -> Iterator[Document]:
    import pyarrow.parquet

    opening.make_rereadable(source)
    with _reading(source), source.open() as file:
        schema = pyarrow.parquet.read_schema(file)
    source.layout.columns = {name: name for name in schema.names}
    source.layout.types = dict(zip(schema.names, schema.types, strict=True))
    return rows.to_documents(source, _rows(source))


def _rows(source: Source) -> Iterator[Named]:
    import pyarrow.parquet

    with _reading(source), source.open() as file:
        table = pyarrow.parquet.ParquetFile(file, buffer_size=1_000_000, pre_buffer=False)
        batches = table.iter_batches(_BATCH, use_threads=False)
        each = (values for batch in batches for values in batch.to_pylist())
        for number, values in enumerate(each, start=1):
            yield f"row {number}", values


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    import pyarrow

    try:
        yield
    except (pyarrow.ArrowException, OSError, ValueError) as error:
        raise SsclsError(
            f"{source.name} is no Parquet file that can be read ({first_line(error)}). "
            "Get it again, or save it as CSV."
        ) from error
