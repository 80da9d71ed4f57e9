"""The steps of an export that need a Python process of their own."""

import os
import re
import subprocess
from collections.abc import Sequence

from keras_sscls.core.errors import SsclsError

_SETTINGS = {"KERAS_BACKEND": "tensorflow", "CUDA_VISIBLE_DEVICES": "", "PYTHONSAFEPATH": "1"}


def run_python(command: Sequence[str], doing: str, stdin: str = "", **env: str) -> str:
    """Run a Python on the CPU, and return what it prints. `doing` names the step."""
    done = subprocess.run(
        command,
        input=stdin,
        env=os.environ | _SETTINGS | env,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode < 0:
        raise SsclsError(f"{doing} was ended by signal {-done.returncode}. Is memory short?")
    if done.returncode:
        last_line = gist(done.stderr.strip().rpartition("\n")[2])
        raise SsclsError(f"{doing} failed: {last_line}") from RuntimeError(done.stderr)
    return done.stdout


def gist(message: str) -> str:
    """One of TensorFlow's errors, without its nodes' names and the draft's paths."""
    return " ".join(re.sub(r"{{.*?}}|^.*-draft-\S*;|\[Op:.*", "", message).split())[:300]
