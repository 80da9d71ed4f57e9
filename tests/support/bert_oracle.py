"""BERT and DistilBERT in NumPy, straight from a checkpoint's files."""

import json
from functools import lru_cache

import numpy as np
from safetensors.numpy import load_file
from scipy.special import erf, softmax

DISTILBERTS_NAMES = {
    "distilbert.": "",
    "transformer.": "encoder.",
    "attention.q_lin": "attention.self.query",
    "attention.k_lin": "attention.self.key",
    "attention.v_lin": "attention.self.value",
    "attention.out_lin": "attention.output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}


@lru_cache(1)
def weights_of(folder):
    weights = load_file(folder / "model.safetensors")
    for old, new in DISTILBERTS_NAMES.items():
        weights = {name.replace(old, new): array for name, array in weights.items()}
    return weights


def bert_vectors(folder, ids, blocks=None):
    """[T, width], after all of its blocks or the lowest few."""
    config, weights = json.loads((folder / "config.json").read_text()), weights_of(folder)
    epsilon = config.get("layer_norm_eps", 1e-12) if config["model_type"] == "bert" else 1e-12
    heads = config.get("num_attention_heads") or config["n_heads"]

    def dense(name, x):
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + epsilon)
        return x * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    def gelu(x):
        if config.get("hidden_act", config.get("activation", "gelu")) == "gelu":
            return x * (1 + erf(x / np.sqrt(2))) / 2
        return x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3))) / 2

    x = weights["embeddings.word_embeddings.weight"][ids].astype(float)
    x += weights["embeddings.position_embeddings.weight"][: len(ids)]
    x = norm("embeddings", x + weights.get("embeddings.token_type_embeddings.weight", [0])[0])
    for index in range(blocks or config.get("num_hidden_layers") or config["n_layers"]):
        block = f"encoder.layer.{index}"
        q, k, v = (
            dense(f"{block}.attention.self.{part}", x).reshape(len(ids), heads, -1).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        attended = softmax(q @ k.swapaxes(1, 2) / np.sqrt(q.shape[-1]), axis=-1) @ v
        attended = attended.swapaxes(0, 1).reshape(x.shape)
        x = norm(
            f"{block}.attention.output", x + dense(f"{block}.attention.output.dense", attended)
        )
        inner = gelu(dense(f"{block}.intermediate.dense", x))
        x = norm(f"{block}.output", x + dense(f"{block}.output.dense", inner))
    return x
