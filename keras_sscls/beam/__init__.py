"""Labelling many files with Apache Beam. It needs the extra `beam`."""

from keras_sscls.beam.transform import LabelFiles

__all__ = ["LabelFiles"]
