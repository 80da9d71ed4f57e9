import gzip
import json
import re

import pytest

from tests.support import exports, invoke, json_lines, literature, spawn
from tests.support.literature import papers

pytestmark = pytest.mark.slow
FLOAT32 = ("--precision", "float32")


@pytest.fixture
def run(fake_documents_run):
    return fake_documents_run


@pytest.fixture
def files(tmp_path):
    """Overlapping exports of each format, of which one has a damaged record; and a cut one."""
    (tmp_path / "in").mkdir()
    good = []
    for number, kind in enumerate([*literature.WRITERS, "pubmed-xml"]):
        some = [*papers(6, 4 * number), papers(1, 99)[0]._replace(sections=[])]
        text = literature.WRITERS[kind](some).replace("part 23<", "R&D<")
        good.append(tmp_path / "in" / f"{number}.gz")
        good[-1].write_bytes(gzip.compress(text.encode()))
    (tmp_path / "in" / "cut.gz").write_bytes(
        gzip.compress(literature.as_xml(papers(9))[:-99].encode())
    )
    return good


def written(out, kind):
    return [line for path in out.glob(f"{kind}-*.jsonl") for line in json_lines(path.read_text())]


def assert_same_lines(ours, theirs):
    def in_order(lines):
        return sorted(lines, key=lambda line: (line["source_file"], line["id"], line["index"]))

    exports.assert_same(*([dict(sorted(o.items())) for o in in_order(s)] for s in (ours, theirs)))


def test_two_worker_processes_give_what_predict_gives(files, tmp_path):
    run = exports.write_random_run(tmp_path / "run", "sdla", "words")
    out = tmp_path / "out"
    workers = ("--direct_num_workers=2", "--direct_running_mode", "multi_processing")
    flags = (*FLOAT32, "--min-confidence", 0.8)
    done = spawn("beam", run, tmp_path / "in" / "*.gz", "--out", out, *flags, *workers)
    assert done.returncode == 0, done.stderr
    assert re.search(r"\b6 file\D+2 model", done.stdout)
    predicted = json_lines(invoke("predict", run, *files, *flags).stdout)
    assert {line["status"] for line in predicted} >= {"ok", "abstained"}
    assert len({line["duplicate_of"] for line in predicted}) > 10
    assert_same_lines(written(out, "predictions"), predicted)
    errors = {line["file"].rpartition("/")[2]: line for line in written(out, "errors")}
    assert {name: line["skipped"] for name, line in errors.items()} == {
        "cut.gz": "file",
        "5.gz": "records",
    }
    assert "cut.gz" in errors["cut.gz"]["error"]
    assert re.search(r"warning: \D+1 file\D+1 record.*errors-", done.stderr)


def test_an_earlier_output_is_replaced_only_when_asked(run, files, tmp_path):
    out = tmp_path / "out"
    assert invoke("beam", run, *files[:2], "--out", out).exit_code == 0
    assert "--overwrite" in invoke("beam", run, files[2], "--out", out).stderr
    assert invoke("beam", run, files[2], "--out", out, "--overwrite").exit_code == 0
    failed = invoke("beam", run, tmp_path / "in" / "cut.gz", "--out", out, "--overwrite")
    assert failed.exit_code == 1
    assert {line["source_file"] for line in written(out, "predictions")} == {str(files[2])}


def test_wrong_uses(run, files, tmp_path):
    out = ("--out", tmp_path / "out")
    for arguments, status, fact in [
        ((run, tmp_path / "*.xml", *out), 1, "*.xml"),
        ((tmp_path / "none", files[0], *out), 1, str(tmp_path / "none")),
        ((run, files[0], *out, "--direct_workers=2"), 2, "--direct_workers"),
        ((run, files[0], "--out", files[1]), 1, str(files[1])),
        ((run, files[0], *out, "--runner=Nope"), 1, "Nope"),
    ]:
        done = invoke("beam", *arguments)
        assert (done.exit_code, fact in done.stderr) == (status, True), done.stderr


def test_the_transform_reads_the_run_and_the_files_from_another_file_system(run, files, tmp_path):
    import apache_beam as beam
    from apache_beam.io.localfilesystem import LocalFileSystem

    from keras_sscls.beam import LabelFiles

    class Bucket(LocalFileSystem):
        @classmethod
        def scheme(cls):
            return "bucket"

        def exists(self, path):
            return super().exists(path.removeprefix("bucket://"))

        def open(self, path, *args, **options):
            return super().open(path.removeprefix("bucket://"), *args, **options)

    with beam.Pipeline(runner="FnApiRunner") as pipeline:
        names = pipeline | beam.Create([f"bucket://{files[0]}"])
        found = names | LabelFiles(f"bucket://{run}", precision="float32")
        lines = found["predictions"] | beam.Map(json.dumps)
        _ = lines | beam.io.WriteToText(str(tmp_path / "predictions"), ".jsonl")
    predicted = json_lines(invoke("predict", run, files[0], *FLOAT32).stdout)
    moved = [line | {"source_file": f"bucket://{files[0]}"} for line in predicted]
    assert_same_lines(written(tmp_path, "predictions"), moved)
