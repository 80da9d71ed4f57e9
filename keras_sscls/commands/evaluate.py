from pathlib import Path
from typing import Any

import click

from keras_sscls.commands.base import Command, precision_option, reading_options


@click.command(cls=Command)
@click.argument("folder", metavar="RUN", type=Path)
@click.option(
    "--data", metavar="NAME|FILE", required=True, help="A labelled file, or a dataset's test split."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
@precision_option()
@reading_options
def evaluate(folder: Path, data: str, as_json: bool, precision: str, **reading: Any) -> None:
    """Score a run on labelled data.

    \b
    Example:
      sscls evaluate runs/darlm-trec --data trec --json
    """
    from keras_sscls import api, datasets
    from keras_sscls.commands import output
    from keras_sscls.storage.run import open_run

    documents = datasets.read_test(data, open_run(folder).read_options(**reading))
    scores = api.load(folder, precision=precision).evaluate(documents)
    if as_json:
        output.print_json(scores)
        return
    click.echo(f"{output.score_line(scores)}; calibration error {scores['ece']:.3f}")
    if line := output.model_line(scores):
        click.echo(line)
    click.echo()
    rates = {"precision": "precision", "recall": "recall", "f1": "F1"}
    if "span_f1" in scores:
        rates |= {f"span_{key}": f"span {name}" for key, name in rates.items()}
    rows = (
        (label, *(f"{own[key]:.1%}" for key in rates), own["support"])
        for label, own in scores["per_label"].items()
    )
    output.print_table(("label", *rates.values(), "support"), rows, range(1, len(rates) + 2))
