import errno
import itertools
import json
import os
import re
import resource
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import keras_sscls as sscls
from keras_sscls.core import files
from keras_sscls.core.kinds import UnregisteredError
from keras_sscls.runs import partial, weights
from keras_sscls.runs.run import FILES, open_run
from tests import support
from tests.support import fake_engine, kills

NEEDED = ["manifest.json", "config.yaml", "tokenizer.json", "weights.safetensors"]


def fill(folder, text):
    """A stand-in for a run's files."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        (folder / name).write_text(text)
    return folder


def variable(array):
    return SimpleNamespace(numpy=lambda: array)


@pytest.fixture
def run(tmp_path, words_run):
    return shutil.copytree(words_run, tmp_path / "run")


def edit_manifest(run, change):
    manifest = json.loads((run / "manifest.json").read_text())
    change(manifest)
    (run / "manifest.json").write_text(json.dumps(manifest))


def test_default_folders_pass_over_runs_and_saved_epochs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a", "a-2.partial", "a-3.partial"):
        Path("runs", name).mkdir(parents=True)
    Path("runs/a-2.partial", partial.CHECKPOINT).touch()
    free = itertools.islice(partial.default_folders("a", False), 2)
    assert list(map(str, free)) == ["runs/a-3", "runs/a-4"]
    assert list(map(str, partial.default_folders("a", True))) == ["runs/a"]


@pytest.mark.parametrize(("resume", "overwrite"), [(False, False), (True, False), (False, True)])
def test_a_second_training_on_one_folder_is_refused(tmp_path, resume, overwrite):
    with partial.working_folder(tmp_path / "run", False, False) as folder:
        (fill(folder, "first") / partial.CHECKPOINT).touch()
        before = kills.contents(tmp_path)
        with pytest.raises(partial.TakenError, match=r"run\.partial"):
            partial.working_folder(tmp_path / "run", resume, overwrite).__enter__()
        assert kills.contents(tmp_path) == before
    assert kills.contents(tmp_path / "run") == dict.fromkeys(FILES, b"first")


def test_a_folder_that_is_published_while_it_is_being_locked_is_left_alone(tmp_path, monkeypatch):
    folder, flock = fill(tmp_path / "run.partial", "first"), files.fcntl.flock

    def late(*args):
        folder.rename(tmp_path / "run")
        folder.mkdir()
        flock(*args)

    monkeypatch.setattr(files.fcntl, "flock", late)
    with pytest.raises(partial.TakenError, match=r"run\.partial"):
        partial.working_folder(tmp_path / "run", False, True).__enter__()
    assert kills.contents(tmp_path / "run") == dict.fromkeys(FILES, b"first")


def test_overwrite_keeps_the_old_run_until_the_new_one_is_whole(tmp_path):
    out = fill(tmp_path / "run", "old")
    before = kills.contents(tmp_path)
    with pytest.raises(ZeroDivisionError), partial.working_folder(out, False, True):
        raise ZeroDivisionError
    assert kills.contents(tmp_path) == before
    with partial.working_folder(out, False, True) as folder:
        fill(folder, "new")
        (out / "notes.txt").write_text("mine")
    assert kills.contents(out) == dict.fromkeys(FILES, b"new") | {"notes.txt": b"mine"}
    assert os.listdir(tmp_path) == ["run"]


def test_a_run_that_appears_meanwhile_is_not_replaced(tmp_path):
    out, training = tmp_path / "run", partial.working_folder(tmp_path / "run", False, False)
    (training.__enter__() / partial.CHECKPOINT).touch()
    fill(out, "other")
    with pytest.raises(sscls.SsclsError, match=r"run\.partial.*--resume"):
        training.__exit__(None, None, None)
    with pytest.raises(sscls.SsclsError, match=r"run\.partial.*--resume"):
        partial.check_free(out, True, False)
    assert kills.contents(out) == dict.fromkeys(FILES, b"other")


def test_a_failed_overwrite_after_a_kill_while_publishing_leaves_a_whole_run(tmp_path):
    out = fill(tmp_path / "home" / "run", "old")
    with (
        kills.moments(out.parent, tmp_path / "copies") as copies,
        partial.working_folder(out, False, True) as folder,
    ):
        (fill(folder, "new") / partial.CHECKPOINT).touch()
    assert not all((home / "run").exists() for home in copies)
    for home in copies:
        with pytest.raises(ZeroDivisionError), partial.working_folder(home / "run", False, True):
            raise ZeroDivisionError
        assert {(home / "run" / name).read_text() for name in FILES} in ({"old"}, {"new"})
        with partial.working_folder(home / "run", False, True) as folder:
            fill(folder, "third")
        assert kills.contents(home) == {"run": False} | {f"run/{name}": b"third" for name in FILES}


def test_a_rename_is_followed_by_a_sync_of_its_folder(tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(files, "sync", synced.append)
    with partial.working_folder(tmp_path / "run", False, False) as folder:
        files.write_text(folder / "tokenizer.json", "a")
        assert synced[-1] == folder
    assert synced[-1] == tmp_path


@pytest.mark.parametrize(
    "write",
    [
        lambda path: files.write_text(path, "x" * 10_000),
        lambda path: weights.save(path, {"a": variable(np.zeros(10_000, "float32"))}),
    ],
)
def test_a_write_past_the_room_names_the_file_and_keeps_the_old_one(tmp_path, write):
    (tmp_path / "file").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(OSError, match=os.strerror(errno.EFBIG)) as caught:
            write(tmp_path / "file")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(tmp_path / "file"))
    assert kills.contents(tmp_path) == {"file": b"old"}


def test_no_flipped_bit_in_a_weights_file_goes_unnoticed(tmp_path):
    path, arrays = tmp_path / "w", {"a": np.arange(6, dtype="float32"), "b": np.array(7)}
    weights.save(path, {name: variable(each) for name, each in arrays.items()}, run_id="id")
    whole = path.read_bytes()
    assert weights.read(path, "id").arrays["b"] == 7
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(sscls.SsclsError, match=re.escape(str(path))):
            weights.read(path, "id")


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("config.yaml", "seed: 0", "seed: 0\nsmoothing: 0.1"),
        ("config.yaml", "schedule: linear", "schedule: cosine"),
        ("manifest.json", '"pair_buckets"', '"triple_buckets"'),
    ],
)
def test_what_a_later_release_added_asks_for_an_upgrade(run, name, old, new):
    (run / name).write_text((run / name).read_text().replace(old, new))
    with pytest.raises(sscls.SsclsError, match=f"(?s){name}.*--overwrite"):
        sscls.load(run)
    edit_manifest(run, lambda manifest: manifest.update(package_version="9.0.0", newer=1))
    with pytest.raises(sscls.SsclsError, match=rf"{name}\D+9\.0\.0"):
        sscls.load(run)


@pytest.mark.parametrize("name", [*NEEDED, "metrics.json"])
@pytest.mark.parametrize("share", [None, 0, 0.5, 0.99])
def test_a_missing_or_cut_file_is_named(run, name, share):
    if share is None:
        (run / name).unlink()
    else:
        os.truncate(run / name, int(share * (run / name).stat().st_size))
    with pytest.raises(sscls.SsclsError, match=name):
        _ = sscls.load(run).metrics


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("tokenizer.json", "hammer", "hummer"),
        ("config.yaml", "units: 12", "units: 13"),
        ("config.yaml", "batch_norm: true", "batch_norm: false"),
        ("config.yaml", "document_window: 32\n", ""),
        ("manifest.json", '"temperature"', '"warmth"'),
        ("metrics.json", '"dev"', '"dew"'),
        ("manifest.json", '"animal",', ""),
        ("manifest.json", '"animal",', '"animal", "plant",'),
        ("manifest.json", '"animal",', '"tool",'),
        ("manifest.json", '"format_version": 2,', ""),
        ("manifest.json", '"format_version": 2', '"format_version": "1"'),
        ("manifest.json", '"format_version": 2', '"format_version": true'),
    ],
)
def test_an_edited_file_is_named(run, name, old, new):
    (run / name).write_text((run / name).read_text().replace(old, new))
    with pytest.raises(sscls.SsclsError, match=name) as caught:
        _ = sscls.load(run).metrics
    assert "\n" not in str(caught.value)


def test_weights_of_the_same_shape_from_another_run_are_refused(run):
    path, run_id = run / "weights.safetensors", open_run(run).manifest.run_id
    arrays = weights.read(path, run_id).arrays
    weights.save(path, {name: variable(each) for name, each in arrays.items()}, run_id="other")
    with pytest.raises(sscls.SsclsError, match=r"weights\.safetensors"):
        sscls.load(run)


def test_a_newer_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "manifest.json").write_text(json.dumps({"format_version": 3}))
    with pytest.raises(sscls.SsclsError, match=r"manifest\.json\D+3\D+2\b"):
        sscls.load(tmp_path)


@pytest.fixture
def marker(tmp_path, monkeypatch):
    """A file that appears if the module `marking` is imported."""
    (tmp_path / "marking.py").write_text(f"open({str(tmp_path / 'marker')!r}, 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    return tmp_path / "marker"


KERAS_OBJECT = {"module": "marking", "class_name": "Policy", "config": {}, "registered_name": "P"}


@pytest.mark.parametrize(
    "arguments",
    [
        {"dtype": KERAS_OBJECT},
        {"dropout": KERAS_OBJECT},
        {"width": [KERAS_OBJECT]},
        {"dtype": "float16"},
        {"activity_regularizer": "l2"},
    ],
)
def test_the_manifest_gives_keras_plain_known_values_only(run, marker, arguments):
    edit_manifest(run, lambda manifest: manifest["encoder"].update(arguments))
    with pytest.raises(sscls.SsclsError, match=r"manifest\.json"):
        sscls.load(run)
    assert not marker.exists()


@pytest.mark.parametrize("version", [sscls.__version__, "9.0.0"])
def test_an_encoder_that_is_not_registered_is_named_and_not_imported(run, marker, version):
    edit_manifest(run, lambda manifest: manifest["encoder"].update(kind="marking"))
    edit_manifest(run, lambda manifest: manifest.update(package_version=version))
    with pytest.raises(UnregisteredError, match=r"(?s)'marking'.*--code"):
        sscls.load(run)
    assert not marker.exists()


def test_a_yaml_tag_runs_nothing(run, marker):
    with (run / "config.yaml").open("a") as file:
        file.write("sheet: !!python/object/apply:importlib.import_module [marking]\n")
    with pytest.raises(sscls.SsclsError, match=r"config\.yaml"):
        sscls.load(run)
    assert not marker.exists()


def test_opening_a_run_imports_no_reader():
    code = """
        import pathlib, sys
        from keras_sscls.runs.run import open_run

        print(*(open_run(pathlib.Path(name)).description.model for name in sys.argv[1:]))
        print(*sys.modules)
    """
    folders = [fake_engine.RECORDED / name for name in ("darlm", "sdla")]
    models, modules = map(str.split, support.python(code, *folders).splitlines())
    assert (models, "keras_sscls.runs.run" in modules) == (["darlm", "sdla"], True)
    heavy = r"keras_sscls\.data\.(readers|literature)|(keras|tensorflow)\b"
    assert [name for name in modules if re.match(heavy, name)] == []
