from keras import ops

from keras_sscls.layers.masking import Tensor, masked_mean
from keras_sscls.tokenizers.windows import TokenWindows


class WindowedRows:
    """Moves values between padded texts [B, T] and a row for each of their N windows [B * N, W].

    Args:
        padding_mask: Which tokens are real [B, T].
        windows: Their size. A batch that is no longer keeps its shape.

    Attributes:
        mask: Which slots of the rows are real [B * N, W].
    """

    def __init__(self, padding_mask: Tensor, windows: TokenWindows) -> None:
        self._windows, (self._batch, self._steps) = windows, ops.shape(padding_mask)
        before, special = windows.before, windows.before + windows.after
        # Python's arithmetic, so that a size which a compiler knows stays known.
        self._count = _larger(self._steps - special - 1, 0) // windows.stride + 1
        self._width = self._steps - _larger(self._steps - windows.size, 0)
        self._lengths = ops.sum(ops.cast(padding_mask, "int32"), axis=1, keepdims=True)

        skipped = ops.arange(self._count, dtype="int32")[None] * windows.stride
        left = self._lengths - skipped  # [B, N]
        self._filled = ops.logical_or(left > special, ops.equal(skipped, 0))
        self._sizes = ops.where(self._filled, ops.minimum(left, windows.size), 0)
        slots, sizes = ops.arange(self._width, dtype="int32"), self._sizes[..., None]
        shift = ops.where(
            slots < sizes - windows.after, skipped[..., None], self._lengths[..., None] - sizes
        )
        self._positions = ops.where(slots < sizes, slots + ops.where(slots < before, 0, shift), 0)
        self.mask = ops.reshape(ops.cast(slots < sizes, "int32"), (-1, self._width))

    def split(self, token_ids: Tensor) -> Tensor:
        """[B, T] to [B * N, W]."""
        starts = ops.arange(self._batch, dtype="int32")[:, None, None] * self._steps
        taken = ops.take(ops.reshape(token_ids, (-1,)), starts + self._positions)
        return ops.reshape(taken, (-1, self._width))

    def join(self, vectors: Tensor) -> Tensor:
        """[B * N, W, D] to [B, T, D]. A special token at either end has the windows' mean."""
        windows, vectors = self._windows, ops.reshape(vectors, (-1, vectors.shape[-1]))
        rows = ops.arange(self._batch * self._count, dtype="int32")
        starts = ops.reshape(rows, (-1, self._count)) * self._width
        positions = ops.arange(self._steps, dtype="int32")[None]
        words = ops.minimum(positions, self._lengths - windows.after - 1) - windows.before
        window = ops.maximum(words, 0) // windows.stride
        slots = ops.minimum(positions - window * windows.stride, self._width - 1)
        joined = ops.take(vectors, starts[:, :1] + window * self._width + slots, axis=0)
        ends = [(0, starts)] * bool(windows.before)
        if windows.after:
            ends.append((self._lengths - 1, starts + ops.maximum(self._sizes - 1, 0)))
        for position, own in ends:
            mean = masked_mean(ops.take(vectors, own, axis=0), self._filled)
            joined = ops.where(ops.equal(positions, position)[..., None], mean[:, None], joined)
        return joined


def _larger(size: Tensor, least: int) -> Tensor:
    return max(size, least) if isinstance(size, int) else ops.maximum(size, least)
