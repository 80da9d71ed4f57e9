"""The earlier training data that a warm start replays, so as to forget no label."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from keras_sscls.core import console
from keras_sscls.core.documents import Document, as_set, is_multi_label, labels_of
from keras_sscls.core.errors import SsclsError
from keras_sscls.data import datasets
from keras_sscls.data.datasets.splits import text_key
from keras_sscls.inference import preparation
from keras_sscls.runs.run import Run, open_run
from keras_sscls.runs.seen import seen_by


def earlier_data(run: Run, given: Sequence[Document]) -> list[Document]:
    """What `run` and the runs before it were trained on, as far as their files still have it.

    A text among the `given` ones is left out, so that its newest label counts.
    """
    taken, labels, found = set(map(text_key, given)), set(run.manifest.labels), list[Document]()
    for each in _lineage(run):
        own = (d for d in seen_by(run, _read(each)) if labels.issuperset(labels_of([d])))
        found += [document for document in own if text_key(document) not in taken]
        taken.update(map(text_key, found))
    if is_multi_label(given):
        return [replace(d, labels=list(map(as_set, d.labels or ()))) for d in found]
    return found


def _lineage(run: Run) -> Iterator[Run]:
    """Newest first. With --overwrite, two runs can come to name each other."""
    met = set()
    with suppress(SsclsError):
        while run.folder.resolve() not in met:
            yield run
            met.add(run.folder.resolve())
            earlier = run.config.init or run.config.teacher
            if not (earlier and Path(earlier).is_dir()):
                return
            run = open_run(Path(earlier))


def _read(run: Run) -> list[Document]:
    """A file that can no longer be read is as good as gone."""
    flags = run.config.reading | {"headings": None}  # its manifest has that table
    options = replace(preparation.read_options(run.description, **flags), splits_text=False)
    names = [name for name in run.config.data if datasets.find(name) or Path(name).exists()]
    with suppress(SsclsError), console.quietly(), console.unwarned():
        corpora = [datasets.read(name, options, "train") for name in names]
        return datasets.labelled(corpora, run.manifest.labels)
    return []
