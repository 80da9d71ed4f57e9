"""Writing a model's graphs and their index, once they have answered as Keras does."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from keras_sscls.core import console, files, interrupts
from keras_sscls.core.errors import first_line
from keras_sscls.export import probes
from keras_sscls.export.onnx import conversion
from keras_sscls.inference.engines.engine import LocalEngine
from keras_sscls.inference.engines.keras import KerasEngine
from keras_sscls.inference.engines.onnx import OnnxEngine
from keras_sscls.runs import exports, graphs, weights
from keras_sscls.runs.graphs import Graphs, Index, NoGraphError
from keras_sscls.runs.run import INDEX, WEIGHTS, Run
from keras_sscls.runs.tokenizer_files import TOKENIZER
from keras_sscls.tokenizers import format_1


def write_for_run(engine: KerasEngine, folder: Path) -> None:
    """Graphs that read the weights in the run folder, with which `engine` was loaded."""
    run, stored = engine.run, {WEIGHTS: (engine.run.folder / WEIGHTS).read_bytes()}
    with _converting():
        made = _graphs(engine, stored, None, graphs.source_of(run.folder, run.manifest))
        _verify(OnnxEngine(run, "float32", made), engine)
    _save(made, folder)


def write_export(engine: KerasEngine, folder: Path) -> None:
    """A folder that needs no other, and has no more of the run than a served model."""
    run = replace(engine.run, vocabulary=format_1.portable(engine.run.vocabulary))
    engine = KerasEngine(run, model=engine.model)
    weights.save(folder / WEIGHTS, weights.by_path(engine.model.weights))
    stored = {WEIGHTS: (folder / WEIGHTS).read_bytes(), TOKENIZER: _tokenizer(run).encode()}
    with _converting():
        made = _graphs(engine, stored, run.temperature, None)
    _save(made, folder)
    with _converting():
        _verify(OnnxEngine(exports.open_model(folder), "float32"), engine)


def _graphs(
    engine: KerasEngine, stored: dict[str, bytes], temperature: float | None, source: str | None
) -> Graphs:
    run = engine.run
    byte_ranges = weights.places(stored[WEIGHTS], weights.by_path(engine.model.weights))
    converted = conversion.convert(run, engine.model, byte_ranges, temperature)
    contents = stored | {name: graph.SerializeToString() for name, graph in converted.items()}
    index = Index(
        **dict(run.description),
        interface=graphs.INTERFACE,
        checksums={name: zlib.crc32(content) for name, content in contents.items()},
        tokenizer=run.vocabulary.style,
        temperature=temperature,
        source=source,
        code=source and graphs.code_of(run),
    )
    return Graphs(index, contents)


def _tokenizer(run: Run) -> str:
    """Unlike a run's, it cuts and pads, so that its batches are the graph's inputs."""
    library = run.vocabulary.library.from_str(run.vocabulary.definition)
    library.enable_truncation(run.config.text_tokens)
    library.enable_padding(pad_id=0, pad_token=run.vocabulary.pieces[0])
    return library.to_str()


def _verify(converted: LocalEngine, engine: KerasEngine) -> None:
    documents = probes.probes_for(engine.run)
    with console.quietly():
        expected = probes.answers(engine, documents)
        for given in (documents, documents[:1]):  # the first goes alone too, as most texts do
            for fault in probes.faults(probes.answers(converted, given), expected, "ONNX Runtime"):
                raise NoGraphError(f"the parity check failed: {fault}")


def _save(made: Graphs, folder: Path) -> None:
    """The index comes last, since the graphs do not count without it."""
    for name in made.contents.keys() - {WEIGHTS}:
        with files.replacing(folder / name) as scratch:
            scratch.write_bytes(made.contents[name])
    files.write_text(folder / INDEX, made.index.model_dump_json(indent=2) + "\n")


@contextmanager
def _converting() -> Iterator[None]:
    """A user's layer may do anything, and the three libraries share no kind of error."""
    try:
        with interrupts.unwrapped():
            yield
    except Exception as error:
        raise NoGraphError(f"the model does not convert to ONNX ({first_line(error)})") from error
