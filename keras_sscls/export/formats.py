"""The forms of an export. `registry/formats.py` names them."""

import shlex
from pathlib import Path

from keras_sscls.core import console
from keras_sscls.export import deployment, parity, processes, saved_model
from keras_sscls.inference.abstention import NOVEL
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.runs.description import Description
from keras_sscls.runs.run import INDEX

_SENTENCE = "Where is my order?"
_DOCUMENT = "Falls are common.\nWe enrolled 80 patients.\nHalf of them fell less."


class SavedModel:
    """For TF Serving. `description` is the file in which a version describes itself."""

    description = saved_model.DESCRIPTION

    def write(self, engine: KerasEngine, draft: Path) -> None:
        """Fill the draft of a version from a float32 `engine`, and verify it."""
        processes.write("keras_sscls.export.saved_model:write", engine.run, draft, engine.model)
        saved_model.write_assets(engine.run, draft, _example(engine.description))
        console.note("verifying it in a new process")
        parity.verify(draft, engine)
        deployment.write_configs(draft.parent)

    def instructions(self, out: Path, description: Description) -> str:
        return _left_to_client(description) + deployment.instructions(out, _example(description))


class Onnx:
    """For ONNX Runtime, in the light install or with none of our code."""

    description = INDEX

    def write(self, engine: KerasEngine, draft: Path) -> None:
        writer = "keras_sscls.export.onnx.writing:write_export"
        processes.write(writer, engine.run, draft, engine.model)

    def instructions(self, out: Path, description: Description) -> str:
        text = " ".join(_example(description).splitlines())
        command = shlex.join(["sscls", "predict", str(out), "--text", text])
        return f"Ask its newest version, in the light install too:\n  {command}"


def _left_to_client(description: Description) -> str:
    """What `sscls predict` does beside the graph."""
    tasks = {
        "remove quoted replies from a text first": "quotes" in (description.clean_up or ()),
        f"to turn away off-topic text, drop a label whose novelty is above {NOVEL}": (
            description.novelty_texts
        ),
    }
    lines = "".join(f"  {task}\n" for task, applies in tasks.items() if applies)
    return lines and f"A client other than sscls.Client must do this itself:\n{lines}"


def _example(description: Description) -> str:
    return _DOCUMENT if description.in_context else _SENTENCE
