from pathlib import Path

import click

from keras_sscls.commands import base


@click.command(cls=base.Command)
@base.run_argument
@click.option(
    "--out",
    type=base.path_type("FOLDER"),
    help="Where the numbered versions go. Default: savedmodels/MODEL-DATA.",
)
@base.code_option
def export(folder: Path, out: Path | None) -> None:
    """Publish a run as a SavedModel that takes raw text in TF Serving.

    A new process first verifies that it loads as in the server, and answers as `predict` does.

    \b
    Example:
      sscls export runs/darlm-trec
    """
    from keras_sscls.inference.classifier import load_run
    from keras_sscls.runs import versions
    from keras_sscls.runs.run import open_run

    run = open_run(folder)
    out = versions.choose_out(out, run.config)
    load_run(run, "float32").export(out)
