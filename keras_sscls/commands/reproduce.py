import sys
from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import base
from keras_sscls.core import install


@click.command(cls=base.Command, short_help="Run the papers' experiments, or your own.")
@click.argument("names", metavar="[EXPERIMENT]...", type=base.EXPERIMENT, nargs=-1)
@click.option("--list", "listed", is_flag=True, help="Name the experiments, with their costs.")
@click.option("--seeds", metavar="N", type=click.IntRange(1, 1000), help="Run seeds 0 to N - 1.")
@click.option(
    "--out",
    type=base.path_type("FOLDER"),
    default="runs/reproduce",
    help="Default: runs/reproduce.",
)
@click.option("--corpus", "corpora", metavar="NAME", multiple=True, help="Only this corpus's rows.")
@click.option("--encoder", type=base.ENCODER, help="As for train, in every run.")
@click.option("--vectors", type=base.VECTORS, help="As for train, in every run.")
@base.code_option
@base.set_option
@click.option("--no-train", is_flag=True, help="Show what is finished, and train nothing.")
def reproduce(
    names: tuple[str, ...],
    listed: bool,
    seeds: int | None,
    out: Path,
    corpora: tuple[str, ...],
    assignments: tuple[str, ...],
    no_train: bool,
    **flags: Any,
) -> None:
    """Run the papers' experiments, and print their figures beside ours as Markdown.

    EXPERIMENT is a name from --list, `all`, or a YAML file of your own. Experiments share their
    runs. Stop at any time: the same command resumes from the last finished epoch.

    \b
    Examples:
      sscls reproduce --list
      sscls reproduce darlm-table-2 --seeds 1
      sscls reproduce darlm-table-1 --corpus trec --vectors glove.840B.300d.txt
    """
    if listed == bool(names):
        raise click.UsageError("Give either an EXPERIMENT or --list.")
    if listed:
        _list()
        return
    install.TENSORFLOW.require("sscls reproduce")

    from keras_sscls.core import files
    from keras_sscls.experiments import experiment, grid, running, writing
    from keras_sscls.experiments.records import Records
    from keras_sscls.runs import recipes

    given = recipes.parse_assignments(assignments) | {k: v for k, v in flags.items() if v}
    plans = experiment.read_each(names)
    plans = grid.only(plans, corpora) if corpora else plans
    records = Records(out / "records")
    grids = [grid.lay_out(plan, records, given, seeds) for plan in plans]
    files.check_writable(out / "records")
    try:
        for each in grids:
            if not no_train:
                running.complete(each, out / "runs")
            click.echo(writing.write(each, out))
    except KeyboardInterrupt:
        click.echo("interrupted. To resume, repeat this command.", err=True)
        sys.exit(130)


def _list() -> None:
    from keras_sscls.commands import output
    from keras_sscls.experiments import experiment

    plans = map(experiment.read, experiment.names())
    rows = [(plan.name, plan.runs, plan.minutes, plan.title) for plan in plans]
    output.print_table(["experiment", "runs", "minutes", "what it is"], rows, numbers=[1, 2])
    click.echo(
        "Minutes are rough, on 2 cores, without pubmed20k. A run that two share is done once."
    )
