import click

from keras_sscls.commands.beam import beam
from keras_sscls.commands.data import data
from keras_sscls.commands.evaluate import evaluate
from keras_sscls.commands.export import export
from keras_sscls.commands.plot import plot
from keras_sscls.commands.predict import predict
from keras_sscls.commands.reproduce import reproduce
from keras_sscls.commands.train import train
from keras_sscls.core.version import __version__


@click.group(
    "sscls",
    commands=[train, evaluate, predict, plot, export, data, reproduce, beam],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(__version__, prog_name="keras-sscls")
@click.option("--debug", is_flag=True, help="Show a traceback with an error.")
def main(debug: bool) -> None:
    """Train sentence classifiers, see what they attend to, and export them for TF Serving.

    \b
    Example:
      sscls train --data example-tickets --out runs/tickets
      sscls predict runs/tickets --text "Where is my parcel?"

    \b
    For Tab completion in bash (or zsh_source in zsh):
      eval "$(_SSCLS_COMPLETE=bash_source sscls)"
    """
