from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import base
from keras_sscls.core.errors import SsclsError

_MOST = 20_000


@click.command(cls=base.Command, short_help="Choose the rows most worth labelling.")
@click.argument("model", metavar="RUN|URL", type=base.FILE)
@click.argument("source", metavar="FILE", type=base.FILE)
@click.option(
    "--count",
    metavar="N",
    type=click.IntRange(1, _MOST),
    required=True,
    help="How many texts to choose; for sdla, documents.",
)
@base.sheet_option
@click.option(
    "--max-novelty",
    metavar="P",
    type=click.FloatRange(0, 1),
    default=1.0,
    help="Leave out off-topic texts, as `predict` would. By default they count as novel.",
)
@base.code_option
@base.precision_option(int8=True)
@base.reading_options
def suggest(
    model: str,
    source: str,
    count: int,
    out: Path,
    max_novelty: float,
    precision: str,
    **reading: Any,
) -> None:
    """Choose the unlabelled rows most worth labelling: unsure, novel, and unlike each other.

    Fill in the label column of the file that it writes, and train on that beside the old data.
    Leave an off-topic row blank.

    \b
    Examples:
      sscls suggest runs/tickets inbox.csv --count 200 --out to-label.xlsx
      sscls train --data tickets.csv --data to-label.xlsx --out runs/next
    """
    from keras_sscls.commands import output
    from keras_sscls.core import console
    from keras_sscls.data import datasets
    from keras_sscls.data.readers.options import NO_COLUMN
    from keras_sscls.data.writers import candidates
    from keras_sscls.inference import preparation, streaming
    from keras_sscls.inference.classifier import Client, load_run
    from keras_sscls.labelling import pool
    from keras_sscls.labelling import suggest as suggesting
    from keras_sscls.runs.exports import open_model
    from keras_sscls.runs.run import Run

    served = base.is_served(model, precision)
    output.check(out, [source, reading["headings"]])
    opened = click.get_current_context().with_resource
    target = opened(Client(model)) if served else open_model(Path(model))
    description = target.description
    apart = {} if description.in_context else {"id_column": NO_COLUMN}
    options = preparation.text_options(description, **reading | apart)
    stream = datasets.stream(source, options)
    parts = streaming.parts_of(stream.records, description, options.heading_table)
    documents = [document for part in parts for document in part]
    console.warn(*stream.notes)
    label = pool.label_column(stream.layout, documents, reading["label_column"], description)
    trained_on = target.manifest.text_hashes if isinstance(target, Run) else ""
    documents = pool.unlabelled(documents, stream.layout, label)
    units = pool.new_texts(documents, description.in_context, trained_on)
    if not units:
        raise SsclsError(f"{stream.name} has no text that is new to the model. Give other texts.")
    if len(units) < count:
        console.warn(f"{stream.name} has only {len(units):,} new texts, so all are chosen")
    predictor = target if isinstance(target, Client) else load_run(target, precision)
    chosen = suggesting.suggest(predictor, units, count, max_novelty)
    output.write_table(candidates.gather(out, [stream.layout], chosen, description.labels, label))
