"""What annotation tools' records mean, in whichever format they were saved."""

from keras_sscls.data.readers.tools.detection import recognize
from keras_sscls.data.readers.tools.tool import Tool

__all__ = ["Tool", "recognize"]
