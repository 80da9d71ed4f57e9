"""Readers of literature exports, whose records are articles and whose texts are abstracts."""

# It imports these modules and they import its own, so it must start first.
import keras_sscls.data.readers  # noqa: F401
