from keras import ops

from keras_sscls.layers.masking import Tensor


class PackedRows:
    """Moves values between padded sentences [B, T] and the rows [R, L] that hold their tokens.

    Args:
        packing: [R, L] indices into the flattened sentences, with -1 for a gap. A long one lies
            there as its windows, each of which repeats its special tokens.
        shape: B and T.

    Attributes:
        sentences: Each slot's sentence [R, L]. Gaps belong to one more, B.
        positions: Each slot's position in its sentence [R, L].
    """

    def __init__(self, packing: Tensor, shape: tuple[Tensor, Tensor]) -> None:
        self._batch, self._steps = shape
        self._slots = ops.where(packing < 0, self._batch * self._steps, packing)
        self.sentences = self._slots // self._steps
        self.positions = self._slots % self._steps

    def pack(self, values: Tensor) -> Tensor:
        """[B, T] to [R, L], with 0 in the gaps."""
        return ops.take(ops.pad(ops.reshape(values, (-1,)), [[0, 1]]), self._slots)

    def unpack(self, values: Tensor) -> Tensor:
        """[R, L, D] or [R * L, D] to [B, T, D], with 0 for padding and the mean of repeats."""
        width, size = values.shape[-1], self._batch * self._steps + 1
        slots = ops.reshape(self._slots, (-1, 1))
        repeats = ops.take(ops.scatter(slots, ops.ones_like(slots[:, 0]), (size,)), slots)
        shares = ops.reshape(values, (-1, width)) / ops.cast(repeats, values.dtype)
        scattered = ops.scatter(slots, shares, (size, width))
        return ops.reshape(scattered[:-1], (self._batch, self._steps, width))

    def in_order(self, vectors: Tensor) -> tuple["PackedRows", Tensor]:
        """One row with each sentence in one piece, and its vectors [1, R * L, D] from [R, L, D]."""
        slots = ops.reshape(self._slots, (-1,))
        order = ops.argsort(slots)[None]
        rows = PackedRows(ops.take(slots, order), (self._batch, self._steps))
        return rows, ops.take(ops.reshape(vectors, (-1, vectors.shape[-1])), order, axis=0)

    def members(self) -> Tensor:
        """Which slots each sentence has [B, R * L]."""
        numbers = ops.expand_dims(ops.arange(self._batch), 1)
        return ops.equal(numbers, ops.reshape(self.sentences, (1, -1)))
