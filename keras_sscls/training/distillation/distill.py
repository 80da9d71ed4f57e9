"""`sscls.distill`: a training whose data and settings follow from its teacher's."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from keras_sscls.core import console
from keras_sscls.core.documents import labels_of
from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.core.settings import READING
from keras_sscls.data import datasets, readers
from keras_sscls.data.corpus import Corpus
from keras_sscls.data.readers import Data
from keras_sscls.data.readers.labels import key_of
from keras_sscls.data.text import splitting
from keras_sscls.inference import preparation
from keras_sscls.inference.classifier import Classifier
from keras_sscls.runs import partial
from keras_sscls.runs.run import Run, open_run
from keras_sscls.training import train
from keras_sscls.training.distillation import comparison

Plan = tuple[dict[str, Any], dict[str, Data]]  # `train_run`'s settings and objects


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
    teacher = open_run(folder)
    partial.check_free(out, resume, overwrite)  # before the data is read, which may be slow
    flags = {key: value for key, value in settings.items() if key in READING}
    own = {"teacher": str(folder), **_reading_of(teacher)}
    for split in ("dev", "test"):
        if (name := getattr(teacher.config, split)) and _exists(name):
            own[split] = name
        elif name and split not in settings:
            console.warn(f"the {split} data of {folder} is not at {name}: give it with --{split}")
    is_in_place = teacher.config.data and all(map(_exists, teacher.config.data))
    found, read = (_beside_its_data if is_in_place else _in_place_of_its_data)(
        teacher, sources, flags
    )
    own |= found | {key: value for key, value in settings.items() if key not in flags}
    return train.train_run(own, {**objects, **read}, None, out, resume, overwrite)


def _beside_its_data(teacher: Run, sources: Sequence[Data], flags: Mapping[str, Any]) -> Plan:
    """Any labels are left unread, so that the student has the teacher's very splits."""
    options = preparation.text_options(teacher.description, **flags)
    corpora = [datasets.read(source, options, "train") for source in sources]
    named = {"data": teacher.config.data, "unlabelled": _names(sources)}
    return named, _texts_of(corpora, corpora)


def _in_place_of_its_data(teacher: Run, sources: Sequence[Data], flags: Mapping[str, Any]) -> Plan:
    """Those that have its labels are the training data."""
    if not sources:
        gone = [name for name in teacher.config.data if name != "-" and not _exists(name)]
        cause = f"is no longer at {listing(gone)}" if gone else "was not a file"
        raise SsclsError(
            f"the training data of {teacher.folder} {cause}. "
            "Give it with --data FILE, or give other texts of its kind."
        )
    corpora = [_read_as_before(teacher, source, flags) for source in sources]
    labelled = [corpus for corpus in corpora if _has_labels_of(teacher, corpus)]
    others = [corpus for corpus in corpora if not any(corpus is each for each in labelled)]
    objects = _texts_of(corpora, others)
    if labelled:
        objects["data"] = datasets.labelled(labelled, teacher.manifest.labels)
        console.warn(*(note for corpus in labelled for note in corpus.notes))
    pairs = list(zip(sources, corpora, strict=True))
    named = {
        key: _names([source for source, corpus in pairs if any(corpus is each for each in own)])
        for key, own in (("data", labelled), ("unlabelled", others))
    }
    return named, objects


def _read_as_before(teacher: Run, source: Data, flags: Mapping[str, Any]) -> Corpus:
    """A file that has kept its name is read with the teacher's options."""
    old, names = _reading_of(teacher), {Path(name).name for name in teacher.config.data}
    if not (isinstance(source, str | Path) and Path(source).name in names):
        old = {"several_labels": old["several_labels"]}
    options = preparation.read_options(teacher.description, **old | dict(flags))
    return datasets.read(source, options, "train")


def _reading_of(teacher: Run) -> dict[str, Any]:
    """Its manifest has the table of headings, whose file may be gone."""
    return teacher.config.reading | {"headings": None}


def _has_labels_of(teacher: Run, corpus: Corpus) -> bool:
    known = set(map(key_of, teacher.manifest.labels))
    headings = (
        h for each in corpus.records if splitting.is_structured(each) for h in each.headings or ()
    )
    given = {*labels_of(corpus.records), *(each.label for each in headings if each and each.label)}
    return not known.isdisjoint(map(key_of, given))


def _texts_of(corpora: Sequence[Corpus], unlabelled: Sequence[Corpus]) -> dict[str, Data]:
    console.warn(*(note for corpus in unlabelled for note in corpus.notes))
    documents = [document for corpus in corpora for document in corpus.require_text()]
    return {"unlabelled": documents} if documents else {}


def _names(sources: Sequence[Data]) -> list[str]:
    return [str(source) for source in sources if isinstance(source, str | Path)]


def _exists(name: str) -> bool:
    return bool(datasets.find(name)) or Path(name).exists()
