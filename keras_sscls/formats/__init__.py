"""Readers of users' data. A format is one module with a `read` function, named in `READERS`."""

import gzip
import sys
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from keras_sscls.documents import Corpus
from keras_sscls.errors import SsclsError, suggestion
from keras_sscls.formats import json_lines, label_tab, objects, paragraphs, plain_lines, table
from keras_sscls.formats.source import ReadOptions, Source

__all__ = ["READERS", "Data", "ReadOptions", "read"]

Data = str | Path | Iterable[Any]

READERS: dict[str, Callable[[Source], Corpus]] = {
    "csv": table.read,
    "tsv": table.read,
    "jsonl": json_lines.read,
    "label-tab": label_tab.read,
    "lines": plain_lines.read,
    "paragraphs": paragraphs.read,
}
_EXTENSIONS = {".csv": "csv", ".tsv": "tsv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".txt": "lines"}


def read(data: Data, options: ReadOptions) -> Corpus:
    """Read a file, standard input (`-`), or Python objects."""
    if not isinstance(data, str | Path):
        return objects.read(data, options)
    if options.format and options.format not in READERS:
        raise SsclsError(
            f"unknown format {options.format!r}.{suggestion(options.format, READERS)} "
            f"The formats are {', '.join(READERS)}."
        )
    source = _standard_input(options) if data == "-" else _file(Path(data), options)
    return READERS[options.format or _by_content(source)](source)


def _by_content(source: Source) -> str:
    """The format, where an extension stands for several."""
    if source.format in ("lines", "tsv") and label_tab.matches(source):
        return "label-tab"
    if source.format == "lines" and source.options.splits_text and paragraphs.is_wrapped(source):
        source.notes.append(
            f"{source.name}: read as wrapped paragraphs; --format lines reads a text a line"
        )
        return "paragraphs"
    return source.format


def _standard_input(options: ReadOptions) -> Source:
    content = sys.stdin.buffer.read()
    guess = "jsonl" if json_lines.starts_with_object(content) else "lines"
    return Source("standard input", options.format or guess, content, options, "utf-8-sig")


def _file(path: Path, options: ReadOptions) -> Source:
    if not path.exists():
        raise SsclsError(f"{path}: no such file. Check the path.")
    if path.is_dir():
        raise SsclsError(f"{path} is a folder. Give a CSV or JSON Lines file.")
    name = path.name.lower().strip()
    format_name = options.format or _EXTENSIONS.get(Path(name.removesuffix(".gz")).suffix)
    if not format_name:
        raise SsclsError(
            f"{path}: cannot tell the format from the name. Save it as "
            f"{', '.join(_EXTENSIONS)}, or pass --format {'|'.join(READERS)}."
        )
    try:
        content = path.read_bytes()
        content = gzip.decompress(content) if name.endswith(".gz") else content
    except (OSError, EOFError, zlib.error) as error:
        raise SsclsError(f"{path} cannot be read ({error}). Check the file.") from error
    return Source(str(path), format_name, content, options)
