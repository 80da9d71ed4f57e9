"""An output's columns: the inputs' own, and names for ours that none of those has."""

import itertools
from collections.abc import Collection, Iterable, Iterator

from keras_sscls.data.corpus import Layout
from keras_sscls.data.writers.table import Column, Table


def add_columns(table: Table, layouts: Iterable[Layout]) -> dict[str, str]:
    """Returns the names that an earlier input has in another case, each with that name."""
    aliases: dict[str, str] = {}
    for layout in layouts:
        earlier = {str(key).casefold(): str(key) for key in table.columns.keys() - layout.columns}
        for name, header in layout.columns.items():
            if name not in table.columns and name.casefold() in earlier:
                aliases[name] = earlier.pop(name.casefold())
            own = Column(header, layout.types.get(name), class_names=layout.class_names.get(name))
            column = table.columns.setdefault(aliases.get(name, name), own)
            if column.arrow_type != own.arrow_type:
                column.arrow_type = None
            if column.class_names != own.class_names:
                column.class_names = None
    return aliases


def hidden_names(layouts: Iterable[Layout]) -> set[str]:
    """Those of the columns that the inputs hide, casefolded."""
    return {name.casefold() for layout in layouts for name in layout.hidden_columns}


class FreeNames:
    """Names that none of a table's columns has, in any case.

    Attributes:
        taken: The columns' names, casefolded.
        suffix: The first under which all the names of `together` are free.
    """

    def __init__(self, table: Table, together: Collection[str]) -> None:
        self.taken = {str(key).casefold() for key in table.columns}
        self.suffix = next(s for s in suffixes() if all(self._is_free(n + s) for n in together))

    def of(self, name: str) -> str:
        """With that suffix, or else with the first that is free."""
        return next(filter(self._is_free, (name + s for s in suffixes(self.suffix))))

    def _is_free(self, name: str) -> bool:
        return name.casefold() not in self.taken


def suffixes(*first: str) -> Iterator[str]:
    """What our columns' names may end in, where the input has those names."""
    return itertools.chain(first, [""], (f"_{number}" for number in itertools.count(2)))
