"""The architectures that `TransformerEncoder` computes, and their weights' names."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import pydantic
from pydantic import AliasChoices, Field, NonNegativeInt, PositiveFloat, PositiveInt

from keras_sscls.pretrained.sources import Source

_TANH_GELUS = ("gelu_new", "gelu_fast", "gelu_pytorch_tanh")  # "gelu" is the exact form


@dataclass(frozen=True)
class Family:
    """BERT's, unless stated.

    Attributes:
        block: The start of a block's names.
        layers: For each layer of our block, those of theirs that it joins.
        skips_positions: Whether positions count from just past the id of padding.
        has_segments: Whether it has token type embeddings.
        relative_bias: The name of the attention's bias for each distance, if it has one.
        defaults: Those of its `config.json` that are not BERT's.
        fixed: Settings that transformers does not take from that file.
    """

    block: str = "encoder.layer"
    layers: Mapping[str, list[str]] = field(
        default_factory=lambda: {
            "attention_in": [f"attention.self.{part}" for part in ("query", "key", "value")],
            "attention_out": ["attention.output.dense"],
            "attention_norm": ["attention.output.LayerNorm"],
            "feed_in": ["intermediate.dense"],
            "feed_out": ["output.dense"],
            "feed_norm": ["output.LayerNorm"],
        }
    )
    skips_positions: bool = False
    has_segments: bool = True
    relative_bias: str | None = None
    defaults: Mapping[str, Any] = field(default_factory=dict)
    fixed: Mapping[str, Any] = field(default_factory=dict)


_BERT = Family()
_ROBERTA = replace(_BERT, skips_positions=True)
FAMILIES = {
    "bert": _BERT,
    "distilbert": Family(
        "transformer.layer",
        {
            "attention_in": ["attention.q_lin", "attention.k_lin", "attention.v_lin"],
            "attention_out": ["attention.out_lin"],
            "attention_norm": ["sa_layer_norm"],
            "feed_in": ["ffn.lin1"],
            "feed_out": ["ffn.lin2"],
            "feed_norm": ["output_layer_norm"],
        },
        has_segments=False,
        defaults={"n_layers": 6},
        fixed={"layer_norm_eps": 1e-12},
    ),
    "electra": _BERT,
    "roberta": _ROBERTA,
    "xlm-roberta": _ROBERTA,
    "camembert": _ROBERTA,
    "mpnet": Family(
        layers={
            **_BERT.layers,
            "attention_in": [f"attention.attn.{part}" for part in "qkv"],
            "attention_out": ["attention.attn.o"],
            "attention_norm": ["attention.LayerNorm"],
        },
        skips_positions=True,
        has_segments=False,
        relative_bias="encoder.relative_attention_bias",
        fixed={"pad_token_id": 1},
    ),
}
_WAYS_OUT = (
    f"These types load, with GELU and absolute positions: {', '.join(FAMILIES)}. A KerasHub "
    "backbone can go through register_encoder: see Extending in the manual.\n"
)


def _named(default: Any, *keys: str) -> Any:
    return Field(default, validation_alias=AliasChoices(*keys))


class Architecture(pydantic.BaseModel):
    """A `config.json`, under BERT's keys or DistilBERT's, with transformers' defaults."""

    model_type: str = "bert"  # the oldest checkpoints, such as BioBERT's, state none
    vocabulary_size: PositiveInt = _named(30522, "vocab_size")
    width: PositiveInt = _named(768, "hidden_size", "dim")
    num_layers: PositiveInt = _named(12, "num_hidden_layers", "n_layers")
    num_heads: PositiveInt = _named(12, "num_attention_heads", "n_heads")
    intermediate_size: PositiveInt = _named(3072, "intermediate_size", "hidden_dim")
    activation: str = _named("gelu", "hidden_act", "activation")
    max_position_embeddings: PositiveInt = 512
    layer_norm_eps: PositiveFloat = 1e-12
    pad_token_id: NonNegativeInt | None = 1

    @property
    def family(self) -> Family:
        return FAMILIES[self.model_type]

    @property
    def first_position(self) -> int:
        return (self.pad_token_id or 0) + 1 if self.family.skips_positions else 0

    @property
    def max_positions(self) -> int:
        return self.max_position_embeddings - self.first_position

    @property
    def approximate_gelu(self) -> bool:
        return self.activation in _TANH_GELUS


def read_architecture(source: Source) -> Architecture:
    """Refuse one that the encoder would not compute as transformers does."""
    if not source.has("config.json"):
        raise source.lacking("config.json")
    config = source.json("config.json")
    for key, allowed in (
        ("model_type", (None, *FAMILIES)),
        ("hidden_act", (None, "gelu", *_TANH_GELUS)),
        ("activation", (None, "gelu", *_TANH_GELUS)),
        ("position_embedding_type", (None, "absolute")),
        ("embedding_size", (None, config.get("hidden_size"))),  # the small ELECTRA projects them
        ("is_decoder", (None, False)),
        ("auto_map", (None,)),  # its model is in code of its own
    ):
        if config.get(key) not in allowed:
            raise source.refusal(_unsupported(key, config), _WAYS_OUT)
    family = FAMILIES[config.get("model_type") or "bert"]
    try:
        found = Architecture(**{**family.defaults, **config, **family.fixed})
    except pydantic.ValidationError as error:
        raise source.refusal(_unsupported(str(error.errors()[0]["loc"][0]), config)) from error
    if found.width % found.num_heads:
        raise source.refusal(f"has {found.num_heads} heads, which do not divide its width")
    return found


def _unsupported(key: str, config: Mapping[str, Any]) -> str:
    return f"has {key} {config[key]!r:.80}, which is not supported"
