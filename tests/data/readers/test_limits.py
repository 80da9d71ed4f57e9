"""Past a stated limit, an input is refused by name. Just within it, it is read."""

import gzip
import io
import json
import zipfile

import pytest

from keras_sscls import SsclsError
from keras_sscls.core import limits
from tests.support.saving import as_records, as_workbook

LONG = "a " * (limits.RECORD_CHARACTERS // 2 + 1)
MANY = limits.DOCUMENT_SENTENCES + 1


def nested(depth):
    return '{"text": "a", "more": ' + "[" * (depth - 1) + "]" * (depth - 1) + "}"


def padded_workbook():
    file = io.BytesIO(as_workbook("xlsx", Sheet=[["text"], ["a"]]))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", bytes(limits.UNPACKED_BYTES))
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", lambda: f"hi\n{LONG}", "line 2: .*10,000,000"),
        (
            "a.csv",
            lambda: 'text,label\n"open,x\n' + f"{'a' * 999}\n" * 11_000,
            "line 2: .*10,000,000",
        ),
        ("a.json", lambda: json.dumps([{"text": LONG}]), "line 1: .*10,000,000"),
        ("a.parquet", lambda: as_records("parquet", ["text"], [[LONG]]), "row 1: .*10,000,000"),
        ("a.jsonl", lambda: nested(limits.NESTING + 1), r"line 1: .*\b100\b"),
        ("a.json", lambda: nested(100_000), r"line 1: .*\b100\b"),
        ("a.jsonl", lambda: json.dumps({"sentences": ["a"] * MANY}), "100,000"),
        ("a.csv", lambda: "doc_id,text\n" + "1,a\n" * MANY, "line 2: .*100,000"),
        ("a.txt", lambda: "###1\n" + "x\ta\n" * MANY, "line 1: .*100,000"),
        ("a.csv.gz", lambda: gzip.compress(b"a\n" * 500_000) * 300, "256,000,000"),
        ("a.xlsx", padded_workbook, "256,000,000"),
    ],
)
def test_past_a_limit(reading, name, content, message):
    with pytest.raises(SsclsError, match=message):
        reading(content(), name)


def test_within_the_limits(reading):
    assert reading(nested(limits.NESTING), "a.jsonl").records[0].sentences == ["a"]
    assert reading(f"text,label\n{LONG[:-9]},x").records[0].sentences == [LONG[:-9]]
    assert len(reading("###1\n" + "x\ta\n" * (MANY - 1), "a.txt").records[0].labels) == MANY - 1
