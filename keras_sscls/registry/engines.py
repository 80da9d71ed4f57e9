"""The engines. Their classes are in `inference/engines/`."""

from dataclasses import dataclass

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.kinds import Kind, Registry

BATCH_SIZE = 32  # in a request to a server: an export's batching config allows this many
TIMEOUT = 60.0  # seconds


@dataclass(frozen=True, eq=False)
class EngineKind(Kind):
    """An engine. A `remote` one asks a server by its URL, and the others open a run folder."""

    precisions: tuple[str, ...] = ("auto", "float32")
    remote: bool = False


ENGINES = Registry(
    "engine",
    EngineKind(
        "keras",
        "keras_sscls.inference.engines.keras:KerasEngine",
        precisions=("auto", "float32", "bfloat16", "int8"),
    ),
    EngineKind(
        "tf-serving",
        "keras_sscls.inference.engines.serving:ServingEngine",
        remote=True,
        needs_tensorflow=False,
    ),
)


def choose_engine(precision: str, remote: bool = False) -> EngineKind:
    """The first that can compute in this precision."""
    kinds = [kind for kind in ENGINES.values() if kind.remote == remote]
    for kind in kinds:
        if precision in kind.precisions:
            return kind
    known = dict.fromkeys(each for kind in kinds for each in kind.precisions)
    model = "a served model" if remote else "a run"
    raise SsclsError(f"{model} has no precision {precision!r}. Use {', '.join(known)}.")
