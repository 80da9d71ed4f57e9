"""Hugging Face's Parquet files, and folders of shards."""

import io
import json
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

import keras_sscls as sscls
from keras_sscls import SsclsError
from keras_sscls.data import datasets, readers
from tests import support
from tests.support.saving import as_records, as_table, pairs

NAMES = ["tool", "animal", "fruit"]
ROWS = support.topic_rows(9)
OPTIONS = readers.ReadOptions()


def parquet(rows, names=NAMES, listed=False):
    """A label that is none of `names` is written as it is."""
    feature = {"names": names, "_type": "ClassLabel"}
    feature = {"feature": feature, "_type": "List"} if listed else feature
    features = {"text": {"dtype": "string", "_type": "Value"}, "label": feature}
    numbers = [names.index(label) if label in names else label for _, label in rows]
    table = pa.table(
        {"text": [text for text, _ in rows], "label": numbers},
        metadata={"huggingface": json.dumps({"info": {"features": features}})},
    )
    pyarrow.parquet.write_table(table, file := io.BytesIO())
    return file.getvalue()


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, content in files.items():
            path = tmp_path / "set" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / "set"

    return write


def test_classes_go_by_their_names(reading):
    content = parquet([*ROWS, ("x", -1), ("y", None)])
    assert pairs(reading(content, "a.parquet")) == [*ROWS, ("x", None), ("y", None)]
    listed = parquet([("x", [0, 1]), ("y", [1, 0])], listed=True)
    assert pairs(reading(listed, "a.parquet", several_labels="first"))[1] == ("y", "animal")
    with pytest.raises(SsclsError, match="row 1: the label 3 is none of the 3"):
        reading(parquet([("x", 3)]), "a.parquet")


@pytest.mark.parametrize(
    ("names", "version", "right"),
    [(NAMES, 1, 2), (NAMES, 2, 2), (["1", "0", "2"], 1, 2), (["1", "0", "2"], 2, 1)],
)
def test_a_run_that_learned_the_numbers_still_scores(
    write_fake_run, tmp_path, names, version, right
):
    run = write_fake_run("darlm", ["0", "1", "2"], format_version=version)  # it always says 0
    path = tmp_path / "a.parquet"
    path.write_bytes(parquet([("my pear", number) for number in (0, 0, 1, 2, -1)], names))
    scores = json.loads(support.run("evaluate", run, "--data", path, "--json").stdout)
    assert (scores["accuracy"], scores["unseen_labels"]) == (right / 4, {})
    assert sscls.load(run).evaluate(sscls.read(path))["accuracy"] == right / 4


def test_runs_of_names_and_of_numbers_are_compared_fairly(write_fake_run, tmp_path):
    path = tmp_path / "a.parquet"
    path.write_bytes(parquet([("my saw", "tool")]))
    runs = [write_fake_run(), write_fake_run("darlm", ["0", "1", "2"])]
    for new, old in (runs, runs[::-1]):
        done = support.run("evaluate", new, "--against", old, "--data", path, "--json")
        scores = json.loads(done.stdout)
        assert (scores["accuracy"], scores["against"]["accuracy"]) == (1, 1)


def test_classes_keep_their_numbers_beside_a_file_of_numbers(reading):
    corpora = [reading(parquet([("x", "animal")]), "a.parquet"), reading(as_table([("y", 1)]))]
    assert [document.labels for document in datasets.labelled(corpora)] == [["1"], ["1"]]


@pytest.mark.parametrize(
    "pattern",
    ["data/{}-0000{}-of-00002.parquet", "en/{}/000{}.parquet", "split={}/part-0000{}.parquet"],
)
def test_a_repositorys_splits_are_never_mixed(folder, fake_run, pattern):
    shards = {("train", 0): ROWS[:2], ("train", 1): ROWS[2:4]}
    shards |= {("validation", 0): ROWS[4:6], ("test", 0): ROWS[6:]}
    files = {pattern.format(*key): parquet(rows) for key, rows in shards.items()}
    root = folder(
        files | {"README.md": "# A set", ".gitattributes": "", "dataset_infos.json": "{}"}
    )
    for split, rows in {None: ROWS[:4], "train": ROWS[:4], "dev": ROWS[4:6]}.items():
        corpus = datasets.read(root, OPTIONS, split)
        assert pairs(corpus) == rows
        assert f"read its {split or 'train'} split" in corpus.notes[0]
    scores = json.loads(support.run("evaluate", fake_run, "--data", root, "--json").stdout)
    assert (scores["sentences"], scores["accuracy"]) == (3, 1)
    support.run("predict", fake_run, root, "--out", out := root.parent / "out.parquet")
    assert list(pd.read_parquet(out).label) == [NAMES.index(label) for _, label in ROWS[6:]]


@pytest.mark.parametrize("suffix", ["snappy.parquet", "json", "csv"])
def test_sparks_partitions_are_columns(folder, suffix):
    def part(text):
        kind = {"json": "jsonl", "snappy.parquet": "parquet"}.get(suffix)
        return as_records(kind, ["text"], [[text]]) if kind else as_table([[text]], ["text"])

    name = f"part-0000{{}}-5f0c1e2a-9b7d-4c3e-a1f2-0e9d8c7b6a54.c000.{suffix}".format
    files = {f"label=a%2Fb/{name(0)}": part("p"), f"label=test/{name(1)}": part("q")}
    files |= {f"label=__HIVE_DEFAULT_PARTITION__/{name(0)}": part("r"), f"label=c/{name(2)}": ""}
    corpus = readers.read(folder(files | {"_SUCCESS": "", "._SUCCESS.crc": "x"}), OPTIONS)
    assert pairs(corpus) == [("r", None), ("p", "a/b"), ("q", "test")]
    assert ([document.id for document in corpus.records], corpus.notes) == (["1", "2", "3"], [])


def test_a_document_may_span_shards(folder):
    header = ("doc_id", "text", "label")
    files = {f"s{i}.csv": as_table([("d", f"t{i}", "a")], header) for i in (2, 10)}
    [document] = readers.read(folder(files), OPTIONS).records
    assert (document.sentences, document.place) == (["t2", "t10"], "s2.csv line 2")


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (dict.fromkeys(["en/train.csv", "de/train.csv"], as_table(ROWS)), "several tables"),
        (dict.fromkeys(["train_a.csv", "train_small.csv"], as_table(ROWS)), "several tables"),
        ({"1.csv": as_table(ROWS), "1.parquet": parquet(ROWS)}, "several tables"),
        (dict.fromkeys(["dev.csv", "test.csv"], as_table(ROWS)), "no train split"),
        ({"1.csv": as_table(ROWS), "2.csv": as_table(ROWS, ("text", "tag"))}, "'label', 'tag'"),
        ({"1.parquet": parquet(ROWS), "2.parquet": parquet(ROWS, NAMES[::-1])}, "differently"),
        ({"1.parquet": parquet(ROWS), "_delta_log/0.json": "{}"}, "Delta"),
    ],
)
def test_a_folder_that_is_no_one_table_is_refused(folder, files, cause):
    with pytest.raises(SsclsError, match=cause):
        readers.read(folder(files), OPTIONS)


def test_a_stray_table_leaves_a_folder_of_texts_as_it_is(folder):
    root = folder({"a/1.txt": "x", "index.csv": as_table(ROWS)})
    assert pairs(readers.read(root, OPTIONS)) == [("x", "a")]


def test_a_zip_archive_is_named_as_one(reading):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("all.csv", as_table(ROWS))
    with pytest.raises(SsclsError, match=r"a ZIP archive: unpack it.*all\.csv"):
        reading(file.getvalue(), "a.zip")


def test_predictions_in_parquet_keep_the_class_names(tmp_path, fake_run):
    (tmp_path / "in.parquet").write_bytes(parquet(ROWS))
    support.run("predict", fake_run, tmp_path / "in.parquet", "--out", tmp_path / "out.parquet")
    lines = support.json_lines(support.run("data", "convert", tmp_path / "out.parquet").stdout)
    assert [(*line["sentences"], *line["labels"]) for line in lines] == ROWS
