"""The one train step that every model shares, in a form for each backend."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any, Self

import keras
from keras import ops

from keras_sscls import losses
from keras_sscls.encoders.arguments import given_to
from keras_sscls.layers.masking import Tensor

Outputs = dict[str, Tensor]


class LossTermModel(keras.Model):
    """A model that names its loss terms, and leaves the rest of training to this class.

    A step sums the terms, tracks each as a metric, clips each module's gradient, and gives
    the encoder its own learning rate. If the loss or a gradient is not finite, the step
    changes nothing but the `skipped_steps` metric.

    A subclass is Functional. It takes an `encoder`, and has an output named `probabilities`,
    `term_names` and `loss_terms`. It needs no `get_config`.
    """

    term_names: tuple[str, ...] = ()

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        model = super().__new__(cls, *args, **kwargs)
        given = given_to(cls, args, kwargs)
        given.pop("encoder", None)
        vars(model)["_arguments"] = given  # past Keras's tracking
        return model

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._term_trackers = [keras.metrics.Mean(name=name) for name in self.term_names]
        self._skip_tracker = keras.metrics.Sum(name="skipped_steps")
        self._by_batch = self._step_resets = False

    def targets_of(self, labels: Tensor) -> Tensor:
        """A batch's labels, as `loss_terms` and `example_results` take them."""
        return labels

    def loss_terms(
        self, labels: Tensor, outputs: Outputs, sample_weight: Tensor = None
    ) -> dict[str, Tensor]:
        """The weighted scalars whose sum is the loss, keyed by `term_names`."""
        raise NotImplementedError

    def example_results(self, labels: Tensor, outputs: Outputs) -> dict[str, Tensor]:
        """What a training should know of each row of a batch."""
        return {}

    def compile(
        self,
        optimizer: Any = "adam",
        *,
        encoder_rate: float = 1.0,
        clip_norm: float | None = None,
        adversarial: float = 0.0,
        jit_compile: bool = True,
        **kwargs: Any,
    ) -> None:
        """Configure training. The loss is the model's own, and `metrics` see `probabilities`.

        Args:
            optimizer: Any Keras optimizer.
            encoder_rate: The encoder's learning rate, as a multiple of the optimizer's.
            clip_norm: The largest norm of each top-level layer's gradient.
            adversarial: Above 0, a step reads its batch again, with an adversarial
                perturbation of this size on a transformer's input, and averages both gradients.
            jit_compile: Whether to compile with XLA.
            **kwargs: The other arguments of `keras.Model.compile`.
        """
        if kwargs.get("loss") is not None:
            raise ValueError(f"{type(self).__name__} has its own loss: compile it without `loss`.")
        if adversarial and not hasattr(self.encoder, "perturbed"):
            raise ValueError("`adversarial` needs a TransformerEncoder.")
        super().compile(optimizer=optimizer, jit_compile=jit_compile, **kwargs)
        if jit_compile is True and not self.run_eagerly and not self.jit_compile:
            raise RuntimeError("Keras turned XLA off: a layer of this model does not support it.")
        self._encoder_rate = encoder_rate
        self._clip_norm = clip_norm
        self._adversarial = adversarial
        self._by_batch = False
        if not self.optimizer.built:
            self.optimizer.build(self.trainable_variables)

    def step_by_batch(self) -> None:
        """After `compile`, for a loop of `train_on_batch`: that then returns `example_results` too.

        The compiled step resets the metrics, as that is slow from Python.
        """
        self._by_batch = True

    def get_config(self) -> dict[str, Any]:
        encoder = keras.saving.serialize_keras_object(self.encoder)
        return {"name": self.name, "encoder": encoder, **self._arguments}

    @classmethod
    def from_config(cls, config: dict[str, Any]) -> Self:
        return cls(**keras.saving.deserialize_keras_object(config))

    def get_compile_config(self) -> dict[str, Any] | None:
        if not self.compiled:
            return None
        own = {"encoder_rate": self._encoder_rate, "clip_norm": self._clip_norm}
        return {**super().get_compile_config(), **own, "adversarial": self._adversarial}

    def compile_from_config(self, config: dict[str, Any]) -> None:
        self.compile(**keras.saving.deserialize_keras_object(config))

    def train_on_batch(self, *args: Any, **kwargs: Any) -> Any:
        self._step_resets = self._by_batch
        try:
            return super().train_on_batch(*args, **kwargs)
        finally:
            self._step_resets = False

    def reset_metrics(self) -> None:
        if not self._step_resets:
            super().reset_metrics()

    def compute_loss(
        self,
        x: Any = None,
        y: Tensor = None,
        y_pred: Any = None,
        sample_weight: Tensor = None,
        training: bool = True,
    ) -> Tensor:
        terms = self.loss_terms(self.targets_of(y), y_pred, sample_weight)
        if not terms.keys() >= set(self.term_names):
            raise ValueError(f"`term_names` is {self.term_names}, but the loss has {[*terms]}")
        for tracker in self._term_trackers:
            tracker.update_state(terms[tracker.name], _real_rows(y, sample_weight))
        return self._total(terms, y_pred, sample_weight)

    def _total(self, terms: dict[str, Tensor], outputs: Outputs, weights: Tensor) -> Tensor:
        """An output `added_loss` [B] counts too, and so do the layers' own losses."""
        total = sum(terms.values()) + sum(ops.cast(loss, "float32") for loss in self.losses)
        if "added_loss" in outputs:
            total += losses.weighted_mean(outputs["added_loss"], weights)
        return total

    def compute_metrics(
        self, x: Any, y: Tensor, y_pred: Any, sample_weight: Tensor = None
    ) -> dict[str, Tensor]:
        return dict(super().compute_metrics(x, y, y_pred["probabilities"], sample_weight))

    def train_step(self, *args: Any) -> Any:
        backend = keras.backend.backend()
        if backend == "tensorflow":
            return self._tensorflow_step(*args)
        if backend == "jax":
            return self._jax_step(*args)
        raise NotImplementedError(f"Set KERAS_BACKEND to tensorflow or jax, not {backend}.")

    def _tensorflow_step(self, data: Any) -> dict[str, Tensor]:
        import tensorflow as tf

        def dense(gradients: Sequence[Any]) -> list[Tensor]:
            pairs = zip(gradients, self.trainable_variables, strict=True)
            return [ops.zeros_like(v) if g is None else tf.convert_to_tensor(g) for g, v in pairs]

        before, delta = self._snapshot(), self._zero_delta(data)
        with tf.GradientTape() as tape:
            tape.watch(delta)
            scaled_loss, loss, outputs = self._forward(data, delta)
        gradients, direction = tape.gradient(scaled_loss, (self.trainable_variables, delta))
        gradients = dense(gradients)
        if self._adversarial:
            with tf.GradientTape() as tape:
                scaled_loss = self._perturbed_loss(data, direction)
            gradients = _mean(
                gradients, dense(tape.gradient(scaled_loss, self.trainable_variables))
            )
        gradients, finite = self._clip(gradients, loss)
        tf.cond(finite | self._scales_loss, lambda: self._apply(gradients), lambda: None)
        return self._finish(data, outputs, finite, before)

    def _jax_step(self, state: Sequence[Any], data: Any) -> tuple[dict[str, Tensor], Any]:
        import jax

        groups = (
            self.trainable_variables,
            self.non_trainable_variables,
            self.optimizer.variables,
            self.metrics_variables,
        )

        def scope_of(values: Sequence[Any]) -> keras.StatelessScope:
            pairs = zip(keras.tree.flatten(groups), keras.tree.flatten(values), strict=True)
            return keras.StatelessScope(list(pairs), collect_losses=True)

        def values_in(scope: keras.StatelessScope) -> tuple[list[Tensor], ...]:
            return tuple([scope.get_current_value(v) for v in group] for group in groups)

        def forward(trainable: Sequence[Tensor], delta: Tensor) -> tuple[Tensor, Any]:
            with scope_of((trainable, *state[1:])) as scope:
                scaled_loss, loss, outputs = self._forward(data, delta)
            return scaled_loss, (loss, outputs, values_in(scope))

        def again(trainable: Sequence[Tensor], direction: Tensor) -> tuple[Tensor, Any]:
            with scope_of((trainable, *state[1:])) as scope:
                scaled_loss = self._perturbed_loss(data, direction)
            return scaled_loss, values_in(scope)

        def apply(values: Sequence[Any]) -> tuple[list[Tensor], ...]:
            with scope_of(values) as scope:
                self._apply(gradients)
            return values_in(scope)

        with scope_of(state):
            before = self._snapshot()
        first = jax.grad(forward, (0, 1), has_aux=True)
        (gradients, direction), (loss, outputs, state) = first(state[0], self._zero_delta(data))
        if self._adversarial:
            perturbed, state = jax.grad(again, has_aux=True)(state[0], direction)
            gradients = _mean(gradients, perturbed)
        with scope_of(state):
            gradients, finite = self._clip(gradients, loss)
        state = jax.lax.cond(finite | self._scales_loss, apply, lambda same: same, state)
        with scope_of(state) as scope:
            logs = self._finish(data, outputs, finite, before)
        return logs, values_in(scope)

    def _forward(self, data: Any, delta: Tensor) -> tuple[Tensor, Tensor, Outputs]:
        inputs, labels, weights = keras.utils.unpack_x_y_sample_weight(data)
        if self._by_batch:
            super().reset_metrics()
        with self.encoder.perturbed(delta) if self._adversarial else nullcontext():
            outputs = self(inputs, training=True)
        loss = self.compute_loss(inputs, labels, outputs, weights)
        self._loss_tracker.update_state(loss, _real_rows(labels, weights))
        return self.optimizer.scale_loss(loss), loss, outputs

    def _zero_delta(self, data: Any) -> Tensor:
        """It changes nothing. Its gradient is the direction of the adversarial perturbation."""
        if not self._adversarial:
            return ops.zeros(())
        tokens = data[0].get("sentences", data[0])
        slots = ops.size(tokens.get("packing", tokens["token_ids"]))
        return ops.zeros((slots, self.encoder.width), "float32")

    def _perturbed_loss(self, data: Any, direction: Tensor) -> Tensor:
        """Scaled, as for the optimizer. No metric counts it."""
        inputs, labels, weights = keras.utils.unpack_x_y_sample_weight(data)
        with self.encoder.perturbed(direction, self._adversarial):
            outputs = self(inputs, training=True)
        terms = self.loss_terms(self.targets_of(labels), outputs, weights)
        return self.optimizer.scale_loss(self._total(terms, outputs, weights))

    @property
    def _scales_loss(self) -> bool:
        """Such an optimizer must see an overflow, to adapt, and skips that step itself."""
        return isinstance(self.optimizer, keras.optimizers.LossScaleOptimizer)

    def _snapshot(self) -> list[tuple[keras.Variable, Tensor]]:
        """The value of what the forward pass changes, and a skipped step must put back."""
        head = [layer for layer in self.layers if layer is not self.encoder]
        variables = [weight for layer in head for weight in layer.non_trainable_weights]
        for tracker in (self._loss_tracker, *self._term_trackers):
            variables += tracker.variables
        return [(variable, ops.copy(variable)) for variable in variables]

    def _clip(self, gradients: Sequence[Tensor], loss: Tensor) -> tuple[list[Tensor], Tensor]:
        """The gradients, clipped module by module, and whether they and `loss` are finite."""
        by_variable = dict(zip(map(id, self.trainable_variables), gradients, strict=True))
        norms = []
        for layer in self.layers:
            if keys := [id(variable) for variable in layer.trainable_variables]:
                norms.append(ops.sqrt(sum(ops.sum(ops.square(by_variable[k])) for k in keys)))
                if self._clip_norm:
                    limit = self.optimizer.scale_loss(ops.convert_to_tensor(self._clip_norm))
                    factor = limit / ops.maximum(norms[-1], limit)
                    by_variable.update({key: by_variable[key] * factor for key in keys})
        return list(by_variable.values()), ops.isfinite(loss + sum(norms))

    def _apply(self, gradients: Sequence[Tensor]) -> None:
        slowed = self.encoder.trainable_variables if self._encoder_rate != 1 else []
        before = [ops.copy(variable) for variable in slowed]
        self.optimizer.apply(gradients, self.trainable_variables)
        # A step is linear in its rate, so this is a lower rate for any one optimizer.
        for variable, old in zip(slowed, before, strict=True):
            variable.assign(old + self._encoder_rate * (variable - old))

    def _finish(
        self,
        data: Any,
        outputs: Outputs,
        finite: Tensor,
        before: Sequence[tuple[keras.Variable, Tensor]],
    ) -> dict[str, Tensor]:
        for variable, old in before:
            variable.assign(ops.where(finite, ops.convert_to_tensor(variable), old))
        self._skip_tracker.update_state(ops.cast(ops.logical_not(finite), "float32"))
        inputs, labels, weights = keras.utils.unpack_x_y_sample_weight(data)
        logs = self.compute_metrics(inputs, labels, outputs, weights)
        if not self._by_batch:
            return logs
        return logs | self.example_results(self.targets_of(labels), outputs)


def with_added_loss(outputs: Outputs, loss: Tensor) -> Outputs:
    """A loss [B] that `call` computes, as it needs an input. It joins any that is there."""
    return outputs | {"added_loss": outputs.get("added_loss", 0) + loss}


def _mean(first: Sequence[Tensor], second: Sequence[Tensor]) -> list[Tensor]:
    return [(one + other) / 2 for one, other in zip(first, second, strict=True)]


def _real_rows(labels: Tensor, weights: Tensor | None) -> Tensor:
    if weights is None:
        return ops.cast(ops.shape(labels)[0], "float32")
    return ops.sum(ops.cast(weights > 0, "float32"))
