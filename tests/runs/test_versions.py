import os
import re
import shlex
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from google.protobuf import text_format
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from keras_sscls.export import deployment
from keras_sscls.runs import versions
from tests.support import ROOT


def models_in(text):
    return text_format.Parse(text, ModelServerConfig()).model_config_list.config


def test_drafts_that_end_together_each_get_the_next_number(tmp_path):
    for name in ("2", "009", "12.withdrawn", "v30"):
        (tmp_path / name).mkdir()
    together = threading.Barrier(8)

    def export(number):
        with versions.draft_in(tmp_path) as draft:
            (draft / "model").write_text(str(number))
            together.wait(timeout=60)
            return versions.publish(draft)

    with ThreadPoolExecutor(8) as pool:
        published = list(pool.map(export, range(8)))
    assert sorted(int(version.name) for version in published) == list(range(13, 21))
    assert [(version / "model").read_text() for version in published] == list("01234567")


def test_a_dead_draft_is_removed_and_a_live_one_is_not(tmp_path):
    (tmp_path / ".sscls-draft-dead" / "variables").mkdir(parents=True)
    with versions.draft_in(tmp_path) as live:
        with pytest.raises(KeyboardInterrupt), versions.draft_in(tmp_path):
            raise KeyboardInterrupt
        assert os.listdir(tmp_path) == [live.name]
    assert os.listdir(tmp_path) == []


def test_the_configs_are_the_servers_and_a_rollback_in_them_is_kept(tmp_path, capsys):
    out = tmp_path / "my tickets (été)"
    deployment.write_configs(out)
    config = out / "models.config"
    [model] = models_in(config.read_text())
    assert (model.name, model.base_path) == ("my-tickets-t", "/models/my-tickets-t")
    [service] = yaml.safe_load((out / "compose.yaml").read_text())["services"].values()
    assert service["volumes"] == [f".:{model.base_path}:ro"]
    assert f"--model_config_file={model.base_path}/models.config" in service["command"]
    _, docker, _, curl = map(shlex.split, deployment.instructions(out, "it's").splitlines())
    assert {f"{out}:{model.base_path}:ro", f"MODEL_NAME={model.name}"} < set(docker)
    assert "--allow_version_labels_for_unavailable_models=true" in service["command"]
    assert service["platform"] == docker[docker.index("--platform") + 1] == "linux/amd64"
    assert curl[1:] == [
        *("-H", "Content-Type: application/json", "-d"),
        '{"instances": ["it\'s"]}',
        f"http://localhost:8501/v1/models/{model.name}:predict",
    ]
    assert capsys.readouterr().err == ""

    config.write_text(config.read_text().replace("# model_version", "model_version"))
    deployment.write_configs(out)
    assert models_in(config.read_text())[0].model_version_policy.specific.versions == [1]
    [warning] = capsys.readouterr().err.splitlines()
    assert "models.config" in warning
    deployment.write_configs(out.rename(tmp_path / "renamed"))
    assert re.search(r"models\.config.* renamed", capsys.readouterr().err)


def test_the_repositorys_own_configs_serve_the_demo_as_an_exports_do(tmp_path):
    folder, out = ROOT / "savedmodels", tmp_path / "darlm-toy-zoo"
    deployment.write_configs(out)
    ours, written = ((each / "compose.yaml").read_text() for each in (folder, out))
    assert yaml.safe_load(ours) == yaml.safe_load(written.replace(f"/{out.name}", ""))
    assert (folder / "batching.config").read_text() == (out / "batching.config").read_text()
    ours, written = ((each / "models.config").read_text() for each in (folder, out))
    assert list(models_in(ours)) == list(models_in(written))
