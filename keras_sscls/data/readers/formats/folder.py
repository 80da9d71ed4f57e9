"""A folder with a folder of texts or emails for each label, or with such files and no labels."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, Row
from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.data.readers import opening
from keras_sscls.data.readers.formats import mail
from keras_sscls.data.readers.opening import Source, suffix_of

_PAGES = (".html", ".htm")
_TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".eml", ".mbox", *_PAGES)
_UNREAD = (".pdf", ".doc", ".docx", ".rtf", ".odt")  # texts all the same
_MAILBOX = ".mbox"  # Apple Mail exports a folder of that name, with `mbox` and an index in it
_PLACES = re.compile(r"^[\d,]+ | \(line .*\)$")  # the count and the lines of one file's note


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
        unread = [path.name for path in passed if suffix_of(path.name) in _UNREAD]
        if unread and not own and source.options.read_labels:
            raise SsclsError(
                f"{folder} holds no text files, but {listing(unread, 3)}, so its label would be "
                "lost. Save their text as .txt, or move the folder away."
            )
        files, others = files + own, others + passed
    names = [str(path.relative_to(root)) for path in others]
    if outlook := next((p for p in others if suffix_of(p.name) in mail.OUTLOOK_SUFFIXES), None):
        if not files:
            raise SsclsError(f"{outlook} is an Outlook file. {mail.OUTLOOK_HINT}")
        source.note(mail.OUTLOOK_HINT.removesuffix("."))
    if not files:
        found = f", but {listing(names, 3)}" if names else ""
        raise SsclsError(
            f"{root} holds no text files{found}. Give a file, or a folder of .txt files a label."
        )
    if names:
        source.note(f"skipped {len(names):,} that are no label's text file ({listing(names, 5)})")
    return _documents(source, root, files)


def text_files(root: Path) -> Iterator[Path]:
    """Those that `read` takes, less pages, which may be reports beside a table's shards."""
    files, others = _entries(root)
    folders = [path for path in others if path.is_dir()]
    found = (path for folder in folders for path in _entries(folder)[0]) if folders else files
    return (path for path in found if suffix_of(path.name) not in _PAGES)


def _entries(folder: Path) -> tuple[list[Path], list[Path]]:
    """Its text files, and all else that is not hidden."""
    files: list[Path] = []
    others: list[Path] = []
    for path in sorted(folder.iterdir()):
        is_index = folder.suffix == _MAILBOX and path.name == "table_of_contents"
        if not (is_index or path.name.startswith((".", "__MACOSX"))):
            is_text = path.is_file() and suffix_of(path.name) in _TEXT_SUFFIXES
            (files if is_text else others).append(path)
    return files, others


def _documents(source: Source, root: Path, files: list[Path]) -> Iterator[Document]:
    notes: dict[str, list[str]] = defaultdict(list)
    numbers = itertools.count()
    for path in files:
        own, within = opening.open_file(path, source.options), path.relative_to(root)
        label = "".join(within.parts[:-1]).removesuffix(_MAILBOX)
        labels = [label] if label and source.options.read_labels else None
        for document in _read_file(own):
            name = (within.parent / document.id).as_posix()
            values = {"id": name, **document.meta, "text": document.sentences[0]}
            row = Row(next(numbers), name, values | ({"label": label} if label else {}))
            yield replace(document, id=name, labels=labels, rows=(row,))
        for note in own.notes:
            notes[_PLACES.sub("", note.removeprefix(f"{own.name}: "))].append(within.as_posix())
    for note, names in notes.items():
        source.note(f"in {len(names):,} file(s) ({listing(names, 3)}): {note}")


def _read_file(source: Source) -> Iterator[Document]:
    suffix = suffix_of(source.name)
    if suffix == ".mbox" or (not suffix and mail.is_mailbox(source)):
        return mail.read_mailbox(source)
    if suffix == ".eml" or (not suffix and mail.is_message(source)):
        return mail.read_message(source)
    with source.text() as file:
        text = file.read(limits.RECORD_CHARACTERS + 1).removeprefix("\ufeff")
    if len(text) > limits.RECORD_CHARACTERS:
        raise source.too_long("line 1")
    return iter([Document(Path(source.name).name, [text.strip()], running=True)])
