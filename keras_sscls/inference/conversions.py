"""A run's ONNX graphs: its own, or else ones that are made once and kept in the user's cache."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from keras_sscls.core import console, files, startup
from keras_sscls.core.errors import SsclsError
from keras_sscls.runs import graphs, weights
from keras_sscls.runs.graphs import Graphs, NoGraphError
from keras_sscls.runs.run import INDEX, WEIGHTS, Run, damaged


def graphs_of(run: Run) -> Graphs:
    """The run folder is only read. Raises `NoGraphError` where Keras must run it."""
    path, source = run.folder / WEIGHTS, graphs.source_of(run.folder, run.manifest)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise damaged(path, error) from error
    try:
        own, code = Graphs.read(run.folder, content), graphs.code_of(run)
        is_edited = code and own.index.code not in (None, code)
        if own.index.source == source and not is_edited:
            return own
        fault = "its settings or its class were edited"
    except ValueError as error:
        fault = str(error)
    cached = graphs.cache_folder(source, content)
    with suppress(ValueError):
        return Graphs.read(cached, content)

    weights.read(path, run.manifest.run_id, content)  # a damaged file is an error
    lack = f"{run.folder} has no ONNX graph"
    if (run.folder / INDEX).exists():
        lack = f"the ONNX graph of {run.folder} is of no use ({fault})"
    # A user's class may be edited at any time, which a cached graph would not follow.
    if any(kind.is_custom for kind in run.parts) or not startup.has_tensorflow():
        raise NoGraphError(lack)
    console.note(f"{lack}: converting it, once, into {cached}")
    try:
        return _converted(run, content, cached)
    except (NoGraphError, OSError) as error:
        console.note(f"{error}, so Keras runs it")
        raise NoGraphError(lack) from error


def write_graphs(run: Run, folder: Path) -> None:
    """Convert the run as it is saved. Raises `NoGraphError`."""
    from keras_sscls.export import processes

    try:
        processes.write("keras_sscls.export.onnx.writing:write_for_run", run, folder)
    except processes.ProcessError as error:
        raise NoGraphError(str(error).rstrip(".")) from error


def _converted(run: Run, content: bytes, cached: Path) -> Graphs:
    """A cache that cannot be written only costs this time again."""
    with tempfile.TemporaryDirectory() as scratch:
        write_graphs(run, Path(scratch))
        try:
            made = Graphs.read(Path(scratch), content)
        except ValueError as error:
            raise SsclsError(f"{run.folder} changed as it was being loaded. Try again.") from error
        with suppress(OSError):
            for path in Path(scratch).iterdir():  # its checksums tell a folder that is not whole
                with files.replacing(cached / path.name) as copy:
                    shutil.copyfile(path, copy)
    return made
