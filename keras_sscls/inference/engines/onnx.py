"""The engine that runs the prediction graph in ONNX Runtime, on the CPU and with no Keras."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from keras_sscls.core import console, forks, machine, startup
from keras_sscls.core.documents import Document, sentences_of
from keras_sscls.inference import conversions
from keras_sscls.inference.batches import Batch, of_tokens
from keras_sscls.inference.engines import execution
from keras_sscls.inference.engines.engine import LocalEngine
from keras_sscls.inference.engines.sessions import Session
from keras_sscls.inference.streaming import fills_a_part
from keras_sscls.registry.engines import KERAS
from keras_sscls.registry.tasks import TASKS
from keras_sscls.runs.exports import Export
from keras_sscls.runs.graphs import Graphs
from keras_sscls.runs.run import CONTEXT, INT8, MODEL, WEIGHTS, Run
from keras_sscls.tasks.task import Outputs

NEAR_TIE = 0.06  # between two probabilities: below it, int8's rounding may change the label

_BATCH_TOKENS = 512  # a batch's vectors then stay in a core's cache
_MOST_THREADS = 4  # for one batch, whose products are too small for more
# A model with fewer bytes of weights, such as a student, has done a batch before a thread wakes.
_SMALL_MODEL, _SMALL_MODEL_TOKENS = 20_000_000, 2048


class OnnxEngine(LocalEngine):
    """Runs the `graphs` that are given, or else those of its source.

    Raises:
        NoGraphError: For a run that has no graphs, and can be given none.
    """

    def __init__(
        self, source: Run | Export, precision: str = "auto", graphs: Graphs | None = None
    ) -> None:
        if graphs is None:
            graphs = source.graphs if isinstance(source, Export) else conversions.graphs_of(source)
        super().__init__(source)
        self._graphs, self._precision = graphs, precision
        cores = machine.threads_allowed()
        self._exact = self._first = _Batched(graphs, MODEL, cores)
        if precision == "int8" and INT8 in graphs.contents:
            self._first = _Batched(graphs, INT8, cores)
        elif precision == "int8":
            console.warn(f"int8 is for a transformer, and {self.name} has none: it runs in float32")
        self._first.quick.open()
        self._context = None
        if self.description.in_context:
            self._context = Session(graphs, CONTEXT, min(cores, _MOST_THREADS))
        self._bfloat16: LocalEngine | None = None
        self._may_take_bfloat16 = (
            precision == "auto"
            and machine.processor().has_bfloat16
            and isinstance(source, Run)
            and source.parts.encoder.pretrained
            and startup.has_tensorflow()
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.source, self._precision, self._graphs)

    def in_keras(self) -> LocalEngine:
        run, precision = self.run, self._precision.replace("int8", "float32")
        return KERAS.load()(run, precision, weights=self._graphs.contents[WEIGHTS])

    def predict(self, documents: Sequence[Document], explain: bool, clean: bool = True) -> Outputs:
        # On less than a part of a file, bfloat16 cannot make up for starting Keras.
        if not (self._may_take_bfloat16 and _is_bulk(documents) and forks.can_run_keras()):
            return super().predict(documents, explain, clean)
        with forks.one_at_a_time():
            self._bfloat16 = self._bfloat16 or self.in_keras()
        self._bfloat16.run = self.run  # for its temperature
        return self._bfloat16.predict(documents, explain, clean)

    def encode(self, ids: Sequence[np.ndarray]) -> Outputs:
        """The one graph of a model of lone sentences gives the final numbers too."""
        outputs = self._first(ids, self._temperature)
        if self._first is not self._exact and self.settles_ties and not self._context:
            margins = TASKS[self.description.task].margins(outputs)
            ties = np.flatnonzero((margins < NEAR_TIE) & (outputs["known"] > 0)).tolist()
            for name, values in self._exact([ids[row] for row in ties], self._temperature).items():
                for row, value in zip(ties, values, strict=True):
                    outputs[name][row] = value
        return outputs

    def label(self, encoded: Outputs, sizes: np.ndarray) -> Outputs:
        if not self._context:
            return encoded
        return self._context(encoded | {"sizes": sizes.astype("int64")} | self._temperature)

    @property
    def _temperature(self) -> Outputs:
        return {"temperature": np.array(self.source.temperature, "float32")}


def _is_bulk(documents: Sequence[Document]) -> bool:
    texts = sentences_of(documents)
    return fills_a_part(len(texts), sum(map(len, texts)))


class _Batched:
    """Runs a graph over sentences of like lengths.

    A few batches share the cores, for a `quick` answer. Of many, each has a core to itself.
    """

    def __init__(self, graphs: Graphs, name: str, cores: int) -> None:
        is_small = len(graphs.contents[WEIGHTS]) < _SMALL_MODEL
        self._tokens, self._cores = _SMALL_MODEL_TOKENS if is_small else _BATCH_TOKENS, cores
        self.quick = Session(graphs, name, 1 if is_small else min(cores, _MOST_THREADS))
        self._bulk = Session(graphs, name, 1) if self.quick.threads > 1 else self.quick

    def __call__(self, ids: Sequence[np.ndarray], others: Outputs) -> Outputs:
        """`others` are the inputs that every batch has."""
        if len(ids) == 1 and len(ids[0]):  # batching would be a tenth of the call
            return self.quick(_inputs(ids[0][None], ids[0][None] >= 0) | others)
        return execution.gather_distinct(lambda own: self._run(own, others), ids)

    def _run(self, ids: Sequence[np.ndarray], others: Outputs) -> Iterator[execution.Done]:
        def forward(session: Session, batch: Batch) -> Outputs:
            return session(_inputs(**batch.inputs(ids)) | others)

        planned = of_tokens([len(own) for own in ids], self._tokens)
        if len(planned) < 4 * self.quick.threads:
            yield from ((batch, forward(self.quick, batch)) for batch in planned)
            return
        self._bulk.open()
        done = execution.in_threads(partial(forward, self._bulk), planned, self._cores)
        yield from execution.with_progress(done, len(ids))


def _inputs(token_ids: np.ndarray, padding_mask: np.ndarray) -> Outputs:
    return {"input_ids": token_ids.astype("int64"), "attention_mask": padding_mask.astype("int64")}
