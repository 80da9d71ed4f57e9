"""What it takes to serve an export: the server's config files, and the lines to type."""

import json
import re
import shlex
from pathlib import Path

import yaml

from keras_sscls.core import console, files
from keras_sscls.registry import engines
from keras_sscls.runs import versions

IMAGE = "tensorflow/serving:2.21.0"
_PLATFORM = "linux/amd64"
_COMPOSE_HEADER = (
    "# The image is built for amd64 only. An Arm machine must emulate it, which may fail.\n"
)
# TF Serving has no authentication, so its ports open to this machine alone.
_PORTS = ["127.0.0.1:8500:8500", "127.0.0.1:8501:8501"]

_MODELS = """\
model_config_list {{
  config {{
    name: "{name}"
    base_path: "/models/{name}"
    model_platform: "tensorflow"
    # The highest version is served. To roll back, name another:
    # model_version_policy {{ specific {{ versions: 1 }} }}
  }}
}}
"""
_BATCHING = f"""\
# A request waits for no other: those that queue up meanwhile run together.
batch_timeout_micros {{ value: 0 }}
# A request with more rows is refused. No allowed_batch_sizes: they would pad a lone sentence.
max_batch_size {{ value: {engines.BATCH_SIZE} }}
max_enqueued_batches {{ value: 100 }}
num_batch_threads {{ value: 2 }}
"""


def model_name(out: Path) -> str:
    """The folder's name, in the characters that are safe in a URL and a shell."""
    return re.sub(r"[^A-Za-z0-9._-]+", "-", out.resolve().name).strip("-.") or "model"


def write_configs(out: Path) -> None:
    """A file that is there is the user's: it may hold a rollback."""
    name = model_name(out)
    service = {
        "image": IMAGE,
        "platform": _PLATFORM,
        "ports": _PORTS,
        "volumes": [f".:/models/{name}:ro"],
        "command": [
            f"--model_config_file=/models/{name}/models.config",
            "--model_config_file_poll_wait_seconds=10",
            # Without it, `version_labels` stops the server as it starts, with no model loaded yet.
            "--allow_version_labels_for_unavailable_models=true",
            *_flags(name),
        ],
        "restart": "unless-stopped",
    }
    compose = yaml.safe_dump({"services": {"serving": service}}, sort_keys=False)
    contents = {
        "models.config": _MODELS.format(name=name),
        "batching.config": _BATCHING,
        "compose.yaml": _COMPOSE_HEADER + compose,
    }
    for file, content in contents.items():
        if not (out / file).exists():
            files.write_text(out / file, content)
            versions.share(out / file)
    config = out / "models.config"
    words = re.findall(r"[\w.-]+", re.sub("#.*", "", config.read_text("utf-8", "replace")))
    if name not in words:
        console.warn(f"{config} does not name {name}, so Compose will not serve it by that name")
    elif "specific" in words:
        console.warn(f"{config} pins a version; change that to serve the new one")


def instructions(out: Path, example: str) -> str:
    """Two shell commands: one starts the server, and the other asks it about `example`."""
    name = model_name(out)
    # In the background, since the image's shell may not pass Ctrl-C on to the server.
    docker = ["docker", "run", "-d", "--rm", "--platform", _PLATFORM, "--name", f"sscls-{name}"]
    docker += [word for port in _PORTS for word in ("-p", port)]
    docker += ["-v", f"{out.resolve()}:/models/{name}:ro", "-e", f"MODEL_NAME={name}"]
    body = json.dumps({"instances": [example]})
    url = f"http://localhost:8501/v1/models/{name}:predict"
    curl = ["curl", "-H", "Content-Type: application/json", "-d", body, url]
    return (
        f"Serve it, until `docker kill sscls-{name}` (or run `docker compose up -d` in {out}):\n"
        f"  {shlex.join([*docker, IMAGE, *_flags(name)])}\n"
        f"It takes some seconds to load. Then ask it:\n  {shlex.join(curl)}"
    )


def _flags(name: str) -> list[str]:
    return [
        "--enable_batching",
        f"--batching_parameters_file=/models/{name}/batching.config",
        f"--rest_api_timeout_in_ms={engines.TIMEOUT * 1000:.0f}",
    ]
