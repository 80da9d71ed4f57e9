"""What a run keeps of its texts, to tell how novel another is. See `models/graph/novelty.py`."""

import zlib
from typing import Any, NamedTuple, Self

import numpy as np
import pydantic
import safetensors
import safetensors.numpy


class ScopeFacts(pydantic.BaseModel):
    """How many texts calibrated a `Scope`, and the checksum of its file."""

    held_out: pydantic.PositiveInt
    crc32: int


class Scale(pydantic.BaseModel):
    """The calibration of a `Scope` alone, which a model much like its own can take over."""

    held_out: pydantic.PositiveInt
    knots: list[float]
    shares: list[float]


class Scope(NamedTuple):
    """Float32 arrays. None holds a text, or the vector of one.

    Attributes:
        whitening: [D, D]. After it, a label's vectors spread about alike in all directions.
        centroids: The mean of each label's, whitened [C, D].
        knots, shares: Rising distances [N], and the share of the held-out texts below each.
    """

    whitening: Any
    centroids: Any
    knots: Any
    shares: Any

    def on(self, scale: Scale) -> Self:
        knots, shares = np.array([scale.knots, scale.shares], "float32")
        return self._replace(knots=knots, shares=shares)

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(self._asdict())

    @classmethod
    def from_bytes(cls, content: bytes, crc32: int) -> Self:
        if zlib.crc32(content) != crc32:
            raise ValueError("its checksum is wrong")
        try:
            return cls(**safetensors.numpy.load(content))
        except (TypeError, safetensors.SafetensorError) as error:
            raise ValueError("it holds other arrays") from error
