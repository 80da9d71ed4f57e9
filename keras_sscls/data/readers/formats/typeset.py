"""Recognizing a PDF or a word processor's file, which has pages and no records."""

import zipfile

from keras_sscls.core.errors import SsclsError
from keras_sscls.data.readers.opening import OLE, ZIP, Source, suffix_of

_WORD, _OPEN_DOCUMENT = "a Word document", "an OpenDocument text"
_STARTS = {b"%PDF-": "a PDF", b"{\\rtf": "an RTF document"}
_SUFFIXES = {".doc": _WORD, ".docx": _WORD, ".docm": _WORD, ".odt": _OPEN_DOCUMENT}
_ODT_TYPE = b"mimetypeapplication/vnd.oasis.opendocument.text"  # its first part, never compressed
_WORD_STREAM, _EXCEL_STREAM = (name.encode("utf-16-le") for name in ("WordDocument", "Workbook"))


def refuse(source: Source) -> None:
    if kind := _kind(source):
        raise SsclsError(
            f"{source.name} is {kind}, which has no reader. Save or copy its text as a .txt file, "
            "or its table as CSV or .xlsx. For abstracts, export the references as RIS from your "
            "database or reference manager."
        )


def _kind(source: Source) -> str | None:
    """A workbook has the same container as a Word document, and may hold one."""
    start, named = source.first_bytes, _SUFFIXES.get(suffix_of(source.name))
    if start.startswith(OLE):
        return _WORD if _WORD_STREAM in start and _EXCEL_STREAM not in start else named
    if not start.startswith(ZIP):
        return next((kind for own, kind in _STARTS.items() if start.lstrip().startswith(own)), None)
    if _ODT_TYPE in start[:100]:
        return _OPEN_DOCUMENT
    source.make_seekable()
    try:
        with source.open() as file, zipfile.ZipFile(file) as archive:
            return _WORD if any(n.startswith("word/document") for n in archive.namelist()) else None
    except (zipfile.BadZipFile, NotImplementedError, OSError, ValueError):
        return named
