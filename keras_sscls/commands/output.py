"""Results: as JSON, or in words and tables."""

import itertools
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pydantic_core
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from keras_sscls.core import console, files, install
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.explanations import Attribution, ContextExplanation, Explanation
from keras_sscls.core.predictions import Prediction
from keras_sscls.core.printable import printable, printable_json, printable_lines
from keras_sscls.data import writers
from keras_sscls.data.writers.review import Review
from keras_sscls.inference.predictor import Reasons
from keras_sscls.plots import wording
from keras_sscls.plots.heatmap import heatmap_of, without_attention
from keras_sscls.runs.description import Description

_TOP = 3  # the words or sentences that a table shows of an explanation
_PAGE = 1000  # rows of a table
# `str` is for Parquet's dates and decimals.
_STRICT = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str)


def check_suffix(out: Path, suffixes: Sequence[str] = ()) -> None:
    """`suffixes` are those that the command writes beside JSON Lines."""
    if out.suffix.lower() not in (".jsonl", ".ndjson", *suffixes):
        raise SsclsError(
            f"cannot write {out}. End its name with {', '.join(['.jsonl', *suffixes])}."
        )
    if out.suffix.lower() == ".parquet":
        install.PARQUET.require(f"writing {out}")


def write_json_lines(records: Iterable[Mapping[str, Any]], out: Path | None, kind: str) -> None:
    """`kind` is what the note on a file calls its records."""
    _write_lines(map(_json_line, records), out, kind)


def write_predictions(records: Iterable[Mapping[str, Any]], out: Path | None) -> None:
    """The same, and several times as fast, for those that hold only JSON's own types."""
    _write_lines(map(_plain_json_line, records), out, "predictions")


def _write_lines(lines: Iterable[bytes], out: Path | None, kind: str) -> None:
    if out is None:
        sys.stdout.buffer.writelines(lines)
        return
    with files.replacing(out) as scratch, scratch.open("wb") as file:
        count = sum(1 for _ in map(file.write, lines))
    console.note(f"wrote {count:,} {kind} to {out}")


def write_table(table: writers.Table) -> None:
    """In the format of its path, which may be JSON Lines."""
    if table.path.suffix.lower() in writers.SUFFIXES:
        writers.write(table)
        console.note(f"wrote {len(table):,} rows to {table.path}")
        return
    keys = [key if isinstance(key, str) else own.header for key, own in table.columns.items()]
    write_json_lines((dict(zip(keys, row, strict=True)) for row in table), table.path, "rows")


def say(line: str) -> None:
    """Print a line that may hold a user's text, such as a file's name."""
    print(printable_lines(line))


def print_json(content: Mapping[str, Any]) -> None:
    sys.stdout.buffer.write(_encode(json.dumps(content, indent=2, ensure_ascii=False)))


def print_table(
    headers: Sequence[str], rows: Iterable[Sequence[object]], numbers: Sequence[int] = ()
) -> None:
    """Print rows as typed, with the columns at `numbers` aligned on the right."""
    columns = (
        Column(header, justify="right" if index in numbers else "left", overflow="fold")
        for index, header in enumerate(headers)
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def print_documents(rows: Iterable[Mapping[str, Any]], review: Review) -> None:
    lines = (
        (
            f"{row['id']}{' (unsure)' * (row.get(review.unsure) is True)}",
            label or f"({column})",
            row[column],
        )
        for row in rows
        for label, column in review.columns().items()
        if row.get(column)
    )
    _print_pages(("document", "label", "text"), lines)


def print_predictions(
    predictions: Iterable[Prediction], description: Description, reasons: Reasons, top_k: int | None
) -> None:
    in_context = description.in_context
    columns: dict[str, Callable[[Any], object]] = {}
    if in_context:
        columns = {"document": lambda p: p.id, "sentence": lambda p: p.index + 1}
    if description.multi_label:
        columns["labels"] = lambda p: without_attention(p).title if p.label else f"({p.status})"
    else:
        columns["label"] = lambda p: p.label or f"({p.status})"
        columns["confidence"] = lambda p: f"{p.confidence:.1%}"
    if top_k:
        columns["likeliest"] = lambda p: _likeliest(p, top_k)
    if description.novelty_texts:
        columns["novelty"] = lambda p: "" if p.novelty is None else f"{p.novelty:.2f}"
    columns["text"] = lambda p: p.text
    if reasons.attention:
        attended: Any = _top_sentences if in_context else _top_words
        columns["most attended"] = lambda p: attended(p.explanation if reasons.attribution else p)
    if reasons.attribution:
        columns[f"effect on {reasons.label or 'the label'}"] = _strongest
    rows = ([cell(prediction) for cell in columns.values()] for prediction in predictions)
    numbers = [i for i, name in enumerate(columns) if name in ("sentence", "confidence", "novelty")]
    _print_pages(list(columns), rows, numbers)


def _print_pages(
    headers: Sequence[str], rows: Iterator[Sequence[object]], numbers: Sequence[int] = ()
) -> None:
    while page := list(itertools.islice(rows, _PAGE)):
        print_table(headers, page, numbers)


def _likeliest(prediction: Prediction, count: int) -> str:
    top = prediction.top(count).items() if prediction.has_answer else ()
    return ", ".join(itertools.starmap(wording.answer, top))


def _strongest(found: Attribution) -> str:
    """For SDLA, with the other sentence of most effect."""
    others = sorted((found.context or {}).items(), key=lambda pair: -abs(pair[1]))
    sentence = [f"sentence {index + 1} {effect:+.2f}" for index, effect in others[:1] if effect]
    return "; ".join(filter(None, [found.strongest(_TOP), *sentence]))


def _top_words(explanation: Explanation) -> str:
    heatmap = heatmap_of(explanation)
    return _top(zip(heatmap.deciding_row.weights, heatmap.words, strict=True))


def _top_sentences(explanation: ContextExplanation) -> str:
    return _top((weight, f"#{index + 1}") for index, weight in explanation.nearby.items())


def _top(weighted: Iterable[tuple[float, str]]) -> str:
    top = sorted(weighted, reverse=True)[:_TOP]
    return ", ".join(f"{name} {weight:.0%}" for weight, name in top)


def _plain_json_line(record: Mapping[str, Any]) -> bytes:
    try:
        indented = pydantic_core.to_json(record, indent=0, inf_nan_mode="null")
    except pydantic_core.PydanticSerializationError:  # half a surrogate pair, in a file's name
        return _json_line(record)
    line = indented.replace(b",\n", b", ").replace(b"\n", b"")  # spaced as `json` does it
    return line + b"\n" if line.isascii() and b"\x7f" not in line else _encode(line.decode())


def _json_line(record: Mapping[str, Any]) -> bytes:
    try:
        return _encode(_STRICT.encode(record))
    except ValueError:  # a NaN or an infinity, which JSON lacks: it becomes null
        loose = json.dumps(record, default=str)
        return _encode(_STRICT.encode(json.loads(loose, parse_constant=lambda _: None)))


def _encode(text: str) -> bytes:
    return f"{printable_json(text)}\n".encode()
