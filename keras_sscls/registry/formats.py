"""The forms of an export. Their classes are in `export/formats.py`."""

from dataclasses import dataclass

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.kinds import Kind


@dataclass(frozen=True, eq=False)
class FormatKind(Kind):
    """A form of export.

    Attributes:
        home: The folder that its exports go into by default.
        marker: A file that each of its versions has.
    """

    home: str = ""
    marker: str = ""


_CLASSES = "keras_sscls.export.formats"
FORMATS = {
    kind.name: kind
    for kind in (
        FormatKind(
            "savedmodel", f"{_CLASSES}:SavedModel", home="savedmodels", marker="saved_model.pb"
        ),
        FormatKind("onnx", f"{_CLASSES}:Onnx", home="onnxmodels", marker="model.onnx"),
    )
}


def export_format(name: str) -> FormatKind:
    if name not in FORMATS:
        raise SsclsError(f"an export has no format {name!r}. Use {' or '.join(FORMATS)}.")
    return FORMATS[name]
