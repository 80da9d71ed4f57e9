"""Downloads, against a server on loopback."""

import hashlib
import re
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from keras_sscls import SsclsError
from keras_sscls.data.datasets import download
from keras_sscls.data.datasets.download import RemoteFile, fetch
from tests import support

CONTENT = b"the corpus\n"
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setattr(download, "user_cache_path", lambda name: tmp_path / "cache")
    monkeypatch.setenv("SSCLS_DATA_DIR", str(tmp_path / "given"))
    (tmp_path / "good").write_bytes(CONTENT)
    (tmp_path / "changed").write_bytes(b"something else")
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}"
        running.shutdown()


def test_a_mirror_is_tried_and_the_file_cached(server, tmp_path):
    file = RemoteFile("a.txt", SHA256, (f"{server}/gone", f"{server}/changed", f"{server}/good"))
    [path] = fetch("corpus", [file])
    assert path.read_bytes() == CONTENT
    (tmp_path / "good").unlink()
    assert fetch("corpus", [file]) == [path]


def test_a_wrong_checksum_keeps_nothing(server, tmp_path):
    with pytest.raises(SsclsError, match="SHA-256"):
        fetch("corpus", [RemoteFile("a.txt", SHA256, (f"{server}/changed",))])
    assert not list((tmp_path / "cache" / "corpus").iterdir())


def test_the_data_folder_comes_first_and_is_checked(server, tmp_path):
    given = tmp_path / "given" / "corpus" / "a.txt"
    given.parent.mkdir(parents=True)
    given.write_bytes(CONTENT)
    file = RemoteFile("a.txt", SHA256, (f"{server}/good",))
    assert fetch("corpus", [file]) == [given]
    given.write_bytes(b"edited")
    with pytest.raises(SsclsError, match=r"a\.txt.*SHA-256"):
        fetch("corpus", [file])


def test_a_failed_download_names_every_file_and_an_offline_command(server, tmp_path):
    env = {"https_proxy": server, "no_proxy": "", "NO_PROXY": "", "HOME": str(tmp_path)}
    env["XDG_CACHE_HOME"] = str(tmp_path)
    done = support.spawn("train", "--data", "trec", env=env, cwd=tmp_path)
    assert done.returncode == 1
    first, second = done.stderr.splitlines()
    for part in ("SSCLS_DATA_DIR", "QC/train_5500.label", "QC/TREC_10.label", "raw/TREC.test"):
        assert part in first
    assert "sscls train --data example-tickets --encoder words" in second
    assert not (tmp_path / "runs").exists()


def test_a_failed_encoder_download_offers_the_way_out(server, tmp_path):
    env = {"HF_ENDPOINT": server, "HF_HUB_CACHE": str(tmp_path / "hub")}
    done = support.spawn("train", "--data", "example-tickets", env=env, cwd=tmp_path)
    assert done.returncode == 1
    first, second = done.stderr.splitlines()
    assert "model.safetensors" in first
    assert "https://huggingface.co/intfloat/e5-small-v2" in first
    assert "--encoder words" in second


def test_a_file_that_a_mirror_lacks_is_a_refusal_not_a_failed_download(server, tmp_path):
    cached = tmp_path / "hub" / "models--owner--name"
    for name, text in (("refs/main", "0"), ("snapshots/0/config.json", '{"model_type": "bert"}')):
        (cached / name).parent.mkdir(parents=True)
        (cached / name).write_text(text)
    env = {"HF_ENDPOINT": server, "HF_HUB_CACHE": str(tmp_path / "hub")}
    arguments = ("--data", "example-tickets", "--encoder", "hf://owner/name")
    done = support.spawn("train", *arguments, env=env, cwd=tmp_path)
    assert done.returncode == 1
    assert re.search(r"hf://owner/name.*vocab\.txt", done.stderr)


def test_a_file_known_by_its_git_blob_id(server):
    hashed = subprocess.run(["git", "hash-object", "--stdin"], input=CONTENT, capture_output=True)
    checksum = f"git:{hashed.stdout.decode().strip()}"
    with pytest.raises(SsclsError, match="git blob id"):
        fetch("corpus", [RemoteFile("a.txt", checksum, (f"{server}/changed",))])
    [path] = fetch("corpus", [RemoteFile("a.txt", checksum, (f"{server}/good",))])
    assert path.read_bytes() == CONTENT
