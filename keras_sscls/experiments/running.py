"""Doing the trainings that an experiment lacks, each as a `sscls train` command of its own."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import yaml

from keras_sscls.core import code, console, machine
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.settings import OUTPUTS
from keras_sscls.experiments import inspection
from keras_sscls.experiments.grid import Grid, Row
from keras_sscls.experiments.records import Record, Trial
from keras_sscls.runs import partial
from keras_sscls.runs.run import open_run

_UNRECORDED = ("calibration", "coverage", "confusion")


def complete(grid: Grid, runs: Path) -> None:
    """Give every trial its record. The models go in the folder `runs`."""
    experiment, rows = grid.experiment, []
    for row in grid.rows:
        if absent := row.absent_data:
            console.note(
                f"{row.variant} on {row.corpus} is not run, as its data is not here: "
                f"`sscls data inspect {absent[0]}` downloads it"
            )
        else:
            rows.append(row)
    attention = experiment.needs_attention
    # Seed by seed, so that an experiment that is stopped has whole pairs.
    work = sorted(((t, row) for row in rows for t in row.trials), key=lambda w: w[0].config.seed)
    for number, (trial, row) in enumerate(work, start=1):
        example = row.plan.example if experiment.shows_example and not trial.config.seed else None
        row.records.refresh()
        if not _is_complete(row.records.find(trial), attention, example):
            if attention or example:
                inspection.read_test(trial.config, example)  # so that a fault shows before training
            console.note(
                f"{experiment.name}, run {number} of {len(work)}: "
                f"{row.variant} on {row.corpus}, seed {trial.config.seed}"
            )
            _record(trial, row, runs, attention, example)


def _is_complete(record: Record | None, attention: bool, example: str | None) -> bool:
    if record is None or (attention and not record.attention):
        return False
    return example is None or example in record.examples


def _record(trial: Trial, row: Row, runs: Path, attention: bool, example: str | None) -> None:
    record, folder = row.records.find(trial), runs / row.records.path_of(trial).stem
    if not (record and partial.is_finished(folder)):
        record = _train(trial, folder)
        row.records.add(trial, record)
    if _is_complete(record, attention, example):
        return
    # Apart, as this process's size would count in the peak memory of each later training.
    spawning = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, spawning, code.load, tuple(code.LOADED)) as process:
        found, examples = process.submit(inspection.inspect, folder, example).result()
    changes = {"attention": found, "examples": record.examples | examples}
    row.records.add(trial, record.model_copy(update=changes))


def _has_begun(folder: Path) -> bool:
    return folder.exists() or partial.has_checkpoint(partial.partial_of(folder))


def _train(trial: Trial, folder: Path) -> Record:
    begun = _has_begun(folder)
    seconds, gigabytes = _run_command(trial, folder, begun)
    run, processor = open_run(folder), machine.processor()
    metrics, history = run.metrics(), run.history()
    dev, test = (
        {key: value for key, value in (metrics[split] or {}).items() if key not in _UNRECORDED}
        for split in ("dev", "test")
    )
    return Record(
        settings=trial.settings,
        version=run.manifest.package_version,
        hardware=metrics["hardware"] | {"processor": processor.name, "cores": processor.cores},
        seconds=None if begun else round(seconds, 1),
        gigabytes=None if begun else round(gigabytes, 2),
        best_epoch=metrics["best_epoch"],
        dev=dev,
        test=test,
        history={name: [row[name] for row in history] for name in history[0]},
    )


def _run_command(trial: Trial, folder: Path, resume: bool) -> tuple[float, float]:
    """Its time in seconds, and its peak memory in GB."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".yaml") as recipe:
        yaml.safe_dump(trial.settings | trial.config.model_dump(include=set(OUTPUTS)), recipe)
        recipe.flush()
        command = [sys.executable, "-P", "-m", "keras_sscls", "train", f"--config={recipe.name}"]
        command += [f"--out={folder}", *["--resume"] * resume, *["--quiet"] * console.is_quiet()]
        command += [f"--code={path}" for path in code.LOADED]
        same_code = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}  # installed or not
        started = time.monotonic()
        # In a session of its own, Ctrl-C does not reach it, to advise a command that is not ours.
        with subprocess.Popen(
            command, env=same_code, stdout=subprocess.DEVNULL, start_new_session=True
        ) as child:
            try:
                succeeded, gigabytes = machine.wait_for(child.pid)
            finally:
                child.kill()
    if not succeeded:
        or_delete = ", or delete its folder to start it again" if _has_begun(folder) else ""
        raise SsclsError(
            f"the training of {folder} failed. Fix that{or_delete}.\n"
            "Then repeat this command: the finished runs are kept."
        )
    return time.monotonic() - started, gigabytes
