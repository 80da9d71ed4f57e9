"""A folder of files that are one table, as Spark and Hugging Face write it."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

from keras_sscls.core.documents import Document
from keras_sscls.core.errors import SsclsError, listing, quoted
from keras_sscls.data.corpus import Layout
from keras_sscls.data.readers import opening
from keras_sscls.data.readers.cells import NamedRow
from keras_sscls.data.readers.formats import detection, folder
from keras_sscls.data.readers.opening import Source, suffix_of
from keras_sscls.data.readers.options import NO_COLUMN
from keras_sscls.data.readers.tables import rows

_SUFFIXES = (".parquet", ".csv", ".tsv", ".json", ".jsonl", ".ndjson")
_PART = re.compile(r"part-(?:[mr]-)?\d{5}\b")  # Spark's, of any ending or none
_NO_DATA = re.compile(
    r"(?i)[._]|(readme|licen[cs]e)(\.md|\.txt)?$|(dataset_(infos?|dict)|state)\.json$"
)
_SPLITS = {
    split: re.compile(rf"(?i)(?<![a-z])({words})(set|data)?(?![a-z])")
    for split, words in {
        "train": "train|training",
        "dev": "dev|val|valid|validation",
        "test": "test|testing|eval|evaluation",
    }.items()
}
_NUMBERING = re.compile(r"[\W_]*(?<![a-z])(c?\d+|[\da-f]{4,}|of)(?![a-z\d])|(?<=[a-z])\d+")
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def matches(root: Path) -> bool:
    """Whether it has tables, and no texts but a README and the like."""
    texts = (path for path in folder.text_files(root) if not _is_shard(path))
    return all(_NO_DATA.match(path.name) for path in texts) and bool(_shards(root))


def read(source: Source) -> Iterator[Document]:
    root = Path(source.name)
    if (root / "_delta_log").is_dir():
        raise SsclsError(
            f"{root} is a Delta table, whose files may hold deleted rows. Save it as Parquet."
        )
    paths = _of_one_split(source, _shards(root))
    kinds = {(*_plain_folders(path), suffix_of(path.name)): path for path in paths}
    if len(kinds) > 1:
        raise _several_tables(source, list(kinds.values()))
    documents = rows.to_documents(source, _rows(source, paths))
    if source.options.text_by_number:  # as of one file with no header, nothing to remember
        source.layout.text, source.layout.label = [], None
    return documents


def _is_shard(path: Path) -> bool:
    is_data = suffix_of(path.name) in _SUFFIXES or _PART.match(path.name)
    return bool(is_data) and not _NO_DATA.match(path.name)


def _shards(root: Path) -> list[Path]:
    """Their paths within it, in the order of their numbers. Spark leaves some empty."""
    found = []
    for parent, folders, files in os.walk(root):
        folders[:] = [name for name in folders if "=" in name or not name.startswith((".", "_"))]
        paths = filter(_is_shard, (Path(parent, name) for name in files))
        found += [p.relative_to(root) for p in paths if not p.exists() or p.stat().st_size]
    return sorted(found, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), str(path)))


def _plain_folders(path: Path) -> list[str]:
    """Those above it that are no partition, such as `label=billing`."""
    return [name for name in path.parts[:-1] if "=" not in name]


def _split_of(path: Path) -> str | None:
    """By its name, or else by that of the nearest folder. `label=test` names no split."""
    parts = (p for p in reversed(path.parts) if "=" not in p or re.match(r"(?i)\w*(split|set)=", p))
    return next((split for p in parts for split, own in _SPLITS.items() if own.search(p)), None)


def _of_one_split(source: Source, paths: list[Path]) -> list[Path]:
    """Those of the split that the options want. For a test, the dev split will do."""
    splits: dict[str | None, list[Path]] = {}
    for path in paths:
        splits.setdefault(_split_of(path), []).append(path)
    wanted = source.options.split
    usable = [*splits] if len(splits) == 1 else [wanted, *["dev"] * (wanted == "test")]
    usable = [split for split in usable if split in splits]
    if not usable:
        raise SsclsError(
            f"{source.name} has no {wanted} split, but {listing(paths, 4)}. Give the files to read."
        )
    chosen = splits[usable[0]]
    names = {_NUMBERING.sub("", path.name.lower()): path for path in chosen}
    if usable[0] and len(names) > 1:  # such as test_matched and test_mismatched
        raise _several_tables(source, list(names.values()))
    if len(names) > 1:
        source.note(f"read {listing(chosen, 5)} as one table")
    if len(splits) > 1:
        others = [own[0] for own in splits.values() if own is not chosen]
        hint = "; --dev and --test take this folder too" * (wanted == "train")
        source.note(f"read its {usable[0]} split, and not those of {listing(others, 3)}{hint}")
    return chosen


def _several_tables(source: Source, paths: Sequence[Path]) -> SsclsError:
    return SsclsError(
        f"{source.name} holds several tables, such as {listing(paths, 3)}. "
        "Give the folder or the files of one."
    )


def _rows(source: Source, paths: Sequence[Path]) -> Iterator[NamedRow]:
    """Each file's rows as they stand: labels and documents are made of all files' together."""
    options = replace(source.options, read_labels=False, id_column=NO_COLUMN)
    first: tuple[Path, Layout] | None = None
    for path in paths:
        shard = opening.open_file(Path(source.name, path), options)
        shard.streams = True
        partitions = _partitions(path)
        for row in (row for document in detection.read(shard) for row in document.rows):
            if not first:
                first = path, shard.layout
                _take_layout(source, shard, partitions)
            yield f"{path.as_posix()} {row.place}", {**row.values, **partitions}
        if first and shard.layout.columns:
            _check_alike(source, first, path, shard)
        for note in shard.notes:
            if (own := source.name + note.removeprefix(shard.name)) not in source.notes:
                source.notes.append(own)
    source.notes[:] = dict.fromkeys(source.notes)


def _partitions(path: Path) -> dict[str, str | None]:
    pairs = (name.split("=", 1) for name in path.parts[:-1] if "=" in name)
    return {unquote(k): None if v == _NULL_PARTITION else unquote(v) for k, v in pairs}


def _take_layout(source: Source, shard: Source, partitions: dict[str, str | None]) -> None:
    source.format, source.label_separator = shard.format, shard.label_separator
    source.is_grid = shard.is_grid
    source.layout.types, source.layout.class_names = shard.layout.types, shard.layout.class_names
    if shard.layout.columns and shard.format not in ("json", "jsonl"):  # whose keys may vary
        source.layout.columns = shard.layout.columns | {name: name for name in partitions}


def _check_alike(source: Source, first: tuple[Path, Layout], path: Path, shard: Source) -> None:
    (first_path, expected), own = first, shard.layout
    odd = sorted(own.columns.keys() ^ expected.columns.keys())
    if own.text != expected.text or (odd and shard.format not in ("json", "jsonl")):
        cause = f"only one has the column(s) {quoted(odd)}"
    elif own.class_names != expected.class_names:
        cause = "they number their classes differently"
    else:
        return
    raise SsclsError(
        f"{source.name}: {first_path} and {path} are not parts of one table, since {cause}. "
        "Give the files one by one."
    )
