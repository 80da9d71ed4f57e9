"""The product as a user installs it: from its wheel, with no constraints, on the newest Python."""

import gzip
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet

from keras_sscls.data import readers
from tests import support
from tests.support import ROOT, literature, saving

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SUPPORTED = list(SpecifierSet(PROJECT["requires-python"]).filter(f"3.{n}" for n in range(8, 40)))
NEWEST = SUPPORTED[-1]
ROWS = support.topic_rows(60)
USERS_ENV = {k: v for k, v in os.environ.items() if k not in ("PYTHONPATH", "PIP_CONSTRAINT")}


def call(*command, **options):
    words = list(map(str, command))
    return subprocess.run(words, capture_output=True, text=True, env=USERS_ENV, **options)


def must(*command, **options):
    done = call(*command, **options)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("minor", [10, 11, int(NEWEST[2:]), int(NEWEST[2:]) + 1])
def test_make_takes_the_supported_pythons_and_refuses_others_in_one_line(tmp_path, minor):
    python = tmp_path / "python"
    python.write_text(
        f"#!{sys.executable}\nimport sys\nsys.version_info = (3, {minor}, 2)\n"
        "exec(sys.argv[2]) if sys.argv[1] == '-c' else print('makes', sys.argv[2])\n"
    )
    python.chmod(0o755)
    venv = tmp_path / "venv"
    done = call("make", "-s", f"{venv}/bin/pip", f"PYTHON={python}", f"VENV={venv}", cwd=ROOT)
    if f"3.{minor}" in SUPPORTED:
        assert (done.returncode, done.stdout) == (0, "makes venv\n")
    else:
        assert done.returncode != 0
        assert f"Python {SUPPORTED[0]} to {NEWEST}" in done.stderr.splitlines()[0]


@pytest.mark.parametrize("version", SUPPORTED)
def test_the_constraints_pin_each_dependency_once_within_its_range(version):
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    pins = [p for p in pins if not p.marker or p.marker.evaluate({"python_version": version})]
    pinned = {pin.name: next(iter(pin.specifier)).version for pin in pins}
    assert len(pinned) == len(pins)
    for needed in map(Requirement, PROJECT["dependencies"]):
        assert pinned[needed.name] in needed.specifier


def newest_python(home):
    if (found := shutil.which(f"python{NEWEST}")) and call(found, "-c", "").returncode == 0:
        return found
    create = ["micromamba", "create", "-y", "-p", home / "python", "-c", "conda-forge"]
    if not shutil.which("micromamba") or call(*create, f"python={NEWEST}").returncode:
        support.missing_data(f"Python {NEWEST}: it is not on the PATH, nor did micromamba fetch it")
    return home / "python" / "bin" / "python"


@pytest.fixture
def sscls(tmp_path):
    """Runs the command of a new environment, which holds nothing but the wheel and its needs."""
    home, scripts = tmp_path / "installed", tmp_path / "installed" / "venv" / "bin"
    must(newest_python(home), "-m", "venv", scripts.parent)
    if call(scripts / "pip", "index", "versions", "--retries", 0, "pip").returncode:
        support.missing_data("a package index: pip reaches none")
    must(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", home, cwd=ROOT)
    must(scripts / "pip", "install", "--no-compile", *home.glob("*.whl"))

    def run(*words):
        done = must(scripts / "sscls", *words, cwd=tmp_path)
        assert "Warning" not in done.stderr  # a library's, of a call that it is about to drop
        return done.stdout

    yield run
    shutil.rmtree(home)  # 3 GB


def labelled_files():
    table, header = saving.as_table(ROWS).encode(), ("text", "label")
    intents = "".join(f"- intent: {label}\n  examples: |\n    - {text}\n" for text, label in ROWS)
    return {
        "nlu.yml": f"nlu:\n{intents}".encode(),
        "a.csv": table,
        "a.csv.gz": gzip.compress(table),
        "a.tsv": saving.as_table(ROWS, delimiter="\t").encode(),
        **{f"a.{s}": saving.as_workbook(s, one=[header, *ROWS]) for s in ("xlsx", "xls", "ods")},
        **{f"a.{s}": saving.as_records(s, header, ROWS) for s in ("json", "jsonl", "parquet")},
        "fasttext.txt": "".join(f"__label__{label} {text}\n" for text, label in ROWS).encode(),
        "label-tab.txt": "".join(f"###1\n{label}\t{text}\n\n" for text, label in ROWS).encode(),
    }


@pytest.mark.slow
def test_the_wheel_reads_trains_predicts_and_exports(sscls, tmp_path, tiny_bert):
    used = set()

    def converted(name, content, *flags):
        Path(tmp_path, name).write_bytes(content)
        options = readers.ReadOptions(*flags[1:])
        used.add(readers.read(tmp_path / name, options).format)
        return support.json_lines(sscls("data", "convert", name, *flags))

    for name, content in labelled_files().items():
        lines = converted(name, content)
        assert [(*line["sentences"], *line["labels"]) for line in lines] == ROWS, name
    for kind in ("lines", "paragraphs"):
        lines = converted("a.txt", b"A pear.\n\nA saw.\n", "--format", kind)
        assert [line["sentences"] for line in lines] == [["A pear."], ["A saw."]]
    message = b"From: ann@example.com\nSubject: Fruit\n\nA pear.\n"
    for name, start in (("a.eml", b""), ("a.mbox", b"From ann Mon May  4 09:15:00 2026\n")):
        [line] = converted(name, start + message)
        assert line["sentences"] == ["Fruit\n\nA pear."]
    for kind, write in literature.EVERY_WRITER.items():
        name, papers = "export.csv" if kind == "csv" else "export.txt", literature.papers(2)
        lines = converted(name, write(papers).encode())
        assert [line["meta"]["title"] for line in lines] == [paper.title for paper in papers]
        assert all(line["labels"] for line in lines)
    assert used == set(readers.READERS)
    assert "600 records" in sscls("data", "inspect", "example-tickets")

    flags = support.set_flags(support.TUNED | {"report": True})
    sscls("train", "--data", "a.xlsx", "--encoder", tiny_bert, "--out", "bert", *flags)
    assert (tmp_path / "bert" / "report.html").is_file()
    sscls("train", "--data", "a.ods", "--encoder", "words", "--model", "pooled", "--out", "words")
    predicted = support.json_lines(sscls("predict", "words", "a.parquet"))
    assert sum(p["label"] == label for p, (_, label) in zip(predicted, ROWS, strict=True)) > 50
    for name in ("out.xlsx", "out.parquet"):
        sscls("predict", "bert", "a.xlsx", "--out", name)
        assert len(support.json_lines(sscls("data", "convert", name))) == len(ROWS)
    sscls("export", "bert", "--out", "served")
    assert (tmp_path / "served" / "1" / "saved_model.pb").is_file()
