"""The process's `csv.field_size_limit()` and the readers' own limit never affect each other."""

import csv
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from keras_sscls import SsclsError
from keras_sscls.core import limits
from keras_sscls.data import readers
from tests import support

CELL = "A" + "a" * 200_000  # over the default limit of `csv`


@pytest.fixture(params=[3, sys.maxsize])
def limit(request):
    before = csv.field_size_limit(request.param)
    yield request.param
    assert csv.field_size_limit(before) == request.param


def test_importing_leaves_the_limit_and_reads_the_built_in_headings_under_any():
    code = (
        "import csv; csv.field_size_limit(3);"
        "from keras_sscls.data import datasets, readers, writers;"
        "assert readers.ReadOptions().heading_table.look_up('Aims') == 'OBJECTIVE';"
        "assert csv.field_size_limit() == 3"
    )
    subprocess.run([sys.executable, "-c", code], check=True, cwd=support.ROOT)


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.csv", "text,label\n{},x\n"),
        ("a.tsv", 'text\tlabel\n"{}"\tx\n'),
        ("export.csv", "title,abstract\nFalls,{}\n"),
    ],
)
def test_a_long_cell_reads_under_any_limit(reading, limit, name, form):
    assert reading(form.format(CELL), name).records[0].sentences == [CELL]


@pytest.mark.parametrize("header", ["label,text", "title,abstract"])
def test_the_longest_cell_is_the_stated_one_under_any_limit(reading, limit, header):
    cell = ("a" * 999 + "\n") * (limits.RECORD_CHARACTERS // 1000)
    with pytest.raises(SsclsError, match=f"line 2: .*{limits.RECORD_CHARACTERS:,}"):
        reading(f'{header}\n"{cell}a",Falls.\n')
    assert reading(f'{header}\n"{cell}",Falls.\n').records[0].sentences == ["Falls."]


def test_a_half_read_stream_leaves_the_limit(tmp_path, limit):
    path = support.write_csv(tmp_path / "a.csv", [["a"]] * 5000 + [[CELL]], ["text"])
    stream = readers.stream(path, readers.ReadOptions(read_labels=False))
    assert {csv.field_size_limit() for _ in stream.records} == {limit}


def test_other_threads_keep_the_limit_while_files_are_read(tmp_path, limit):
    path = support.write_csv(tmp_path / "a.csv", [(CELL, "x")] * 20)
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(readers.read, path, readers.ReadOptions()) for _ in range(2)]
        while not all(job.done() for job in jobs):
            assert csv.field_size_limit() == limit
    assert [len(job.result().records) for job in jobs] == [20, 20]
