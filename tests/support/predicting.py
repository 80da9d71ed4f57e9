"""`predict`'s table output with a stand-in for a model, and independent readers of it."""

import csv

import openpyxl
import pyarrow.parquet as pq

from keras_sscls.core.predictions import Prediction
from keras_sscls.data import readers, writers
from keras_sscls.data.writers import labelled, review
from keras_sscls.inference import preparation, streaming
from keras_sscls.runs.description import Description

LONGEST = 30  # characters that the stand-in reads


def description_of(model="darlm", **fields):
    usual = {"labels": [], "attends": False, "max_tokens": 9, "max_characters": 9}
    usual |= {"text_columns": [], "label_column": None, "id_column": None}
    return Description(model=model, **usual | fields)


def label_lengths(documents):
    """A sentence's label is its length, as a formula. On `?` it abstains."""

    def prediction(document, index, text):
        status = {"": "empty", "?": "abstained"}.get(text, "ok")
        label, confidence = f"={len(text)}", 0.5 * bool(text)
        answer = label if status == "ok" else None, confidence, {label: confidence}, status
        start, end = document.offsets[index] if document.offsets else (None, None)
        heading = document.headings[index] if document.headings else None
        source = {"heading": heading and heading.text, "article": document.article}
        cut = len(text) > LONGEST
        return Prediction(document.id, index, text, *answer, cut, start=start, end=end, **source)

    return [prediction(d, *each) for d in documents for each in enumerate(d.sentences)]


def streams_of(paths, model):
    options = preparation.text_options(description_of(model))
    return [readers.stream(path, options) for path in paths]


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
    writers.write(review.gather(out, columns, layouts, results))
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
