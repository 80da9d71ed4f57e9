"""Users' own classes: those of the manual, and a registry that forgets them again."""

import re
import sys
from contextlib import contextmanager
from unittest import mock

from keras_sscls.core import code
from keras_sscls.registry.encoders import ENCODERS
from keras_sscls.registry.models import MODELS
from tests.support import ROOT


@contextmanager
def own_registries():
    with (
        mock.patch.dict(MODELS),
        mock.patch.dict(ENCODERS),
        mock.patch.object(code, "LOADED", []),
        mock.patch.object(sys, "path", list(sys.path)),
    ):
        yield


def write_examples(folder):
    """The files that "Extending" shows, as flags."""
    page = (ROOT / "docs/guides/extending.md").read_text()
    for source, name in re.findall(r"```python\n(# (\w+\.py)\n.*?)```", page, re.DOTALL):
        (folder / name).write_text(source)
    return [f"--code={folder / name}" for name in ("diverse.py", "bigru.py")]
