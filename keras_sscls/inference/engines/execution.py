"""Running planned batches, and putting their outputs back in the sentences' order."""

import threading
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

import numpy as np

from keras_sscls.core import console, interrupts
from keras_sscls.inference.batches import Batch
from keras_sscls.tasks.task import Outputs

Done = tuple[Batch, Any]  # a batch, with its outputs


def in_threads(
    forward: Callable[[Batch], Any], planned: Sequence[Batch], threads: int
) -> Generator[Done, None, None]:
    """Each batch with its outputs, in order. Closing it cancels those that still wait."""
    # Once the main thread has ended, Python starts no pool.
    if threads == 1 or not threading.main_thread().is_alive():
        yield from zip(planned, map(forward, planned), strict=True)
        return
    pool = ThreadPoolExecutor(threads)
    try:
        yield from zip(planned, pool.map(forward, planned), strict=True)
    finally:
        pool.shutdown(cancel_futures=True)


def with_progress(done: Generator[Done, None, None], sentences: int) -> Iterator[Done]:
    """The same, under a progress bar. An interrupt closes `done`."""
    with closing(done), console.progress("reading", sentences) as show:
        for batch, outputs in done:
            interrupts.raise_if_lost()
            yield batch, outputs
            show(advance=len(batch.members))


def gather(done: Iterable[Done], ids: Sequence[np.ndarray]) -> Outputs:
    """The outputs in the sentences' order. A row of `attention` is as long as its sentence."""
    gathered: Outputs = {}
    for batch, outputs in done:
        if (attention := outputs.pop("attention", None)) is not None:
            if "attention" not in gathered:
                gathered["attention"] = np.empty(len(ids), object)
            for row, member in enumerate(batch.members.tolist()):
                gathered["attention"][member] = attention[row, :, : len(ids[member])]
        for name, values in outputs.items():
            if name not in gathered:
                dtype = values.dtype if values.dtype.kind == "i" else "float32"
                gathered[name] = np.empty((len(ids), *values.shape[1:]), dtype)
            gathered[name][batch.members] = values[: len(batch.members)]
    return gathered


def gather_distinct(
    run: Callable[[list[np.ndarray]], Iterable[Done]], ids: Sequence[np.ndarray]
) -> Outputs:
    """The same, where `run` is given only one of the sentences that are equal."""
    keys = [own.tobytes() for own in ids]
    distinct = dict(zip(keys, ids, strict=True))
    row_of = {key: row for row, key in enumerate(distinct)}
    rows = np.array([row_of[key] for key in keys], int)
    given = list(distinct.values())
    return {name: values[rows] for name, values in gather(run(given), given).items()}
