"""Builds from the source in the folder above, with no link to it, which Windows would lack."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SharedSource(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        root = here if (here / "PKG-INFO").exists() else here.parent  # an sdist has its own copy
        if self.target_name == "sdist":
            places = {name: name for name in ("keras_sscls", "configs", "LICENSE")}
        elif version == "editable":
            places = {}
        else:
            places = {"keras_sscls": "keras_sscls", "configs": "keras_sscls/configs"}
            build_data["extra_metadata"][str(root / "LICENSE")] = "LICENSE"
        build_data["force_include"] |= {str(root / name): to for name, to in places.items()}
