"""What a kill would leave on the disk, at each of the moments when that changes."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest


def contents(folder):
    return {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*")
    }


@contextmanager
def moments(home, store):
    """Yield a list that gains a copy of `home` before each rename or removal in it, and at the end.

    Before a rename, the scratch file is cut in half, as by a kill while it is written.
    """
    copies = []

    def copy():
        copies.append(Path(shutil.copytree(home, store / str(len(copies)))))

    def watched(function):
        def call(path, *args, **kwargs):
            path_at = Path(path).absolute()
            if path_at.is_relative_to(home) and path_at.exists():
                copy()
                if function.__name__ == "replace":
                    os.truncate(copies[-1] / path_at.relative_to(home), path_at.stat().st_size // 2)
            return function(path, *args, **kwargs)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("replace", "rename", "unlink", "rmdir"):
            patch.setattr(os, name, watched(getattr(os, name)))
        yield copies
    copy()
