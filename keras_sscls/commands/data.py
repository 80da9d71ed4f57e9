from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import completion
from keras_sscls.commands.base import Command, reading_options
from keras_sscls.commands.inspect import inspect


@click.group(commands=[inspect])
def data() -> None:
    """List, inspect and convert data.

    \b
    Example:
      sscls data inspect tickets.csv
    """


@data.command("list", cls=Command)
def list_datasets() -> None:
    """Name the built-in datasets.

    \b
    Example:
      sscls data list
    """
    from keras_sscls.commands import output
    from keras_sscls.data.datasets import CATALOGUE

    rows = (
        (dataset.name, dataset.summary, "yes" if dataset.files else "no", dataset.credit)
        for dataset in CATALOGUE.values()
    )
    output.print_table(("name", "what it holds", "download", "credit"), rows)


@data.command(cls=Command)
@click.argument(
    "sources", metavar="NAME|FILE...", shell_complete=completion.data, nargs=-1, required=True
)
@click.option(
    "--out",
    metavar="FILE.jsonl",
    shell_complete=completion.paths,
    type=Path,
    help="Default: standard output.",
)
@reading_options
def convert(sources: tuple[str, ...], out: Path | None, **reading: Any) -> None:
    """Write files or whole datasets as JSON Lines, a line a document with text.

    \b
    Example:
      sscls data convert tickets.csv --out tickets.jsonl
    """
    from keras_sscls.commands import output
    from keras_sscls.core import console
    from keras_sscls.core.spool import Spool
    from keras_sscls.data import datasets, readers
    from keras_sscls.data.corpus import Corpus
    from keras_sscls.data.readers import labels
    from keras_sscls.runs.outputs import check_output

    if out:
        check_output(out, [*sources, reading["headings"]])
        output.check_suffix(out)
    options = readers.read_options(**reading)
    corpora = [datasets.scan(source, options) for source in sources]
    labels.unify([corpus for corpus in corpora if isinstance(corpus, Corpus)])
    lines: Spool[dict[str, Any]] = Spool()  # so that a fault leaves no output
    for corpus in corpora:
        if isinstance(corpus, Corpus):
            corpus.require_text()
            corpus.note_skipped({k: v for k, v in corpus.skipped().items() if k == "no text"})
        lines.extend(record.to_dict() for record in corpus.records if record.has_text)
        console.warn(*corpus.notes)
    count = output.write_json_lines(lines, out)
    if out:
        console.note(f"wrote {count:,} documents to {out}")


@data.command(cls=Command)
def headings() -> None:
    """Print the table that maps an abstract's headings to labels, as CSV to edit.

    \b
    Example:
      sscls data headings > mine.csv
      sscls train --data export.nbib --headings mine.csv
    """
    from keras_sscls.data.text.heading_table import BUILT_IN

    click.echo(BUILT_IN.read_text(encoding="utf-8"), nl=False)
