"""A table's bytes in each format, from writers that share no code with our readers."""

import csv
import io
import json

import pandas as pd
import xlwt


def pairs(corpus):
    return [(d.sentences[0], d.labels and d.labels[0]) for d in corpus.records]


def as_table(rows, header=("text", "label"), **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


def as_workbook(suffix, **sheets):
    file = io.BytesIO()
    if suffix == "xls":
        book = xlwt.Workbook()
        for name, rows in sheets.items():
            sheet = book.add_sheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    sheet.write(row, column, cell)
        book.save(file)
    else:
        with pd.ExcelWriter(file, {"xlsx": "openpyxl", "ods": "odf"}[suffix]) as writer:
            for name, rows in sheets.items():
                frame = pd.DataFrame([dict(enumerate(cells)) for cells in rows], dtype=object)
                frame.to_excel(writer, sheet_name=name, header=False, index=False)
    return file.getvalue()


def as_records(suffix, header, rows, indent=None):
    records = [dict(zip(header, row, strict=True)) for row in rows]
    if suffix == "parquet":
        return pd.DataFrame(records).to_parquet()
    if suffix == "json":
        return json.dumps(records, indent=indent, ensure_ascii=False).encode()
    return "\n".join(json.dumps(record, indent=indent) for record in records).encode()
