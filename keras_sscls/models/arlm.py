from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from keras_sscls.encoders import Encoder
from keras_sscls.layers import AttentionSubnet, SharedMemory
from keras_sscls.layers.dropout import HashedDropout
from keras_sscls.layers.linear_probe import LinearProbe
from keras_sscls.layers.masking import Tensor
from keras_sscls.models.sentence_model import MemoryModel, kernel_initializer, label_layer
from keras_sscls.models.train_step import Outputs


@keras.saving.register_keras_serializable(package="keras_sscls")
class ARLM(MemoryModel):
    """The DARLM paper's baseline: the shared memory and one subnet, of one hop or several.

    Args:
        encoder: The layer that gives each token a vector.
        num_labels: The number of labels, K.
        hops, hop_pooling: Those of `AttentionSubnet`.
        windows, filters, batch_norm, units, dropout, init_range, probe: Those of `DARLM`.

    Outputs:
        probabilities, logits: [B, K].
        attention: Each hop's attention [B, hops, T].

    Example:

    ```python
    model = sscls.models.ARLM(sscls.encoders.WordsEncoder(100, 16), 3, hops=2, hop_pooling="avg")
    ```
    """

    def __init__(
        self,
        encoder: Encoder,
        num_labels: int,
        *,
        hops: int = 1,
        hop_pooling: str = "last",
        windows: Sequence[int] = (3, 4, 5),
        filters: int = 100,
        batch_norm: bool = True,
        units: int = 300,
        dropout: float = 0.5,
        init_range: float | None = None,
        probe: bool = False,
        **kwargs: Any,
    ) -> None:
        initializer = kernel_initializer(init_range)
        self.memory = SharedMemory(
            windows, filters, batch_norm, dropout, initializer, name="memory"
        )
        self.subnet = AttentionSubnet(units, hops, hop_pooling, initializer, name="subnet")
        self.hidden_dropout = HashedDropout(dropout, name="hidden_dropout")
        self.labels = label_layer(num_labels, init_range, "labels")
        self.probe = LinearProbe(num_labels, name="probe") if probe else None
        super().__init__(encoder, **kwargs)

    def attend(self, memory: Tensor, mask: Tensor, vectors: Tensor, token_ids: Tensor) -> Outputs:
        hidden, attention, _ = self.subnet(memory, mask=mask)
        logits = self.labels(self.hidden_dropout(hidden))
        if self.probe:
            hops = attention[:, -1:] if self.subnet.hop_pooling == "last" else attention
            logits += ops.mean(self.probe(vectors, token_ids, hops), axis=1)
        return {"logits": logits, "attention": attention}

    def weights_beside_probe(self) -> list[Any]:
        return [*self.subnet.score.weights, *self.labels.weights]
