from typing import Any

import keras
from keras import ops

from keras_sscls.layers.dropout import HashedDropout
from keras_sscls.layers.masking import Shape, Tensor
from keras_sscls.layers.sublayers import KernelLayer


class TransformerBlock(KernelLayer):
    """BERT's block. It computes what KerasHub's `TransformerEncoder` does.

    Here each projection is one plain matrix product, and query, key and value share theirs.
    XLA has fast kernels for those in every precision, and ONNX Runtime in int8.

    Args:
        num_heads, intermediate_size, approximate_gelu, dropout, norm_epsilon: Those of our
            `TransformerEncoder`.

    Call arguments:
        vectors: [R, L, D].
        bias: What is added to the attention's scores [R, 1 or heads, L or 1, L].
        training: Whether to use dropout.

    Example:

    ```python
    block = TransformerBlock(2, 32, approximate_gelu=True, dropout=0.1, norm_epsilon=1e-12)
    vectors = block(np.random.rand(2, 5, 16), np.zeros((2, 1, 1, 5)))
    ```
    """

    def __init__(
        self,
        num_heads: int,
        intermediate_size: int,
        approximate_gelu: bool,
        dropout: float,
        norm_epsilon: float,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.num_heads = num_heads
        self.intermediate_size = intermediate_size
        self.approximate_gelu = approximate_gelu
        self.norm_epsilon = norm_epsilon
        self.dropout = HashedDropout(dropout, dtype=self.dtype_policy, name="dropout")

    def build(self, vectors_shape: Shape) -> None:
        width = vectors_shape[-1]
        assert width
        self.attention_in = self._dense("attention_in", width, 3 * width)
        self.attention_out = self._dense("attention_out", width, width)
        self.attention_norm = self._norm("attention_norm", width)
        self.feed_in = self._dense("feed_in", width, self.intermediate_size)
        self.feed_out = self._dense("feed_out", self.intermediate_size, width)
        self.feed_norm = self._norm("feed_norm", width)

    def _norm(self, name: str, width: int) -> keras.layers.LayerNormalization:
        norm = keras.layers.LayerNormalization(
            epsilon=self.norm_epsilon, dtype=self.dtype_policy, name=name
        )
        norm.build((None, width))
        return norm

    def call(self, vectors: Tensor, bias: Tensor, training: bool | None = None) -> Tensor:
        # Read from the bias, which all blocks share, an exported graph finds these only once.
        (rows, _, _, length), width = ops.shape(bias), vectors.shape[-1]
        flat = ops.reshape(vectors, (-1, width))
        heads = (rows, length, 3, self.num_heads, width // self.num_heads)
        projected = ops.transpose(ops.reshape(self.attention_in(flat), heads), (2, 0, 3, 1, 4))
        query, key, value = ops.unstack(projected, 3)
        scores = ops.matmul(query, ops.swapaxes(key, -1, -2)) * heads[-1] ** -0.5 + bias
        attended = ops.matmul(self.dropout(ops.nn.softmax(scores), training=training), value)
        attended = self.attention_out(ops.reshape(ops.swapaxes(attended, 1, 2), (-1, width)))
        flat = self.attention_norm(flat + self.dropout(attended, training=training))
        fed = self.feed_out(ops.gelu(self.feed_in(flat), self.approximate_gelu))
        flat = self.feed_norm(flat + self.dropout(fed, training=training))
        return ops.reshape(flat, (rows, length, width))
