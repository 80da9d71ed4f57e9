from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from keras_sscls.commands.base import Command, reading_options

if TYPE_CHECKING:
    from keras_sscls.corpus import Corpus
    from keras_sscls.documents import Document

_MOST_ROWS = 200  # labels in the table


@click.command(cls=Command)
@click.argument("sources", metavar="NAME|FILE...", nargs=-1, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@click.option("--test", metavar="FILE", help="Warn of this file's texts that the data has too.")
@click.option(
    "--encoder",
    metavar="E",
    help="Warn of text that this encoder would cut, or that its vocabulary does not cover.",
)
@click.option(
    "--max-tokens", metavar="N", type=int, help="With --encoder: where it cuts. Default: 128."
)
@reading_options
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
    from keras_sscls import audit, console, datasets, formats
    from keras_sscls.commands import output
    from keras_sscls.formats import labels

    options = formats.ReadOptions(**reading)
    corpora = [datasets.read(source, options) for source in sources]
    labels.unify(corpora)
    documents = [document for corpus in corpora for document in corpus.documents]
    summary = _summarize(corpora, documents)
    train, held_out = documents, {}
    if dataset := len(sources) == 1 and datasets.find(sources[0]):
        splits = dataset.load()
        train, held_out = splits.train, {"dev": splits.dev, "test": splits.test}
    if test:
        corpora.append(datasets.read(test, options, "test"))
        held_out["test"] = corpora[-1].documents
    warnings = [note for corpus in corpora for note in corpus.notes]
    warnings += audit.warnings(train, held_out)
    if encoder and documents:
        warnings += _encoder_warnings(documents, encoder, max_tokens)
    console.warn(*warnings)
    if as_json:
        output.print_json(summary | {"warnings": warnings})
    else:
        _print_summary(", ".join(corpus.name for corpus in corpora[: len(sources)]), summary)


def _summarize(corpora: Sequence["Corpus"], documents: Sequence["Document"]) -> dict[str, Any]:
    """The skipped records' places go into each corpus's notes."""
    from keras_sscls.documents import count_labels

    skipped: Counter[str] = Counter()
    for corpus in corpora:
        corpus.note_skipped(own := corpus.skipped())
        skipped.update({reason: len(records) for reason, records in own.items()})
    return {
        "format": ", ".join(dict.fromkeys(corpus.format for corpus in corpora)),
        "records": sum(len(corpus.records) for corpus in corpora),
        "documents": len(documents),
        "sentences": sum(len(document.sentences) for document in documents),
        "labels": count_labels(documents),
        "skipped": dict(skipped),
    }


def _encoder_warnings(
    documents: Sequence["Document"], encoder: str, max_tokens: int | None
) -> list[str]:
    from keras_sscls import config, startup, vocabulary
    from keras_sscls.documents import sentences_of
    from keras_sscls.pretrained.checkpoint import find_vocabulary

    settings = config.resolve(
        {"encoder": encoder} | ({"max_tokens": max_tokens} if max_tokens else {})
    )
    texts, learns = sentences_of(documents), encoder == "words"
    if learns:
        pieces = vocabulary.learn(texts, settings.vocabulary_size, settings.lowercase)
    else:
        pieces = find_vocabulary(encoder)
    startup.import_tensorflow()
    from keras_sscls import coverage
    from keras_sscls.tokenizer import Tokenizer

    tokenizer = Tokenizer(pieces, settings.max_tokens, frame=not learns)
    sample = coverage.sample_of(texts)
    return [
        *coverage.cut_warnings(tokenizer, sample, settings.max_tokens),
        *coverage.vocabulary_warnings(tokenizer, sample, encoder),
    ]


def _print_summary(name: str, summary: Mapping[str, Any]) -> None:
    from keras_sscls.commands import output

    click.echo(
        f"{name} ({summary['format']}): {summary['records']:,} records, "
        f"{summary['documents']:,} with text, {summary['sentences']:,} sentences"
    )
    for reason, count in summary["skipped"].items():
        click.echo(f"training skips {count:,} with {reason}")
    if not (labels := Counter(summary["labels"])):
        click.echo("It has no labels. If it should, name their column with --label-column.")
        return
    click.echo()
    total, shown = labels.total(), sorted(labels.most_common(_MOST_ROWS))
    rows = ((label, f"{count:,}", f"{count / total:.1%}") for label, count in shown)
    output.print_table(("label", "sentences", "share"), rows, numbers=(1, 2))
    if len(labels) > len(shown):
        click.echo(f"and {len(labels) - len(shown):,} rarer labels, which --json lists")
