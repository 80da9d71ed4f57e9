"""A distillation's data: its teacher's, where that can be found, and the user's other texts."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from keras_sscls.core import console
from keras_sscls.core.documents import Document, labels_of
from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.core.settings import listed
from keras_sscls.data import datasets
from keras_sscls.data.corpus import Corpus
from keras_sscls.data.datasets.splits import text_key
from keras_sscls.data.readers import Data
from keras_sscls.data.readers.labels import key_of
from keras_sscls.data.text import splitting
from keras_sscls.inference import preparation
from keras_sscls.registry.encoders import TEXT_READING
from keras_sscls.runs.run import Run

Plan = tuple[dict[str, Any], dict[str, Data]]  # `train_run`'s settings and objects

_ENOUGH_LABELLED = 20  # records, for a file with more that have no label to be training data


class _Read(NamedTuple):
    source: Data
    corpus: Corpus


def plan(teacher: Run, sources: Sequence[Data], flags: Mapping[str, Any]) -> Plan:
    """`flags` say how to read the `sources`."""
    settings = _reading_of(teacher) | {"data": teacher.config.data}
    objects: dict[str, Data] = {}
    if teacher.config.data and all(map(exists, teacher.config.data)):
        # Any labels are left unread, so that the student has the teacher's very splits.
        options = preparation.text_options(teacher.description, **flags)
        read = others = [_Read(each, datasets.read(each, options, "train")) for each in sources]
    else:
        read = _with_what_is_left(teacher, sources, flags)
        labelled = [each for each in read if _has_labels_of(teacher, each.corpus)]
        others = [each for each in read if not _has_labels_of(teacher, each.corpus)]
        settings["data"] = _names(labelled)
        if labelled:
            settings |= flags
            objects["data"] = _labelled(teacher, [each.corpus for each in labelled])
    console.warn(*(note for each in others for note in each.corpus.notes))
    if texts := [document for each in read for document in each.corpus.require_text()]:
        objects["unlabelled"] = texts
    of_texts = {
        key: listed(flags[key]) if key == "text_column" else flags[key]
        for key in flags.keys() & TEXT_READING
    }
    return settings | {
        "unlabelled": _names(others),
        "unlabelled_reading": dict(sorted(of_texts.items())),
    }, objects


def exists(name: str) -> bool:
    return bool(datasets.find(name)) or Path(name).exists()


def _with_what_is_left(
    teacher: Run, sources: Sequence[Data], flags: Mapping[str, Any]
) -> list[_Read]:
    """Those of the teacher's files that have not moved, unless the `sources` have their texts."""
    if not sources:
        gone = [name for name in teacher.config.data if name != "-" and not exists(name)]
        cause = f"is no longer at {listing(gone)}" if gone else "was not a file"
        raise SsclsError(
            f"the training data of {teacher.name} {cause}. "
            "Give it with --data FILE, or give other texts of its kind."
        )
    given = [_read_as_before(teacher, source, flags) for source in sources]
    texts = {text_key(document) for each in given for document in each.corpus.records}
    left = (_read_as_before(teacher, name, {}) for name in filter(exists, teacher.config.data))
    return [each for each in left if {*map(text_key, each.corpus.documents)} - texts] + given


def _read_as_before(teacher: Run, source: Data, flags: Mapping[str, Any]) -> _Read:
    """A file that has kept its name is read with the teacher's options."""
    old, names = _reading_of(teacher), {Path(name).name for name in teacher.config.data}
    if not (isinstance(source, str | Path) and Path(source).name in names):
        old = {"several_labels": old["several_labels"]}
    options = preparation.read_options(teacher.description, **old | dict(flags))
    return _Read(source, datasets.read(source, options, "train"))


def _reading_of(teacher: Run) -> dict[str, Any]:
    """Its manifest has the table of headings, whose file may be gone."""
    return teacher.config.reading | {"headings": None}


def _has_labels_of(teacher: Run, corpus: Corpus) -> bool:
    found = [
        splitting.labelled_part(d) if d.article and not d.labels else d for d in corpus.documents
    ]
    labelled = [document for document in found if document and document.labels]
    known = set(map(key_of, teacher.manifest.labels))
    is_enough = len(labelled) >= min(_ENOUGH_LABELLED, len(found) / 2)
    return is_enough and not known.isdisjoint(map(key_of, labels_of(labelled)))


def _labelled(teacher: Run, corpora: Sequence[Corpus]) -> list[Document]:
    """The other records are not skipped, as in a training, but learned as unlabelled texts."""
    parts = list(map(copy, corpora))
    for part in parts:
        part.records = [each for each in part.records if each.labels or each.article]
    documents = datasets.labelled(parts, teacher.manifest.labels)
    console.warn(*(note for part in parts for note in part.notes))
    return [replace(document, article=None) for document in documents]  # they have been chosen


def _names(read: Sequence[_Read]) -> list[str]:
    return [str(each.source) for each in read if isinstance(each.source, str | Path)]
