"""A BibTeX value as text. Exports mix LaTeX with bare signs that LaTeX would read as commands."""

import contextlib
import logging
import re
from functools import cache
from typing import Any

# Math has no space inside its signs. Before a digit it needs a symbol, so that "$5-$10" is none.
# Nor does a price start any, with words after it.
_MATH = (
    r"\$(?P<math>(?=[\\<>^_=+-])[^$]{1,300}(?<!\\)(?=\$)"
    r"|(?!\s|\d[^$\\]{0,300}\s[a-z]{2,}\s)[^$]{1,300}(?<![\s\\])(?!\$\d))\$"
)
_TILDE = r"(?<![\w.])~|(?<=\d)~(?=\d)(?!000)"  # for "about" or a range, and not for a space
_SIGN = re.compile(
    rf"\\(?P<command>[A-Za-z]+)(?P<argument>(?=\{{[^}}]))?|\\.|{_MATH}|(?P<bare>[%&#$]|{_TILDE})"
)
_BARE = {"%": r"\%", "&": r"\&", "#": r"\#", "$": r"\$", "~": r"{\textasciitilde}"}
_IS_LATEX = re.compile(r"[\\{$]|``")
_LAYOUT = re.compile(r"[^\S\n]*\n[^\S\n]*(\n\s*)?|[ \t\xa0]{2,}|\xa0")
# Those that the library lacks, or reads as nothing.
_MACROS = {
    "textless": "<",
    "textgreater": ">",
    "lt": "<",
    "gt": ">",
    "le": "≤",
    "ge": "≥",
    "textbar": "|",
    "textunderscore": "_",
    "textquotesingle": "'",
    "textquotedbl": '"',
    "textbraceleft": "{",
    "textbraceright": "}",
    "textasciitilde": "~",
    "textasciicircum": "^",
    "textsuperscript": "<sup>%s</sup>",
    "textminus": "\N{MINUS SIGN}",
    "copyright": "©",
    "par": "\n\n",
    "href": "%(2)s",
    "LaTeX": "LaTeX",
    "TeX": "TeX",
}
_FONTS = ("bf", "em", "it", "rm", "sc", "sf", "sl", "tt", "bfseries", "itshape", "scshape")
_WITH_TEXT = ("mbox", "texttt", "textsf", "textsubscript")

logging.getLogger("pylatexenc").setLevel(logging.ERROR)  # it logs each fault that it tolerates


def plain_text(value: str) -> str:
    """With tags for superscripts. A blank line ends a paragraph."""
    if _IS_LATEX.search(value):
        converter, context = _converter()
        # Where a command lacks its arguments, or groups nest too deep, the text stays as it is.
        with contextlib.suppress(
            AttributeError, LookupError, RecursionError, TypeError, ValueError
        ):
            value = converter.latex_to_text(_SIGN.sub(_escaped, value), latex_context=context)
    return _LAYOUT.sub(lambda gap: "\n" if gap[1] else " ", value).strip()


def _escaped(sign: re.Match[str]) -> str:
    if sign["math"]:
        return f"${_SIGN.sub(_escaped, sign['math'])}$"
    if not (command := sign["command"]) or sign["argument"] is not None:
        return _BARE.get(sign["bare"], sign[0])
    # The library would drop a symbol that it does not know. `\textalpha` is `\alpha`.
    known = filter(
        _converter()[0].latex_context.get_macro_spec, (command, command.removeprefix("text"))
    )
    return "\\" + next(known, f"textbackslash{{}}{command}")


@cache
def _converter() -> tuple[Any, Any]:
    from pylatexenc import latex2text, latexwalker, macrospec  # slow to import

    texts = _MACROS | dict.fromkeys(_FONTS, "") | dict.fromkeys(_WITH_TEXT, "%s")
    arguments = dict.fromkeys((*_WITH_TEXT, "textsuperscript"), "{") | {"href": "{{"}
    parsing = latexwalker.get_default_latex_context_db()
    specs = [macrospec.MacroSpec(*pair) for pair in arguments.items()]
    parsing.add_context_category("exports", macros=specs, prepend=True)
    writing = latex2text.get_default_latex_context_db()
    specs = [latex2text.MacroTextSpec(*pair) for pair in texts.items()]
    writing.add_context_category("exports", macros=specs, prepend=True)
    return latex2text.LatexNodes2Text(writing), parsing
