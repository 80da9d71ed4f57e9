"""`predict`'s table output with a stand-in for a model, and independent readers of it."""

import csv
from dataclasses import replace

import openpyxl
import pyarrow.parquet as pq

from keras_sscls.core.predictions import prediction_of
from keras_sscls.data import readers, writers
from keras_sscls.data.writers import labelled, review, sheet
from keras_sscls.inference import streaming
from keras_sscls.runs.description import Description

LONGEST = 30  # characters that the stand-in reads


def description_of(model="darlm", **fields):
    usual = {"labels": [], "attends": False, "max_tokens": 9, "max_characters": 9}
    usual |= {"text_columns": [], "label_column": None, "id_column": None}
    return Description(model=model, **usual | fields)


def label_lengths(documents):
    """A sentence's label is its length, as a formula. On `?` it abstains."""
    predictions = [
        prediction_of(d, i, [f"={len(s)}"], (0, [0.5]) if s else None, len(s) > LONGEST)
        for d in documents
        for i, s in enumerate(d.sentences)
    ]
    return [replace(p, label=None, status="abstained") if p.text == "?" else p for p in predictions]


def streams_of(paths, model):
    return [readers.stream(path, description_of(model).text_options()) for path in paths]


def inputs_of(paths, model, streams=None):
    headings = readers.ReadOptions().heading_table
    return streaming.Inputs(streams or streams_of(paths, model), description_of(model), headings)


def write(out, *paths, model="darlm"):
    streams = streams_of(paths, model)
    results = inputs_of(paths, model, streams).label(label_lengths)
    writers.write(labelled.gather(out, [stream.layout for stream in streams], results))
    return out


def write_by_document(out, *paths, labels=("=1", "=2"), only=None):
    streams = streams_of(paths, "darlm")
    layouts = [stream.layout for stream in streams]
    columns = review.Review(labels, readers.ReadOptions().heading_table, layouts, only)
    results = inputs_of(paths, "darlm", streams).label_documents(label_lengths)
    writers.write(sheet.gather(out, columns, layouts, results))
    return out


def cells_of(path):
    if path.suffix == ".xlsx":
        rows = openpyxl.load_workbook(path).active.iter_rows(values_only=True)
    elif path.suffix == ".parquet":
        table = pq.read_table(path)
        rows = [table.column_names, *(row.values() for row in table.to_pylist())]
    else:
        with path.open(newline="", encoding="utf-8-sig") as file:
            rows = list(csv.reader(file, "excel-tab" if path.suffix == ".tsv" else "excel"))
    return [["" if cell is None else cell for cell in row] for row in rows]


def records_of(path):
    header, *rows = cells_of(path)
    assert len(set(header)) == len(header)
    return [dict(zip(header, row, strict=True)) for row in rows]
