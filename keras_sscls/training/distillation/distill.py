"""`sscls.distill`: a training whose data and settings follow from its teacher's."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from keras_sscls.core import console
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.settings import READING
from keras_sscls.data import readers
from keras_sscls.data.readers import Data
from keras_sscls.inference.classifier import Classifier
from keras_sscls.runs import partial
from keras_sscls.runs.run import open_run
from keras_sscls.training import train
from keras_sscls.training.distillation import comparison
from keras_sscls.training.distillation.data import exists, plan

_OF_THE_DATA = ("teacher", "data", "unlabelled", "unlabelled_reading")


def distill(
    run: str | Path | Classifier,
    data: Data | None = None,
    *,
    out: str | Path,
    dev: Data | None = None,
    test: Data | None = None,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
    **settings: Any,
) -> Classifier:
    """Train a small, fast student of a run, write its run folder, and return it.

    Args:
        run: The teacher: a run folder, or the `Classifier` of one.
        data: More texts, which need no labels: a file, a list of files or of texts, or a
            DataFrame. If the teacher's training data has moved or was no file, give that too.
        out: The student's run folder.
        dev, test: In place of the teacher's.
        resume, overwrite, quiet: As in `sscls.train`.
        **settings: Any setting, such as `epochs` or `seed`, or `text_column` for `data`.

    Returns:
        The student. Its `metrics["distillation"]` compares it with the teacher.

    Raises:
        SsclsError: For bad input, with its cause and the way out.
    """
    folder = run.folder if isinstance(run, Classifier) else Path(run)
    sources: Any = [] if data is None else data if readers.are_files(data) else [data]
    given, objects = train.split_sources(settings, dev=dev, test=test)
    with console.quietly(quiet), train.resume_hint():
        folder = distill_run(folder, sources, given, objects, Path(out), resume, overwrite)
        student = train.load_trained(folder)
        for line in comparison.table(student.metrics[comparison.KEY]):
            console.note(line)
    return student


def distill_run(
    folder: Path,
    sources: Sequence[Data],
    settings: Mapping[str, Any],
    objects: Mapping[str, Data],
    out: Path,
    resume: bool,
    overwrite: bool,
) -> Path:
    """The options among `settings` for reading files are those of the `sources`."""
    if stated := sorted(settings.keys() & _OF_THE_DATA):
        raise SsclsError(f"{stated[0]} follows from RUN and --data. Leave it out.")
    teacher = open_run(folder)
    partial.check_free(out, resume, overwrite)  # before the data is read, which may be slow
    flags = {key: value for key, value in settings.items() if key in READING}
    own, read = plan(teacher, sources, flags)
    for split in ("dev", "test"):
        if (name := getattr(teacher.config, split)) and exists(name):
            own[split] = name
        elif name and split not in settings:
            console.warn(f"the {split} data of {folder} is not at {name}: give it with --{split}")
    own |= {"teacher": str(folder)} | {k: v for k, v in settings.items() if k not in flags}
    return train.train_run(own, {**objects, **read}, None, out, resume, overwrite)
