"""`pretrained:abstracts`: its files, its assembly, and its name in place of a run's."""

import re
import zlib

import numpy as np
import pytest

import keras_sscls as sscls
from keras_sscls.pretrained import delta
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.pretrained.delta import ABSTRACTS, DELTA, FOLDER
from keras_sscls.runs import graphs, recipes, weights
from keras_sscls.runs.run import GRAPHS, INDEX, WEIGHTS, open_run
from tests import support
from tests.support.literature import TRIAL
from tests.support.predicting import records_of


def test_it_is_small_names_no_path_and_has_graphs_that_this_release_runs():
    assert sum(path.stat().st_size for path in FOLDER.iterdir()) < 12_000_000
    for path in (path for path in FOLDER.iterdir() if path.name != DELTA):
        assert not re.search(rb"/(tmp|home|root|work|Users)/", path.read_bytes()), path
    run, index = open_run(FOLDER), graphs.Index.model_validate_json((FOLDER / INDEX).read_bytes())
    assert (index.interface, index.source) == (
        graphs.INTERFACE,
        graphs.source_of(FOLDER, run.manifest),
    )
    sums = {name: zlib.crc32((FOLDER / name).read_bytes()) for name in GRAPHS}
    assert index.checksums == sums | {WEIGHTS: delta.checksum_in(FOLDER / DELTA)}


def test_its_recipe_is_the_one_that_it_was_trained_by():
    assert recipes.read_recipe("abstracts").items() <= open_run(FOLDER).config.model_dump().items()


def test_one_command_makes_a_sheet(e5_half, tmp_path):
    table = support.write_csv(
        tmp_path / "a.csv", [("Falls", " ".join(TRIAL))], ("Title", "Abstract")
    )
    support.run("predict", ABSTRACTS, table, "--by-document", "--out", tmp_path / "a.xlsx")
    [row] = records_of(tmp_path / "a.xlsx")
    assert list(row)[6:14] == [
        *["BACKGROUND", "OBJECTIVE", "METHODS", "RESULTS", "CONCLUSIONS"],
        "POPULATION",
        "INTERVENTION",
        "OUTCOME",
    ]
    assert row["METHODS"] == " ".join(TRIAL[2:5])
    assert [row[name] for name in ("POPULATION", "INTERVENTION", "OUTCOME")] == TRIAL[2:5]
    done = support.run("predict", ABSTRACTS, table, "--by-document", "--only", "population")
    assert list(support.json_lines(done.stdout)[0])[6:8] == ["POPULATION", "labelled_by"]


def test_it_is_assembled_once_and_a_damaged_file_again(e5_half, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    folder = open_run(ABSTRACTS).folder
    assert folder.is_relative_to(tmp_path)
    whole = {path: zlib.crc32(path.read_bytes()) for path in folder.iterdir()}
    open_run(ABSTRACTS)
    assert capsys.readouterr().err.count("assembling") == 1
    (folder / WEIGHTS).write_bytes(b"cut")
    (folder / INDEX).unlink()
    open_run(ABSTRACTS)
    assert {path: zlib.crc32(path.read_bytes()) for path in folder.iterdir()} == whole


def test_with_no_network_it_says_what_to_copy(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    hub.is_up = False
    done = support.invoke("predict", ABSTRACTS, "--text", "We did it.")
    assert done.exit_code == 1
    assert re.search(rf"e5-small-v2.*503.*copy.*{tmp_path}", done.stderr, re.DOTALL)


def test_another_name_gets_the_right_one():
    with pytest.raises(sscls.SsclsError, match=f"no pretrained:abstract. .* {ABSTRACTS}"):
        sscls.load("pretrained:abstract")


def test_as_an_encoder_it_has_the_runs_own_weights(e5_half):
    run, checkpoint = open_run(ABSTRACTS), Checkpoint(ABSTRACTS)
    stored = weights.read(run.folder / WEIGHTS, run.manifest.run_id).arrays
    expected = {path: own for path, own in stored.items() if path.startswith("encoder/")}
    np.testing.assert_equal(delta.by_path(checkpoint.layers(checkpoint.blocks_at(1))), expected)
    assert checkpoint.checksums != e5_half.checksums
