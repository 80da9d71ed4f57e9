"""The two entry points. Each checks its input before it imports TensorFlow."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from keras_sscls import console, startup
from keras_sscls.formats import Data
from keras_sscls.storage import partial
from keras_sscls.storage.run import open_run
from keras_sscls.training import job as jobs

if TYPE_CHECKING:
    from keras_sscls.classifier import Classifier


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
    **settings: Any,
) -> "Classifier":
    """Train a classifier, write its run folder, and return it.

    Args:
        data: A built-in dataset's name, a file, a DataFrame, a dict of columns, or a list
            of (text, label) pairs, of (sentences, labels) pairs, of dicts, or of files.
        dev: The data that chooses the epoch. By default, a tenth of `data`.
        test: Data to score at the end.
        out: The run folder. By default `runs/MODEL-DATA`, numbered on a repeat.
        config: A recipe's name, or a YAML file of settings.
        resume: Go on from the last finished epoch of a training that was stopped.
        overwrite: Replace the run at `out`, once the new one is whole.
        quiet: Show warnings only.
        **settings: Any setting of `configs/default.yaml`, such as `model`, `encoder`,
            `epochs` or `seed`.

    Raises:
        SsclsError: For bad input, with its cause and the way out.
    """
    given = {key: str(v) if isinstance(v, Path) else v for key, v in settings.items()}
    objects = {}
    for split, source in (("data", data), ("dev", dev), ("test", test)):
        if isinstance(source, str | Path):
            given[split] = str(source)
        elif source is not None and split == "data" and _is_list_of_files(source):
            given[split] = [str(file) for file in source]
        elif source is not None:
            given[split], objects[split] = ([] if split == "data" else None), source
    with console.quietly(quiet):
        folder = train_run(given, objects, config, out, resume, overwrite)
    return load(folder, precision=open_run(folder).config.precision)


def train_run(
    settings: Mapping[str, Any],
    objects: Mapping[str, Data],
    recipe: str | Path | None,
    out: str | Path | None,
    resume: bool,
    overwrite: bool,
) -> Path:
    """Train, and return the run folder. `objects` holds any split that is not a file."""
    if out:  # before the data is read, which may be slow
        partial.check_free(Path(out), resume, overwrite)
    job = jobs.prepare(recipe, settings, objects)
    folder = Path(out or partial.default_folder(job.config.run_name, resume, overwrite))
    partial.check_free(folder, resume, overwrite)
    with partial.working_folder(folder, resume, overwrite) as working:
        startup.import_tensorflow()
        from keras_sscls.training import trainer

        trainer.train(job, working)
    return folder


def load(run: str | Path, *, precision: str = "auto") -> "Classifier":
    """Load a run folder. `precision` is `auto`, `float32` or `bfloat16`."""
    opened = open_run(Path(run))
    startup.import_tensorflow()
    from keras_sscls import classifier

    return classifier.from_run(opened, precision)


def _is_list_of_files(source: object) -> bool:
    """Paths, or strings of which one at least is a file. Other strings are unlabelled texts."""
    if not isinstance(source, list | tuple) or not all(isinstance(i, str | Path) for i in source):
        return False
    return any(isinstance(item, Path) or os.path.isfile(item) for item in source)
