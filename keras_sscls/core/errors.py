"""The one error that users see, and the phrases that its messages share."""

import difflib
import re
from collections.abc import Iterable


class SsclsError(Exception):
    """Bad input or a failed job. The message names the cause and the way out."""


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return " Did you mean 'x'?" for the choice nearest to `word`, or nothing."""
    close = difflib.get_close_matches(word.lower(), list(choices), n=1)
    return f" Did you mean {close[0]!r}?" if close else ""


def listing(items: Iterable[object], most: int = 8) -> str:
    """Join the first few items with commas, and count the rest."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def quoted(names: Iterable[str]) -> str:
    """A listing of columns' names, which may be whole texts where a file has no header."""
    return listing((repr(name[:40]) for name in names), 20)


def first_line(error: BaseException) -> str:
    """The gist of a library's exception, to quote within a message of ours."""
    # Keras names the layer in a line of its own, and puts the cause below it, in bold.
    text = re.sub(r"\(\)\.\s+\x1b\[1m(.*?)\x1b\[0m", r"(): \1", str(error).strip(), flags=re.DOTALL)
    return text.partition("\n")[0][:200].rstrip(".") or type(error).__name__
