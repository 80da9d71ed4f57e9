"""A user's table of headings."""

from pathlib import Path

from keras_sscls.core.errors import SsclsError
from keras_sscls.data.readers import delimited, excel, opening
from keras_sscls.data.readers.columns import id_in
from keras_sscls.data.readers.options import NO_COLUMN, ReadOptions
from keras_sscls.data.text.heading_table import key_of

_WAY_OUT = "`sscls data headings` prints a table to start from."


def read(path: Path) -> dict[str, str]:
    """Each heading with its label, which may be empty. Labels are spelled as they first are."""
    options = ReadOptions(text_column=["heading"], label_column="label", id_column=NO_COLUMN)
    source = opening.open_file(path, options)
    source.format = "excel" if source.first_bytes.startswith((b"PK", b"\xd0\xcf")) else "csv"
    try:
        rows = list((excel if source.format == "excel" else delimited).read(source))
    except SsclsError as error:
        raise SsclsError(f"{error}\n{_WAY_OUT}") from error
    table: dict[str, str] = {}
    spellings: dict[str, str] = {}
    by_key: dict[str, str] = {}
    for row in (row for row in rows if row.has_text):
        heading, label = row.sentences[0].strip(), id_in(row.rows[0].values, source.layout.label)
        table[heading] = label = spellings.setdefault(label.casefold(), label)
        if (earlier := by_key.setdefault(key_of(heading), label)) != label:
            raise source.error(
                row.place, f"{heading!r} has the label {earlier!r} above. Keep one of the two rows."
            )
    if len(set(table.values()) - {""}) < 2:
        raise SsclsError(f"{path} gives fewer than two labels to its headings. {_WAY_OUT}")
    return table
