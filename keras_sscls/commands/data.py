from pathlib import Path
from typing import Any

import click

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
    from keras_sscls.datasets import CATALOGUE

    rows = (
        (dataset.name, dataset.summary, "yes" if dataset.files else "no", dataset.credit)
        for dataset in CATALOGUE.values()
    )
    output.print_table(("name", "what it holds", "download", "credit"), rows)


@data.command(cls=Command)
@click.argument("sources", metavar="NAME|FILE...", nargs=-1, required=True)
@click.option("--out", metavar="FILE.jsonl", type=Path, help="Default: standard output.")
@reading_options
def convert(sources: tuple[str, ...], out: Path | None, **reading: Any) -> None:
    """Write files or whole datasets as JSON Lines, a line a document with text.

    \b
    Example:
      sscls data convert tickets.csv --out tickets.jsonl
    """
    from keras_sscls import console, datasets, formats
    from keras_sscls.commands import output
    from keras_sscls.formats import labels

    output.check_out(out, sources)
    corpora = [datasets.read(source, formats.ReadOptions(**reading)) for source in sources]
    labels.unify(corpora)
    documents = [document for corpus in corpora for document in corpus.require_text()]
    for corpus in corpora:
        corpus.note_skipped({k: v for k, v in corpus.skipped().items() if k == "no text"})
        console.warn(*corpus.notes)
    output.write_json_lines((document.to_dict() for document in documents), out)
    if out:
        console.note(f"wrote {len(documents):,} documents to {out}")
