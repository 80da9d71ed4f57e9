"""A BERT-style checkpoint in Hugging Face's layout."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from keras_sscls.core.errors import SsclsError, suggestion
from keras_sscls.tokenizers.vocabulary import END, START, UNKNOWN, Vocabulary, read_pieces

ALIASES = {
    "e5-half": "hf://intfloat/e5-small-v2",
    "minilm": "hf://sentence-transformers/all-MiniLM-L6-v2",
}
_BLOCKS = {"e5-half": 6}  # of 12, which leaves it MiniLM's shape
_TANH_GELUS = ("gelu_new", "gelu_fast", "gelu_pytorch_tanh")  # "gelu" is the exact form

_WAY_OUT = (
    "Use a BERT or DistilBERT model with vocab.txt and model.safetensors, such as "
    "hf://google-bert/bert-base-multilingual-cased, or --encoder words."
)


@dataclass(frozen=True)
class Checkpoint:
    """A checkpoint on disk that the transformer encoder can load.

    `blocks` is how many of its blocks `name` stands for, from the bottom.
    """

    name: str
    folder: Path
    vocabulary: Vocabulary
    max_positions: int
    blocks: int
    approximate_gelu: bool
    norm_epsilon: float

    def blocks_at(self, depth: float) -> int:
        """How many make that share of them, and at least one."""
        return max(1, round(depth * self.blocks))


def names_checkpoint(name: str) -> bool:
    return name in ALIASES or name.startswith("hf://") or Path(name).is_dir()


def find_checkpoint(name: str) -> Checkpoint:
    """Find an alias, `hf://OWNER/NAME` or a folder. Weights download only if the rest fits."""
    vocabulary = find_vocabulary(name)
    config = _read_config(name)
    return Checkpoint(
        name,
        _required(name, "model.safetensors").parent,
        vocabulary,
        config["max_position_embeddings"],
        _BLOCKS.get(name, config["num_hidden_layers"]),
        config["hidden_act"] in _TANH_GELUS,
        config["layer_norm_eps"],
    )


def find_vocabulary(name: str) -> Vocabulary:
    """That of a checkpoint that the encoder can load."""
    if not names_checkpoint(name):
        from keras_sscls.registry.encoders import encoder_names

        names = [*ALIASES, *encoder_names()]
        raise SsclsError(
            f"unknown encoder {name!r}.{suggestion(name, names)} Use {', '.join(names)}, "
            "hf://OWNER/NAME or a checkpoint's folder; or register your own with --code FILE.py."
        )
    config = _read_config(name)
    for key, allowed in (
        ("model_type", ("bert", "distilbert")),
        ("hidden_act", ("gelu", *_TANH_GELUS)),
        ("position_embedding_type", (None, "absolute")),
        ("is_decoder", (None, False)),
    ):
        if config.get(key) not in allowed:
            raise SsclsError(f"{name} has {key} {config.get(key)!r}: not supported.\n{_WAY_OUT}")
    settings_file = _file(name, "tokenizer_config.json")
    settings = _read_json(settings_file) if settings_file else {}
    pieces = read_pieces(_required(name, "vocab.txt"))
    tokenizer = settings.get("tokenizer_class") or "BertTokenizer"
    is_bert = tokenizer.removesuffix("Fast").endswith("BertTokenizer")
    if not is_bert or not {UNKNOWN, START, END} <= set(pieces):
        raise SsclsError(f"{name} does not use BERT's WordPiece tokenizer.\n{_WAY_OUT}")
    cased = any(piece != piece.lower() for piece in pieces if piece.isascii() and piece.isalpha())
    return Vocabulary(pieces, settings.get("do_lower_case", not cased), "bert")


def _read_config(name: str) -> dict[str, Any]:
    """Under BERT's keys, with transformers' defaults. DistilBERT's epsilon is fixed."""
    config = _read_json(_required(name, "config.json"))
    if config.get("model_type") == "distilbert":
        config["num_hidden_layers"] = config.get("n_layers", 6)
        config["hidden_act"] = config.get("activation", "gelu")
        config.pop("layer_norm_eps", None)
    defaults = {"max_position_embeddings": 512, "num_hidden_layers": 12}
    return defaults | {"hidden_act": "gelu", "layer_norm_eps": 1e-12} | config


def _file(name: str, file: str) -> Path | None:
    address = ALIASES.get(name, name)
    if address.startswith("hf://"):
        from keras_sscls.pretrained import hub

        return hub.fetch(address.removeprefix("hf://"), file)
    path = Path(address, file)
    return path if path.is_file() else None


def _required(name: str, file: str) -> Path:
    if path := _file(name, file):
        return path
    raise SsclsError(f"{name} has no {file}.\n{_WAY_OUT}")


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise SsclsError(f"{path} is not a JSON object. Fetch the checkpoint again.") from error
