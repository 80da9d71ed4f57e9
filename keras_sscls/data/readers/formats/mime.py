"""An email's bytes as the text that its reader sees: the subject and the body."""

import codecs
import email.headerregistry
import email.policy
import email.utils
import re
from collections.abc import Iterator
from contextlib import suppress
from email.message import Message
from typing import Any, NamedTuple

from keras_sscls.core.printable import encodable
from keras_sscls.data.readers.opening import detect_encoding
from keras_sscls.data.text import markup

# Every header is read as free text, since the parsers of addresses and ids fail on real mail.
_POLICY = email.policy.default.clone(
    header_factory=email.headerregistry.HeaderRegistry(use_default_map=False)
)
_COLUMNS = {"subject": "subject", "from": "from", "date": "date", "message_id": "message-id"}
_USUAL_HEADERS = {*_COLUMNS.values(), "to", "received", "content-type", "mime-version"}
_TRANSFER = "content-transfer-encoding"
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NO_BODY = "have no text part, so only their subject is read"
_DAMAGED = "are damaged or cut off, so some of their text may be missing"


class Mail(NamedTuple):
    """A message's `text`, some of its `headers` by column, and any `fault`, for a note."""

    text: str
    headers: dict[str, str]
    fault: str | None


def parse(content: bytes, encoding: str | None = None) -> Mail:
    """`encoding` stands in where a part names no charset, or one that does not fit."""
    if content.startswith(_UTF_16):  # an editor saved it so
        content = content.decode("utf-16", "replace").encode()
    content = content.removeprefix(codecs.BOM_UTF8).lstrip()
    try:
        message = email.message_from_bytes(content, policy=_POLICY)
        if _USUAL_HEADERS.isdisjoint(map(str.lower, message)):  # a bare text, as "Note: it broke"
            text = _decode(content, None, encoding).strip()
            return Mail(text, dict.fromkeys(_COLUMNS, ""), None)
        headers = {column: _header(message, name, encoding) for column, name in _COLUMNS.items()}
        body, parts = _body(message, encoding), list(message.walk())
    except (RecursionError, TypeError, ValueError):  # deep nesting, or a garbled parameter
        return Mail("", dict.fromkeys(_COLUMNS, ""), _DAMAGED)
    with suppress(ValueError, OverflowError):
        headers["date"] = email.utils.parsedate_to_datetime(headers["date"]).isoformat()
    fault = None if body or any(map(_is_text, parts)) else _NO_BODY
    fault = _DAMAGED if any(part.defects for part in parts) else fault
    return Mail(_joined(headers["subject"], body), headers, fault)


def _joined(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _header(message: Message, name: str, encoding: str | None) -> str:
    """Decoded from RFC 2047, or from raw bytes in the body's charset."""
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    charset = next(filter(None, message.get_charsets()), None) if not raw.isascii() else None
    text = _decode(raw.encode("ascii", "surrogateescape"), charset, encoding)
    return " ".join(encodable(str(_POLICY.header_fetch_parse(name, text))).split())


def _is_text(part: Message) -> bool:
    is_attached = part.get_content_disposition() == "attachment"
    return part.get_content_type() in ("text/plain", "text/html") and not is_attached


def _body(message: Message, encoding: str | None) -> str:
    """A message that was forwarded as an attachment counts only where there is no other text."""
    return _shown(message, encoding) or _joined(*_forwarded(message, encoding))


def _forwarded(part: Any, encoding: str | None) -> Iterator[str]:
    for inner in part.get_payload() if part.is_multipart() else ():
        if part.get_content_type() == "message/rfc822":
            yield _joined(_header(inner, "subject", encoding), _body(inner, encoding))
        else:
            yield from _forwarded(inner, encoding)


def _shown(part: Any, encoding: str | None) -> str:
    kind = part.get_content_type()
    if part.get_content_disposition() == "attachment":
        return ""
    if kind == "message/rfc822":
        return _joined(*_forwarded(part, encoding))
    if not part.is_multipart():
        return _text(part, encoding)
    if not kind.startswith("multipart/"):  # a delivery report's fields
        return ""
    inner = part.get_payload()
    if kind == "multipart/alternative":
        ordered = sorted(inner, key=lambda each: each.get_content_type() != "text/plain")
        return next(filter(None, (_shown(each, encoding) for each in ordered)), "")
    # Apple Mail attaches files inline, and splits the body around them.
    return _joined(*(_shown(each, encoding) for each in inner if not each.get_filename()))


def _text(part: Any, encoding: str | None) -> str:
    lacks_parts = part.get_content_maintype() == "multipart"  # its boundary is missing
    if not (_is_text(part) or lacks_parts):
        return ""
    if transfer := str(part.get(_TRANSFER, "")).split():  # Python takes "base64 " for no encoding
        part.replace_header(_TRANSFER, transfer[0].strip('";'))
    text = _decode(part.get_payload(decode=True) or b"", part.get_content_charset(), encoding)
    if lacks_parts and re.search(r"(?im)^content-type:", text):
        return ""
    if part.get_content_subtype() == "html":
        text = markup.settled(markup.shown_text(text))
    elif str(part.get_param("format")).lower() == "flowed":
        text = _unflowed(text, str(part.get_param("delsp")).lower() == "yes")
    return text.strip()


def _decode(content: bytes, charset: str | None, encoding: str | None) -> str:
    """Mail is often UTF-8 under another name, and then has fewer characters as UTF-8."""
    texts = []
    for name in filter(None, (charset, "utf-8")):
        with suppress(LookupError, ValueError):
            is_latin_1 = codecs.lookup(name).name == "iso8859-1"  # which stands for Windows-1252
            texts.append(content.decode("cp1252" if is_latin_1 else name))
    texts = texts or [content.decode(encoding or detect_encoding(content) or "utf-8", "replace")]
    return re.sub(r"\r\n?", "\n", encodable(min(texts, key=len)).removeprefix("\ufeff"))


def _unflowed(text: str, deletes_space: bool) -> str:
    """RFC 3676: a line that ends in a space goes on in the next one of its quote depth."""
    lines: list[list[str]] = []
    open_depth = None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        content = line[depth:].removeprefix(" ")
        is_signature = content == "-- "
        flows = content.endswith(" ") and not is_signature
        if depth != open_depth or is_signature:
            lines.append([">" * depth + " " * bool(depth)])
        lines[-1].append(content[:-1] if flows and deletes_space else content)
        open_depth = depth if flows else None
    return "\n".join(map("".join, lines))
