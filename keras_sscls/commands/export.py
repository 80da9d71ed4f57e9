from pathlib import Path

import click

from keras_sscls.commands import base


@click.command(cls=base.Command, short_help="Write a SavedModel for TF Serving, or ONNX.")
@base.run_argument
@click.option(
    "--out",
    type=base.path_type("FOLDER"),
    help="Where the numbered versions go. Default: MODEL-DATA in savedmodels or onnxmodels.",
)
@click.option(
    "--format",
    type=click.Choice(["savedmodel", "onnx"]),
    default="savedmodel",
    help="savedmodel (the default) is for TF Serving, and onnx for ONNX Runtime.",
)
@base.code_option
def export(folder: Path, out: Path | None, format: str) -> None:
    """Publish a run as a SavedModel that takes raw text in TF Serving, or as ONNX.

    It is first verified: loaded as it will be served, it must answer as Keras does.

    \b
    Examples:
      sscls export runs/darlm-trec
      sscls export runs/darlm-trec --format onnx
    """
    from keras_sscls.inference.classifier import Classifier
    from keras_sscls.registry.engines import KERAS
    from keras_sscls.registry.formats import export_format
    from keras_sscls.runs import versions
    from keras_sscls.runs.run import open_run

    run = open_run(folder)
    out = versions.choose_out(out, run.config, export_format(format))
    Classifier(KERAS.load()(run, "float32")).export(out, format=format)
