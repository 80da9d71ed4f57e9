"""A folder with a folder of text files for each label, or with text files and no labels."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, Row
from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.data.readers import opening
from keras_sscls.data.readers.opening import Source

_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".eml")


def read(source: Source) -> Iterator[Document]:
    root = Path(source.name)
    files, others = _entries(root)
    folders = [path for path in others if path.is_dir()]
    if folders:
        others, files = [*files, *(path for path in others if not path.is_dir())], []
    for folder in folders:
        own, passed = _entries(folder)
        if inner := next((path for path in passed if path.is_dir()), None):
            raise SsclsError(
                f"{inner} is a folder within a label's folder. Give the folder whose own "
                "folders are the labels and hold the text files."
            )
        files, others = files + own, others + passed
    names = [str(path.relative_to(root)) for path in others]
    if not files:
        found = f", but {listing(names, 3)}" if names else ""
        raise SsclsError(
            f"{root} holds no text files{found}. Give a file, or a folder of .txt files a label."
        )
    if names:
        source.note(f"skipped {len(names):,} that are no label's text file ({listing(names, 5)})")
    return _documents(source, root, files)


def _entries(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its text files, and all else that is not hidden."""
    files: list[Path] = []
    others: list[Path] = []
    for path in sorted(folder.iterdir()):
        if not path.name.startswith((".", "__MACOSX")):
            suffix = Path(path.name.lower().strip().removesuffix(".gz")).suffix
            (files if path.is_file() and suffix in _TEXT_SUFFIXES else others).append(path)
    return files, others


def _documents(source: Source, root: Path, files: list[Path]) -> Iterator[Document]:
    notes: Counter[str] = Counter()
    for number, path in enumerate(files):
        own = opening.open_file(path, source.options)
        with own.text() as file:
            text = file.read(limits.RECORD_CHARACTERS + 1).removeprefix("\ufeff")
        if len(text) > limits.RECORD_CHARACTERS:
            raise own.too_long("line 1")
        text = text.strip()
        notes.update(note.removeprefix(f"{own.name}: ") for note in own.notes)
        within = path.relative_to(root)
        name, label = within.as_posix(), "".join(within.parts[:-1])
        values = {"id": name, "text": text} | ({"label": label} if label else {})
        labels = [label] if label and source.options.read_labels else None
        yield Document(name, [text], labels, rows=(Row(number, name, values),), running=True)
    for note, count in notes.items():
        source.note(f"{count:,} file(s) {note}")
