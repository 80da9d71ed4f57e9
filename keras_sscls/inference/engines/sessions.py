"""ONNX Runtime's sessions for a model's graphs, which any thread or forked process may run."""

import ctypes
import weakref
from typing import Any

import numpy as np
import onnxruntime

from keras_sscls.core import forks
from keras_sscls.runs.graphs import Graphs
from keras_sscls.runs.run import WEIGHTS
from keras_sscls.tasks.task import Outputs

_FATAL = 4  # its log would repeat each error that it raises


class Session:
    """One graph, with so many `threads` for each call."""

    def __init__(self, graphs: Graphs, name: str, threads: int) -> None:
        self._graph, self._weights = graphs.contents[name], graphs.contents[WEIGHTS]
        self.threads = threads
        self._opened: tuple[Any, list[str], list[str]] | None = None
        _ALL.add(self)

    def __call__(self, inputs: Outputs) -> Outputs:
        """Those of the `inputs` that the graph does not have are left out."""
        session, takes, gives = self.open()
        return dict(zip(gives, session.run(gives, {n: inputs[n] for n in takes}), strict=True))

    def open(self) -> tuple[Any, list[str], list[str]]:
        """With no lock, which a fork could inherit held: two threads may both do the work."""
        if opened := self._opened:
            return opened
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = self.threads, _FATAL
        options.enable_mem_pattern = False  # it keeps a plan for every shape that it has seen
        options.add_session_config_entry("session.force_spinning_stop", "1")  # idle between calls
        options.add_session_config_entry(
            "session.use_external_initializer_file_buffers_directly", "1"
        )
        weights = np.frombuffer(self._weights, "uint8")
        options.add_external_initializers_from_files_in_memory([WEIGHTS], [weights], [weights.size])
        session = onnxruntime.InferenceSession(
            self._graph, options, ["CPUExecutionProvider"], enable_fallback=False
        )
        takes, gives = ([a.name for a in s] for s in (session.get_inputs(), session.get_outputs()))
        self._opened = opened = session, takes, gives
        return opened

    def abandon(self) -> None:
        """Its threads are gone, and freeing it would wait for them. So it is never freed."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._opened))
        self._opened = None


_ALL: weakref.WeakSet[Session] = weakref.WeakSet()


def _abandon_all() -> None:
    for session in _ALL:
        session.abandon()


forks.after_fork(_abandon_all)
