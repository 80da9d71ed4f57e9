from pathlib import Path
from typing import Any

import click

from keras_sscls.commands.base import Command, reading_options


@click.group()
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
@click.argument("source", metavar="NAME|FILE")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@reading_options
def inspect(source: str, as_json: bool, **reading: Any) -> None:
    """Count what a file or a whole dataset holds.

    \b
    Example:
      sscls data inspect example-tickets --json
    """
    from keras_sscls import console, datasets, formats
    from keras_sscls.commands import output

    corpus = datasets.read(source, formats.ReadOptions(**reading))
    console.warn(*corpus.notes)
    summary = corpus.summary()
    if as_json:
        output.print_json(summary)
        return
    click.echo(
        f"{corpus.name} ({summary['format']}): {summary['records']:,} records, "
        f"{summary['documents']:,} with text, {summary['sentences']:,} sentences"
    )
    for reason, count in summary["skipped"].items():
        click.echo(f"training skips {count:,} with {reason}")
    if labels := summary["labels"]:
        click.echo()
        total = sum(labels.values())
        rows = ((label, f"{count:,}", f"{count / total:.1%}") for label, count in labels.items())
        output.print_table(("label", "sentences", "share"), rows, numbers=(1, 2))
    else:
        click.echo("It has no labels. If it should, name their column with --label-column.")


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

    output.check_json_lines_out(out, sources)
    corpora = [datasets.read(source, formats.ReadOptions(**reading)) for source in sources]
    console.warn(*(message for corpus in corpora for message in corpus.notes))
    documents = [document for corpus in corpora for document in corpus.require_text()]
    if empty := sum(len(corpus.records) for corpus in corpora) - len(documents):
        console.warn(f"skipped {empty:,} with no text")
    output.write_json_lines((document.to_dict() for document in documents), out)
    if out:
        console.note(f"wrote {len(documents):,} documents to {out}")
