import errno
import importlib.util
import shutil

import pytest

from keras_sscls import SsclsError
from keras_sscls.pretrained.checkpoint import ALIASES, Checkpoint
from keras_sscls.training.setup.preparing import prepare
from tests import support
from tests.support.checkpoints import PIECES, edit, write_checkpoint

NAME = "hf://owner/name"


@pytest.fixture
def folder(tmp_path):
    return write_checkpoint(tmp_path / "checkpoint")


def fetched(name=NAME):
    return Checkpoint(name).with_weights()


def test_a_revision_is_followed_and_its_commit_recorded(hub, folder):
    first = hub.add("owner/name", folder)
    hub.refs["owner/name", "v1"] = first
    assert fetched().address == f"{NAME}@{first}"
    second = hub.add("owner/name", write_checkpoint(folder, layers=1))
    for revision, commit, layers in (("", second, 1), ("@v1", first, 2), (f"@{first}", first, 2)):
        job = prepare(None, {"encoder": NAME + revision}, {"data": support.topic_rows(30)})
        assert job.lineage["checkpoint"] == f"{NAME}@{commit}"
        assert job.pretrained.architecture.num_layers == layers


@pytest.mark.parametrize("alias", sorted(ALIASES.keys() - {"pretrained:abstracts"}))
def test_an_alias_keeps_its_commit_when_the_repository_moves_on(hub, folder, alias):
    hub.add_alias(alias, folder)
    hub.add(ALIASES[alias][5:-41], write_checkpoint(folder, layers=1))
    assert (fetched(alias).address, fetched(alias).architecture.num_layers) == (ALIASES[alias], 2)


@pytest.mark.parametrize(
    ("name", "fact"),
    [
        ("hf://owner/gated", "login"),
        ("hf://owner/lost", "no public model"),
        (f"{NAME}@v9", "revision 'v9'"),
        (f"{NAME}@{'0' * 40}", "revision '000"),
        ("hf://owner/name/more", "OWNER/NAME"),
    ],
)
def test_a_failure_names_its_cause(hub, folder, name, fact):
    hub.add("owner/name", folder)
    hub.gated.add("owner/gated")
    done = support.invoke("train", "--data", "example-tickets", "--encoder", name)
    assert done.exit_code == 1
    assert fact in done.stderr


@pytest.mark.parametrize("fault", ["architecture", "tokenizer", "max_tokens", "no PyTorch"])
def test_a_refusal_comes_before_the_weights(hub, folder, fault, monkeypatch):
    if fault == "architecture":
        edit(folder / "config.json", model_type="modernbert")
    elif fault == "tokenizer":
        edit(folder / "tokenizer_config.json", tokenizer_class="BertJapaneseTokenizer")
    elif fault == "no PyTorch":
        (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
        monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    hub.add("owner/name", folder)
    flags = ["--encoder", NAME, "--max-tokens", 129 if fault == "max_tokens" else 128]
    done = support.invoke("train", "--data", "example-tickets", *flags)
    ways = {"architecture": "register_encoder", "max_tokens": "128", "no PyTorch": "[torch]"}
    assert ways.get(fault, "--encoder words") in done.stderr
    assert "config.json" in hub.downloads
    assert {"model.safetensors", "pytorch_model.bin"}.isdisjoint(hub.downloads)


@pytest.mark.parametrize("pinned", [False, True])
def test_a_cached_checkpoint_works_offline_with_no_tokenizer_config(hub, folder, pinned):
    (folder / "tokenizer_config.json").unlink()
    commit = hub.add("owner/name", folder)
    name = f"{NAME}@{commit}" if pinned else NAME
    online, hub.is_up = fetched(name), False
    offline = fetched(name)
    assert (offline.address, offline.checksums) == (online.address, online.checksums)
    assert offline.vocabulary == online.vocabulary


def test_files_that_were_cached_from_two_commits_work_offline(hub, folder):
    first = hub.add("owner/name", folder)
    fetched()
    second = hub.add("owner/name", folder)
    Checkpoint(NAME)  # which takes only config.json from the new one
    hub.is_up = False
    assert (fetched().address, fetched().vocabulary.pieces) == (f"{NAME}@{first}", PIECES)
    with pytest.raises(SsclsError, match=f"could not download owner/name@{second}"):
        fetched(f"{NAME}@{second}")


def test_offline_a_whole_commit_takes_nothing_from_an_older_one(hub, folder):
    (folder / "tokenizer.json").write_text(Checkpoint(str(folder)).vocabulary.definition)
    hub.add("owner/name", folder)
    fetched()
    (folder / "tokenizer.json").unlink()
    (folder / "vocab.txt").write_text("\n".join(PIECES[:-1]))
    (folder / "model.safetensors").rename(folder / "part.safetensors")
    edit(folder / "model.safetensors.index.json", weight_map={"all": "part.safetensors"})
    commit = hub.add("owner/name", folder)
    online, hub.is_up = fetched(), False
    shutil.rmtree(next(hub.cache.glob("*/.no_exist")))  # as behind a mirror, which leaves no marks
    offline = fetched()
    assert (offline.address, offline.folder) == (f"{NAME}@{commit}", online.folder)
    assert offline.vocabulary.pieces == PIECES[:-1]


def test_offline_the_commit_of_the_weights_is_the_one_recorded(hub, folder):
    first = hub.add("owner/name", folder)
    fetched()
    hub.add("owner/name", folder)
    assert Checkpoint(NAME).vocabulary
    next(hub.cache.glob(f"*/snapshots/{first}/config.json")).unlink()
    hub.is_up = False
    checkpoint = fetched()
    assert len(checkpoint.checksums) == 2
    assert (checkpoint.address, checkpoint.folder.name) == (f"{NAME}@{first}", first)


def test_offline_an_alias_takes_the_commit_that_is_cached_and_records_it(hub, folder):
    repository = ALIASES["minilm"][5:-41]
    commit = hub.add(repository, folder)
    fetched(f"hf://{repository}")
    hub.is_up = False
    assert fetched("minilm").address == f"hf://{repository}@{commit}"


def test_a_lost_connection_is_not_taken_for_a_missing_file(hub, folder):
    hub.add("owner/name", folder)
    checkpoint, hub.is_up = Checkpoint(NAME), False
    with pytest.raises(SsclsError, match="HTTP 503"):
        checkpoint.with_weights()


def test_the_hubs_own_conversion_stands_for_a_pickle_that_it_was_made_from(hub, folder, tmp_path):
    (folder / "pytorch_model.bin").write_bytes(b"an older pickle")
    hub.add("owner/name", write_checkpoint(folder, layers=1), "refs/pr/1")
    (write_checkpoint(folder) / "pytorch_model.bin").write_bytes(b"a pickle")
    hub.add("owner/name", folder, "refs/pr/2")
    converted = shutil.move(folder / "model.safetensors", tmp_path / "converted")
    name = f"{NAME}@{hub.add('owner/name', folder)}"
    for hub.is_up in (True, False):
        assert (fetched(name).folder / "model.safetensors").read_bytes() == converted.read_bytes()
        assert fetched(name).address == name
    assert "pytorch_model.bin" not in hub.downloads


def test_a_conversion_of_other_shards_is_not_taken(hub, folder, monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    edit(folder / "pytorch_model.bin.index.json", weight_map={"all": "part.bin"})
    (folder / "part.bin").write_bytes(b"old")
    hub.add("owner/name", folder, "refs/pr/1")
    (folder / "model.safetensors").unlink()
    hub.add("owner/name", folder)
    assert (fetched().folder / "model.safetensors").exists()
    (folder / "part.bin").write_bytes(b"new")
    hub.add("owner/name", folder)
    with pytest.raises(SsclsError, match="PyTorch"):
        fetched()


def test_a_full_disk_is_not_taken_for_a_lost_connection(hub, folder, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, "No space left on device")

    hub.add_alias("e5-half", folder)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", full)
    done = support.invoke("train", "--data", "example-tickets")
    assert "No space left on device" in done.stderr
