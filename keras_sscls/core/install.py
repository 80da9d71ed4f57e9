"""What the light install lacks, and the one message that says how to get the full one."""

import importlib.util
import sys
from collections.abc import Callable, Container
from typing import Any, NamedTuple

from keras_sscls.core.errors import SsclsError

# What `lazy_loader` gives a package: its `__getattr__`, `__dir__` and `__all__`.
Lazy = tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]

ON_WINDOWS = sys.platform == "win32"

# The two distributions own the same files, so to uninstall the light one later would break both.
_GET_THE_FULL_ONE = """
  pip uninstall -y keras-sscls-lite
  pip install .          # in a clone
  pip install git+URL    # or from the repository's URL"""


class Extra(NamedTuple):
    """Modules that only the full install has. With `suffice`, pip can add them to the light one."""

    modules: tuple[str, ...]
    suffice: bool = False

    def missing(self) -> list[str]:
        """This imports nothing."""
        return [m for m in self.modules if not (sys.modules.get(m) or importlib.util.find_spec(m))]

    def require(self, purpose: str) -> None:
        """Raise unless they are installed. `purpose` is the subject of the message."""
        if not (missing := self.missing()):
            return
        alone = f"Add it with `pip install {' '.join(missing)}`, or get" if self.suffice else "Get"
        where = ", which on Windows needs WSL" if ON_WINDOWS else ""
        raise NotInstalledError(
            f"{purpose} needs {missing[0]}, which the light install leaves out. "
            f"{alone} the full install{where}:{_GET_THE_FULL_ONE}"
        )

    def guard(self, package: str, lazy: Lazy, names: Container[str] | None = None) -> Lazy:
        """Make these `names` of a lazy package, or all, require the modules.

        Without the modules they are not listed, so that `help` and `import *` still work.
        """
        get, _, listed = lazy
        guarded = [name for name in listed if names is None or name in names]
        usable = [name for name in listed if name not in guarded] if self.missing() else listed

        def get_or_raise(name: str) -> Any:
            if name in guarded:
                self.require(f"{package}.{name}")
            return get(name)

        return get_or_raise, usable.copy, usable


class NotInstalledError(SsclsError, ImportError):
    """The work needs a library that is not there."""


TENSORFLOW = Extra(("tensorflow",))
KERAS = Extra(("keras",))  # the layers and models run on JAX too
PLOTS = Extra(("matplotlib", "jinja2", "scipy"))  # of figures, pages and the report
SKLEARN = Extra(("sklearn",))
SENTENCEPIECE = Extra(("sentencepiece",))
PARQUET = Extra(("pyarrow",), suffice=True)
