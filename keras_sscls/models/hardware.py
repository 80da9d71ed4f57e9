"""Which device runs a model, and in what precision."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import keras
import tensorflow as tf

from keras_sscls.core import console, machine
from keras_sscls.core.errors import SsclsError

_POLICIES = {"float32": "float32", "bfloat16": "mixed_bfloat16"}
_BFLOAT16_CAPABILITY = 8  # NVIDIA's Ampere and later
_ONEDNN = "--xla_cpu_experimental_onednn_custom_call"


@dataclass(frozen=True)
class Hardware:
    """The device that Keras will use, and the precision chosen for it."""

    device: str
    precision: str
    backend: str

    def __str__(self) -> str:
        return f"device {self.device}, precision {self.precision}, backend {self.backend}"

    @contextmanager
    def building(self) -> Iterator[None]:
        """Layers made within compute in this precision. Their weights stay float32."""
        previous = keras.config.dtype_policy()
        keras.config.set_dtype_policy(_POLICIES[self.precision])
        try:
            yield
        finally:
            keras.config.set_dtype_policy(previous)


def detect(precision: str) -> Hardware:
    """Find the device. `auto` is bfloat16 where it has instructions for that, else float32."""
    backend = keras.backend.backend()
    if backend not in ("tensorflow", "jax"):
        raise SsclsError(f"Keras is set to {backend}. Set KERAS_BACKEND to tensorflow or jax.")
    device, has_bfloat16 = "CPU", machine.processor().has_bfloat16
    if has_bfloat16:
        _prefer_onednn()
    if gpu := _jax_gpu() if backend == "jax" else _tensorflow_gpu():
        device, has_bfloat16 = f"GPU ({gpu[0]})", gpu[1] >= _BFLOAT16_CAPABILITY
    elif backend == "jax" or not tf.config.list_physical_devices("GPU"):  # or a program hid it
        _explain_unused_card(backend)
    if precision == "auto":
        precision = "bfloat16" if has_bfloat16 else "float32"
    return Hardware(device, precision, backend)


def calls_at_once() -> int:
    """Of a compiled model. One leaves a CPU's cores idle at times; on JAX, Keras allows no more."""
    on_cpu = keras.backend.backend() == "tensorflow" and not _tensorflow_gpu()
    return min(2, machine.threads_allowed()) if on_cpu else 1


@contextmanager
def as_served() -> Iterator[None]:
    """Build and run in float32 on the CPU. A GPU's float32 products are coarser than that."""
    with detect("float32").building(), keras.device("cpu:0"):
        yield


@cache  # so that a process says it once
def _explain_unused_card(backend: str) -> None:
    if cause := machine.why_unused(backend):
        console.note(f"this runs on the CPU, though there is an NVIDIA GPU: {cause}")


def _prefer_onednn() -> None:
    """For its bfloat16 products, unless the user has said. XLA reads this when it first runs."""
    given = os.environ.get("XLA_FLAGS", "")
    if _ONEDNN not in given:
        os.environ["XLA_FLAGS"] = f"{given} {_ONEDNN}=true".strip()


def _tensorflow_gpu() -> tuple[str, int] | None:
    """The first GPU's name and major compute capability."""
    for gpu in tf.config.get_visible_devices("GPU"):
        details = tf.config.experimental.get_device_details(gpu)
        return details.get("device_name", gpu.name), details.get("compute_capability", (0,))[0]
    return None


def _jax_gpu() -> tuple[str, int] | None:
    import jax

    device = jax.devices()[0]
    if device.platform != "gpu":
        return None
    tf.config.set_visible_devices([], "GPU")  # the tokenizer must leave the card's memory to JAX
    major = str(getattr(device, "compute_capability", "")).partition(".")[0]
    return device.device_kind, int(major) if major.isdigit() else 0
