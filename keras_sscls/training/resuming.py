"""Which stopped training a job resumes, and whether it is the same job."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.core.settings import OUTPUTS, PLACES
from keras_sscls.pretrained.checkpoint import Checkpoint
from keras_sscls.runs import partial
from keras_sscls.runs.config import in_effect
from keras_sscls.runs.run import MANIFEST, PARTIAL, Run, damaged, open_run
from keras_sscls.training.setup.job import Job

AUTOMATIC = {"epochs": None, "precision": "auto"}  # the values that leave the choice to training


def started_runs(out: Path | None) -> list[Run]:
    """The readable trainings at `out`, or else in `runs/`: unfinished first, then newest first."""
    folders = [partial.partial_of(out), out] if out else _newest_first("*")
    runs = []
    for folder in sorted(folders, key=lambda folder: folder.suffix != PARTIAL):
        with suppress(SsclsError):
            runs.append(open_run(folder))
    return runs


def choices(job: Job, started: Sequence[Run]) -> list[Path]:
    """The runs that `--resume` with no `--out` may mean, the likeliest first."""
    name = job.config.run_name
    pattern = re.compile(rf"{re.escape(name)}(-\d+)?{re.escape(PARTIAL)}")
    named = [f for f in _newest_first(f"*{PARTIAL}") if pattern.fullmatch(f.name)]
    same = [run.folder for run in started if not any(_changes(run, job))]
    opened = {run.folder for run in started}
    unfinished = [f for f in same if f.suffix == PARTIAL]
    unfinished += [f for f in named if f not in opened]  # stopped before it wrote its job down
    # With no match, the nearest is named, so that its refusal says what differs.
    folders = unfinished or same[:1] or named[:1] or [partial.RUNS / name]
    return [partial.out_of(folder) for folder in folders]


def open_started(folder: Path, job: Job) -> Run | None:
    """The training that was begun in the partial `folder`, if any, once it is found to be `job`."""
    if not (folder / MANIFEST).exists():
        if partial.has_checkpoint(folder):
            raise damaged(folder / MANIFEST, FileNotFoundError())
        return None
    started = open_run(folder)
    check_same_job(started, job)
    if backend := os.environ.get("KERAS_BACKEND"):
        check_same_machine(started, backend, started.config.precision)
    return started


def check_same_job(started: Run, job: Job) -> None:
    _refuse(started, list(_changes(started, job)))


def check_same_machine(started: Run, backend: str, precision: str) -> None:
    pairs = {
        "backend": (started.manifest.backend, backend),
        "precision": (started.config.precision, precision),
    }
    _refuse(started, [f"{key} was {old!r}" for key, (old, new) in pairs.items() if old != new])


def _changes(started: Run, job: Job) -> Iterator[str]:
    """What differs. Files are compared by their content, so they may move."""
    read = (in_effect(started.config) | in_effect(job.config)) - {*PLACES, *OUTPUTS}
    for key, old in started.config:
        new = getattr(job.config, key, None)
        left_open = key in started.manifest.automatic and new == AUTOMATIC.get(key)
        if key in read and old != new and not left_open:
            yield f"{key} was {old!r}"
    for split, new in job.data_fingerprint.items():
        if started.manifest.data_fingerprint.get(split) != new:
            yield f"the {split} data differs"
    if started.manifest.start_fingerprint != job.start_fingerprint or _other_blocks(started, job):
        yield _changed_start(started, job)


def _other_blocks(started: Run, job: Job) -> bool:
    """The same files are another encoder under an alias that keeps only some of their blocks."""
    if not (started.parts.encoder.takes_weights and isinstance(job.pretrained, Checkpoint)):
        return False
    blocks = job.pretrained.blocks_at(started.config.encoder_depth)
    return blocks != started.manifest.encoder.get("num_layers", blocks)


def _changed_start(started: Run, job: Job) -> str:
    old = {key: getattr(started.config, key) for key in ("teacher", "init", "vectors", "encoder")}
    for key, name in old.items():
        if name != getattr(job.config, key):
            return f"{key} was {name!r}"
    was = f" (it was {started.manifest.checkpoint})" if started.manifest.checkpoint else ""
    return next(f"the content of {k} {name} has changed{was}" for k, name in old.items() if name)


def _refuse(started: Run, changes: Sequence[str]) -> None:
    if changes:
        raise SsclsError(
            f"cannot resume {started.folder}: {listing(changes)}.\n"
            "Repeat its command as it was, or start again with --overwrite."
        )


def _newest_first(pattern: str) -> list[Path]:
    folders = (path for path in partial.RUNS.glob(pattern) if path.is_dir())
    return sorted(folders, key=lambda path: (path.stat().st_mtime, path.name), reverse=True)
