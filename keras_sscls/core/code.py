"""The files of `--code`, which register a user's models and encoders."""

import sys
import traceback
from importlib import machinery, util
from pathlib import Path

from keras_sscls.core import startup
from keras_sscls.core.errors import SsclsError, first_line

LOADED: list[Path] = []  # another process that builds the same model must run these too


def load(*files: str | Path) -> None:
    """Run each as a module, which may import the files beside it."""
    for path in (Path(file).absolute() for file in files):
        if not path.is_file():
            raise SsclsError(f"--code {path}: no such file. Give the .py file of your class.")
        startup.import_tensorflow("--code")
        sys.path.append(str(path.parent))
        loader = machinery.SourceFileLoader(f"sscls_code_{path.stem}", str(path))
        spec = util.spec_from_file_location(loader.name, path, loader=loader)
        assert spec
        module = sys.modules[loader.name] = util.module_from_spec(spec)
        try:
            loader.exec_module(module)
        except Exception as error:
            steps = traceback.extract_tb(error.__traceback__)
            line = "".join([f", line {s.lineno}" for s in steps if s.filename == str(path)][-1:])
            raise SsclsError(
                f"{path}{line}: {type(error).__name__}: {first_line(error)}. "
                "Add --debug for the traceback."
            ) from error
        LOADED.append(path)
