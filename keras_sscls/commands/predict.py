import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from keras_sscls.commands.base import Command, precision_option, reading_options

if TYPE_CHECKING:
    from keras_sscls.predictions import Explanation

_TOP_WORDS = 3


@click.command(cls=Command)
@click.argument("folder", metavar="RUN", type=Path)
@click.argument("sources", metavar="[FILE|-]...", nargs=-1)
@click.option("--text", "texts", metavar="TEXT", multiple=True, help="A text to label. May repeat.")
@click.option("--out", metavar="FILE.jsonl", type=Path, help="Write the predictions here.")
@click.option("--attention", is_flag=True, help="Add the attention over each text's tokens.")
@precision_option()
@reading_options
def predict(
    folder: Path,
    sources: tuple[str, ...],
    texts: tuple[str, ...],
    out: Path | None,
    attention: bool,
    precision: str,
    **reading: Any,
) -> None:
    """Label texts: a table on a terminal, and JSON Lines anywhere else.

    \b
    Examples:
      sscls predict runs/darlm-trec --text "Who painted the Night Watch?"
      sscls predict runs/tickets new.csv --out labelled.jsonl
      cat questions.txt | sscls predict runs/darlm-trec -
    """
    if not sources and not texts:
        if sys.stdin.isatty():
            raise click.UsageError("Give a FILE, --text TEXT, or - for standard input.")
        sources = ("-",)

    from keras_sscls import api, console
    from keras_sscls.commands import inputs, output
    from keras_sscls.storage.run import open_run

    run = open_run(folder)
    if attention:
        run.require_attention()
    output.check_json_lines_out(out, sources)
    documents = inputs.read_documents(sources, texts, run.read_options(**reading))
    classifier = api.load(folder, precision=precision)
    explanations = classifier.explain(documents) if attention else []
    predictions = explanations if attention else classifier.predict(documents)

    if out or not sys.stdout.isatty():
        output.write_json_lines((prediction.to_dict() for prediction in predictions), out)
        if out:
            console.note(f"wrote {len(predictions):,} predictions to {out}")
        return
    rows = [[p.label or f"({p.status})", f"{p.confidence:.1%}", p.text] for p in predictions]
    for row, explanation in zip(rows, explanations, strict=False):
        row.append(_most_attended(explanation))
    headers = ["label", "confidence", "text", *(["most attended"] if attention else [])]
    output.print_table(headers, rows, numbers=[1])


def _most_attended(explanation: "Explanation") -> str:
    """The top words of the chosen subnet, or of ARLM's last hop."""
    words, rows = explanation.words()
    weights: Sequence[float] = rows[explanation.subnet - 1 if explanation.answers else -1]
    top = sorted(zip(weights, words, strict=True), reverse=True)[:_TOP_WORDS]
    return ", ".join(f"{word} {weight:.0%}" for weight, word in top)
