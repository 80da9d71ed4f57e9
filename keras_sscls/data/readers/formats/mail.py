"""Email: a message a file (`.eml`), or one after another (`.mbox`)."""

import codecs
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from keras_sscls.core import limits
from keras_sscls.core.documents import Document, Row
from keras_sscls.core.errors import SsclsError, listing
from keras_sscls.data.readers.formats import mime
from keras_sscls.data.readers.opening import OLE, Source, suffix_of

OUTLOOK_SUFFIXES = (".msg", ".pst", ".ost")
OUTLOOK_HINT = "Outlook's .msg and .pst have no reader: save the messages as .eml or .mbox."

# "From SENDER DATE". Not every writer escapes a body's "From ", so the date must be there.
_SEPARATOR = re.compile(
    rb"From (?:-|MAILER-DAEMON|\S+@\S+)?\s*$"
    rb"|From .{0,200}\b[A-Z][a-z]{2} +(?:\d\d? \d\d?:\d\d.{0,20} \d{4}|\d{4} \d\d?:\d\d)"
)
_ESCAPED = re.compile(rb">+From ")
_PST = b"!BDN"
_MSG_STREAM = "__substg1.0_".encode("utf-16-le")


def read_message(source: Source) -> Iterator[Document]:
    refuse_outlook(source)
    if is_mailbox(source):
        return read_mailbox(source)
    with source.open() as file:
        content = file.read(limits.UNPACKED_BYTES + 1)
    if len(content) > limits.UNPACKED_BYTES:
        raise _too_large(source, "line 1")
    return _documents(source, iter([(Path(source.name).name, "line 1", content)]))


def read_mailbox(source: Source) -> Iterator[Document]:
    if source.first_bytes.strip() and not _start(source).startswith(b"From "):
        raise SsclsError(
            f'{source.name} is no mbox file, since it does not start with "From ". '
            "For a single message, pass --format eml."
        )
    return _documents(source, _messages(source))


def is_mailbox(source: Source) -> bool:
    separator, _, rest = _start(source).partition(b"\n")
    return bool(_SEPARATOR.match(separator) and re.match(rb"[\w-]+:", rest))


def is_message(source: Source) -> bool:
    """Whether a file of no stated kind starts with the headers that mail programs write."""
    head = re.split(rb"\n\r?\n", _start(source), maxsplit=1)[0].lower()
    names = set(re.findall(rb"(?m)^([\w-]+):", head))
    is_sent = not names.isdisjoint({b"message-id", b"mime-version", b"received", b"date"})
    return bool(re.match(rb"[\w-]+:", head)) and b"from" in names and is_sent


def refuse_outlook(source: Source) -> None:
    start, is_named = source.first_bytes, suffix_of(source.name) in OUTLOOK_SUFFIXES
    if start.startswith(_PST) or (start.startswith(OLE) and (is_named or _MSG_STREAM in start)):
        raise SsclsError(f"{source.name} is an Outlook file. {OUTLOOK_HINT}")


def _start(source: Source) -> bytes:
    return source.first_bytes.removeprefix(codecs.BOM_UTF8).lstrip()


def _too_large(source: Source, place: str) -> SsclsError:
    cause = f"the message is over the limit of {limits.UNPACKED_BYTES:,} bytes."
    return source.error(place, f"{cause} Remove its attachments.")


def _messages(source: Source) -> Iterator[tuple[str, str, bytes]]:
    """Each one's id, place and bytes. Python's `mailbox` takes neither a pipe nor a gzip file."""
    name, count, first, content = Path(source.name).name, 0, 0, bytearray()
    with source.open() as file:
        blocks = iter(lambda: file.readline(limits.UNPACKED_BYTES), b"")
        lines = (line for block in blocks for line in block.splitlines(True))  # at a lone CR too
        for number, line in enumerate(lines, start=1):
            if _SEPARATOR.match(line) if count else b"From " in line:
                if count:
                    yield f"{name}#{count}", f"line {first}", bytes(content)
                count, first, content = count + 1, number, bytearray()
                continue
            content += line[1:] if _ESCAPED.match(line) else line
            if len(content) > limits.UNPACKED_BYTES:
                raise _too_large(source, f"line {first}")
    if count:
        yield f"{name}#{count}", f"line {first}", bytes(content)


def _documents(source: Source, messages: Iterator[tuple[str, str, bytes]]) -> Iterator[Document]:
    faults = defaultdict(list)
    for number, (name, place, content) in enumerate(messages):
        message = mime.parse(content, source.options.encoding)
        if len(message.text) > limits.RECORD_CHARACTERS:
            raise source.too_long(place)
        if message.fault:
            faults[message.fault].append(place)
        row = Row(number, place, {"id": name, **message.headers, "text": message.text})
        yield Document(name, [message.text], meta=dict(message.headers), rows=(row,), running=True)
    for fault, places in faults.items():
        source.note(f"{len(places):,} message(s) {fault} ({listing(places, 5)})")
