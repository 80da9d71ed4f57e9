import importlib.util
import itertools
import logging
from collections.abc import Mapping
from typing import Any

import click

from keras_sscls.commands import base
from keras_sscls.core import install
from keras_sscls.core.errors import SsclsError


@click.command(
    cls=base.Command,
    short_help="Label many files with Apache Beam.",
    context_settings={"ignore_unknown_options": True},
)
@click.argument("folder", metavar="RUN", type=base.FILE)
@click.argument("words", metavar="PATTERN... [RUNNER OPTIONS]", type=base.FILE, nargs=-1)
@click.option(
    "--out", type=base.Value("FOLDER"), required=True, help="For predictions-* and errors-*."
)
@click.option("--overwrite", is_flag=True, help="Replace an earlier job's output.")
@base.min_confidence_option
@base.max_novelty_option
@base.code_option
@base.precision_option(int8=True)
@base.reading_options
def beam(folder: str, words: tuple[str, ...], out: str, overwrite: bool, **options: Any) -> None:
    """Label many files with Apache Beam, on this machine or on many.

    Options that are not listed here go to Beam. With no --runner, it runs on this machine.

    \b
    Example:
      sscls beam runs/mine 'baseline/*.xml.gz' --out labelled \\
        --direct_num_workers=2 --direct_running_mode=multi_processing
    """
    patterns = list(itertools.takewhile(lambda word: not word.startswith("-"), words))
    if not patterns:
        raise click.UsageError("Give a PATTERN of files, before the runner's options.")
    install.TENSORFLOW.require("sscls beam")
    if not importlib.util.find_spec("apache_beam"):
        raise SsclsError('Apache Beam is not installed. In a clone, run: pip install ".[beam]"')

    logging.disable(logging.WARNING)  # Beam's import warns of clouds that the job may not use
    click.get_current_context().call_on_close(lambda: logging.disable(logging.NOTSET))
    from keras_sscls.beam import LabelFiles, job

    arguments = words[len(patterns) :]
    runner = job.pipeline_options(arguments)
    if unknown := job.unknown_options(arguments, runner):
        raise click.UsageError(f"Neither sscls beam nor Beam has the option {unknown[0]}.")
    if not job.is_local(runner):  # its log has the address at which to watch the job
        logging.disable(logging.NOTSET)
    _report(job.run(patterns, LabelFiles(folder, **options), out, overwrite, runner), out)


def _report(counts: Mapping[str, int], out: str) -> None:
    from keras_sscls.commands import output
    from keras_sscls.core import console
    from keras_sscls.inference.preparation import warn_of_unknown

    output.say(
        f"labelled {counts['sentences']:,} sentences of {counts['records']:,} records in "
        f"{counts['files']:,} file(s), with {counts['model_loads']:,} model load(s); "
        f"wrote {out}/predictions-*.jsonl"
    )
    console.note(
        f"{counts['no_text']:,} record(s) have no text, {counts['repeats']:,} repeat an earlier "
        f"one, and {counts['truncated']:,} sentence(s) were cut"
    )
    warn_of_unknown(counts["unknown"], counts["sentences"])
    if counts["unread_files"] or counts["damaged"]:
        console.warn(
            f"skipped {counts['unread_files']:,} file(s) and {counts['damaged']:,} record(s) "
            f"that cannot be read: see {out}/errors-*.jsonl"
        )
