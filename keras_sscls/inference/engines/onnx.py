"""The engine that runs the prediction graph in ONNX Runtime, on the CPU and with no Keras."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from keras_sscls.core import console, forks, interrupts, machine, startup
from keras_sscls.inference import batches, conversions
from keras_sscls.inference.batches import Batch
from keras_sscls.inference.engines.engine import LocalEngine
from keras_sscls.inference.engines.sessions import Session
from keras_sscls.registry.engines import KERAS
from keras_sscls.runs.exports import Export
from keras_sscls.runs.graphs import Graphs
from keras_sscls.runs.run import CONTEXT, INT8, MODEL, WEIGHTS, Run
from keras_sscls.tasks.task import Outputs

_BATCH_TOKENS = 512  # a batch's vectors then stay in a core's cache
_MOST_THREADS = 4  # for one batch, whose products are too small for more
BFLOAT16_TOKENS = 100_000  # from which a CPU's bfloat16 instructions make up for starting Keras


class OnnxEngine(LocalEngine):
    """A few batches share the cores, for a quick answer. Of many, each has one core to itself.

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
        name = INT8 if precision == "int8" else MODEL
        if name not in graphs.contents:
            console.warn(f"int8 is for a transformer, and {self.name} has none: it runs in float32")
            name = MODEL
        processor = machine.processor()
        self._cores, threads = processor.cores, min(processor.cores, _MOST_THREADS)
        self._quick, self._bulk = Session(graphs, name, threads), Session(graphs, name, 1)
        self._context = Session(graphs, CONTEXT, threads) if self.description.in_context else None
        self._quick.open()
        self._bfloat16: LocalEngine | None = None
        self._may_round = (
            precision == "auto"
            and processor.has_bfloat16
            and isinstance(source, Run)
            and source.parts.encoder.pretrained
            and startup.has_tensorflow()
        )

    def in_keras(self, precision: str | None = None) -> LocalEngine:
        run, precision = self.run, precision or self._precision.replace("int8", "float32")
        return KERAS.load()(run, precision, weights=self._graphs.contents[WEIGHTS])

    def forward(self, ids: Sequence[np.ndarray], sizes: Sequence[int]) -> Outputs:
        if self._may_round and sum(map(len, ids)) >= BFLOAT16_TOKENS and forks.can_run_keras():
            self._bfloat16 = self._bfloat16 or self.in_keras()
            self._bfloat16.run = self.run  # for its temperature
            return self._bfloat16.forward(ids, sizes)
        return super().forward(ids, sizes)

    def encode(self, ids: Sequence[np.ndarray]) -> Outputs:
        return batches.once_each(lambda own: batches.gather(self._encode(own), own), ids)

    def label(self, encoded: Outputs, sizes: np.ndarray) -> Outputs:
        """The one graph of a model of lone sentences has done all already."""
        if self._context is None:
            return encoded
        return self._context(encoded | {"sizes": sizes.astype("int64")} | self._temperature)

    @property
    def _temperature(self) -> Outputs:
        return {"temperature": np.array(self.source.temperature, "float32")}

    def _encode(self, ids: Sequence[np.ndarray]) -> Iterator[tuple[Batch, Outputs]]:
        planned = batches.of_tokens([len(own) for own in ids], _BATCH_TOKENS)
        in_bulk = len(planned) >= 4 * self._cores
        session = self._bulk if in_bulk else self._quick

        def forward(batch: Batch) -> tuple[Batch, Outputs]:
            given = {name: values.astype("int64") for name, values in batch.inputs(ids).items()}
            tokens = {"input_ids": given["token_ids"], "attention_mask": given["padding_mask"]}
            return batch, session(tokens | self._temperature)

        if not in_bulk:
            yield from map(forward, planned)
            return
        session.open()
        with ThreadPoolExecutor(self._cores) as pool, console.progress("reading", len(ids)) as show:
            try:
                for batch, outputs in pool.map(forward, planned):
                    interrupts.raise_if_lost()
                    yield batch, outputs
                    show(advance=len(batch.members))
            finally:
                pool.shutdown(cancel_futures=True)
