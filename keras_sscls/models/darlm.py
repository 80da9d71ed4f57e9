from collections.abc import Sequence
from typing import Any

import keras
from keras import ops

from keras_sscls import losses
from keras_sscls.encoders import Encoder
from keras_sscls.layers import AttentionSubnet, ExampleDiscriminator, SharedMemory
from keras_sscls.layers.dropout import HashedDropout
from keras_sscls.layers.linear_probe import LinearProbe
from keras_sscls.layers.masking import Tensor
from keras_sscls.models.sentence_model import MemoryModel, kernel_initializer, label_layer
from keras_sscls.models.train_step import Outputs


@keras.saving.register_keras_serializable(package="keras_sscls")
class DARLM(MemoryModel):
    """The Differentiated Attentive Representation Learning Model (Zhou et al., 2018).

    Two attention subnets read one memory. The second trains on the sentences that the
    first gets wrong, and a discriminator picks the one that labels each sentence.

    Args:
        encoder: The layer that gives each token a vector.
        num_labels: The number of labels, K.
        windows, filters, batch_norm: Those of `SharedMemory`.
        units: The size of each subnet, and of the discriminator.
        dropout: The dropout rate on the memory and on each subnet's output.
        init_range: Start the weights uniformly within ± this; `None` for Glorot's rule.
        beta_a, beta_b: The shape of Φ in equation 12.
        entropy_weight: λ in equation 17. Above 0 it keeps the first subnet unsure.
        discriminator_weight: The weight of equation 14.
        detach: Whether to stop the gradient through Φ and the discriminator's targets.
        connected: Whether the second subnet starts from the first one's context and LSTM state.
        probe: Whether a `LinearProbe`, under each subnet's attention, adds to that subnet's logits.
        **kwargs: Those of `SentenceModel`, such as `multi_label`.

    Outputs:
        probabilities, logits: Those of the chosen subnet [B, K].
        subnet: The chosen subnet, 1 or 2 [B].
        attention: Each subnet's attention [B, 2, T].
        subnet_logits: Each subnet's logits [B, 2, K].
        choice_logits: The discriminator's logits [B, 2].

    Example:

    ```python
    model = sscls.models.DARLM(sscls.encoders.WordsEncoder(100, 16), 3, filters=8, units=16)
    token_ids = np.random.randint(1, 100, size=(8, 5))
    inputs = {"token_ids": token_ids, "padding_mask": np.ones_like(token_ids)}
    model.compile("adam", metrics=["sparse_categorical_accuracy"])
    model.fit(inputs, np.random.randint(3, size=8))
    ```
    """

    term_names = ("loss_c1", "loss_c2", "loss_discriminator", "loss_entropy")

    def __init__(
        self,
        encoder: Encoder,
        num_labels: int,
        *,
        windows: Sequence[int] = (3, 4, 5),
        filters: int = 100,
        batch_norm: bool = True,
        units: int = 300,
        dropout: float = 0.5,
        init_range: float | None = None,
        beta_a: float = 1.0,
        beta_b: float = 3.0,
        entropy_weight: float = 0.1,
        discriminator_weight: float = 1.0,
        detach: bool = False,
        connected: bool = True,
        probe: bool = False,
        **kwargs: Any,
    ) -> None:
        initializer = kernel_initializer(init_range)
        self.beta_a, self.beta_b = beta_a, beta_b
        self.entropy_weight, self.discriminator_weight = entropy_weight, discriminator_weight
        self.detach, self.connected = detach, connected
        self.memory = SharedMemory(
            windows, filters, batch_norm, dropout, initializer, name="memory"
        )
        self.subnet_1 = AttentionSubnet(units, kernel_initializer=initializer, name="subnet_1")
        self.subnet_2 = AttentionSubnet(units, kernel_initializer=initializer, name="subnet_2")
        self.hidden_dropout = HashedDropout(dropout, name="hidden_dropout")
        self.labels_1 = label_layer(num_labels, init_range, "labels_1")
        self.labels_2 = label_layer(num_labels, init_range, "labels_2")
        self.probe = LinearProbe(num_labels, name="probe") if probe else None
        self.discriminator = ExampleDiscriminator(
            units, initializer, dtype="float32", name="discriminator"
        )
        super().__init__(encoder, **kwargs)

    def attend(self, memory: Tensor, mask: Tensor, vectors: Tensor, token_ids: Tensor) -> Outputs:
        hidden_1, attention_1, state = self.subnet_1(memory, mask=mask)
        hidden_2, attention_2, _ = self.subnet_2(
            memory, state if self.connected else None, mask=mask
        )
        logits_1 = self.labels_1(self.hidden_dropout(hidden_1))
        logits_2 = self.labels_2(self.hidden_dropout(hidden_2))
        attention = ops.concatenate([attention_1, attention_2], axis=1)
        if self.probe:
            added = self.probe(vectors, token_ids, attention)
            logits_1, logits_2 = logits_1 + added[:, 0], logits_2 + added[:, 1]
        choice_logits = self.discriminator([hidden_1, hidden_2])
        choice = ops.argmax(choice_logits, axis=-1)
        chosen_logits = ops.where(ops.expand_dims(ops.equal(choice, 0), -1), logits_1, logits_2)
        return {
            "logits": chosen_logits,
            "subnet": choice + 1,
            "attention": attention,
            "subnet_logits": ops.stack([logits_1, logits_2], axis=1),
            "choice_logits": choice_logits,
        }

    def weights_beside_probe(self) -> list[Any]:
        layers = self.subnet_1.score, self.subnet_2.score, self.labels_1, self.labels_2
        return [weight for layer in layers for weight in layer.weights]

    def loss_terms(
        self, labels: Tensor, outputs: Outputs, sample_weight: Tensor = None
    ) -> dict[str, Tensor]:
        """Equation 17, with equation 11 as its first two terms."""
        log_p1, log_p2 = signals = _target_log_probabilities(labels, outputs)
        if self.detach:
            signals = [ops.stop_gradient(signal) for signal in signals]
        modulation = losses.beta_modulation(signals[0], self.beta_a, self.beta_b)
        choice_loss = losses.discriminator_loss(outputs["choice_logits"], *signals)
        entropy = losses.entropy(outputs["subnet_logits"][:, 0], self.multi_label)
        terms = {
            "loss_c1": -log_p1,
            "loss_c2": -modulation * log_p2,
            "loss_discriminator": self.discriminator_weight * choice_loss,
            "loss_entropy": -self.entropy_weight * entropy,
        }
        return {name: losses.weighted_mean(term, sample_weight) for name, term in terms.items()}

    def example_results(self, labels: Tensor, outputs: Outputs) -> dict[str, Tensor]:
        """The subnet that each sentence is better suited to, for equation 18."""
        log_p1, log_p2 = _target_log_probabilities(labels, outputs)
        return {"suited_subnet": 1 + ops.cast(log_p2 > log_p1, "int32")}


def _target_log_probabilities(labels: Tensor, outputs: Outputs) -> list[Tensor]:
    return [losses.target_log_probability(outputs["subnet_logits"][:, t], labels) for t in (0, 1)]
