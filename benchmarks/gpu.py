"""Both models' train steps on the accelerator that JAX finds, or else on the CPU.

python benchmarks/gpu.py [--precision mixed_bfloat16|float32] [--scale 1] [--steps 20]

It needs Keras, JAX, lazy-loader and this checkout, and no more: the encoder has MiniLM's shape,
and its weights and token ids are random. The same steps are then taken on the CPU in float32,
from the same weights and with the same dropout, and the losses are compared.
"""

import argparse
import json
import os
import statistics
import sys
import time
import timeit
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

os.environ["KERAS_BACKEND"] = "jax"
sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import jax
import keras
import numpy as np
from flops import block_flops

from keras_sscls.encoders import TransformerEncoder
from keras_sscls.inference.batches import FixedShapes
from keras_sscls.models import DARLM, SDLA
from keras_sscls.training.inputs import windows

MINILM = {"vocabulary_size": 30522, "width": 384, "num_heads": 12, "intermediate_size": 1536}
LABELS, SPECIAL_IDS = 6, (101, 102)
BATCH_SIZES = {"darlm": 32, "sdla": 4}  # the defaults: sentences, and documents
DOCUMENT = 11  # sentences, as in a mean abstract
COMPARED = 4  # steps; later, rounding has sent the two trainings apart

Feed = tuple[dict[str, Any], np.ndarray, np.ndarray]


def feeds(name: str, size: int, steps: int) -> Iterator[tuple[Feed, list[int]]]:
    """Packed batches as `train` makes them, and their sentences' lengths: 27 tokens on average."""
    rng = np.random.default_rng(0)
    count = 2 * steps * size * (DOCUMENT if name == "sdla" else 1)
    lengths = np.clip(rng.gamma(5, 5.5, count), 3, 128).astype(int)
    first, last = SPECIAL_IDS
    ids = [np.array([first, *rng.integers(1000, 30000, n - 2), last], "int32") for n in lengths]
    labels = rng.integers(LABELS, size=count, dtype="int32")
    if name == "darlm":
        for batch in FixedShapes(lengths.tolist(), size, packed=True).plan()[:steps]:
            real = batch.column(np.ones(len(batch.members), "float32"))
            feed = batch.inputs(ids), batch.column(labels[batch.members]), real
            yield feed, lengths[batch.members].tolist()
        return
    ranges = windows.ranges_of([DOCUMENT] * (count // DOCUMENT))
    documents = [windows.Window(each, 0, DOCUMENT) for each in ranges]
    for group in windows.plan_epochs([documents], lengths, size, packed=True)[0][:steps]:
        targets, layout = windows.spread(group.members, group.shape, labels), group.layout()
        inputs = {
            "sentences": group.sentences.inputs(ids),
            "layout": layout,
            "positions": group.positions(),
        }
        real = (layout[:, 0] >= 0).astype("float32")
        yield (inputs, targets, real), lengths[group.sentences.members].tolist()


def train(name: str, precision: str, blocks: int, batches: Sequence[Feed]) -> list[list[float]]:
    """Each step's seconds, and each one's loss. Every block trains."""
    keras.config.set_dtype_policy(precision)
    keras.utils.set_random_seed(0)
    encoder = TransformerEncoder(**MINILM, num_layers=blocks, frame_ids=SPECIAL_IDS)  # type: ignore[arg-type]
    model = DARLM(encoder, LABELS, windows=(1, 2, 3)) if name == "darlm" else SDLA(encoder, LABELS)
    for layer in (encoder.tokens, encoder.positions, encoder.normalization):
        layer.trainable = False
    optimizer = keras.optimizers.Adam(1e-3, weight_decay=0.01)
    model.compile(optimizer, encoder_rate=0.1, clip_norm=1.0)
    model.step_by_batch()
    seconds, losses = [], []
    for feed in batches:
        started = time.perf_counter()
        losses.append(float(model.train_on_batch(*feed, return_dict=True)["loss"]))
        seconds.append(time.perf_counter() - started)
    return [seconds, losses]


def peak_flops(precision: str, size: int) -> float:
    """What the device reaches in a large matrix product."""
    square = jax.random.normal(jax.random.key(0), (size, size), precision.removeprefix("mixed_"))
    times = timeit.repeat(lambda: (square @ square).block_until_ready(), number=1, repeat=5)
    return 2 * size**3 / min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--precision", choices=["mixed_bfloat16", "float32"], default="mixed_bfloat16"
    )
    parser.add_argument("--scale", type=int, default=1, help="Multiply the default batch sizes.")
    parser.add_argument("--steps", type=int, default=20, help="To time, after one that compiles.")
    parser.add_argument("--blocks", type=int, default=6, help="The encoder's.")
    given, device = parser.parse_args(), jax.devices()[0]
    peak = peak_flops(given.precision, 2048 if device.platform == "cpu" else 16384)
    for name, size in BATCH_SIZES.items():
        batches, lengths = zip(*feeds(name, given.scale * size, 1 + given.steps), strict=True)
        (first, *seconds), losses = train(name, given.precision, given.blocks, batches)
        with jax.default_device(jax.devices("cpu")[0]):
            _, exact = train(name, "float32", given.blocks, batches[:COMPARED])
        timed = [length for own in lengths[1:] for length in own]
        result = {
            "model": name,
            "device": device.device_kind,
            "precision": given.precision,
            "first_step_seconds": first,
            "step_seconds": statistics.median(seconds),
            "sentences_a_second": len(timed) / sum(seconds),
            "peak_tflops": peak / 1e12,
            "share_of_peak": 3 * given.blocks * block_flops(MINILM, timed) / sum(seconds) / peak,
            "relative_loss_gap": max(abs(a / b - 1) for a, b in zip(losses, exact, strict=False)),
        }
        print(json.dumps(result), flush=True)


if __name__ == "__main__":
    main()
