import json
import shutil

import pytest

import keras_sscls as sscls
from keras_sscls.storage import partial


def test_default_folders_are_numbered_and_resume_finds_the_unfinished(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert str(partial.default_folder("a", False, False)) == "runs/a"
    for name in ("a", "a-2.partial", "a-3"):
        (tmp_path / "runs" / name).mkdir(parents=True)
    assert str(partial.default_folder("a", False, False)) == "runs/a-4"
    assert str(partial.default_folder("a", True, False)) == "runs/a-2"
    assert str(partial.default_folder("a", False, True)) == "runs/a"


def test_a_second_training_on_one_folder_is_refused(tmp_path):
    with partial.working_folder(tmp_path / "run", False, False) as folder:
        (folder / partial.CHECKPOINT).touch()
        (folder / "first").touch()
        with pytest.raises(sscls.SsclsError, match="another training"):
            partial.working_folder(tmp_path / "run", False, True).__enter__()
        assert not (tmp_path / "run").exists()
    assert [path.name for path in tmp_path.rglob("*")] == ["run", "first"]


def test_overwrite_keeps_the_old_run_until_the_new_one_is_whole(tmp_path, words_run):
    out = shutil.copytree(words_run, tmp_path / "run")
    with pytest.raises(ZeroDivisionError), partial.working_folder(out, False, True):
        raise ZeroDivisionError
    assert (out / "weights.safetensors").exists()
    with partial.working_folder(out, False, True) as folder:
        (folder / "manifest.json").write_text("new")
        (out / "notes.txt").touch()
    assert sorted(p.name for p in tmp_path.rglob("*")) == ["manifest.json", "notes.txt", "run"]
    assert (out / "manifest.json").read_text() == "new"


def test_a_run_that_lacks_a_newer_setting_loads(tmp_path, words_run):
    path = shutil.copytree(words_run, tmp_path / "run") / "config.yaml"
    path.write_text(path.read_text().replace("detach: false\n", ""))
    assert "detach" not in path.read_text()
    assert sscls.load(path.parent).predict("my old hammer")[0].label == "tool"


@pytest.mark.parametrize(
    "name", ["manifest.json", "config.yaml", "vocab.txt", "weights.safetensors"]
)
@pytest.mark.parametrize("harm", ["halved", "missing"])
def test_a_damaged_run_names_the_file(tmp_path, words_run, name, harm):
    path = shutil.copytree(words_run, tmp_path / "run") / name
    if harm == "missing":
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(sscls.SsclsError, match=name):
        sscls.load(tmp_path / "run")


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(sscls.SsclsError, match=r"format version 2.*Upgrade"):
        sscls.load(tmp_path)
