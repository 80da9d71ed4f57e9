"""A folder that predicts through its ONNX graphs alone, with no Keras model behind them."""

from dataclasses import dataclass
from pathlib import Path

from keras_sscls.core.errors import SsclsError
from keras_sscls.core.kinds import UnregisteredError
from keras_sscls.runs import graphs, versions
from keras_sscls.runs.description import Description
from keras_sscls.runs.graphs import Graphs
from keras_sscls.runs.run import (
    INDEX,
    MODEL,
    WEIGHTS,
    Run,
    is_export,
    only_predicts,
    open_run,
    read_manifest,
    read_vocabulary,
)
from keras_sscls.runs.tokenizer_files import TOKENIZER
from keras_sscls.tokenizers.vocabulary import Vocabulary


@dataclass(frozen=True)
class Export:
    """An ONNX export, or a run whose class is not registered.

    Attributes:
        lack: What to tell whoever asks it for more than predictions.
    """

    folder: Path
    description: Description
    vocabulary: Vocabulary
    temperature: float
    graphs: Graphs
    lack: str

    @property
    def name(self) -> str:
        return str(self.folder)

    @property
    def vocabulary_name(self) -> str:
        return self.name


def open_model(folder: Path) -> Run | Export:
    """A run, one version of an ONNX export, or the folder of those, which stands for the newest."""
    if is_export(folder):
        if not (folder / MODEL).exists():
            _, folder = max(versions.versions_in(folder).items())
        return _open_export(folder)
    try:
        return open_run(folder)
    except UnregisteredError as error:
        try:
            return _open_without_class(folder, str(error))
        except (OSError, ValueError):  # so it does need its class
            raise error from None


def _open_export(folder: Path) -> Export:
    try:
        found = Graphs.read(folder, (folder / WEIGHTS).read_bytes())
        index = found.index
        if index.temperature is None or TOKENIZER not in found.contents:
            raise ValueError(f"{INDEX} is that of a run, whose manifest is missing")
    except (OSError, ValueError) as error:
        raise SsclsError(
            f"cannot open the export {folder} ({error}). Copy it whole, or export the run again."
        ) from error
    vocabulary = Vocabulary(found.contents.pop(TOKENIZER).decode(), index.tokenizer)
    return Export(folder, index, vocabulary, index.temperature, found, only_predicts(folder))


def _open_without_class(folder: Path, lack: str) -> Export:
    found, manifest = Graphs.read(folder, (folder / WEIGHTS).read_bytes()), read_manifest(folder)
    if found.index.source != graphs.source_of(folder, manifest):
        raise ValueError("its settings have changed")
    description = found.index.model_copy(update={"labels": manifest.labels})
    vocabulary = read_vocabulary(folder, manifest)
    return Export(folder, description, vocabulary, manifest.temperature, found, lack)
