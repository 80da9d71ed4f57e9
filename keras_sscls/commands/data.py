from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from keras_sscls.commands import base
from keras_sscls.core import install
from keras_sscls.core.errors import SsclsError, listing

if TYPE_CHECKING:
    from keras_sscls.core.documents import Document
    from keras_sscls.data.corpus import Layout
    from keras_sscls.data.datasets.census import Census

_MOST_ROWS = 200  # labels in the table

_sources = click.argument(
    "sources", metavar="NAME|FILE...", type=base.DATA, nargs=-1, required=True
)


@click.group(short_help="See how a file is read, convert it, or list the datasets.")
def data() -> None:
    """List, inspect and convert data.

    \b
    Example:
      sscls data inspect tickets.csv
    """


@data.command("list", cls=base.Command)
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


@data.command(cls=base.Command)
@_sources
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--test", type=base.FILE, help="Warn of this file's texts that the data has too.")
@click.option(
    "--encoder",
    type=base.ENCODER,
    help="Warn of text that this encoder would cut, or that its vocabulary does not cover.",
)
@click.option(
    "--max-tokens",
    metavar="N",
    type=click.IntRange(3),
    help="With --encoder: where it cuts. Default: it reads a text whole.",
)
@base.code_option
@base.reading_options
def inspect(
    sources: tuple[str, ...],
    as_json: bool,
    test: str | None,
    encoder: str | None,
    max_tokens: int | None,
    **reading: Any,
) -> None:
    """Count what files or a whole dataset hold, and warn of what would spoil a model.

    \b
    Examples:
      sscls data inspect example-tickets --json
      sscls data inspect tickets.xlsx --test held-out.xlsx --encoder minilm
    """
    if max_tokens and not encoder:
        raise click.UsageError("--max-tokens goes with --encoder, whose tokens it counts.")
    if encoder:
        install.SENTENCEPIECE.require("--encoder")

    from keras_sscls.commands import output
    from keras_sscls.core import console
    from keras_sscls.data import datasets, readers
    from keras_sscls.data.corpus import Corpus
    from keras_sscls.data.datasets import audit
    from keras_sscls.data.datasets.census import Census
    from keras_sscls.data.readers import labels

    options = replace(readers.read_options(**reading), accepts_predictions=True)
    read = datasets.read if test or encoder else datasets.scan
    corpora = [read(source, options) for source in sources]
    labels.unify([corpus for corpus in corpora if isinstance(corpus, Corpus)])
    census = Census()
    for corpus in corpora:
        census.add(corpus)
    train, held_out = census.documents, {}
    if dataset := len(sources) == 1 and datasets.find(sources[0]):
        splits = dataset.load()
        train, held_out = splits.train, {"dev": splits.dev, "test": splits.test}
    if test:
        corpora.append(tested := datasets.read(test, options, "test"))
        held_out["test"] = tested.documents
    warnings = [note for corpus in corpora for note in corpus.notes]
    warnings += census.selection.warnings() + audit.warnings(train, held_out)
    if encoder and census.documents:
        warnings += _encoder_warnings(census.documents, encoder, max_tokens)
    console.warn(*warnings)
    if as_json:
        output.print_json(census.to_dict() | {"warnings": warnings})
    else:
        name = ", ".join(corpus.name for corpus in corpora[: len(sources)])
        _print_summary(name, census, corpora[0].layout)
    if census.refusals:
        raise SsclsError(census.refusals[0])


@data.command(cls=base.Command)
@_sources
@click.option("--out", type=base.path_type("FILE.jsonl"), help="Default: standard output.")
@base.reading_options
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

    if out:
        output.check(out, [*sources, reading["headings"]], tables=False)
    options = replace(readers.read_options(**reading), accepts_predictions=True)
    corpora = [datasets.scan(source, options) for source in sources]
    labels.unify([corpus for corpus in corpora if isinstance(corpus, Corpus)])
    lines: Spool[dict[str, Any]] = Spool()  # so that a fault leaves no output
    for corpus in corpora:
        if isinstance(corpus, Corpus):
            corpus.require_text()
            corpus.note_skipped({k: v for k, v in corpus.skipped().items() if k == "no text"})
        lines.extend(record.to_dict() for record in corpus.records if record.has_text)
        console.warn(*corpus.notes)
    output.write_json_lines(lines, out, "documents")


@data.command(cls=base.Command)
def headings() -> None:
    """Print the table that maps an abstract's headings to labels, as CSV to edit.

    \b
    Example:
      sscls data headings > mine.csv
      sscls train --data export.nbib --headings mine.csv
    """
    from keras_sscls.data.text.heading_table import BUILT_IN

    click.echo(BUILT_IN.read_text(encoding="utf-8"), nl=False)


def _encoder_warnings(
    documents: Sequence["Document"], encoder: str, max_tokens: int | None
) -> list[str]:
    from keras_sscls.core.documents import sentences_of
    from keras_sscls.data.text.clean_up import cleaned_documents
    from keras_sscls.pretrained.checkpoint import Checkpoint
    from keras_sscls.registry.encoders import encoder_kind
    from keras_sscls.registry.tokenizers import build_tokenizer
    from keras_sscls.runs import recipes
    from keras_sscls.tokenizers import coverage, learning

    config = recipes.resolve(
        {"encoder": encoder} | ({"max_tokens": max_tokens} if max_tokens else {})
    )
    kind, documents = encoder_kind(encoder), cleaned_documents(documents, config.clean_up)
    name = kind.checkpoint_under(config)
    pieces = Checkpoint(name).vocabulary if name else learning.learn_under(config, documents)
    pieces = pieces if kind.pretrained else pieces.without_special_tokens()
    tokenizer = build_tokenizer(pieces, config.text_tokens)
    sample = coverage.sample_of(sentences_of(documents))
    return [
        *coverage.cut_warnings(tokenizer, sample),
        *coverage.vocabulary_warnings(tokenizer, sample, encoder),
    ]


def _columns_line(layout: "Layout") -> str:
    roles: dict[str, Sequence[str | None]] = {"text": layout.text}
    roles |= {"label": [layout.label], "labels": layout.indicators, "document": [layout.document]}
    roles["predictions"] = [layout.predicted] if layout.predicted != layout.label else []
    used = {name for names in roles.values() for name in names}
    roles["other"] = [name for name in layout.columns if name not in used]
    named = (f"{role} {listing(map(repr, own))}" for role, own in roles.items() if any(own))
    return f"columns: {'; '.join(named)}"


def _print_summary(name: str, census: "Census", layout: "Layout") -> None:
    from keras_sscls.commands import output

    summary = census.to_dict()
    output.say(
        f"{name} ({summary['format']}): {summary['records']:,} records, "
        f"{summary['documents']:,} with text, {summary['sentences']:,} sentences"
    )
    if layout.text and not layout.is_export:
        output.say(_columns_line(layout))
    for reason, count in summary["skipped"].items():
        click.echo(f"training skips {count:,} with {reason}")
    if census.selection.abstracts:
        output.say(census.selection.report())
    if not (labels := Counter(summary["labels"])):
        if not (census.selection.abstracts or census.refusals):
            click.echo("It has no labels. If it should, name their column with --label-column.")
        return
    if summary.get("multi_label"):
        click.echo(
            f"multi-label: {summary['labels_per_text']:.2f} labels a text, "
            f"and {summary['texts_with_none']:,} text(s) with none"
        )
    click.echo()
    total = summary.get("labelled_texts", labels.total())
    shown = sorted(labels.most_common(_MOST_ROWS))
    rows = ((label, f"{count:,}", f"{count / total:.1%}") for label, count in shown)
    output.print_table(("label", "sentences", "share"), rows, numbers=(1, 2))
    if len(labels) > len(shown):
        click.echo(f"and {len(labels) - len(shown):,} rarer labels, which --json lists")
