"""Work that needs Keras on TensorFlow, in a new process if this one cannot do it.

Only that backend gives plain ops, and a process cannot change its backend.
"""

import os
import pkgutil
import re
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from keras_sscls.core import code, forks
from keras_sscls.core.errors import SsclsError
from keras_sscls.registry.engines import KERAS
from keras_sscls.runs import weights
from keras_sscls.runs.run import WEIGHTS, Run, open_run

_ENVIRONMENT = {"KERAS_BACKEND": "tensorflow", "CUDA_VISIBLE_DEVICES": "", "PYTHONSAFEPATH": "1"}


class ProcessError(SsclsError):
    """The other process failed, or cannot be used."""


def write(writer: str, run: Run, folder: Path, model: Any = None) -> None:
    """Call `module:function` with a float32 `KerasEngine` on the CPU, and with `folder`.

    That has the run's saved weights, unless such a `model` is given. A process that has not
    imported Keras is spared it.
    """
    keras = sys.modules.get("keras")
    if keras and keras.backend.backend() == "tensorflow" and forks.can_run_keras():
        return _write(writer, run, folder, model)
    if any(kind.is_custom for kind in run.parts) and not code.LOADED:
        raise ProcessError(
            "under JAX, your own class converts only from the file of --code FILE.py."
        )
    with tempfile.TemporaryDirectory() as copy:
        if model is not None:
            run = replace(run, folder=Path(copy))
            run.write()
            weights.save(
                run.folder / WEIGHTS, weights.by_path(model.weights), run_id=run.manifest.run_id
            )
        # It must import this very package, which need not be installed.
        paths = filter(None, [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")])
        command = [sys.executable, "-m", __name__, writer, run.folder, folder, *code.LOADED]
        run_python(list(map(str, command)), "writing the graph", PYTHONPATH=os.pathsep.join(paths))


def _write(writer: str, run: Run, folder: Path, model: Any = None) -> None:
    engine = KERAS.load()
    from keras_sscls.models import hardware

    with forks.one_at_a_time(), hardware.as_served():
        pkgutil.resolve_name(writer)(engine(run, "float32", model), folder)


def run_python(command: Sequence[str], step: str, stdin: str = "", **env: str) -> str:
    """Run a Python on the CPU, and return what it prints."""
    env = os.environ | _ENVIRONMENT | env
    done = subprocess.run(
        command, input=stdin, env=env, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode < 0:
        raise ProcessError(f"{step} was ended by signal {-done.returncode}. Is memory short?")
    if done.returncode:
        last_line = gist(done.stderr.strip().rpartition("\n")[2])
        raise ProcessError(f"{step} failed: {last_line}") from RuntimeError(done.stderr)
    return done.stdout


def gist(message: str) -> str:
    """One of TensorFlow's errors, without its nodes' names and the draft's paths."""
    noise = r"{{.*?}}|^.*-draft-\S*;|\[Op:.*|^keras_sscls\S*Error:"
    return " ".join(re.sub(noise, "", message).split())[:300]


if __name__ == "__main__":
    code.load(*sys.argv[4:])
    _write(sys.argv[1], open_run(Path(sys.argv[2])), Path(sys.argv[3]))
