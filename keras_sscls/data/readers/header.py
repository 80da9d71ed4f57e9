"""Which row of a table is its header, when a title may stand above it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from keras_sscls.data.readers.columns import Naming, names_label, text_naming
from keras_sscls.data.readers.options import ReadOptions

HEADER_SEARCH = 50  # rows
_TITLE_ROWS = 3  # above a lone column


class Header(NamedTuple):
    """A row that may be the header. The likeliest sorts first."""

    lacks_text: bool
    lacks_label: bool
    too_narrow: bool
    naming: Naming
    above: int
    width: int


def find_header(first_rows: Sequence[list[str]], options: ReadOptions) -> Header:
    """The row that names a text column best; failing that, the first that is as wide as most.

    A row no wider than one above it needs more than a name, which could be a cell of data.
    """
    widths = [extent(cells) for cells in first_rows]
    usual = Counter(filter(None, widths)).most_common(1)
    candidates: list[Header] = []
    for above, (cells, width) in enumerate(zip(first_rows, widths, strict=True)):
        if not width:
            continue
        naming, narrow = text_naming(cells, options), width < usual[0][0]
        has_text = naming < (Naming.LESSER if narrow else Naming.NONE)
        has_label = has_text and width > 1 and names_label(cells, options)
        stands_out = has_label or (
            naming == Naming.CLEAR
            and (
                options.text_column
                or not widths[above - 1]
                or (width == 1 and above <= _TITLE_ROWS)
            )
        )
        outranks = all(c.lacks_text or c.too_narrow or c.naming > naming for c in candidates)
        if width > max(widths[:above], default=0) or (stands_out and outranks):
            naming = naming if has_text else Naming.NONE
            candidates.append(Header(not has_text, not has_label, narrow, naming, above, width))
    return min(candidates, default=Header(True, True, True, Naming.NONE, 0, 0))


def extent(cells: Sequence[str]) -> int:
    """The number of cells up to the last that is filled."""
    return max((index + 1 for index, cell in enumerate(cells) if cell.strip()), default=0)
