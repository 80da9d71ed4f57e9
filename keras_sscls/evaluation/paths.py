"""A report is for sharing, so it holds no path that leads out of the current folder."""

import os
import re
from pathlib import Path

from keras_sscls.config import PLACES, Config

_PATH_START = re.compile(r"""(?<![^\s'"(=])(?=/|\.\./)""")


def with_names(config: Config) -> Config:
    def name_of(place: str | None) -> str | None:
        return place if place is None or "://" in place else Path(place).name or place

    names = {key: name_of(getattr(config, key)) for key in PLACES if key != "data"}
    return config.model_copy(update=names | {"data": list(map(name_of, config.data))})


def without_folders(message: str) -> str:
    """A path may hold spaces, so only the disk can tell where its folders end."""
    first, *rest = _PATH_START.split(message)
    for part in rest:
        ends = (slash.end() for slash in re.finditer("/", part))
        start = max((end for end in ends if end > 1 and os.path.isdir(part[:end])), default=0)
        first += part[start:]
    return first
