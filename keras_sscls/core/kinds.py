"""The seam of the five parts of a run: task, tokenizer, encoder, model and engine."""

import pkgutil
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any, TypeVar

from keras_sscls.core import forks, startup
from keras_sscls.core.errors import SsclsError, suggestion
from keras_sscls.core.settings import Settings


@dataclass(frozen=True, eq=False)
class Kind:
    """One kind of a part. A subclass adds the abilities that callers ask for, in place of a name.

    Attributes:
        name: What settings and run folders call it.
        source: Its class. Ours are named as `module:Class`, so that no framework loads before use.
        settings: Those that it reads.
        recipe: The file of `configs/` whose defaults it lays over `default.yaml`.
        defaults: Those of a user's class, which come after that.
        is_custom: Whether a user registered it.
        needs_tensorflow: Whether its class does.
    """

    name: str
    source: str | type
    settings: type[Settings] = Settings
    recipe: str | None = None
    defaults: Mapping[str, Any] = field(default_factory=dict)
    is_custom: bool = False
    needs_tensorflow: bool = True

    def load(self) -> Any:
        with forks.one_at_a_time() if self.needs_tensorflow else nullcontext():
            if self.needs_tensorflow:
                startup.import_tensorflow()
            source = self.source
            return pkgutil.resolve_name(source) if isinstance(source, str) else source


K = TypeVar("K", bound=Kind)


class UnregisteredError(SsclsError):
    """No kind has that name."""


class Registry(dict[str, K]):
    """The kinds of one `part`, by name."""

    def __init__(self, part: str, *kinds: K) -> None:
        super().__init__((kind.name, kind) for kind in kinds)
        self.part = part

    def __missing__(self, name: str) -> K:
        raise UnregisteredError(
            f"the {self.part} {name!r} is not registered.{suggestion(name, self)} "
            f"These are: {', '.join(self)}.\nFor a class of your own, pass its file with "
            "--code FILE.py; in Python, import it first."
        )
