"""`sscls.train`. It checks all that it can before it imports TensorFlow."""

import gc
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from keras_sscls.core import console, interrupts, machine, startup
from keras_sscls.core.errors import SsclsError, first_line
from keras_sscls.core.version import __version__
from keras_sscls.data import readers
from keras_sscls.data.readers import Data
from keras_sscls.inference import conversions
from keras_sscls.inference.classifier import Classifier, load_run
from keras_sscls.runs import partial, recipes
from keras_sscls.runs.run import CONFIG, Run, open_run
from keras_sscls.training import resuming
from keras_sscls.training.distillation import comparison
from keras_sscls.training.setup import preparing, warm_start
from keras_sscls.training.setup.job import Job


def train(
    data: Data | None = None,
    *,
    dev: Data | None = None,
    test: Data | None = None,
    out: str | Path | None = None,
    config: str | Path | None = None,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
    callbacks: Iterable[Any] | None = None,
    **settings: Any,
) -> Classifier:
    """Train a classifier, write its run folder, and return it.

    Args:
        data: A built-in dataset's name, a file, a DataFrame, a dict of columns, or a list
            of (text, label) pairs, of (sentences, labels) pairs, of dicts, or of files.
        dev: The data that chooses the epoch. By default, a tenth of `data`.
        test: Data to score at the end.
        out: The run folder. By default `runs/MODEL-DATA`, numbered on a repeat.
        config: A recipe's name, or a YAML file of settings.
        resume: Continue from the last finished epoch of a training that was stopped.
        overwrite: Replace the run at `out`, once the new one is whole.
        quiet: Show warnings only.
        callbacks: Keras callbacks.
        **settings: Any setting of `configs/default.yaml`, such as `model`, `encoder`,
            `epochs`, `seed`, `folds` (to cross-validate too), or `init` (an earlier run, for a
            warm start).

    Raises:
        SsclsError: For bad input, with its cause and the way out.
    """
    given, objects = split_sources(settings, data=data, dev=dev, test=test)
    with console.quietly(quiet), resume_hint():
        return load_trained(train_run(given, objects, config, out, resume, overwrite, callbacks))


def split_sources(
    settings: Mapping[str, Any], **sources: Data | None
) -> tuple[dict[str, Any], dict[str, Data]]:
    """`train_run`'s settings, which name those of the `sources` that are files; and the others."""
    given = {key: str(v) if isinstance(v, Path) else v for key, v in settings.items()}
    objects: dict[str, Data] = {}
    for split, source in sources.items():
        if isinstance(source, str | Path):
            given[split] = str(source)
        elif source is not None and split == "data" and readers.are_files(source):
            given[split] = [str(file) for file in source]
        elif source is not None and readers.are_files(source):
            raise SsclsError(f"{split} takes one file. Join them with `sscls data convert`.")
        elif source is not None:
            given[split], objects[split] = ([] if split == "data" else None), source
    return given, objects


@contextmanager
def resume_hint() -> Iterator[None]:
    try:
        yield
    except partial.Interrupted as stop:
        console.warn(
            f"to resume, repeat this call on the same data with out={str(stop.out)!r}, "
            "resume=True and no overwrite"
        )
        raise


def load_trained(folder: Path) -> Classifier:
    run = open_run(folder)
    return load_run(run, asked_precision(run))


def asked_precision(run: Run) -> str:
    """The setting as it was before the training chose one."""
    return "auto" if "precision" in run.manifest.automatic else run.config.precision


def train_run(
    settings: Mapping[str, Any],
    objects: Mapping[str, Data],
    recipe: str | Path | None,
    out: str | Path | None,
    resume: bool,
    overwrite: bool,
    callbacks: Iterable[Any] | None = None,
) -> Path:
    """Train, and return the run folder. `objects` holds any split that is not a file."""
    if resume and overwrite:
        raise SsclsError("resume and overwrite exclude each other. Drop one.")
    given_out = Path(out) if out else None
    if given_out:  # before the data is read, which may be slow
        partial.check_free(given_out, resume, overwrite)
    started = resuming.started_runs(given_out) if resume else []
    if given_out and started and started[0].manifest.package_version != __version__:
        # What the command leaves open keeps the default of the release that began it.
        settings = {**recipes.read_recipe(recipe), **settings}
        recipe = started[0].folder / CONFIG
    job = preparing.prepare(recipe, settings, objects, started)
    if given_out:
        return _train_in(given_out, job, resume, overwrite, callbacks)
    name = job.config.run_name
    choices = resuming.choices(job, started) if resume else partial.default_folders(name, overwrite)
    for folder in choices:
        try:
            return _train_in(folder, job, resume, overwrite, callbacks)
        except partial.TakenError as error:  # by a training that runs beside this one
            refusal = error
    raise refusal


def _train_in(
    out: Path, job: Job, resume: bool, overwrite: bool, callbacks: Iterable[Any] | None
) -> Path:
    warm_start.check_apart(job.config, out)
    partial.check_free(out, resume, overwrite)
    if resume and partial.is_finished(out):
        resuming.check_same_job(open_run(out), job)
        partial.complete(out, partial.partial_of(out))
        console.note(f"{out} is already finished: there is nothing to resume")
        return out
    with partial.working_folder(out, resume, overwrite) as folder:
        started = resuming.open_started(folder, job)
        if resume and not partial.has_checkpoint(folder):
            console.note(f"{folder} has no finished epoch, so this starts from the first")
        with interrupts.held():
            startup.import_tensorflow()
            from keras_sscls.training import trainer
        run = trainer.train(job, folder, started, callbacks)
        _add_graphs(run)
        if job.distillation:
            comparison.compare(job.distillation, run, job)
    return out


def _add_graphs(run: Run) -> None:
    console.note("writing the ONNX graph")
    gc.collect()  # the trained model, with its optimizer, makes way for a float32 copy
    machine.release_freed_memory()
    try:
        with interrupts.unwrapped():
            conversions.write_graphs(run, run.folder)
    except OSError:  # such as a full disk, after which --resume does this again
        raise
    except Exception as error:  # whatever it is, it must not cost the model
        console.warn(f"{first_line(error)}. The run is saved with no ONNX graph, and needs Keras")
