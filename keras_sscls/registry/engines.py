"""The engines. Their classes are in `inference/engines/`."""

from dataclasses import dataclass

from keras_sscls.core import machine, startup
from keras_sscls.core.errors import SsclsError
from keras_sscls.core.kinds import Kind, Registry

BATCH_SIZE = 32  # in a request to a server: an export's batching config allows this many
TIMEOUT = 60.0  # seconds


@dataclass(frozen=True, eq=False)
class EngineKind(Kind):
    """An engine.

    Attributes:
        precisions: Those that it can be asked for.
        remote: Whether it asks a server by its URL, and does not open a folder.
        uses_gpu: Whether it runs on one, where there is any.
    """

    precisions: tuple[str, ...] = ("auto", "float32")
    remote: bool = False
    uses_gpu: bool = False


ONNX = EngineKind(
    "onnx",
    "keras_sscls.inference.engines.onnx:OnnxEngine",
    precisions=("auto", "float32", "int8"),
    needs_tensorflow=False,
)
KERAS = EngineKind(
    "keras",
    "keras_sscls.inference.engines.keras:KerasEngine",
    precisions=("auto", "float32", "bfloat16"),
    uses_gpu=True,
)
_SERVING = EngineKind(
    "tf-serving",
    "keras_sscls.inference.engines.serving:ServingEngine",
    remote=True,
    needs_tensorflow=False,
)
ENGINES = Registry("engine", ONNX, KERAS, _SERVING)


def choose_engine(precision: str, remote: bool = False) -> EngineKind:
    """The first that can compute in this precision, or the first of those for a GPU at hand."""
    kinds = [kind for kind in ENGINES.values() if kind.remote == remote]
    if not (able := [kind for kind in kinds if precision in kind.precisions]):
        known = dict.fromkeys(each for kind in kinds for each in kind.precisions)
        model = "a served model" if remote else "a run"
        raise SsclsError(f"{model} has no precision {precision!r}. Use {', '.join(known)}.")
    on_gpu = [kind for kind in able if kind.uses_gpu and machine.has_gpu()]
    return (on_gpu if on_gpu and startup.has_tensorflow() else able)[0]
