import sys
from pathlib import Path
from typing import Any

import click

from keras_sscls.commands import completion
from keras_sscls.commands.base import Command, code_option, set_option

_ALL = "all"


@click.command(cls=Command)
@click.argument("names", metavar="[EXPERIMENT]...", shell_complete=completion.experiments, nargs=-1)
@click.option("--list", "listed", is_flag=True, help="Name the experiments, with their costs.")
@click.option("--seeds", metavar="N", type=click.IntRange(1, 1000), help="Run seeds 0 to N - 1.")
@click.option(
    "--out",
    metavar="FOLDER",
    shell_complete=completion.paths,
    type=Path,
    default="runs/reproduce",
    help="Default: runs/reproduce.",
)
@click.option("--corpus", "corpora", metavar="NAME", multiple=True, help="Only this corpus's rows.")
@click.option(
    "--encoder", metavar="E", shell_complete=completion.encoders, help="As for train, in every run."
)
@click.option(
    "--vectors", metavar="V", shell_complete=completion.vectors, help="As for train, in every run."
)
@code_option
@set_option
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
    runs. Stop at any time: the same command goes on from the last finished epoch.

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

    from keras_sscls.core import files
    from keras_sscls.experiments import experiment, grid, running, writing
    from keras_sscls.experiments.records import Records
    from keras_sscls.runs import recipes

    given = recipes.parse_assignments(assignments) | {k: v for k, v in flags.items() if v}
    every = [each for name in names for each in (experiment.names() if name == _ALL else [name])]
    plans = [experiment.read(name) for name in every]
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
        click.echo("interrupted. To go on, repeat this command.", err=True)
        sys.exit(130)


def _list() -> None:
    from keras_sscls.commands import output
    from keras_sscls.experiments import experiment

    rows = [
        (each.name, each.runs, each.minutes, each.title)
        for each in map(experiment.read, experiment.names())
    ]
    output.print_table(["experiment", "runs", "minutes", "what it is"], rows, numbers=[1, 2])
    click.echo(
        "Minutes are rough, on 2 cores, without pubmed20k. A run that two share is done once."
    )
