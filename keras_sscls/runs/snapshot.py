"""A run's files in memory, for an owner that keeps no folder."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from keras_sscls.core import files
from keras_sscls.runs import partial


@dataclass(frozen=True)
class Snapshot:
    """`contents` has each file's bytes, by its path within the run."""

    contents: dict[str, bytes] = field(repr=False)

    @classmethod
    def of(cls, folder: Path) -> Self:
        paths = filter(Path.is_file, folder.rglob("*"))
        return cls({path.relative_to(folder).as_posix(): path.read_bytes() for path in paths})

    def save(self, out: Path, overwrite: bool) -> None:
        """As a training does: whole or not at all, and never over a user's files."""
        partial.check_free(out, resume=False, overwrite=overwrite)
        with partial.working_folder(out, resume=False, overwrite=overwrite) as folder:
            for name, content in self.contents.items():
                with files.replacing(folder / name) as scratch:
                    scratch.write_bytes(content)

    @contextmanager
    def unpacked(self) -> Iterator[Path]:
        """Yield a run folder that lasts as long as the block."""
        with tempfile.TemporaryDirectory() as scratch:
            for name, content in self.contents.items():
                (path := Path(scratch, name)).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            yield Path(scratch)
