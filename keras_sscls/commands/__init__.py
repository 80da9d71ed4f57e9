"""The `sscls` command. Each command imports what it needs only when it runs."""

from keras_sscls.commands.cli import main

__all__ = ["main"]
